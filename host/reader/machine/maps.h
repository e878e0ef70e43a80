/* Changes to address spaces, for the rest of this folder. */
#ifndef PERFHOST_MACHINE_MAPS_H
#define PERFHOST_MACHINE_MAPS_H

#include "machine/machine.h"

static inline uint64_t end_of(uint64_t start, uint64_t length)
{
    return length > UINT64_MAX - start ? UINT64_MAX : start + length;
}

void maps_change(struct machine *machine, struct space *space, struct mapping mapping);
/* Gives `wanted`, which has its kind and file, what the recording says of which file that is. */
void maps_identify(const struct machine *machine, const ph_mmap_record *record, struct module *wanted);

/* `*covered` may get what machine_mmap returns. */
const struct module *maps_add_user(struct machine *machine, const ph_mmap_record *record, struct mapping *covered);
/* A fork that made a new process, and an exec. */
void maps_inherit(struct machine *machine, const struct thread *child, const struct process *parent);
void maps_start_program(struct machine *machine, struct process *process);

#endif
