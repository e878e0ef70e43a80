/* The instructions that show where each call of a function begins and ends. No return address is ever replaced. */
#ifndef PERFHOST_PROBES_SITES_H
#define PERFHOST_PROBES_SITES_H

#include "probes/family.h"
#include "probes/target.h"
#include "util/words.h"

enum { MOST_SITES = 4096 };

struct site {
    const struct code_file *file;
    uint64_t address;
    /* PH_PROBE_ bits. */
    uint32_t steps;
    /* The jump or the return is the function's own, and always taken. */
    bool is_exit;
};

/* Zero is empty. */
struct sites {
    ARRAY(struct site) list;
    /* Its stack may move, and a register has its goroutine throughout. */
    bool runs_on_goroutine;
    /* The functions whose returns are probed because it ends with a jump to them. */
    word_list tail_callees;
};

/* Adds the sites of a family. Without `target`, tail calls are not followed. */
MUST_USE struct error *sites_add(struct sites *sites, const struct code_file *file, const family *members,
                                 struct target *target);
void sites_free(struct sites *sites);

#endif
