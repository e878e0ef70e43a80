#include "filter/time_ranges.h"

#include <ctype.h>
#include <locale.h>

#include <perfhost/sdk/durations.h>

/* A product such as 0.07 * 100 / 7 can land this far above 1. */
#define ROUNDING_SLACK 1e-9
#define DIGITS "0123456789"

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

/* These return what is wrong, or NULL. An open end leaves `*time` as it is. */
static const char *take_time(const char **at, bool from_start, uint64_t *time)
{
    enum { CLOCK_DECIMALS = 9 };
    const bool has_plus = take(at, '+');
    if (has_plus)
        skip_spaces(at);
    ph_time read;
    const char *end = ph_read_time(*at, &read);
    if (!end)
        return has_plus ? "a number must follow the plus" : NULL;
    if (has_plus != from_start)
        return "either every time has a plus, and counts from the first sample, or none has";
    const char *fraction = *at + strspn(*at, DIGITS);
    if (!from_start && *fraction == '.' && strspn(fraction + 1, DIGITS) > CLOCK_DECIMALS)
        return "a time has more than nine decimals";
    if (!from_start && read.has_unit)
        return "a time with a unit counts from the first sample, and needs a plus before it";
    if (read.nanoseconds == UINT64_MAX)
        return "a time is too large";
    *time = read.nanoseconds;
    *at = end;
    return isalpha((unsigned char)end[strspn(end, " ")]) ? "the units are " PH_TIME_UNITS : NULL;
}

static const char *take_range(const char **at, bool from_start, struct time_range *range)
{
    static const char *const misspelled = "a range is two times with a comma between them";
    *range = (struct time_range){.end = UINT64_MAX};
    const char *fault = take_time(at, from_start, &range->start);
    skip_spaces(at);
    if (fault || !take(at, ','))
        return fault ? fault : misspelled;
    skip_spaces(at);
    fault = take_time(at, from_start, &range->end);
    if (fault || (**at && !isspace((unsigned char)**at)))
        return fault ? fault : misspelled;
    /* To perf, an end of 0 is open. */
    if (!range->end && !from_start)
        range->end = UINT64_MAX;
    return range->end < range->start ? "a range ends before it starts" : NULL;
}

static const char *parse_times(struct time_ranges *ranges, const char *at)
{
    skip_spaces(&at);
    do {
        struct time_range range;
        const char *fault = take_range(&at, ranges->from_start, &range);
        if (fault)
            return fault;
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
    /* The program's own locale may have a decimal comma. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        out_of_memory();
    *share = strtod_l(*at, &end, plain) / 100;
    freelocale(plain);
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
        skip_spaces(&at);
    } while (take(&at, ',') && at[strspn(at, " ")]);
    skip_spaces(&at);
    return *at ? misspelled : NULL;
}

struct error *time_ranges_parse(struct time_ranges *ranges, const char *text)
{
    ranges->in_percent = strchr(text, '%') != NULL;
    ranges->from_start = strchr(text, '+') != NULL;
    const char *fault = ranges->in_percent ? parse_percent(ranges, text) : parse_times(ranges, text);
    if (!fault)
        return NULL;
    return error_usage(
        "--time '%s': %s.\nExamples: --time +1s,+2.5s  --time 12.5,14  --time '1,2 5,'  --time 10%%/2  --time 0%%-25%%",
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

/* Ranges in percent may overlap and come in any order, so each step takes the first range that has some time left. */
uint64_t time_ranges_overlap(const struct time_ranges *ranges, uint64_t start, uint64_t end)
{
    uint64_t sum = 0;
    while (start < end) {
        const struct time_range *first = NULL;
        for (const struct time_range *range = ranges->list.items; range < ranges->list.items + ranges->list.count;
             range++)
            if (range->end > start && (!first || range->start < first->start))
                first = range;
        if (!first || first->start >= end)
            break;
        sum += MIN(first->end, end) - MAX(first->start, start);
        start = first->end;
    }
    return sum;
}
