/* Unwinding a sample before its turn. That must leave no trace, so it makes do with the code that is known. */
#ifndef PERFHOST_UNWIND_SPECULATION_H
#define PERFHOST_UNWIND_SPECULATION_H

#include "binary/binary.h"
#include "util/memory.h"

struct code_address {
    struct binary *binary;
    uint64_t link_address;
};

typedef ARRAY(struct code_address) code_addresses;

struct speculation {
    /* It gets the addresses that the unwinder meets for the first time. */
    code_addresses *met;
    /* The chain is then worthless. */
    bool gave_up;
};

#endif
