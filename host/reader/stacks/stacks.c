/* From a chain to its stack. */
#include "stacks/stacks_private.h"

const struct frame_list *stacks_keep(struct stacks *stacks, const ph_frame_id *frames, size_t count, uint32_t end)
{
    struct frame_list *list = arena_allocate(&stacks->arena, sizeof *list + count * sizeof *frames);
    *list = (struct frame_list){(uint32_t)count, end};
    memcpy(list->ids, frames, count * sizeof *frames);
    return list;
}

static ph_stack_id intern(struct stacks *stacks, const struct stack_search *search)
{
    const ph_frame_id *frames = stacks->found.items + search->first;
    EACH_CANDIDATE(id, &stacks->index, search->frames_hash) {
        const struct frame_list *known = stacks->by_id.items[id];
        if (known->end == search->end && has_frames(known, frames, search->count))
            return id;
    }
    const ph_stack_id id = take_vacancy(&stacks->vacant, stacks->by_id.count);
    *ARRAY_REACH(&stacks->by_id, id) = stacks_keep(stacks, frames, search->count, search->end);
    *ARRAY_REACH(&stacks->samples, id) = 0;
    hash_index_add(&stacks->index, search->frames_hash, id);
    return id;
}

static void hash_frames(const struct stacks *stacks, struct stack_search *search)
{
    search->frames_hash =
        hash_bytes(stacks->found.items + search->first, search->count * sizeof(ph_frame_id), search->end);
    hash_index_prefetch(&stacks->index, search->frames_hash);
}

struct stacks *stacks_new(struct machine *machine, struct symbolizer *symbolizer, struct frames *frames,
                          struct stack_options options)
{
    struct stacks *stacks = NEW(struct stacks);
    stacks->machine = machine;
    stacks->symbolizer = symbolizer;
    stacks->frames = frames;
    stacks->finder = chain_finder_new(symbolizer, machine->recording, options.max_frames);
    stacks->options = options;
    stacks->uncounted = NO_ID;
    ARRAY_RESERVE(&stacks->found, 1U);
    struct stack_search empty = {.end = PH_END_AS_RECORDED};
    hash_frames(stacks, &empty);
    intern(stacks, &empty);
    return stacks;
}

void stacks_end_searches(struct stacks *stacks)
{
    chain_cache_free(&stacks->chains);
    hash_index_free(&stacks->index);
}

void stacks_free(struct stacks *stacks)
{
    stacks_end_searches(stacks);
    chain_finder_free(&stacks->finder);
    free(stacks->by_id.items);
    free(stacks->vacant.items);
    free(stacks->samples.items);
    arena_free(&stacks->arena);
    free(stacks->addresses);
    free(stacks->keys.items);
    free(stacks->found.items);
    for (size_t view = 0; view <= KNOWN_VIEWS; view++) {
        free(stacks->views[view].items);
        free(stacks->run_addresses[view].items);
    }
    free(stacks->go.has_table.items);
    free(stacks->go.roles.items);
    free(stacks);
}

/* Only a space with the functions of a jitdump is deep enough to need a cache. */
static const struct mapping *find_mapping(struct stacks *stacks, const struct space *space, uint64_t address)
{
    if (LIKELY(!space->jit_code))
        return space_find(space, address);
    if (UNLIKELY(!stacks->addresses))
        stacks->addresses = must_allocate_table(ADDRESS_CACHE_SIZE, sizeof *stacks->addresses);
    struct cached_address *cached = &stacks->addresses[hash_pair(address, space->generation) % ADDRESS_CACHE_SIZE];
    if (cached->address != address || cached->generation != space->generation) {
        const struct mapping *mapping = space_find(space, address);
        *cached = (struct cached_address){address, space->generation, mapping ? *mapping : (struct mapping){0}};
    }
    return cached->mapping.module ? &cached->mapping : NULL;
}

