/* The table of counting calls: opening, switching and reading the counters. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counters/set.h"
#include "util/os/perf_event.h"

static uint32_t event_count(const ph_counters *counters)
{
    return counters ? counters->event_count : 0;
}

static const char *event_name(const ph_counters *counters, uint32_t event)
{
    return event < event_count(counters) ? counters->events[event]->name : "";
}

static const char *event_unit(const ph_counters *counters, uint32_t event)
{
    return event < event_count(counters) ? counters->events[event]->unit : "";
}

static double event_scale(const ph_counters *counters, uint32_t event)
{
    return event < event_count(counters) ? counters->events[event]->scale : 1;
}

static uint32_t cpu_count(const ph_counters *counters)
{
    return counters ? counters->cpu_count + !counters->cpu_count : 0;
}

static int32_t cpu_at(const ph_counters *counters, uint32_t index)
{
    return counters && index < counters->cpu_count ? counters->cpus[index] : UNBOUND;
}

static uint32_t thread_count(const ph_counters *counters)
{
    return counters ? counters->thread_count + !counters->thread_count : 0;
}

static int32_t thread_at(const ph_counters *counters, uint32_t index)
{
    if (index >= thread_count(counters))
        return UNBOUND;
    if (counters->thread_count)
        return counters->threads[index].tid;
    return counters->descriptors ? counters->opener : (int32_t)syscall(SYS_gettid);
}

/* How many counters each event has. */
static size_t place_count(const ph_counters *counters)
{
    return (size_t)cpu_count(counters) * thread_count(counters);
}

static int *descriptors_of(const ph_counters *counters, uint32_t event)
{
    return counters->descriptors + event * place_count(counters);
}

static bool is_closed(ph_counters *counters, const char *call)
{
    if (counters && counters->descriptors)
        counters_fail(counters, "%s was called on counters that are open. Close them first.", call);
    return counters && !counters->descriptors;
}

static bool is_open(ph_counters *counters, const char *call)
{
    if (counters && !counters->descriptors)
        counters_fail(counters, "%s was called on counters that are not open. Open them first.", call);
    return counters && counters->descriptors;
}

static ph_status add_events(ph_counters *counters, const char *list)
{
    return is_closed(counters, "add_events") ? counters_parse_list(counters, list ? list : "") : PH_ERROR;
}

static ph_status set_cpus(ph_counters *counters, const char *list)
{
    return is_closed(counters, "set_cpus") ? counters_parse_cpus(counters, list) : PH_ERROR;
}

static ph_status add_thread(ph_counters *counters, int32_t tid)
{
    return is_closed(counters, "add_thread") ? counters_add_thread(counters, tid, false) : PH_ERROR;
}

static ph_status add_process(ph_counters *counters, int32_t pid)
{
    return is_closed(counters, "add_process") ? counters_list_process(counters, pid) : PH_ERROR;
}

static void close_all(ph_counters *counters)
{
    if (!counters || !counters->descriptors)
        return;
    for (size_t at = 0; at < counters->event_count * place_count(counters); at++)
        if (counters->descriptors[at] >= 0)
            close(counters->descriptors[at]);
    free(counters->descriptors);
    counters->descriptors = NULL;
}

static int open_counter(const struct counted_event *event, int32_t cpu, int32_t tid, int group, uint32_t flags)
{
    struct perf_event_attr attr = event->attr;
    attr.size = sizeof attr;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    /* A member counts whenever its leader does. */
    attr.disabled = group < 0;
    attr.inherit = flags & PH_COUNT_CHILDREN && tid != UNBOUND;
    attr.enable_on_exec = flags & PH_COUNT_FROM_EXEC && group < 0;
    return open_perf_event(&attr, tid, cpu, group);
}

static ph_status open_place(ph_counters *counters, uint32_t index, size_t place, uint32_t flags)
{
    struct counted_event *event = counters->events[index];
    const uint32_t thread = (uint32_t)(place % thread_count(counters));
    const int32_t cpu = cpu_at(counters, (uint32_t)(place / thread_count(counters)));
    const int32_t tid = thread_at(counters, thread);
    if (cpu == UNBOUND && tid == UNBOUND)
        return counters_fail(counters, "counting every thread needs a map of CPUs. Call set_cpus first.");
    const int group = descriptors_of(counters, event->leader)[place];
    if ((group < 0 && event->leader != index) || !counters_serves_cpu(counters, event, cpu))
        return PH_CONTINUE;

    int descriptor = open_counter(event, cpu, tid, group, flags);
    /* As perf does. A tracepoint fires in the kernel, so it would count nothing. */
    if (descriptor < 0 && errno == EACCES && !event->levels_chosen && event->attr.type != PERF_TYPE_TRACEPOINT) {
        struct counted_event narrowed = *event;
        narrowed.attr.exclude_kernel = narrowed.attr.exclude_hv = narrowed.levels_chosen = true;
        memcpy(strchr(narrowed.name, '\0'), ":u", sizeof ":u");
        descriptor = open_counter(&narrowed, cpu, tid, group, flags);
        if (descriptor >= 0)
            *event = narrowed;
    }
    descriptors_of(counters, index)[place] = descriptor;
    if (descriptor >= 0 || (errno == ESRCH && counters->thread_count && counters->threads[thread].listed))
        return PH_CONTINUE;
    return counters_refusal(counters, event, cpu, tid, errno);
}

