/* What the reader's own thread has learnt of modules, frozen for workers.
 *
 * A worker never searches for a file and never reads a jitdump, since both leave gaps and may download. It gives up on
 * a sample that needs more than is here. */
#ifndef PERFHOST_UNWIND_KNOWN_CODE_H
#define PERFHOST_UNWIND_KNOWN_CODE_H

#include <pthread.h>

#include "symbols/symbolizer.h"
#include "unwind/rule.h"

struct known_module {
    bool has_file;
    struct module_file file;
    /* For a jitdump: from a rule's key to an index into `jit_rules`. */
    struct number_map rule_by_key;
};

struct known_code {
    pthread_mutex_t lock;
    ARRAY(struct known_module) modules;
    ARRAY(const struct rule *) jit_rules;
};

void known_code_init(struct known_code *known);
void known_code_free(struct known_code *known);

void known_code_add_file(struct known_code *known, const struct module *module, struct module_file file);
/* False until it has been added. */
bool known_code_file(struct known_code *known, const struct module *module, struct module_file *file);

/* The rule is borrowed. */
void known_code_add_jit_rule(struct known_code *known, const struct module *module, uint64_t key,
                             const struct rule *rule);
/* NULL until it has been added. */
const struct rule *known_code_jit_rule(struct known_code *known, const struct module *module, uint64_t key);

#endif
