/* The paths of cgroups, by the id that samples have. Zero is the empty table. */
#ifndef PERFHOST_MACHINE_CGROUPS_H
#define PERFHOST_MACHINE_CGROUPS_H

#include "util/number_map.h"

/* No record tells that a cgroup is gone. So of those that were made while recording, this many stay that are idle. */
enum { MOST_IDLE_CGROUPS = 1 << 14 };

struct cgroup {
    uint64_t id;
    char *path;
    /* When it was last made or asked for, by the table's clock. */
    uint64_t last_use;
    bool was_there_at_start;
};

struct cgroups {
    ARRAY(struct cgroup) list;
    struct number_map by_id;
    uint64_t clock;
};

void cgroups_add(struct cgroups *cgroups, uint64_t id, const char *path, bool was_there_at_start);
/* NULL for one that no record has named. It is valid until the table next changes. */
const char *cgroups_path(struct cgroups *cgroups, uint64_t id);
/* For a run without end, when nobody holds an id: forgets those that have been idle longest, if there are too many. */
void cgroups_forget_idle(struct cgroups *cgroups);
void cgroups_free(struct cgroups *cgroups);

#endif
