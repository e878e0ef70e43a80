#include "gaps/gaps.h"

enum { GAPS_KEPT = 1000, TEXTS = 4 };

static const double negligible_share = 0.005;

void gaps_free(struct gaps *gaps)
{
    free(gaps->list.items);
    hash_index_free(&gaps->index);
    arena_free(&gaps->arena);
    *gaps = (struct gaps){0};
}

static const char *text_at(const struct gap *gap, size_t at)
{
    const char *const texts[TEXTS] = {gap->owner, gap->subject, gap->detail, gap->place};
    return texts[at] ?: "";
}

static uint64_t hash_of(const struct gap *gap)
{
    uint64_t hash = gap->cause;
    for (size_t at = 0; at < TEXTS; at++)
        hash = hash_bytes(text_at(gap, at), strlen(text_at(gap, at)), hash);
    return hash;
}

static int compare_keys(const struct gap *a, const struct gap *b)
{
    int order = (int)a->cause - (int)b->cause;
    for (size_t at = 0; !order && at < TEXTS; at++)
        order = strcmp(text_at(a, at), text_at(b, at));
    return order;
}

static struct gap *find(const struct gaps *gaps, const struct gap *gap)
{
    if (!gaps->list.items)
        return NULL;
    EACH_CANDIDATE(id, &gaps->index, hash_of(gap)) {
        if (compare_keys(&gaps->list.items[id], gap) == 0)
            return &gaps->list.items[id];
    }
    return NULL;
}

static const char *kept(struct gaps *gaps, const char *text)
{
    return text && *text ? arena_string(&gaps->arena, text) : "";
}

static struct gap *push(struct gaps *gaps, const struct gap *key)
{
    hash_index_add(&gaps->index, hash_of(key), (uint32_t)gaps->list.count);
    struct gap *gap = ARRAY_PUSH(&gaps->list);
    *gap = (struct gap){.cause = key->cause,
                        .owner = kept(gaps, key->owner),
                        .subject = kept(gaps, key->subject),
                        .detail = kept(gaps, key->detail),
                        .place = kept(gaps, key->place),
                        .is_counted = true,
                        .example = ""};
    return gap;
}

struct gap *gaps_add(struct gaps *gaps, const struct gap *gap)
{
    struct gap *sum = find(gaps, gap) ?: push(gaps, gap);
    sum->samples = saturating_add(sum->samples, gap->samples);
    sum->is_counted &= gap->is_counted;
    for (size_t at = 0; at < GAP_AMOUNTS; at++)
        sum->amounts[at] = saturating_add(sum->amounts[at], gap->amounts[at]);
    sum->circumstances |= gap->circumstances;
    sum->buffer_size = MAX(sum->buffer_size, gap->buffer_size);
    sum->recordings = saturating_add(sum->recordings, gap->recordings);
    if (gap->example && *gap->example && (!*sum->example || strcmp(gap->example, sum->example) < 0))
        sum->example = kept(gaps, gap->example);
    return sum;
}

void gaps_add_once(struct gaps *gaps, const struct gap *gap)
{
    if (!find(gaps, gap))
        gaps_add(gaps, gap);
}

void gaps_add_of(struct gaps *gaps, const char *label, struct gap gap)
{
    gap.example = label;
    gaps_add(gaps, &gap)->recordings = 1;
}

void gaps_add_left_out(struct gaps *gaps, const char *label, uint64_t count)
{
    gaps_add(gaps, &(struct gap){GAP_LEFT_OUT, .recordings = count, .example = label});
    gaps->recordings = saturating_add(gaps->recordings, count);
}

bool gap_is_loss(const struct gap *gap)
{
    return cause_of(gap)->code == PH_GAP_LOST || cause_of(gap)->code == PH_GAP_THROTTLED;
}

uint64_t gaps_missed_samples(const struct gaps *gaps)
{
    uint64_t count = 0;
    for (size_t at = 0; at < gaps->list.count; at++)
        if (gap_is_loss(&gaps->list.items[at]))
            count = saturating_add(count, gaps->list.items[at].samples);
    return count;
}

double gap_share(const struct gaps *gaps, const struct gap *gap)
{
    const double part = (double)gap->samples;
    const double whole = (double)gaps->samples + (gap_is_loss(gap) ? part : 0);
    return gap->samples ? part / MAX(whole, part) : 0;
}

bool gap_is_negligible(const struct gaps *gaps, const struct gap *gap)
{
    return gap->is_counted && !gap_is_loss(gap) && gap_share(gaps, gap) < negligible_share;
}

