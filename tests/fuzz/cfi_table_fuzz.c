/* Whole tables of unwind data, whose frames unwind_fuzz.c keeps fixed. The input is a byte of flags, the size of the
 * .eh_frame_hdr in one byte, that header, and the section. */
#include "fuzz.h"
#include "unwind/cfi_program.h"

enum { IS_DEBUG_FRAME = 1, IS_32_BIT = 2, IS_ARM64 = 4 };
enum { CODE_ADDRESS = 0x1000, HEADER_ADDRESS = 0x2000, LOOKUPS = 24 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor in = cursor_over(data, size, false);
    const uint8_t flags = cursor_u8(&in);
    const uint8_t header_size = cursor_u8(&in);
    const uint8_t *header = cursor_bytes(&in, header_size);
    if (in.overran)
        return 0;
    /* A copy, so that a read past its end is seen. */
    AUTO_FREE uint8_t *copy = memcpy(must_allocate(header_size, 1), header, header_size);
    const struct architecture *architecture =
        flags & IS_ARM64 ? architecture_find("aarch64", ABI_64_BITS)
                         : architecture_find("x86_64", flags & IS_32_BIT ? ABI_32_BITS : ABI_64_BITS);
    struct cfi_table table = {
        {{in.at, in.left}, HEADER_ADDRESS + header_size}, !(flags & IS_DEBUG_FRAME), architecture->word_size};
    cfi_table_open(&table, (struct placed_bytes){{copy, header_size}, HEADER_ADDRESS});

    struct arena arena = {0};
    for (size_t at = 0; at < LOOKUPS; at++) {
        const uint64_t start = at < table.scanned.count ? table.scanned.items[at].key : CODE_ADDRESS;
        struct unwind_state state = {architecture, {data, size}, 0, UINT64_MAX, true};
        struct rule rule;
        uint32_t end;
        if (cfi_rule(&table, architecture, start + 3 * at, &arena, &rule))
            rule_apply(&rule, &state, &end);
    }
    arena_free(&arena);
    cfi_table_free(&table);
    return 0;
}