static unsigned mode_of_marker(uint64_t marker)
{
    return marker == CONTEXT_KERNEL ? PH_MODE_KERNEL : marker == CONTEXT_USER ? PH_MODE_USER : PH_MODE_HYPERVISOR;
}

/* What the markers have said of the addresses that follow. */
struct reading {
    unsigned mode;
    uint32_t flags;
    /* For the next address alone. */
    uint32_t added_flags;
    /* That of the address before, which most callers share. */
    const struct mapping *mapping;
};

static inline struct frame_key read_address(struct stacks *stacks, const struct stack_search *search,
                                            struct reading *reading, uint64_t address, enum unmapped_addresses unmapped)
{
    const struct space *space = reading->mode == PH_MODE_KERNEL ? search->kernel : search->user;
    const struct mapping *mapping = reading->mapping;
    if (!mapping || address < mapping->start || address >= mapping->end || space->jit_code)
        mapping = reading->mode == PH_MODE_HYPERVISOR ? NULL : find_mapping(stacks, space, address);
    const struct frame_key key =
        frame_key_of(mapping, reading->mode, mapping || unmapped == UNMAPPED_KEPT ? address : 0,
                     reading->flags | reading->added_flags);
    *reading = (struct reading){reading->mode, reading->flags | PH_FRAME_RETURN, .mapping = mapping};
    return key;
}

static void read_marker(struct reading *reading, uint64_t marker)
{
    if (marker == CONTEXT_NO_RETURN)
        reading->flags &= ~PH_FRAME_RETURN;
    else if (marker == CONTEXT_NEXT_UNWOUND)
        reading->added_flags = PH_FRAME_UNWOUND;
    else if (marker == CONTEXT_UNWOUND)
        *reading = (struct reading){.mode = PH_MODE_USER, .flags = PH_FRAME_UNWOUND};
    else
        *reading = (struct reading){.mode = mode_of_marker(marker)};
}

static void add_keys(struct stacks *stacks, struct stack_search *search, enum unmapped_addresses unmapped)
{
    const struct chain chain = search->chain;
    search->first = stacks->keys.count;
    ARRAY_RESERVE(&stacks->keys, search->first + chain.count);
    size_t count = 0;
    struct reading reading = {.mode = PH_MODE_USER};
    for (size_t at = 0; at < chain.count; at++) {
        const uint64_t word = chain.words[at];
        if (word >= CONTEXT_LOWEST) {
            read_marker(&reading, word);
            continue;
        }
        stacks->keys.items[search->first + count++] = read_address(stacks, search, &reading, word, unmapped);
    }
    search->end = count > stacks->options.max_frames ? PH_END_MAX_STACK : chain.end;
    search->count = (uint32_t)MIN(count, stacks->options.max_frames);
    stacks->keys.count += search->count;
}

/* Fetches the stack that each search is most likely to be. */
static void prefetch_candidates(const struct stacks *stacks, struct stack_search *const *open, size_t count)
{
    uint32_t candidates[MOST_SEARCHES];
    for (size_t at = 0; at < count; at++) {
        const uint32_t id = hash_index_next(&stacks->index, open[at]->frames_hash, &(uint32_t){0});
        candidates[at] = id == NO_ID ? 0 : id;
        __builtin_prefetch(&stacks->by_id.items[candidates[at]]);
    }
    for (size_t at = 0; at < count; at++)
        __builtin_prefetch(stacks->by_id.items[candidates[at]]);
}

