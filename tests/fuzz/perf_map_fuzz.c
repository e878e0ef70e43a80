/* A perf map that arrives in two pieces, and lookups at the addresses that its lines begin with. */
#include "fuzz.h"
#include "symbols/jit/perf_map.h"
#include "util/text.h"

static void look_up(struct perf_map *map, uint64_t address)
{
    struct symbol_match match;
    if (perf_map_find(map, address, &match) &&
        (address < match.start || address - match.start > match.length || strlen(match.name) == 0))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct perf_map map = {0};
    perf_map_add(&map, (struct bytes){data, size / 3});
    perf_map_add(&map, (struct bytes){data, size});
    for (struct cursor in = cursor_over(data, size, false); in.left > 0;) {
        struct cursor line = take_line(&in);
        uint64_t address;
        take_hex(&line, &address);
        look_up(&map, address + 1);
        look_up(&map, address);
    }
    perf_map_free(&map);
    return 0;
}
