/* Parsing a list of events, as `perf stat -e` spells it. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counters/set.h"

static ph_status append_event(ph_counters *counters, const char *name, const struct perf_event_attr *attr)
{
    struct counted_event event = {.attr = *attr, .leader = counters->event_count, .scale = 1};
    snprintf(event.name, COUNTED_NAME_SIZE, "%s", name);
    return counters_append(counters, &event);
}

static void choose_levels(struct counted_event *event, const char *modifiers)
{
    struct perf_event_attr *attr = &event->attr;
    if (!event->levels_chosen)
        attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = 1;
    event->levels_chosen = true;
    attr->exclude_user &= !strchr(modifiers, 'u');
    attr->exclude_kernel &= !strchr(modifiers, 'k');
    attr->exclude_hv &= !strchr(modifiers, 'h');
}

/* Applies modifiers such as "uk" to the events from `first` on, and adds them to their names. */
static ph_status modify(ph_counters *counters, uint32_t first, const char *modifiers)
{
    const size_t known = strspn(modifiers, "ukhGHID");
    if (modifiers[known] || !known)
        return counters_fail(counters, "'%s' is not a list of modifiers.\nUse u, k, h, G, H, I and D, as in cycles:u.",
                             modifiers);
    for (uint32_t at = first; at < counters->event_count; at++) {
        struct counted_event *event = counters->events[at];
        const size_t length = strlen(event->name);
        const bool bare = !event->levels_chosen && event->name[length - 1] != '/';
        snprintf(event->name + length, COUNTED_NAME_SIZE - length, "%s%s", bare ? ":" : "", modifiers);
        if (strpbrk(modifiers, "ukh"))
            choose_levels(event, modifiers);
        if (strpbrk(modifiers, "GH")) {
            event->attr.exclude_guest = !strchr(modifiers, 'G');
            event->attr.exclude_host = !strchr(modifiers, 'H');
        }
        event->attr.exclude_idle |= strchr(modifiers, 'I') != NULL;
        event->attr.pinned |= strchr(modifiers, 'D') && event->leader == at;
    }
    return PH_CONTINUE;
}

static ph_status find_tracefs(ph_counters *counters, const char *event, char *folder, size_t size)
{
    static const char *const places[] = {"tracing", "debug/tracing"};
    bool forbidden = false;
    for (size_t at = 0; at < sizeof places / sizeof *places && !forbidden; at++) {
        snprintf(folder, size, "%s/kernel/%s/events", counters->sysfs, places[at]);
        if (access(folder, R_OK | X_OK) == 0)
            return PH_CONTINUE;
        forbidden = errno == EACCES;
    }
    return counters_fail(counters, "cannot look up the tracepoint %s: %s.\n%s", event,
                         forbidden ? "no permission to read tracefs" : "tracefs is not mounted",
                         forbidden ? "Run as root, or: sudo mount -o remount,mode=755 /sys/kernel/tracing"
                                   : "Mount it: sudo mount -t tracefs nodev /sys/kernel/tracing");
}

/* `path` ends with "SYSTEM/NAME/id", which starts at `name`. */
static ph_status add_tracepoint_file(ph_counters *counters, const char *path, char *name)
{
    char id[32];
    if (!counters_read_file(id, sizeof id, "%s", path))
        return counters_fail(counters, "cannot read %s: %s.\nRun as root, or as a member of its group.", path,
                             strerror(errno));
    *strrchr(name, '/') = '\0';
    *strchr(name, '/') = ':';
    const struct perf_event_attr attr = {.type = PERF_TYPE_TRACEPOINT, .config = strtoull(id, NULL, 10)};
    return append_event(counters, name, &attr);
}

/* Either part may have wildcards. */
static ph_status add_tracepoints(ph_counters *counters, const char *system, const char *name)
{
    char event[2 * COUNTED_NAME_SIZE];
    char folder[PATH_MAX / 2];
    char pattern[PATH_MAX];
    snprintf(event, sizeof event, "%s:%s", system, name);
    if (find_tracefs(counters, event, folder, sizeof folder) != PH_CONTINUE)
        return PH_ERROR;
    snprintf(pattern, sizeof pattern, "%s/%s/%s/id", folder, system, name);

    glob_t found = {0};
    ph_status status = PH_CONTINUE;
    if (glob(pattern, 0, NULL, &found) != 0)
        status = counters_fail(counters, "there is no event %s.\nThe kernel's tracepoints are in %s.", event, folder);
    for (size_t at = 0; status == PH_CONTINUE && at < found.gl_pathc; at++)
        status = add_tracepoint_file(counters, found.gl_pathv[at], found.gl_pathv[at] + strlen(folder) + 1);
    globfree(&found);
    return status;
}

