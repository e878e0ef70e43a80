#include "statistics.h"

#include <math.h>
#include <stdlib.h>

/* From here on, Student's distribution is taken for the normal one. */
enum { MOST_FREEDOM = 500 };
/* What three runs on each side have. */
enum { LEAST_FREEDOM_OF_PART = 4 };

struct estimate {
    double mean;
    /* Of the mean: what sampling alone gives, and what the spread between the runs shows. */
    double sampling_variance;
    double variance;
    double freedom;
};

static int lightest_first(const void *left, const void *right)
{
    const struct run *a = left;
    const struct run *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? -1 : 1;
    return (a->variance > b->variance) - (a->variance < b->variance);
}

/* The mean of the first `kept` runs. For its variance, the others count as the last of those, as in Yuen's test. */
static struct estimate estimate_mean(const struct runs *runs, size_t kept)
{
    const double count = (double)kept;
    struct estimate estimate = {.freedom = count - 1};
    for (size_t at = 0; at < kept; at++) {
        estimate.mean += runs->each[at].weight / count;
        estimate.sampling_variance += runs->each[at].variance / (count * count);
    }
    const double last = runs->each[kept - 1].weight;
    const double left_out = (double)(runs->count - kept);
    const double centre = (estimate.mean * count + last * left_out) / (double)runs->count;
    double squares = left_out * (last - centre) * (last - centre);
    for (size_t at = 0; at < kept; at++)
        squares += (runs->each[at].weight - centre) * (runs->each[at].weight - centre);
    estimate.variance = kept > 1 ? squares / (count * (count - 1)) : 0;
    return estimate;
}

/* Welch's test. A side of one run is taken to vary as the other side's runs do. */
static struct change compare_means(const struct runs sides[SIDES], double share_kept)
{
    struct estimate means[SIDES];
    for (int side = 0; side < SIDES; side++)
        means[side] = estimate_mean(&sides[side], (size_t)lround(share_kept * (double)sides[side].count));
    double variance = 0;
    double uncertainty = 0;
    for (int side = 0; side < SIDES; side++) {
        const struct estimate *own = &means[side];
        const double spread = own->freedom > 0
                                  ? own->variance
                                  : means[!side].variance * (double)sides[!side].count / sides[side].recordings;
        /* A few runs may agree by luck, but never better than sampling lets them. */
        const double part = fmax(spread, own->sampling_variance);
        variance += part;
        uncertainty += own->freedom > 0 ? part * part / own->freedom : 0;
    }
    const double pooled_freedom = means[BASE].freedom + means[NEW].freedom;
    const double freedom = pooled_freedom == 0 ? MOST_FREEDOM
                           : means[BASE].freedom > 0 && means[NEW].freedom > 0 && uncertainty > 0
                               ? variance * variance / uncertainty
                               : pooled_freedom;
    return (struct change){means[BASE].mean, means[NEW].mean - means[BASE].mean, sqrt(variance), freedom};
}

struct comparison compare_runs(const struct runs sides[SIDES])
{
    for (int side = 0; side < SIDES; side++)
        qsort(sides[side].each, sides[side].count, sizeof(struct run), lightest_first);
    struct comparison comparison = {.by[ALL_RUNS] = compare_means(sides, 1), .count = 1};
    /* Both sides lose the same share, or the one with more runs would seem faster. */
    const size_t fewest = sides[BASE].count < sides[NEW].count ? sides[BASE].count : sides[NEW].count;
    const size_t left_out = fewest * 2 / 5;
    if (left_out)
        comparison.by[comparison.count++] = compare_means(sides, 1 - (double)left_out / (double)fewest);
    return comparison;
}

struct comparison compare_part_of_runs(const struct runs sides[SIDES])
{
    struct comparison comparison = compare_runs(sides);
    const double lacking = LEAST_FREEDOM_OF_PART - (double)(sides[BASE].count + sides[NEW].count - SIDES);
    comparison.by[ALL_RUNS].freedom += fmax(lacking, 0);
    return comparison;
}

/* The chance that Student's t is above `t`, from the finite series for whole degrees of freedom. */
static double upper_tail(double t, double freedom)
{
    if (!(freedom < MOST_FREEDOM))
        return erfc(t / sqrt(2)) / 2;
    const long whole = lround(fmax(freedom, 1));
    const double angle = atan(t / sqrt((double)whole));
    const double cosine = cos(angle);
    double sum = 0;
    double term = whole % 2 ? cosine : 1;
    for (long power = 2 + whole % 2; power <= whole; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power - 1) / (double)power;
    }
    const double within = whole % 2 ? (angle + sin(angle) * sum) / asin(1) : sin(angle) * sum;
    return (1 - within) / 2;
}

bool is_beyond_noise(const struct change *change, double level)
{
    return change->size != 0 &&
           (change->error == 0 || upper_tail(fabs(change->size) / change->error, change->freedom) < level);
}

double least_visible_size(struct change change, double level)
{
    enum { HALVINGS = 40 };
    double hidden = 0;
    double visible = change.error / level;
    for (int left = HALVINGS; left; left--) {
        change.size = (hidden + visible) / 2;
        *(is_beyond_noise(&change, level) ? &visible : &hidden) = change.size;
    }
    return visible;
}
