#include "unwind/known_code.h"

void known_code_init(struct known_code *known)
{
    *known = (struct known_code){0};
    pthread_mutex_init(&known->lock, NULL);
}

void known_code_free(struct known_code *known)
{
    for (size_t at = 0; at < known->modules.count; at++)
        number_map_free(&known->modules.items[at].rule_by_key);
    free(known->modules.items);
    free(known->jit_rules.items);
    pthread_mutex_destroy(&known->lock);
}

static struct known_module *lock_module(struct known_code *known, const struct module *module)
{
    pthread_mutex_lock(&known->lock);
    return ARRAY_REACH(&known->modules, module->view.id);
}

void known_code_add_file(struct known_code *known, const struct module *module, struct module_file file)
{
    struct known_module *entry = lock_module(known, module);
    entry->has_file = true;
    entry->file = file;
    pthread_mutex_unlock(&known->lock);
}

bool known_code_file(struct known_code *known, const struct module *module, struct module_file *file)
{
    const struct known_module *entry = lock_module(known, module);
    const bool has_file = entry->has_file;
    *file = entry->file;
    pthread_mutex_unlock(&known->lock);
    return has_file;
}

void known_code_add_jit_rule(struct known_code *known, const struct module *module, uint64_t key,
                             const struct rule *rule)
{
    struct known_module *entry = lock_module(known, module);
    number_map_set(&entry->rule_by_key, key, (uint32_t)known->jit_rules.count);
    *ARRAY_PUSH(&known->jit_rules) = rule;
    pthread_mutex_unlock(&known->lock);
}

const struct rule *known_code_jit_rule(struct known_code *known, const struct module *module, uint64_t key)
{
    const uint32_t at = number_map_get(&lock_module(known, module)->rule_by_key, key);
    const struct rule *rule = at == NO_ID ? NULL : known->jit_rules.items[at];
    pthread_mutex_unlock(&known->lock);
    return rule;
}
