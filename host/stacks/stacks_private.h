/* The stack table, as the files of this folder share it. */
#ifndef PERFHOST_STACKS_STACKS_PRIVATE_H
#define PERFHOST_STACKS_STACKS_PRIVATE_H

#include "stacks/chain_cache.h"
#include "stacks/stacks.h"
#include "unwind/unwinder.h"

/* Finer ends than a plugin sees, since each has its own cure. */
enum {
    /* The kernel followed frame pointers, and stopped short of its limit. */
    END_OF_FRAME_POINTERS = END_OUT_OF_REACH + 1,
    /* The event asked for fewer frames than the kernel allows. */
    END_EVENT_LIMIT,
    END_KERNEL_LIMIT,
    END_COUNT,
};

enum { ADDRESS_CACHE_SIZE = 1 << 11 };

struct stack {
    const struct frame_list *plain;
    /* By view; NULL until one is asked for. */
    const struct frame_list **views;
    uint8_t end;
};

struct cached_address {
    uint64_t address;
    /* The generation of the address space, how it was looked up, and the frame's flags. */
    uint64_t context;
    struct frame_key key;
};

typedef ARRAY(ph_frame_id) frame_array;

struct chain {
    const uint64_t *words;
    size_t count;
    uint32_t end;
};

struct stacks {
    struct machine *machine;
    struct frames *frames;
    struct unwinder *unwinder;
    struct stack_options options;

    ARRAY(struct stack) by_id;
    /* Apart from the stacks, since every sample touches it. */
    ARRAY(uint64_t) samples;
    /* The latest sample's stack, or NO_ID. It is counted at the next, when its count has come from memory. */
    ph_stack_id uncounted;
    struct hash_index index;
    struct arena arena;

    struct chain_cache chains;
    struct cached_address *addresses;
    /* Room for the chain and the frames being worked on. */
    ARRAY(uint64_t) chain;
    ARRAY(struct frame_key) keys;
    frame_array found;
    /* The chain that stacks_find saw last, and room for its addresses in a view. */
    struct chain last_chain;
    ARRAY(uint64_t) run_addresses;
};

/* A lasting copy. It is `like`, which may be NULL, if that has the same frames. */
const struct frame_list *stacks_keep(struct stacks *stacks, const frame_array *frames, const struct frame_list *like);

#endif
