/* The value of --time: spans in seconds, or in percent of the recording. */
#include "filter/time_ranges.h"

#include <ctype.h>

#define NANOSECONDS_PER_SECOND 1000000000ULL
#define LAST_SECOND (UINT64_MAX / NANOSECONDS_PER_SECOND - 1)
/* A product such as 0.07 * 100 / 7 can land this far above 1. */
#define ROUNDING_SLACK 1e-9

static bool is_digit(char character)
{
    return isdigit((unsigned char)character);
}

static bool take(const char **at, char wanted)
{
    const bool found = **at == wanted;
    *at += found;
    return found;
}

static void skip_spaces(const char **at)
{
    while (isspace((unsigned char)**at))
        ++*at;
}

/* No digits at all give 0. */
static bool take_seconds(const char **at, uint64_t *time)
{
    uint64_t seconds = 0;
    for (; is_digit(**at); ++*at) {
        seconds = seconds * 10 + (uint64_t)(**at - '0');
        if (seconds > LAST_SECOND)
            return false;
    }
    *time = seconds * NANOSECONDS_PER_SECOND;
    if (take(at, '.'))
        for (uint64_t unit = NANOSECONDS_PER_SECOND / 10; unit && is_digit(**at); unit /= 10, ++*at)
            *time += unit * (uint64_t)(**at - '0');
    return !is_digit(**at);
}

/* These return what is wrong, or NULL. */
static const char *parse_seconds(struct time_ranges *ranges, const char *at)
{
    skip_spaces(&at);
    do {
        struct time_range range = {0};
        if (!take_seconds(&at, &range.start))
            return "a time is too large, or has more than nine decimals";
        if (!take(&at, ','))
            return "a range is two times with a comma between them";
        skip_spaces(&at);
        if (!take_seconds(&at, &range.end))
            return "a time is too large, or has more than nine decimals";
        if (*at && !isspace((unsigned char)*at))
            return "a range is two times with a comma between them";
        range.end = range.end ? range.end : UINT64_MAX;
        if (range.end < range.start)
            return "a range ends before it starts";
        if (ranges->list.count && ranges->list.items[ranges->list.count - 1].end >= range.start)
            return "the ranges overlap, or are out of order";
        *ARRAY_PUSH(&ranges->list) = range;
        skip_spaces(&at);
    } while (*at);
    return NULL;
}

static bool take_share(const char **at, double *share)
{
    skip_spaces(at);
    if (!is_digit(**at) && **at != '.')
        return false;
    char *end;
    *share = strtod(*at, &end) / 100;
    const bool has_digits = end != *at;
    *at = end;
    return has_digits && take(at, '%');
}

/* One of 10%-30%, 10%/2, and 10%, which is the first slice. */
static bool take_percent_range(const char **at, struct time_range *range)
{
    double share;
    if (!take_share(at, &share))
        return false;
    if (take(at, '-')) {
        range->start_share = share;
        return take_share(at, &range->end_share);
    }
    double slice = 1;
    if (take(at, '/')) {
        char *end;
        slice = (double)strtol(*at, &end, 10);
        *at = end;
    }
    range->start_share = share * (slice - 1);
    range->end_share = share * slice;
    return share > 0 && slice >= 1;
}

static const char *parse_percent(struct time_ranges *ranges, const char *at)
{
    static const char *const misspelled = "a range in percent is like 10%-30%, or 10%/2 for the second tenth";
    do {
        struct time_range range = {0};
        if (!take_percent_range(&at, &range))
            return misspelled;
        if (!(range.end_share <= 1 + ROUNDING_SLACK))
            return "a range reaches past 100%";
        if (range.end_share < range.start_share)
            return "a range ends before it starts";
        *ARRAY_PUSH(&ranges->list) = range;
    } while (take(&at, ',') && *at);
    return *at ? misspelled : NULL;
}

struct error *time_ranges_parse(struct time_ranges *ranges, const char *text)
{
    ranges->in_percent = strchr(text, '%') != NULL;
    const char *fault = ranges->in_percent ? parse_percent(ranges, text) : parse_seconds(ranges, text);
    if (!fault)
        return NULL;
    return error_usage("--time '%s': %s.\nExamples: --time 12.5,14  --time '1,2 5,'  --time 10%%/2  --time 0%%-25%%",
                       text, fault);
}

void time_ranges_free(struct time_ranges *ranges)
{
    free(ranges->list.items);
    *ranges = (struct time_ranges){0};
}

/* perf adds in floating point, which is coarser than a nanosecond after 104 days; so do we, to cut where it does. */
static uint64_t time_at_share(uint64_t first, uint64_t last, double share)
{
    const double span = (double)(last - first);
    if (share >= 1 || share * span + 0.5 >= span)
        return last;
    const double time = (double)first + (double)(uint64_t)(share * span + 0.5);
    return time >= (double)last ? last : (uint64_t)time;
}

static uint64_t later_by(uint64_t time, uint64_t shift)
{
    return time > UINT64_MAX - shift ? UINT64_MAX : time + shift;
}

void time_ranges_anchor(struct time_ranges *ranges, uint64_t first, uint64_t last)
{
    last = MAX(first, last);
    for (size_t i = 0; i < ranges->list.count; i++) {
        struct time_range *range = &ranges->list.items[i];
        if (!ranges->in_percent) {
            range->start = later_by(range->start, first);
            range->end = later_by(range->end, first);
            continue;
        }
        range->start = time_at_share(first, last, range->start_share);
        range->end = time_at_share(first, last, range->end_share);
        /* The next slice starts there, and no sample is in both. */
        if (range->end > range->start && range->end != last)
            range->end--;
    }
}
