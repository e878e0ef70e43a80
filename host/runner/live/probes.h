/* The probes that plugins request for a live run. */
#ifndef PERFHOST_LIVE_PROBES_H
#define PERFHOST_LIVE_PROBES_H

#include "plugin/instance.h"
#include "probes/uprobes.h"

/* Zero is none. */
struct probes {
    struct target target;
    struct uprobes uprobes;
    ARRAY(struct probed_entry) entries;
};

/* Places the probes, and adds their events to the requests of the plugins. */
MUST_USE struct error *probes_place(struct probes *probes, struct binary_cache *binary_cache,
                                    struct instance *const *instances, size_t count);
/* Call it whatever the result, once perf has ended. The error says why the probes cut the run short. */
MUST_USE struct error *probes_remove(struct probes *probes);

#endif
