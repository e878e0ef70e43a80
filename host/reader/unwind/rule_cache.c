#include "unwind/rule_cache.h"

#include "binary/binary_private.h"
#include "unwind/call_site.h"
#include "unwind/cfi.h"
#include "unwind/go.h"
#include "unwind/guess.h"

struct rule_cache *rule_cache_new(const struct architecture *architecture, struct symbolizer *symbolizer,
                                  struct known_code *known)
{
    struct rule_cache *cache = must_allocate_table(1, sizeof *cache);
    cache->architecture = architecture;
    cache->symbolizer = symbolizer;
    cache->known = known;
    return cache;
}

void rule_cache_free(struct rule_cache *cache)
{
    if (!cache)
        return;
    for (size_t at = 0; at < cache->by_module.count; at++)
        number_map_free(&cache->by_module.items[at]);
    free(cache->by_module.items);
    free(cache->rules.items);
    hash_index_free(&cache->rule_index);
    arena_free(&cache->arena);
    free(cache);
}

static uint32_t intern(struct rule_cache *cache, const struct rule *rule)
{
    const size_t size = offsetof(struct rule, saved) + rule->saved_count * sizeof *rule->saved;
    const uint64_t hash = hash_bytes(rule, size, 0);
    EACH_CANDIDATE(id, &cache->rule_index, hash) {
        if (memcmp(cache->rules.items[id], rule, size) == 0)
            return id;
    }
    const uint32_t id = (uint32_t)cache->rules.count;
    *ARRAY_PUSH(&cache->rules) = arena_copy(&cache->arena, rule, sizeof *rule);
    hash_index_add(&cache->rule_index, hash, id);
    return id;
}

static uint64_t key_of(uint64_t address, bool interrupted)
{
    return 2 * address + interrupted;
}

/* The functions that make a rule return false when a speculation cannot. */
static bool make_jit_rule(struct rule_cache *cache, const struct module *module, uint64_t address, bool interrupted,
                          struct rule *rule)
{
    const struct architecture *architecture = cache->architecture;
    if (cache->speculation) {
        const struct rule *known = known_code_jit_rule(cache->known, module, key_of(address, interrupted));
        if (known)
            *rule = *known;
        return known;
    }
    const struct code_place place = {.code = symbolizer_code(cache->symbolizer, module, address),
                                     .interrupted = interrupted};
    if (!guess_signal_return(architecture, place.code, rule) &&
        !cfi_rule_in_jitdump(cache->symbolizer, module, address - !interrupted, architecture, &cache->arena, rule))
        guess_rule(architecture, &place, rule);
    return true;
}

static bool find_file(struct rule_cache *cache, const struct module *module, struct module_file *file)
{
    if (cache->speculation)
        return known_code_file(cache->known, module, file) &&
               !(file->binary && binary_changed_file(file->binary, LOOK_QUICKLY));
    *file = symbolizer_file(cache->symbolizer, module);
    known_code_add_file(cache->known, module, *file);
    return true;
}

static bool make_file_rule(struct rule_cache *cache, const struct module *module, uint64_t address, bool interrupted,
                           struct rule *rule)
{
    const struct architecture *architecture = cache->architecture;
    struct module_file file;
    if (!find_file(cache, module, &file))
        return false;
    struct code_place place = {.code = module_file_code(file, address), .interrupted = interrupted};
    if (guess_signal_return(architecture, place.code, rule))
        return true;
    /* A call that never returns may end its function, so the rule is that of the call itself. */
    if (!module_file_link_address(file, address - !interrupted, &place.link_address)) {
        guess_rule(architecture, &place, rule);
        return true;
    }
    struct binary *binary = file.binary;
    bool needs_debug_file = false;
    bool *unless_sought = cache->speculation ? &needs_debug_file : NULL;
    if (cache->speculation)
        *ARRAY_PUSH(cache->speculation->met) = (struct code_address){binary, place.link_address};
    if (go_rule(binary, architecture, &place, &cache->arena, rule) ||
        cfi_rule_at_hand(binary, architecture, place.link_address, &cache->arena, rule, unless_sought))
        return true;
    if (needs_debug_file)
        return false;
    /* A fiber's first function returns to the start of another, which never ran. */
    const bool is_planted = !interrupted && follows_no_call_in_file(file, address) &&
                            cfi_rule_in_binary(binary, architecture, place.link_address + 1, &cache->arena, rule);
    place.file = binary_layout(binary)->has_code ? binary_layout(binary) : NULL;
    guess_rule(architecture, &place, rule);
    rule->flags = is_planted ? RULE_ROOT : rule->flags;
    return true;
}

const struct rule *rule_cache_in_module(struct rule_cache *cache, const struct module *module, uint64_t address,
                                        bool interrupted)
{
    /* Without a file, one rule serves the whole module. */
    const uint64_t key = key_of(module_has_file_offsets(module) ? address : 0, interrupted);
    struct number_map *made = ARRAY_REACH(&cache->by_module, module->view.id);
    uint32_t id = number_map_get(made, key);
    if (id != NO_ID)
        return cache->rules.items[id];
    const bool is_jit = module->kind == MODULE_JITDUMP;
    struct rule rule;
    if (!module_has_file_offsets(module))
        guess_rule(cache->architecture, &(struct code_place){0}, &rule);
    else if (!(is_jit ? make_jit_rule : make_file_rule)(cache, module, address, interrupted, &rule))
        return NULL;
    id = intern(cache, &rule);
    number_map_set(made, key, id);
    if (is_jit && !cache->speculation)
        known_code_add_jit_rule(cache->known, module, key, cache->rules.items[id]);
    return cache->rules.items[id];
}

void rule_cache_search(struct rule_cache *cache, const struct space *space, struct recent_rule *recent)
{
    const bool interrupted = recent->context & 1;
    const struct mapping *mapping = space_find(space, recent->address - !interrupted);
    if (!mapping)
        return;
    recent->rule = rule_cache_in_module(cache, mapping->module, recent->address + mapping->bias, interrupted);
    if (!recent->rule) {
        cache->speculation->gave_up = true;
        *recent = (struct recent_rule){0};
    }
}
