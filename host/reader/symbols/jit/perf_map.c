#include "symbols/jit/perf_map.h"

#include <elf.h>

#include "util/hash.h"
#include "util/text.h"

static void parse_line(struct perf_map *map, struct cursor line)
{
    uint64_t start;
    uint64_t size;
    skip_blanks(&line);
    while (line.left > 0 && is_blank(line.at[line.left - 1]))
        line.left--;
    if (!take_hex(&line, &start) || !take_hex(&line, &size) || size > UINT32_MAX || line.left == 0 || !line.at[0] ||
        map->lines.count == NO_ID)
        return;
    range_log_add(&map->line_by_address, start, size, (uint32_t)map->lines.count);
    *ARRAY_PUSH(&map->lines) = (struct perf_map_line){start, size, arena_copy(&map->names, line.at, line.left)};
}

void perf_map_add(struct perf_map *map, struct bytes text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct cursor in = cursor_over(text.data, text.size, false);
    if (in.left >= strlen(byte_order_mark) && memcmp(in.at, byte_order_mark, strlen(byte_order_mark)) == 0)
        cursor_bytes(&in, strlen(byte_order_mark));
    while (in.left > 0)
        parse_line(map, take_line(&in));
}

bool perf_map_find(const struct perf_map *map, uint64_t address, struct symbol_match *match)
{
    const uint32_t id = range_log_find(&map->line_by_address, address);
    if (id == NO_ID)
        return false;
    const struct perf_map_line *line = &map->lines.items[id];
    *match = (struct symbol_match){line->name, line->name, line->start, line->size, STB_GLOBAL};
    return true;
}

void perf_map_drop_hidden(struct perf_map *map)
{
    struct range_layer *visible = range_log_flatten(&map->line_by_address);
    if (!visible || visible->ranges.count > map->lines.count / 2)
        return;
    struct perf_map rest = {.line_by_address = map->line_by_address};
    for (size_t at = 0; at < visible->ranges.count; at++) {
        struct perf_map_line line = map->lines.items[visible->ranges.items[at].id];
        line.name = arena_string(&rest.names, line.name);
        visible->ranges.items[at].id = (uint32_t)at;
        *ARRAY_PUSH(&rest.lines) = line;
    }
    visible->added = visible->ranges.count;
    map->line_by_address = (struct range_log){0};
    perf_map_free(map);
    *map = rest;
}

void perf_map_free(struct perf_map *map)
{
    free(map->lines.items);
    range_log_free(&map->line_by_address);
    arena_free(&map->names);
}
