#include "unwind/unwinder.h"

#include <elf.h>

#include "binary/binary.h"
#include "unwind/go.h"
#include "unwind/rule_cache.h"

struct unwinder {
    struct symbolizer *symbolizer;
    const struct recording *recording;
    struct rule_cache *caches[ABI_COUNT];
    /* By ABI. A worker's are those of the unwinder that it was made from. */
    struct known_code *known;
    bool is_workers;
    struct speculation *speculation;
};

struct unwinder *unwinder_new(struct symbolizer *symbolizer, const struct recording *recording)
{
    struct unwinder *unwinder = NEW(struct unwinder);
    unwinder->symbolizer = symbolizer;
    unwinder->recording = recording;
    unwinder->known = must_allocate(ABI_COUNT, sizeof *unwinder->known);
    for (size_t abi = 0; abi < ABI_COUNT; abi++)
        known_code_init(&unwinder->known[abi]);
    return unwinder;
}

struct unwinder *unwinder_for_worker(const struct unwinder *original)
{
    struct unwinder *unwinder = NEW(struct unwinder);
    *unwinder = (struct unwinder){.recording = original->recording, .known = original->known, .is_workers = true};
    return unwinder;
}

void unwinder_speculate(struct unwinder *unwinder, struct speculation *speculation)
{
    unwinder->speculation = speculation;
}

bool unwinder_knows_file(const struct unwinder *unwinder, const struct module *module)
{
    bool knows = false;
    for (size_t abi = 0; abi < ABI_COUNT; abi++)
        knows |= known_code_file(&unwinder->known[abi], module, &(struct module_file){0});
    return knows;
}

void unwinder_free(struct unwinder *unwinder)
{
    if (!unwinder)
        return;
    for (size_t abi = 0; abi < ABI_COUNT; abi++)
        rule_cache_free(unwinder->caches[abi]);
    if (!unwinder->is_workers) {
        for (size_t abi = 0; abi < ABI_COUNT; abi++)
            known_code_free(&unwinder->known[abi]);
        free(unwinder->known);
    }
    free(unwinder);
}

/* Made on first use, since a pipe tells its architecture late. NULL for a processor that cannot be unwound. */
static struct rule_cache *cache_of_abi(struct unwinder *unwinder, uint64_t abi)
{
    struct rule_cache **cache = &unwinder->caches[abi];
    if (UNLIKELY(!*cache)) {
        const struct architecture *architecture = architecture_find(unwinder->recording->view.arch, abi);
        *cache = architecture ? rule_cache_new(architecture, unwinder->symbolizer, &unwinder->known[abi]) : NULL;
    }
    if (*cache)
        (*cache)->speculation = unwinder->speculation;
    return *cache;
}

static struct rule_cache *cache_for(struct unwinder *unwinder, const ph_registers *registers)
{
    if (registers->abi >= ABI_COUNT || !registers->values || unwinder->recording->swapped)
        return NULL;
    return cache_of_abi(unwinder, registers->abi);
}

static void load_registers(struct unwind_state *state, const ph_registers *registers)
{
    const struct architecture *architecture = state->architecture;
    const uint64_t width = UINT64_MAX >> (64 - 8 * architecture->word_size);
    uint64_t by_bit[64];
    const uint64_t *value = registers->values;
    for (uint64_t left = registers->mask; left; left &= left - 1)
        by_bit[__builtin_ctzll(left)] = *value++;
    for (unsigned number = 0; number < architecture->register_count; number++) {
        const unsigned bit = architecture->sample_bits[number];
        if (registers->mask >> bit & 1)
            state_set(state, number, by_bit[bit] & width);
    }
}

/* On arm64 a return address may carry a signature above its address bits. The recording does not say how many of those
 * its kernel had, so the widest address that is mapped is taken. */
static const struct rule *find_signed(struct rule_cache *cache, const struct space *space, uint64_t *address,
                                      bool interrupted)
{
    static const uint8_t address_widths[] = {52, 48, 47, 42, 39, 36};
    uint64_t tried = 0;
    for (size_t at = 0; at < LENGTH_OF(address_widths); at++) {
        const uint64_t plain = *address & ((1ULL << address_widths[at]) - 1);
        const struct rule *rule = plain == tried ? NULL : rule_cache_find(cache, space, plain, interrupted);
        if (rule) {
            *address = plain;
            return rule;
        }
        tried = plain;
    }
    return NULL;
}

static inline const struct rule *find_rule(struct rule_cache *cache, const struct space *space, uint64_t *address,
                                           bool interrupted)
{
    if (cache->architecture->machine == EM_AARCH64 && !interrupted)
        return find_signed(cache, space, address, interrupted);
    return rule_cache_find(cache, space, *address, interrupted);
}

