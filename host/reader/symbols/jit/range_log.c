#include "symbols/jit/range_log.h"

#include "util/hash.h"
#include "util/sort.h"

static void append(struct range_layer *layer, uint64_t start, uint64_t end, uint32_t id)
{
    if (start < end)
        *ARRAY_PUSH(&layer->ranges) = (struct logged_range){start, end, id};
}

/* All of `top`, and the parts of `bottom` that it leaves visible. */
static struct range_layer overlay(const struct range_layer *top, const struct range_layer *bottom)
{
    struct range_layer both = {.added = top->added + bottom->added};
    ARRAY_RESERVE(&both.ranges, top->ranges.count + bottom->ranges.count);
    size_t next_top = 0;
    uint64_t covered = 0;
    for (size_t at = 0; at < bottom->ranges.count; at++) {
        const struct logged_range *below = &bottom->ranges.items[at];
        for (; next_top < top->ranges.count && top->ranges.items[next_top].start < below->end; next_top++) {
            const struct logged_range *above = &top->ranges.items[next_top];
            append(&both, MAX(below->start, covered), above->start, below->id);
            append(&both, above->start, above->end, above->id);
            covered = above->end;
        }
        append(&both, MAX(below->start, covered), below->end, below->id);
    }
    for (; next_top < top->ranges.count; next_top++)
        *ARRAY_PUSH(&both.ranges) = top->ranges.items[next_top];
    return both;
}

static void merge_layers(struct range_log *log, bool only_small)
{
    for (; log->layers.count > 1; log->layers.count--) {
        struct range_layer *newer = &log->layers.items[log->layers.count - 1];
        struct range_layer *older = newer - 1;
        if (only_small && older->added > 2 * newer->added)
            return;
        const struct range_layer both = log->earliest_wins ? overlay(older, newer) : overlay(newer, older);
        free(older->ranges.items);
        free(newer->ranges.items);
        *older = both;
    }
}

void range_log_add(struct range_log *log, uint64_t start, uint64_t size, uint32_t id)
{
    if (start + size <= start)
        return;
    struct range_layer *last = log->layers.count ? &log->layers.items[log->layers.count - 1] : NULL;
    /* Runtimes mostly fill their memory upwards. */
    if (!last || start < last->ranges.items[last->ranges.count - 1].end) {
        last = ARRAY_PUSH(&log->layers);
        *last = (struct range_layer){0};
    }
    append(last, start, start + size, id);
    last->added++;
    merge_layers(log, true);
}

uint32_t range_log_find(const struct range_log *log, uint64_t address)
{
    for (size_t step = 0; step < log->layers.count; step++) {
        const struct range_layer *layer = &log->layers.items[log->earliest_wins ? step : log->layers.count - 1 - step];
        const struct logged_range *ranges = layer->ranges.items;
        const size_t started = count_up_to(ranges, layer->ranges.count, sizeof *ranges, address);
        if (started && address < ranges[started - 1].end)
            return ranges[started - 1].id;
    }
    return NO_ID;
}

struct range_layer *range_log_flatten(struct range_log *log)
{
    merge_layers(log, false);
    return log->layers.items;
}

void range_log_free(struct range_log *log)
{
    for (size_t at = 0; at < log->layers.count; at++)
        free(log->layers.items[at].ranges.items);
    free(log->layers.items);
}
