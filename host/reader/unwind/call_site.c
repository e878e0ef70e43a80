#include "unwind/call_site.h"

#include <elf.h>

#include "binary/binary.h"

enum {
    X86_CALL = 0xe8,
    X86_CALL_SIZE = 5,
    X86_INDIRECT = 0xff,
    /* In the ModRM byte that follows, the operation "call". */
    X86_OPERATION_MASK = 0x38,
    X86_OPERATION_CALL = 0x10,
    LONGEST_CALL = 7,
};

static bool x86_may_end_call(const uint8_t *end)
{
    for (const uint8_t *start = end - LONGEST_CALL; start + 2 <= end; start++)
        if (start[0] == X86_INDIRECT && (start[1] & X86_OPERATION_MASK) == X86_OPERATION_CALL)
            return true;
    return end[-X86_CALL_SIZE] == X86_CALL;
}

/* BL, or BLR with or without a pointer signature. */
static bool arm64_ends_call(const uint8_t *end)
{
    return (end[-1] & 0xfc) == 0x94 || ((end[-1] & 0xfe) == 0xd6 && end[-2] == 0x3f);
}

static bool starts_with_no_call(const struct binary *binary, struct bytes code)
{
    if (code.size < LONGEST_CALL)
        return false;
    const uint16_t machine = binary_machine(binary);
    if (machine == EM_X86_64 || machine == EM_386)
        return !x86_may_end_call(code.data + LONGEST_CALL);
    return machine == EM_AARCH64 && !arm64_ends_call(code.data + LONGEST_CALL);
}

bool follows_no_call(struct symbolizer *symbolizer, const struct module *module, uint64_t address)
{
    struct binary *binary = symbolizer_binary(symbolizer, module);
    return binary && starts_with_no_call(binary, symbolizer_code(symbolizer, module, address - LONGEST_CALL));
}

bool follows_no_call_in_file(struct module_file file, uint64_t address)
{
    return starts_with_no_call(file.binary, module_file_code(file, address - LONGEST_CALL));
}
