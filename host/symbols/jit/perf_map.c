#include "symbols/jit/perf_map.h"

#include <elf.h>

#include "util/hash.h"
#include "util/text.h"

static void parse_line(struct perf_map *map, struct cursor line)
{
    uint64_t start;
    uint64_t size;
    skip_blanks(&line);
    if (!take_hex(&line, &start) || !take_hex(&line, &size) || size > UINT32_MAX || line.left == 0 || !line.at[0] ||
        map->lines.count == NO_ID)
        return;
    range_log_add(&map->line_by_address, start, size, (uint32_t)map->lines.count);
    *ARRAY_PUSH(&map->lines) = (struct perf_map_line){start, size, arena_copy(&map->names, line.at, line.left)};
}

void perf_map_read(struct perf_map *map, struct bytes text)
{
    if (text.size <= map->read)
        return;
    for (struct cursor in = cursor_over(text.data + map->read, text.size - map->read, false); in.left > 0;) {
        parse_line(map, take_line(&in));
        /* A last line without its end counts, but is read again if the rest arrives. */
        if (in.at[-1] == '\n')
            map->read = text.size - in.left;
    }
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

void perf_map_free(struct perf_map *map)
{
    free(map->lines.items);
    range_log_free(&map->line_by_address);
    arena_free(&map->names);
}