/* A gap of unknown size ranks as the smallest that is not negligible. */
static double badness(const struct gaps *gaps, const struct gap *gap)
{
    switch (cause_of(gap)->code) {
    case PH_GAP_LEFT_OUT:
        return 4;
    case PH_GAP_DAMAGED:
        return 3;
    case PH_GAP_FILE_CHANGED:
        return 2;
    default:
        return !gap->is_counted   ? negligible_share
               : gap_is_loss(gap) ? MAX(gap_share(gaps, gap), negligible_share)
                                  : gap_share(gaps, gap);
    }
}

static int worst_first(const void *left, const void *right, void *gaps)
{
    const struct gap *a = left;
    const struct gap *b = right;
    if (badness(gaps, a) != badness(gaps, b))
        return badness(gaps, a) > badness(gaps, b) ? -1 : 1;
    if (gap_is_loss(a) != gap_is_loss(b))
        return gap_is_loss(a) ? -1 : 1;
    if (a->recordings != b->recordings)
        return a->recordings > b->recordings ? -1 : 1;
    return compare_keys(a, b);
}

struct gap *gaps_sorted(const struct gaps *gaps)
{
    struct gap *copy = must_allocate(gaps->list.count, sizeof *copy);
    for (size_t at = 0; at < gaps->list.count; at++)
        copy[at] = gaps->list.items[at];
    qsort_r(copy, gaps->list.count, sizeof *copy, worst_first, (void *)gaps);
    return copy;
}

/* A fleet has gaps of its own for each process with a JIT, and for each file that a message names. */
static void drop_least(struct gaps *gaps)
{
    AUTO_FREE struct gap *all = gaps_sorted(gaps);
    struct gaps rest = {.recordings = gaps->recordings, .samples = gaps->samples};
    for (size_t at = 0; at < gaps->list.count; at++) {
        const struct gap *gap = &all[at];
        const bool stays =
            at < GAPS_KEPT || gap->cause == GAP_LOST || gap->cause == GAP_THROTTLED || gap->cause == GAP_NO_ROOM;
        const struct gap counted = {GAP_NO_ROOM, .samples = gap->samples, .is_counted = gap->is_counted,
                                    .amounts = {1}};
        gaps_add(&rest, stays ? gap : &counted);
    }
    gaps_free(gaps);
    *gaps = rest;
}

static bool spoils(const struct gap *gap, uint32_t aspects)
{
    aspects |= (gap->circumstances & FILTERS_BY_NAME ? ASPECT_NAMES : 0) |
               (gap->circumstances & FILTERS_BY_STACK ? ASPECT_STACKS : 0);
    return !cause_of(gap)->aspects || cause_of(gap)->aspects & aspects;
}

void gaps_merge(struct gaps *total, const struct gaps *part, uint32_t aspects)
{
    total->recordings = saturating_add(total->recordings, part->recordings);
    total->samples = saturating_add(total->samples, part->samples);
    for (size_t at = 0; at < part->list.count; at++)
        if (spoils(&part->list.items[at], aspects))
            gaps_add(total, &part->list.items[at]);
    if (total->list.count > 2 * GAPS_KEPT)
        drop_least(total);
}

void gaps_unite(struct gaps *total, const struct gaps *other)
{
    total->recordings = MAX(total->recordings, other->recordings);
    total->samples = MAX(total->samples, other->samples);
    for (size_t at = 0; at < other->list.count; at++)
        gaps_add_once(total, &other->list.items[at]);
}

static bool take_from(uint64_t *number, uint64_t earlier)
{
    *number -= MIN(*number, earlier);
    return *number;
}

void gaps_subtract(struct gaps *gaps, const struct gaps *earlier)
{
    struct gaps rest = {.recordings = gaps->recordings, .samples = gaps->samples};
    take_from(&rest.samples, earlier->samples);
    for (size_t at = 0; at < gaps->list.count; at++) {
        struct gap gap = gaps->list.items[at];
        const struct gap *before = find(earlier, &gap);
        bool has_grown = !before || take_from(&gap.samples, before->samples);
        for (size_t amount = 0; before && amount < GAP_AMOUNTS; amount++)
            has_grown |= take_from(&gap.amounts[amount], before->amounts[amount]);
        if (has_grown)
            gaps_add(&rest, &gap);
    }
    gaps_free(gaps);
    *gaps = rest;
}
