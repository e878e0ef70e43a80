/* Whether chance can explain the difference between two sets of runs. */
#ifndef DIFF_STATISTICS_H
#define DIFF_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

enum side { BASE, NEW, SIDES };

/* A weight in one run, and the variance that sampling alone gives it. */
struct run {
    double weight;
    double variance;
};

struct runs {
    struct run *each;
    size_t count;
    /* How many recordings each is the mean of: 1, unless they could not be told apart. */
    double recordings;
};

/* A busy machine slows some runs down, and speeds none up. So the faster runs of each side are compared as well. */
enum choice_of_runs { ALL_RUNS, FASTER_RUNS, CHOICES };

/* Of the mean weight of a run. */
struct change {
    double base;
    double size;
    /* The standard error of the size, and the degrees of freedom that it was estimated with. */
    double error;
    double freedom;
};

struct comparison {
    struct change by[CHOICES];
    /* With few runs, none can be left out, and only the first is filled. */
    int count;
};

/* Each side has a run at least. It sorts them. */
struct comparison compare_runs(const struct runs sides[SIDES]);
/* The same for a function. At its small level, one degree of freedom would ask for a change of a hundred errors. But
 * the noise of sampling is known beforehand and is a floor under the spread, so it stands in for runs that are lacking.
 */
struct comparison compare_part_of_runs(const struct runs sides[SIDES]);

/* Whether noise would move the weight so far in this direction less often than `level`. */
bool is_beyond_noise(const struct change *change, double level);
/* The least size that would be. */
double least_visible_size(struct change change, double level);

#endif
