#include "util/range_table.h"

#include "util/sort.h"

void range_table_add(struct range_table *table, uint64_t start, uint64_t end, uint64_t value)
{
    if (start >= end)
        return;
    *ARRAY_PUSH(&table->ranges) = (struct valued_range){.start = start, .end = end, .value = value};
    table->sorted = false;
}

static void sort(struct range_table *table)
{
    const size_t count = table->ranges.count;
    AUTO_FREE struct keyed *order = must_resize(NULL, count, sizeof *order);
    AUTO_FREE struct valued_range *unsorted = table->ranges.items;
    for (size_t at = 0; at < count; at++)
        order[at] = (struct keyed){unsorted[at].start, (uint32_t)at};
    sort_by_key(order, count);
    struct valued_range *ranges = table->ranges.items = must_resize(NULL, count, sizeof *ranges);
    table->ranges.capacity = count;
    uint64_t reach = 0;
    for (size_t at = 0; at < count; at++) {
        ranges[at] = unsorted[order[at].id];
        ranges[at].reach = reach = MAX(reach, ranges[at].end);
    }
    table->sorted = true;
}

bool range_table_find(struct range_table *table, uint64_t address, uint64_t *value)
{
    if (!table->sorted)
        sort(table);
    const struct valued_range *ranges = table->ranges.items;
    const size_t started = count_up_to(ranges, table->ranges.count, sizeof *ranges, address);
    bool found = false;
    for (size_t at = started; at-- > 0 && ranges[at].reach > address;) {
        if (ranges[at].end > address && (!found || ranges[at].value > *value)) {
            *value = ranges[at].value;
            found = true;
        }
    }
    return found;
}

void range_table_free(struct range_table *table)
{
    free(table->ranges.items);
    *table = (struct range_table){0};
}