/* `*rest` is "PMU/TERMS/MODIFIERS", and is left at the modifiers, or NULL. */
static ph_status add_pmu_event(ph_counters *counters, char **rest)
{
    char name[COUNTED_NAME_SIZE];
    const char *pmu = strsep(rest, "/");
    char *terms = strsep(rest, "/");
    if (!*rest)
        return counters_fail(counters, "the event %s/%s lacks its closing '/'", pmu, terms);
    *rest += **rest == ':';
    *rest = **rest ? *rest : NULL;
    snprintf(name, sizeof name, "%s/%s/", pmu, terms);
    if (append_event(counters, name, &(struct perf_event_attr){0}) != PH_CONTINUE)
        return PH_ERROR;
    return counters_pmu_event(counters, pmu, terms, counters->events[counters->event_count - 1]);
}

/* `*rest` is "NAME:MODIFIERS" or "SYSTEM:NAME:MODIFIERS", and is left at the modifiers, or NULL. */
static ph_status add_named_event(ph_counters *counters, char **rest)
{
    const char *name = strsep(rest, ":");
    struct perf_event_attr attr = {0};
    if (counters_generic_event(name, &attr))
        return append_event(counters, name, &attr);
    if (*rest && (*rest)[strspn(*rest, "ukh")])
        return add_tracepoints(counters, name, strsep(rest, ":"));
    return counters_fail(counters,
                         "there is no event '%s'.\nUse a name such as task-clock or cycles, a raw code such as r01c2, "
                         "a tracepoint such as sched:sched_switch, or PMU/TERMS/.",
                         name);
}

/* Copies the next word of the list, which a comma between slashes does not end. */
static ph_status next_word(ph_counters *counters, const char **list, char word[static COUNTED_NAME_SIZE])
{
    const char *start = *list += strspn(*list, " ");
    for (bool in_terms = false; **list && (in_terms || !strchr(",{} ", **list)); ++*list)
        in_terms ^= **list == '/';
    if (*list - start >= COUNTED_NAME_SIZE)
        return counters_fail(counters, "the event %.40s... is longer than %d bytes", start, COUNTED_NAME_SIZE - 1);
    snprintf(word, COUNTED_NAME_SIZE, "%.*s", (int)(*list - start), start);
    *list += strspn(*list, " ");
    return PH_CONTINUE;
}

static ph_status parse_event(ph_counters *counters, const char **list)
{
    char word[COUNTED_NAME_SIZE] = "";
    if (next_word(counters, list, word) != PH_CONTINUE)
        return PH_ERROR;
    if (!word[0])
        return counters_fail(counters, "the list of events lacks a name %s%s", **list ? "before " : "at its end",
                             *list);
    const uint32_t first = counters->event_count;
    char *rest = word;
    if ((strchr(word, '/') ? add_pmu_event : add_named_event)(counters, &rest) != PH_CONTINUE)
        return PH_ERROR;
    return rest ? modify(counters, first, rest) : PH_CONTINUE;
}

static ph_status parse_group(ph_counters *counters, const char **list)
{
    const uint32_t leader = counters->event_count;
    do {
        ++*list;
        if (parse_event(counters, list) != PH_CONTINUE)
            return PH_ERROR;
    } while (**list == ',');
    if (**list != '}')
        return counters_fail(counters, "the group that starts with %s lacks its '}'", counters->events[leader]->name);
    for (uint32_t at = leader; at < counters->event_count; at++)
        counters->events[at]->leader = leader;

    ++*list;
    if (**list != ':')
        return PH_CONTINUE;
    char modifiers[COUNTED_NAME_SIZE];
    if (next_word(counters, list, modifiers) != PH_CONTINUE)
        return PH_ERROR;
    return modify(counters, leader, modifiers + 1);
}

static ph_status parse_items(ph_counters *counters, const char *list)
{
    do {
        list += strspn(list, " ");
        const uint32_t first = counters->event_count;
        if ((*list == '{' ? parse_group : parse_event)(counters, &list) != PH_CONTINUE ||
            counters_spread_over_kinds(counters, first) != PH_CONTINUE)
            return PH_ERROR;
        if (*list && *list != ',')
            return counters_fail(counters, "the list of events lacks a comma before %s", list);
    } while (*list++);
    return PH_CONTINUE;
}

ph_status counters_parse_list(ph_counters *counters, const char *list)
{
    const uint32_t count_before = counters->event_count;
    if (parse_items(counters, list) == PH_CONTINUE)
        return PH_CONTINUE;
    while (counters->event_count > count_before)
        counters_free_event(counters->events[--counters->event_count]);
    return PH_ERROR;
}
