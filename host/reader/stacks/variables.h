/* What lies at a data address: a variable, or else some kind of memory. */
#ifndef PERFHOST_STACKS_VARIABLES_H
#define PERFHOST_STACKS_VARIABLES_H

#include "stacks/frames.h"

struct variable {
    /* NULL where no symbol covers the address. Copy it before anything else is looked up. */
    const char *name;
    /* NULL where nothing is mapped. For zeroed variables it is their program, though their memory has no file. */
    const struct module *module;
    /* While the address space stays as it is, all these addresses give the same answer. */
    uint64_t start;
    uint64_t length;
};

struct variable variable_at(struct frames *frames, const struct thread *thread, uint64_t address);

#endif
