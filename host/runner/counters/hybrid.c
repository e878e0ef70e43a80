/* On a CPU with several kinds of core, a generic event counts on one kind alone. So each kind gets a copy. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "counters/set.h"

enum { PMU_TYPE_SHIFT = 32 };

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* Only a PMU's own event has CPUs. */
static bool needs_kind(const struct counted_event *event)
{
    return !event->cpus && (is_generic(&event->attr) || event->attr.type == PERF_TYPE_RAW);
}

static ph_status add_copy(ph_counters *counters, const struct counted_event *original, uint32_t leader, const char *pmu)
{
    struct counted_event copy = *original;
    struct perf_event_attr own = {0};
    copy.cpus = NULL;
    copy.leader = leader;
    if (counters_read_pmu(counters, pmu, &own.type, &copy) != PH_CONTINUE)
        return PH_ERROR;
    if (is_generic(&copy.attr))
        copy.attr.config |= (uint64_t)own.type << PMU_TYPE_SHIFT;
    else if (copy.attr.type == PERF_TYPE_RAW)
        copy.attr.type = own.type;
    const char *colon = strchrnul(original->name, ':');
    if (needs_kind(original))
        snprintf(copy.name, COUNTED_NAME_SIZE, "%.60s/%.*s/%.60s", pmu, (int)(colon - original->name), original->name,
                 colon + (*colon == ':'));
    return counters_append(counters, &copy);
}

/* Whether the events from `first` to `end` can be a group on the PMU: one of them may name another. */
static bool suits(const ph_counters *counters, uint32_t first, uint32_t end, const char *pmu)
{
    for (uint32_t at = first; at < end; at++) {
        const struct counted_event *event = counters->events[at];
        if (event->on_one_kind && (strncmp(event->name, pmu, strlen(pmu)) != 0 || event->name[strlen(pmu)] != '/'))
            return false;
    }
    return true;
}

static ph_status replace_with_copies(ph_counters *counters, uint32_t first, const glob_t *kinds)
{
    const uint32_t end = counters->event_count;
    for (size_t kind = 0; kind < kinds->gl_pathc; kind++) {
        *strrchr(kinds->gl_pathv[kind], '/') = '\0';
        const char *pmu = strrchr(kinds->gl_pathv[kind], '/') + 1;
        /* The originals are about to go. */
        const uint32_t shift = counters->event_count - end;
        for (uint32_t at = first; at < end && suits(counters, first, end, pmu); at++)
            if (add_copy(counters, counters->events[at], counters->events[at]->leader + shift, pmu) != PH_CONTINUE)
                return PH_ERROR;
    }
    if (counters->event_count == end)
        return counters_fail(counters, "the group of %s has events of two kinds of core.\nMake a group for each.",
                             counters->events[first]->name);
    for (uint32_t at = first; at < end; at++)
        counters_free_event(counters->events[at]);
    memmove((void *)(counters->events + first), (const void *)(counters->events + end),
            (counters->event_count - end) * sizeof(struct counted_event *));
    counters->event_count -= end - first;
    return PH_CONTINUE;
}

static void find_kinds(const ph_counters *counters, glob_t *kinds)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, PMU_FOLDER "*/cpus", counters->sysfs);
    *kinds = (glob_t){0};
    glob(pattern, 0, NULL, kinds);
}

bool counters_are_hybrid(const ph_counters *counters)
{
    glob_t kinds;
    find_kinds(counters, &kinds);
    const bool several = kinds.gl_pathc > 1;
    globfree(&kinds);
    return several;
}

ph_status counters_spread_over_kinds(ph_counters *counters, uint32_t first)
{
    bool needed = false;
    for (uint32_t at = first; at < counters->event_count; at++)
        needed |= needs_kind(counters->events[at]);
    if (!needed)
        return PH_CONTINUE;
    glob_t kinds;
    find_kinds(counters, &kinds);
    const ph_status status = kinds.gl_pathc > 1 ? replace_with_copies(counters, first, &kinds) : PH_CONTINUE;
    globfree(&kinds);
    return status;
}
