/* The uprobes that plugins request for a live run. */
#ifndef PERFHOST_LIVE_PROBES_H
#define PERFHOST_LIVE_PROBES_H

#include "plugin/instance.h"
#include "util/os/janitor.h"
#include "util/words.h"

/* Zero is none. */
struct probes {
    /* The kernel's file of uprobes, and the lines that add ours to it and that remove them. */
    const char *control;
    word_list additions;
    word_list removals;
    /* The kernel's syntax cannot quote a path, so it gets that of a descriptor. */
    ARRAY(int) files;
    struct janitor janitor;
};

/* Places the probes, and adds their events to the requests of the plugins. */
MUST_USE struct error *probes_place(struct probes *probes, struct binary_cache *binary_cache,
                                    struct instance *const *instances, size_t count);
/* Call it whatever the result, once perf has ended. */
void probes_remove(struct probes *probes);

#endif
