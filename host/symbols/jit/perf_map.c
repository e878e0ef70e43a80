#include "symbols/jit/perf_map.h"

#include <elf.h>

#include "util/text.h"

static void parse_line(struct perf_map *map, struct table *table, struct cursor line)
{
    uint64_t start;
    uint64_t size;
    skip_blanks(&line);
    if (take_hex(&line, &start) && take_hex(&line, &size) && size <= UINT32_MAX && line.left > 0 && line.at[0])
        table_add(table, (struct symbol){.start = start,
                                         .linkage_name = arena_copy(&map->names, line.at, line.left),
                                         .length = (uint32_t)size,
                                         .binding = STB_GLOBAL,
                                         .type = STT_FUNC});
}

void perf_map_read(struct perf_map *map, struct bytes text)
{
    if (text.size <= map->read)
        return;
    struct table *table = *ARRAY_PUSH(&map->tables) = table_new(TABLE_OF_LOG, false);
    for (struct cursor in = cursor_over(text.data + map->read, text.size - map->read, false); in.left > 0;) {
        parse_line(map, table, take_line(&in));
        /* A last line without its end counts, but is read again if the rest arrives. */
        if (in.at[-1] == '\n')
            map->read = text.size - in.left;
    }
    table_finish(table);
}

bool perf_map_find(struct perf_map *map, uint64_t address, enum lookup lookup, struct symbol_match *match)
{
    for (size_t at = map->tables.count; at-- > 0;) {
        if (table_find(map->tables.items[at], address, lookup, match))
            return true;
    }
    return false;
}

void perf_map_free(struct perf_map *map)
{
    for (size_t at = 0; at < map->tables.count; at++)
        table_free(map->tables.items[at]);
    free(map->tables.items);
    arena_free(&map->names);
}