static void resolve(struct stacks *stacks, struct stack_search *const *open, size_t count,
                    enum unmapped_addresses unmapped)
{
    stacks->keys.count = 0;
    for (size_t at = 0; at < count; at++)
        add_keys(stacks, open[at], unmapped);
    ARRAY_RESERVE(&stacks->found, stacks->keys.count);
    const ph_frame_id first_new = frames_next_id(stacks->frames);
    frames_of_keys(stacks->frames, stacks->keys.items, stacks->keys.count, stacks->found.items);
    stacks_look_for_go(stacks, first_new);
    for (size_t at = 0; at < count; at++) {
        if (UNLIKELY(stacks->go.was_found))
            stacks_correct_go_chain(stacks, open[at]);
        hash_frames(stacks, open[at]);
    }
    if (count > 1)
        prefetch_candidates(stacks, open, count);
    for (size_t at = 0; at < count; at++) {
        open[at]->stack = intern(stacks, open[at]);
        chain_cache_add(&stacks->chains, open[at]->chain_hash, open[at]->stack);
    }
}

void stacks_search(struct stacks *stacks, struct stack_search *searches, size_t count, enum unmapped_addresses unmapped)
{
    struct stack_search *open[MOST_SEARCHES];
    size_t open_count = 0;
    for (struct stack_search *search = searches; search < searches + count; search++) {
        search->stack = chain_cache_get(&stacks->chains, search->chain_hash);
        if (search->stack == NO_ID)
            open[open_count++] = search;
    }
    if (open_count)
        resolve(stacks, open, open_count, unmapped);
}

ph_stack_id stacks_find(struct stacks *stacks, const ph_sample *sample, enum unmapped_addresses unmapped)
{
    const struct space *user = &stacks->machine->threads.items[sample->thread]->process->space;
    const struct space *kernel = &stacks->machine->kernel;
    const struct hashed_chain found = stacks_chain_of(stacks, user, sample, unmapped);
    stacks->last_chain = found.chain;
    const ph_stack_id known = chain_cache_get(&stacks->chains, found.hash);
    if (LIKELY(known != NO_ID))
        return known;
    struct stack_search search = {found.chain, user, kernel, found.hash};
    resolve(stacks, &(struct stack_search *){&search}, 1, unmapped);
    return search.stack;
}

void stacks_forget_rules(struct stacks *stacks)
{
    if (stacks->window)
        window_forget_rules(stacks->window);
    chain_finder_free(&stacks->finder);
    stacks->finder = chain_finder_new(stacks->symbolizer, stacks->machine->recording, stacks->options.max_frames);
}

void stacks_forget_file(struct stacks *stacks, const struct module *module)
{
    if (unwinder_knows_file(stacks->finder.unwinder, module))
        stacks_forget_rules(stacks);
}

void stacks_count_sample(struct stacks *stacks, ph_stack_id stack)
{
    if (stacks->uncounted != NO_ID)
        stacks->samples.items[stacks->uncounted]++;
    __builtin_prefetch(&stacks->samples.items[stack], 1);
    stacks->uncounted = stack;
}

size_t stacks_count(const struct stacks *stacks)
{
    return stacks->by_id.count;
}

uint32_t stacks_end(const struct stacks *stacks, ph_stack_id stack)
{
    const uint32_t end = stacks->by_id.items[stack]->end;
    switch (end) {
    case END_OUT_OF_REACH:
    case END_GO_SWITCHED:
        return PH_END_OF_COPY;
    case END_NO_VECTOR_LENGTH:
    case END_GO_UNLINKED:
    case END_GO_SCHEDULER:
    case END_CODE_IS_GONE:
        return PH_END_NO_UNWIND_DATA;
    case END_OF_FRAME_POINTERS:
        return PH_END_AS_RECORDED;
    case END_EVENT_LIMIT:
    case END_KERNEL_LIMIT:
        return PH_END_MAX_STACK;
    default:
        return end;
    }
}

uint64_t stacks_samples(const struct stacks *stacks, ph_stack_id stack)
{
    return stacks->samples.items[stack] + (stack == stacks->uncounted);
}

const ph_frame_id *stacks_plain_frames(const struct stacks *stacks, ph_stack_id stack, uint32_t *count)
{
    *count = stacks->by_id.items[stack]->count;
    return stacks->by_id.items[stack]->ids;
}