static ph_status check_places(ph_counters *counters, const struct counted_event *event)
{
    if (event->is_uncore && (thread_count(counters) > 1 || thread_at(counters, 0) != UNBOUND))
        return counters_fail(counters,
                             "%s counts for a whole socket or the like, and not for a task.\n"
                             "Count on whole CPUs, as with -a.",
                             event->name);
    bool served = false;
    for (uint32_t at = 0; at < cpu_count(counters); at++)
        served |= counters_serves_cpu(counters, event, cpu_at(counters, at));
    /* The chosen CPUs may all be of the other kind, for which there is an event too. */
    if (served || event->on_one_kind)
        return PH_CONTINUE;
    return counters_fail(counters, "%s counts on none of the chosen CPUs.\nChoose among these: %s", event->name,
                         event->cpus);
}

static ph_status open_all(ph_counters *counters, uint32_t flags)
{
    if (!is_closed(counters, "open"))
        return PH_ERROR;
    if (counters->event_count == 0)
        return counters_fail(counters, "there are no events to count. Call add_events first.");
    for (uint32_t event = 0; event < counters->event_count; event++)
        if (check_places(counters, counters->events[event]) != PH_CONTINUE)
            return PH_ERROR;
    const size_t size = counters->event_count * place_count(counters) * sizeof(int);
    counters->opener = (int32_t)syscall(SYS_gettid);
    counters->descriptors = malloc(size);
    if (!counters->descriptors)
        return counters_fail(counters, "out of memory");
    memset(counters->descriptors, -1, size);

    for (uint32_t event = 0; event < counters->event_count; event++) {
        for (size_t place = 0; place < place_count(counters); place++) {
            if (open_place(counters, event, place, flags) != PH_CONTINUE) {
                close_all(counters);
                return PH_ERROR;
            }
        }
    }
    return PH_CONTINUE;
}

static ph_status switch_leaders(ph_counters *counters, unsigned long request, const char *call)
{
    if (!is_open(counters, call))
        return PH_ERROR;
    for (uint32_t event = 0; event < counters->event_count; event++) {
        const int *descriptors = descriptors_of(counters, event);
        for (size_t place = 0; counters->events[event]->leader == event && place < place_count(counters); place++)
            if (descriptors[place] >= 0 && ioctl(descriptors[place], request, 0) != 0)
                return counters_fail(counters, "cannot %s %s: %s", call, event_name(counters, event), strerror(errno));
    }
    return PH_CONTINUE;
}

static ph_status enable(ph_counters *counters)
{
    return switch_leaders(counters, PERF_EVENT_IOC_ENABLE, "enable");
}

static ph_status disable(ph_counters *counters)
{
    return switch_leaders(counters, PERF_EVENT_IOC_DISABLE, "disable");
}

static ph_status read_count(ph_counters *counters, uint32_t event, uint32_t cpu, uint32_t thread,
                            ph_counter_value *count)
{
    if (!is_open(counters, "read"))
        return PH_ERROR;
    if (!count || !PH_HAS(count, scaled))
        return counters_fail(counters, "read needs a ph_counter_value whose size is set");
    if (event >= counters->event_count || cpu >= cpu_count(counters) || thread >= thread_count(counters))
        return counters_fail(
            counters, "read was given the indexes %u, %u and %u, but there are %u events, %u CPUs and %u threads",
            event, cpu, thread, counters->event_count, cpu_count(counters), thread_count(counters));

    struct {
        uint64_t value, enabled, running;
    } reading = {0};
    const int descriptor = descriptors_of(counters, event)[(size_t)cpu * thread_count(counters) + thread];
    const ssize_t got = descriptor < 0 ? (ssize_t)sizeof reading : read(descriptor, &reading, sizeof reading);
    if (got != sizeof reading)
        return counters_fail(counters, "cannot read %s: %s", event_name(counters, event),
                             got < 0 ? strerror(errno) : "it is pinned, and got no counter. Pin fewer events.");
    const bool bound_to_both = (cpu_at(counters, cpu) != UNBOUND || counters->events[event]->on_one_kind) &&
                               thread_at(counters, thread) != UNBOUND;
    count->value = reading.value;
    count->time_enabled = reading.enabled;
    count->time_running = reading.running;
    count->scaled = bound_to_both ? reading.value : counters_scale(reading.value, reading.enabled, reading.running);
    return PH_CONTINUE;
}

static ph_counters *create(void)
{
    ph_counters *counters = calloc(1, sizeof *counters);
    if (counters)
        counters->sysfs = "/sys";
    return counters;
}

static void destroy(ph_counters *counters)
{
    if (!counters)
        return;
    close_all(counters);
    for (uint32_t event = 0; event < counters->event_count; event++)
        counters_free_event(counters->events[event]);
    free(counters->events);
    free(counters->cpus);
    free(counters->threads);
    free(counters);
}

static const char *last_error(const ph_counters *counters)
{
    return counters ? counters->message : "the counters are NULL, which create gives when memory runs out";
}

const ph_counter_api *perfhost_counter_api(void)
{
    static const ph_counter_api api = {
        .size = sizeof api,
        .create = create,
        .destroy = destroy,
        .error = last_error,
        .add_events = add_events,
        .set_cpus = set_cpus,
        .add_thread = add_thread,
        .add_process = add_process,
        .open = open_all,
        .enable = enable,
        .disable = disable,
        .close = close_all,
        .event_count = event_count,
        .event_name = event_name,
        .cpu_count = cpu_count,
        .cpu_at = cpu_at,
        .thread_count = thread_count,
        .thread_at = thread_at,
        .read = read_count,
        .event_unit = event_unit,
        .event_scale = event_scale,
    };
    return &api;
}
