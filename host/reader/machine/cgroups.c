#include "machine/cgroups.h"

void cgroups_add(struct cgroups *cgroups, uint64_t id, const char *path, bool was_there_at_start)
{
    uint32_t index = number_map_get(&cgroups->by_id, id);
    if (index == NO_ID)
        number_map_set(&cgroups->by_id, id, index = (uint32_t)cgroups->list.count);
    struct cgroup *cgroup = ARRAY_REACH(&cgroups->list, index);
    free(cgroup->path);
    *cgroup = (struct cgroup){id, must_copy(path), ++cgroups->clock, was_there_at_start};
}

const char *cgroups_path(struct cgroups *cgroups, uint64_t id)
{
    const uint32_t index = number_map_get(&cgroups->by_id, id);
    if (index == NO_ID)
        return NULL;
    cgroups->list.items[index].last_use = ++cgroups->clock;
    return cgroups->list.items[index].path;
}

static int most_wanted_first(const void *left, const void *right)
{
    const struct cgroup *a = left;
    const struct cgroup *b = right;
    return b->was_there_at_start - a->was_there_at_start ?: (b->last_use > a->last_use) - (b->last_use < a->last_use);
}

void cgroups_forget_idle(struct cgroups *cgroups)
{
    size_t first_ones = 0;
    for (size_t at = 0; at < cgroups->list.count; at++)
        first_ones += cgroups->list.items[at].was_there_at_start;
    if (cgroups->list.count <= first_ones + 2 * MOST_IDLE_CGROUPS)
        return;
    qsort(cgroups->list.items, cgroups->list.count, sizeof *cgroups->list.items, most_wanted_first);
    while (cgroups->list.count > first_ones + MOST_IDLE_CGROUPS)
        free(cgroups->list.items[--cgroups->list.count].path);
    number_map_free(&cgroups->by_id);
    cgroups->by_id = (struct number_map){0};
    for (uint32_t at = 0; at < cgroups->list.count; at++)
        number_map_set(&cgroups->by_id, cgroups->list.items[at].id, at);
}

void cgroups_free(struct cgroups *cgroups)
{
    for (size_t at = 0; at < cgroups->list.count; at++)
        free(cgroups->list.items[at].path);
    free(cgroups->list.items);
    number_map_free(&cgroups->by_id);
}
