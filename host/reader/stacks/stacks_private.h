/* The stack table, as the files of this folder share it. */
#ifndef PERFHOST_STACKS_STACKS_PRIVATE_H
#define PERFHOST_STACKS_STACKS_PRIVATE_H

#include "stacks/chain_cache.h"
#include "stacks/chains.h"
#include "stacks/stacks.h"

enum { ADDRESS_CACHE_SIZE = 1 << 11 };

struct frame_list {
    uint32_t count;
    /* Why the stack ends. */
    uint32_t end;
    ph_frame_id ids[];
};

struct cached_address {
    uint64_t address;
    uint64_t generation;
    /* Without a module, nothing is mapped there. */
    struct mapping mapping;
};

typedef ARRAY(ph_frame_id) frame_array;

/* What is known of the Go code in the chains that the kernel walked. Zero is "not yet asked" in both arrays. */
struct go_code {
    bool was_found;
    /* By module: one more than whether it has Go's table. */
    ARRAY(uint8_t) has_table;
    /* By frame: one more than its `enum go_role`. */
    ARRAY(uint8_t) roles;
};

enum skip { SKIPS_NOTHING, SKIPS_IN_GO, SKIPS_ELSEWHERE, SKIP_COUNT };

/* Counts of the samples whose chain the kernel walked, and of those in which it skipped a caller. */
struct skips {
    uint64_t walked;
    uint64_t by_skip[SKIP_COUNT];
    /* How many of those have been in a gap. */
    uint64_t reported[SKIP_COUNT];
};

struct stacks {
    struct machine *machine;
    struct symbolizer *symbolizer;
    struct frames *frames;
    struct stack_options options;
    struct chain_finder finder;
    /* NULL unless workers may unwind ahead. */
    struct window *window;

    /* Stack 0 stands at the id of one that has been forgotten. */
    ARRAY(const struct frame_list *) by_id;
    vacancies vacant;
    /* By view and then by stack, as far as they have been asked for. */
    ARRAY(const struct frame_list *) views[KNOWN_VIEWS + 1];
    /* Apart from the stacks, since every sample touches it. */
    ARRAY(uint64_t) samples;
    /* The latest sample's stack, or NO_ID. It is counted at the next, when its count has come from memory. */
    ph_stack_id uncounted;
    struct hash_index index;
    struct arena arena;

    struct chain_cache chains;
    struct cached_address *addresses;
    struct go_code go;
    /* Up to the latest restart of the gaps, and up to when they were last found. */
    struct skips earlier_skips;
    struct skips skips;
    /* Room for the frames being worked on. */
    ARRAY(struct frame_key) keys;
    frame_array found;
    /* The chain that stacks_find saw last, and room for its addresses in each view. */
    struct chain last_chain;
    ARRAY(uint64_t) run_addresses[KNOWN_VIEWS + 1];
};

/* A chain on its way to a stack. Set the first four; the last is the answer. */
struct stack_search {
    struct chain chain;
    const struct space *user;
    const struct space *kernel;
    __uint128_t chain_hash;

    uint64_t frames_hash;
    /* Its part of the table's `keys` and `found`. */
    size_t first;
    uint32_t count;
    uint32_t end;
    ph_stack_id stack;
};

/* What decides a chain's stack, besides its words. */
struct chain_context {
    uint64_t user_generation;
    uint64_t kernel_generation;
    enum unmapped_addresses unmapped;
};

struct hashed_chain {
    struct chain chain;
    __uint128_t hash;
};

static inline struct chain_context chain_context_of(const struct space *user, const struct space *kernel,
                                                    enum unmapped_addresses unmapped)
{
    return (struct chain_context){user->generation, kernel->generation, unmapped};
}

static inline struct hashed_chain hash_chain(struct chain chain, struct chain_context context)
{
    const uint64_t seed =
        hash_pair(context.user_generation, context.kernel_generation << 8 | context.unmapped << 7 | chain.end);
    return (struct hashed_chain){chain, hash_bytes_wide(chain.words, chain.count * sizeof *chain.words, seed)};
}

/* What was prepared for the sample being delivered, or NULL. It lasts until a later sample is asked about. */
const struct hashed_chain *window_take(struct window *window, const ph_sample *sample, struct chain_context context);
/* Drops all that was prepared, and the rules that it came from. */
void window_forget_rules(struct window *window);

/* For the sample being delivered, whose process has the space `user`. */
static inline struct hashed_chain stacks_chain_of(struct stacks *stacks, const struct space *user,
                                                  const ph_sample *sample, enum unmapped_addresses unmapped)
{
    const struct space *kernel = &stacks->machine->kernel;
    const struct hashed_chain *prepared =
        UNLIKELY(stacks->window) ? window_take(stacks->window, sample, chain_context_of(user, kernel, unmapped)) : NULL;
    if (prepared)
        return *prepared;
    const struct chain chain = chain_of_sample(&stacks->finder, user, sample);
    return hash_chain(chain, chain_context_of(user, kernel, unmapped));
}

/* Stops the workers, and drops all that unwinding has learnt of modules. */
void stacks_forget_rules(struct stacks *stacks);
/* For a module that is about to lose its file, or to get another. */
void stacks_forget_file(struct stacks *stacks, const struct module *module);

/* Each step of a search waits for memory. Searches that take the steps together, at most so many, wait once. */
enum { MOST_SEARCHES = 32 };
void stacks_search(struct stacks *stacks, struct stack_search *searches, size_t count,
                   enum unmapped_addresses unmapped);

/* Sets `go.was_found` if a frame from `first` on lies in a Go program. */
void stacks_look_for_go(struct stacks *stacks, ph_frame_id first);
/* Ends a chain of frame pointers where Go's runtime ends it, and marks the frames that it interrupted. */
void stacks_correct_go_chain(struct stacks *stacks, struct stack_search *search);

const struct frame_list *stacks_keep(struct stacks *stacks, const ph_frame_id *frames, size_t count, uint32_t end);

static inline bool has_frames(const struct frame_list *list, const ph_frame_id *frames, size_t count)
{
    return list->count == count && memcmp(list->ids, frames, count * sizeof *frames) == 0;
}

#endif
