/* Rules from Go's table of frame sizes, and the parts of its runtime at which a stack ends or changes. */
#ifndef PERFHOST_UNWIND_GO_H
#define PERFHOST_UNWIND_GO_H

#include "binary/go_table.h"
#include "symbols/symbolizer.h"
#include "unwind/guess.h"

enum go_role {
    GO_PLAIN,
    /* The first function of a goroutine or a thread. */
    GO_ROOT,
    /* A signal's handler makes the interrupted code seem to call it. */
    GO_INJECTED,
    /* These three go on to the thread's stack: to call something there, to run the scheduler, or to replace the
     * goroutine's stack with a larger one. */
    GO_SWITCH,
    GO_SCHEDULER,
    GO_GROWTH,
};

enum go_role go_role_of(const struct go_frame *frame);

bool module_has_go_table(struct symbolizer *symbolizer, const struct module *module);
/* False outside Go's code. */
bool go_frame_in_module(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                        struct go_frame *frame);

/* False outside Go's code. Any thread may call it. */
bool go_rule(const struct binary *binary, const struct architecture *architecture, const struct code_place *place,
             struct arena *arena, struct rule *rule);

#endif
