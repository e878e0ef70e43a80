#include "unwind/rule_cache.h"

#include "binary/binary_private.h"
#include "unwind/call_site.h"
#include "unwind/cfi.h"
#include "unwind/go.h"
#include "unwind/guess.h"

struct rule_cache *rule_cache_new(const struct architecture *architecture, struct symbolizer *symbolizer)
{
    struct rule_cache *cache = must_allocate_table(1, sizeof *cache);
    cache->architecture = architecture;
    cache->symbolizer = symbolizer;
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

/* What only the symbolizer knows of an address. */
struct whereabouts {
    struct code_place place;
    /* NULL unless the place has a link address. */
    struct binary *binary;
    bool follows_no_call;
};

/* True if that gave the rule already. */
static bool ask_symbolizer(struct rule_cache *cache, const struct module *module, uint64_t address,
                           struct whereabouts *found, struct rule *rule)
{
    struct code_place *place = &found->place;
    /* A call that never returns may end its function, so the rule is that of the call itself. */
    const uint64_t inside = address - !place->interrupted;
    place->code = symbolizer_code(cache->symbolizer, module, address);
    if (guess_signal_return(cache->architecture, place->code, rule) ||
        cfi_rule_in_jitdump(cache->symbolizer, module, inside, cache->architecture, &cache->arena, rule))
        return true;
    struct binary *binary = symbolizer_binary(cache->symbolizer, module);
    found->binary =
        binary && symbolizer_link_address(cache->symbolizer, module, inside, &place->link_address) ? binary : NULL;
    found->follows_no_call = !place->interrupted && follows_no_call(cache->symbolizer, module, address);
    return false;
}

static void make_rule(struct rule_cache *cache, const struct module *module, uint64_t address, bool interrupted,
                      struct rule *rule)
{
    const struct architecture *architecture = cache->architecture;
    struct whereabouts found = {.place.interrupted = interrupted};
    symbolizer_lock(cache->symbolizer);
    const bool is_known = ask_symbolizer(cache, module, address, &found, rule);
    symbolizer_unlock(cache->symbolizer);
    struct binary *binary = found.binary;
    const uint64_t link_address = found.place.link_address;
    if (is_known || (binary && (go_rule(binary, architecture, &found.place, &cache->arena, rule) ||
                                cfi_rule_in_binary(binary, architecture, link_address, &cache->arena, rule))))
        return;
    /* A fiber's first function returns to the start of another, which never ran. */
    const bool is_planted = binary && found.follows_no_call &&
                            cfi_rule_in_binary(binary, architecture, link_address + 1, &cache->arena, rule);
    found.place.file = binary && binary_layout(binary)->has_code ? binary_layout(binary) : NULL;
    guess_rule(architecture, &found.place, rule);
    rule->flags = is_planted ? RULE_ROOT : rule->flags;
}

const struct rule *rule_cache_in_module(struct rule_cache *cache, const struct module *module, uint64_t address,
                                        bool interrupted)
{
    /* Without a file, one rule serves the whole module. */
    const uint64_t in_module = module_has_file_offsets(module) ? address : 0;
    const uint64_t key = 2 * in_module + interrupted;
    struct number_map *known = ARRAY_REACH(&cache->by_module, module->view.id);
    uint32_t id = number_map_get(known, key);
    if (id == NO_ID) {
        struct rule rule;
        if (module_has_file_offsets(module))
            make_rule(cache, module, in_module, interrupted, &rule);
        else
            guess_rule(cache->architecture, &(struct code_place){0}, &rule);
        id = intern(cache, &rule);
        number_map_set(known, key, id);
    }
    return cache->rules.items[id];
}

const struct rule *rule_cache_search(struct rule_cache *cache, const struct space *space, uint64_t address,
                                     bool interrupted)
{
    const struct mapping *mapping = space_find(space, address - !interrupted);
    return mapping ? rule_cache_in_module(cache, mapping->module, address + mapping->bias, interrupted) : NULL;
}
