/* An address space: mappings that do not overlap. A copy shares its memory with the original until either changes,
 * so a fork costs nothing and a change costs O(log n). */
#ifndef PERFHOST_MACHINE_SPACE_H
#define PERFHOST_MACHINE_SPACE_H

#include "machine/module.h"

struct mapping {
    uint64_t start;
    uint64_t end;
    /* Added to a run-time address, it gives the address in the module. */
    uint64_t bias;
    const struct module *module;
};

/* Zero is the empty space. */
struct space {
    struct space_node *mappings;
    /* Functions from a jitdump. They show through memory that may hold them, even where that is mapped later. */
    struct space_node *jit_code;
    /* Two spaces of one machine with the same generation have the same mappings. */
    uint64_t generation;
};

/* Whatever the mapping overlaps is cut back or split. With no module, it only leaves a hole. */
void space_map(struct space *space, struct mapping mapping);
void space_map_jit_code(struct space *space, struct mapping mapping);
/* Valid until the space changes; NULL when nothing is mapped there. */
const struct mapping *space_find(const struct space *space, uint64_t address);

void space_forget_jit_code(struct space *space);
/* The mappings of one module become another's. */
void space_replace_module(struct space *space, const struct module *old, const struct module *replacement);

void space_mark_modules(const struct space *space, bool *marks);

void space_copy(struct space *to, const struct space *from);
void space_clear(struct space *space);

#endif
