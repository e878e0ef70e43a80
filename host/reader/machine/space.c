/* The mappings are a treap ordered by address, whose nodes are counted and copied when a shared one has to change. */
#include "machine/space.h"

struct space_node {
    struct mapping mapping;
    struct space_node *lower;
    struct space_node *higher;
    uint32_t users;
    uint32_t priority;
};

static struct space_node *share(struct space_node *node)
{
    if (node)
        node->users++;
    return node;
}

static void release(struct space_node *node)
{
    if (!node || --node->users)
        return;
    release(node->lower);
    release(node->higher);
    free(node);
}

static struct space_node *new_node(struct mapping mapping)
{
    struct space_node *node = NEW(struct space_node);
    /* With the node's address in it, a recording cannot choose priorities that make the tree deep. */
    *node = (struct space_node){mapping, NULL, NULL, 1, (uint32_t)hash_pair(mapping.start, (uintptr_t)node)};
    return node;
}

/* Trades a reference for a node that may be changed. */
static struct space_node *unshare(struct space_node *node)
{
    if (node->users == 1)
        return node;
    node->users--;
    struct space_node *copy = NEW(struct space_node);
    *copy = (struct space_node){node->mapping, share(node->lower), share(node->higher), 1, node->priority};
    return copy;
}

static struct space_node *join(struct space_node *lower, struct space_node *higher)
{
    if (!lower || !higher)
        return lower ? lower : higher;
    if (lower->priority > higher->priority) {
        lower = unshare(lower);
        lower->higher = join(lower->higher, higher);
        return lower;
    }
    higher = unshare(higher);
    higher->lower = join(lower, higher->lower);
    return higher;
}

/* Parts a tree by the starts of its mappings. One that reaches across `address` is cut back, and `*rest` gets the part
 * that it lost. */
static void split(struct space_node *node, uint64_t address, struct space_node **lower, struct space_node **higher,
                  struct mapping *rest)
{
    if (!node) {
        *lower = *higher = NULL;
        return;
    }
    node = unshare(node);
    if (node->mapping.start >= address) {
        *higher = node;
        split(node->lower, address, lower, &node->lower, rest);
        return;
    }
    if (node->mapping.end > address) {
        *rest = node->mapping;
        rest->start = node->mapping.end = address;
    }
    *lower = node;
    split(node->higher, address, &node->higher, higher, rest);
}

static struct space_node *insert(struct space_node *tree, struct mapping mapping)
{
    if (mapping.start >= mapping.end)
        return tree;
    struct space_node *lower;
    struct space_node *covered;
    struct space_node *higher;
    struct mapping above = {0};
    struct mapping inside;
    split(tree, mapping.end, &lower, &higher, &above);
    split(lower, mapping.start, &lower, &covered, &inside);
    release(covered);
    if (above.module)
        higher = join(new_node(above), higher);
    return join(mapping.module ? join(lower, new_node(mapping)) : lower, higher);
}

static const struct mapping *find(const struct space_node *node, uint64_t address)
{
    while (node && (address < node->mapping.start || address >= node->mapping.end))
        node = address < node->mapping.start ? node->lower : node->higher;
    return node ? &node->mapping : NULL;
}

void space_map(struct space *space, struct mapping mapping)
{
    space->mappings = insert(space->mappings, mapping);
}

void space_map_jit_code(struct space *space, struct mapping mapping)
{
    space->jit_code = insert(space->jit_code, mapping);
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
    const struct mapping *mapping = find(space->mappings, address);
    if (!space->jit_code || (mapping && !mapping->module->may_hold_jit_code))
        return mapping;
    return find(space->jit_code, address) ?: mapping;
}

void space_forget_jit_code(struct space *space)
{
    release(space->jit_code);
    space->jit_code = NULL;
}

/* A new reference to a tree that shares all that did not change; NULL if nothing did. */
static struct space_node *replaced(struct space_node *node, const struct module *old, const struct module *replacement)
{
    if (!node)
        return NULL;
    struct space_node *lower = replaced(node->lower, old, replacement);
    struct space_node *higher = replaced(node->higher, old, replacement);
    if (!lower && !higher && node->mapping.module != old)
        return NULL;
    struct space_node *copy = NEW(struct space_node);
    *copy = (struct space_node){node->mapping, lower ?: share(node->lower), higher ?: share(node->higher), 1,
                                node->priority};
    if (copy->mapping.module == old)
        copy->mapping.module = replacement;
    return copy;
}

void space_replace_module(struct space *space, const struct module *old, const struct module *replacement)
{
    struct space_node *changed = replaced(space->mappings, old, replacement);
    if (changed) {
        release(space->mappings);
        space->mappings = changed;
    }
}

static void mark_modules(const struct space_node *node, bool *marks)
{
    for (; node; node = node->higher) {
        module_mark(node->mapping.module, marks);
        mark_modules(node->lower, marks);
    }
}

void space_mark_modules(const struct space *space, bool *marks)
{
    mark_modules(space->mappings, marks);
    mark_modules(space->jit_code, marks);
}

void space_copy(struct space *to, const struct space *from)
{
    const struct space copy = {share(from->mappings), share(from->jit_code), from->generation};
    space_clear(to);
    *to = copy;
}

void space_clear(struct space *space)
{
    release(space->mappings);
    release(space->jit_code);
    *space = (struct space){0};
}
