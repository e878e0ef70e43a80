/* The input as kallsyms text, and as damage to the saved form of that. */
#include "fuzz.h"
#include "symbols/kernel/kallsyms.h"
#include "util/text.h"

static void look_up(const struct kallsyms *symbols, struct bytes text)
{
    for (struct cursor in = cursor_over(text.data, text.size, false); in.left > 0;) {
        struct cursor line = take_line(&in);
        uint64_t address;
        take_hex(&line, &address);
        const char *module = line.left && memchr(line.at, '[', line.left) ? "m" : "";
        struct symbol_match match;
        if (kallsyms_find(symbols, module, address + 1, &match) &&
            (address + 1 - match.start >= match.length || strlen(match.name) > 2 * text.size))
            abort();
        kallsyms_module_starts_in(symbols, module, address, 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct bytes text = {data, size};
    AUTO_FREE struct kallsyms *symbols = kallsyms_parse(text);
    look_up(symbols, text);

    const struct bytes block = kallsyms_to_block(symbols, 1);
    if (kallsyms_in_block(block, 1) != symbols)
        abort();
    AUTO_FREE uint8_t *damaged = memcpy(must_allocate(block.size, 1), block.data, block.size);
    for (size_t at = 0; at + 1 < MIN(size, (size_t)6); at += 2)
        damaged[data[size - 1 - at] % block.size] ^= data[size - 2 - at];
    const struct kallsyms *saved = kallsyms_in_block((struct bytes){damaged, block.size}, 1);
    if (saved)
        look_up(saved, text);
    return 0;
}