static uint64_t *walk(struct rule_cache *cache, const struct space *space, struct unwind_state *state, uint64_t *next,
                      size_t max_frames, uint32_t *end)
{
    uint64_t *address = &state->values[cache->architecture->program_counter];
    for (size_t frames = 0;; frames++) {
        const struct rule *rule = find_rule(cache, space, address, state->interrupted);
        /* A return address in no mapping comes from a wrong guess, or from a damaged stack. */
        if (UNLIKELY(!rule) && (!state->interrupted || *address >= CONTEXT_LOWEST))
            return next;
        if (UNLIKELY(frames == max_frames)) {
            *end = PH_END_MAX_STACK;
            return next;
        }
        if (frames && UNLIKELY(state->interrupted || rule->flags & RULE_SIGNAL))
            *next++ = CONTEXT_NO_RETURN;
        *next++ = *address;
        if (!rule || !rule_apply(rule, state, end))
            return next;
    }
}

/* Each frame tells where the next one is, so without this every step waits for memory. */
static void prefetch_copy(struct bytes copy)
{
    enum { LINE = 64, USUAL_DEPTH = 32 * LINE };
    for (size_t at = 0; at < MIN(copy.size, USUAL_DEPTH); at += LINE)
        __builtin_prefetch(copy.data + at);
}

size_t unwind_sample(struct unwinder *unwinder, const struct space *space, const ph_sample *sample, uint64_t *chain,
                     size_t max_frames, uint32_t *end)
{
    *end = PH_END_NO_UNWIND_DATA;
    struct rule_cache *cache = cache_for(unwinder, &sample->user_registers);
    if (!cache)
        return 0;
    const struct architecture *architecture = cache->architecture;
    struct unwind_state state = {
        .architecture = architecture, .copy = {sample->user_stack, sample->user_stack_size}, .interrupted = true};
    prefetch_copy(state.copy);
    load_registers(&state, &sample->user_registers);
    if (!state_knows(&state, architecture->program_counter) || !state_knows(&state, architecture->stack_pointer))
        return 0;
    state.copy_start = state.values[architecture->stack_pointer];
    const size_t count = (size_t)(walk(cache, space, &state, chain, max_frames, end) - chain);
    if (UNLIKELY(count == 1) && sample->mode == PH_MODE_KERNEL && !rule_cache_find(cache, space, *chain, true))
        *end = END_CODE_IS_GONE;
    if (*end == PH_END_OF_COPY && state.passed_go_handler)
        *end = END_GO_SWITCHED;
    /* The caller lies on another stack, or past a huge frame. */
    if (*end == PH_END_OF_COPY && state.values[architecture->stack_pointer] - state.copy_start > LARGEST_STACK_COPY)
        *end = END_OUT_OF_REACH;
    return count;
}

uint64_t unwind_leaf_caller(struct unwinder *unwinder, const struct space *space, const ph_sample *sample, uint64_t ip)
{
    struct rule_cache *cache = cache_for(unwinder, &sample->user_registers);
    if (!cache || !has_link_register(cache->architecture))
        return 0;
    struct unwind_state state = {.architecture = cache->architecture};
    load_registers(&state, &sample->user_registers);
    if (!state_knows(&state, ARM64_LINK_REGISTER))
        return 0;
    const struct rule *rule = rule_cache_find(cache, space, ip, true);
    uint64_t caller = state.values[ARM64_LINK_REGISTER];
    return rule && rule->flags & RULE_IN_LINK_REGISTER && find_rule(cache, space, &caller, false) ? caller : 0;
}

bool unwind_lacks_frame_pointer(struct unwinder *unwinder, const struct module *module, uint64_t address)
{
    struct binary *binary = symbolizer_binary(unwinder->symbolizer, module);
    if (!binary)
        return false;
    struct rule_cache *cache = cache_of_abi(unwinder, binary_machine(binary) == EM_386 ? ABI_32_BITS : ABI_64_BITS);
    if (!cache)
        return false;
    const struct architecture *architecture = cache->architecture;
    const struct rule *rule = rule_cache_in_module(cache, module, address, true);
    if (rule->flags & (RULE_ROOT | RULE_SIGNAL | RULE_FRAME_POINTER | RULE_CUT) ||
        (rule->computations && rule->computations->cfa.size))
        return false;
    /* Go's unwind data is silent on the frame pointer, which each of its functions that has a frame keeps. */
    struct go_frame frame;
    const bool is_go = go_frame_in_module(unwinder->symbolizer, module, address, &frame);
    if (has_link_register(architecture))
        return rule->flags & RULE_IN_LINK_REGISTER || (!rule_recovers(rule, architecture->frame_pointer) && !is_go);
    return rule->cfa_register == architecture->stack_pointer && (rule->cfa_offset == architecture->word_size || !is_go);
}
