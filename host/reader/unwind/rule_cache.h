/* The rule for each address, found once. */
#ifndef PERFHOST_UNWIND_RULE_CACHE_H
#define PERFHOST_UNWIND_RULE_CACHE_H

#include "machine/space.h"
#include "unwind/known_code.h"
#include "unwind/speculation.h"

enum { RECENT_RULE_BITS = 13 };

/* A run-time address in one generation of an address space. */
struct recent_rule {
    uint64_t address;
    /* Twice the generation, plus one for an interrupted frame. */
    uint64_t context;
    const struct rule *rule;
};

struct rule_cache {
    const struct architecture *architecture;
    struct symbolizer *symbolizer;
    /* Shared with the caches of the other threads. */
    struct known_code *known;
    /* NULL unless the sample's turn is yet to come. Only without it is the symbolizer used. */
    struct speculation *speculation;
    /* Few rules are distinct, so sharing them keeps them in the processor's cache. */
    ARRAY(const struct rule *) rules;
    struct hash_index rule_index;
    /* For each module: from twice an address in it, plus one for an interrupted frame, to an index into `rules`. */
    ARRAY(struct number_map) by_module;
    struct arena arena;
    struct recent_rule recent[1 << RECENT_RULE_BITS];
};

struct rule_cache *rule_cache_new(const struct architecture *architecture, struct symbolizer *symbolizer,
                                  struct known_code *known);
void rule_cache_free(struct rule_cache *cache);

/* `address` is as a frame has it. NULL only when a speculation gives up. */
const struct rule *rule_cache_in_module(struct rule_cache *cache, const struct module *module, uint64_t address,
                                        bool interrupted);
/* Fills in the rule of an entry that has its address and context. */
void rule_cache_search(struct rule_cache *cache, const struct space *space, struct recent_rule *recent);

/* NULL where nothing is mapped. The rule lasts as long as the cache. */
static inline const struct rule *rule_cache_find(struct rule_cache *cache, const struct space *space, uint64_t address,
                                                 bool interrupted)
{
    const uint64_t context = 2 * space->generation + interrupted;
    struct recent_rule *recent = &cache->recent[hash_pair(address, context) >> (64 - RECENT_RULE_BITS)];
    if (UNLIKELY(recent->address != address || recent->context != context)) {
        *recent = (struct recent_rule){address, context};
        rule_cache_search(cache, space, recent);
    }
    return recent->rule;
}

#endif
