#include "util/range_table.h"

#include "util/sort.h"

void range_table_add(struct range_table *table, uint64_t start, uint64_t end, uint64_t value)
{
    if (start >= end)
        return;
    *ARRAY_PUSH(&table->ranges) = (struct valued_range){.start = start, .end = end, .value = value};
    table->sorted = false;
}

static int by_start(const void *left, const void *right)
{
    const struct valued_range *a = left;
    const struct valued_range *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void sort(struct range_table *table)
{
    struct valued_range *ranges = table->ranges.items;
    if (table->ranges.count)
        qsort(ranges, table->ranges.count, sizeof *ranges, by_start);
    uint64_t reach = 0;
    for (size_t at = 0; at < table->ranges.count; at++)
        ranges[at].reach = reach = MAX(reach, ranges[at].end);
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
