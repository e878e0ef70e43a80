#include "session/circumstances.h"

#include <time.h>
#include <unistd.h>

#include "symbols/origin.h"

/* As perf's -m takes it: pages, or bytes with a unit. */
static uint64_t parse_buffer_size(const char *text)
{
    enum { PAGE_SHIFT = 12, LARGEST_NUMBER = 1 << 30 };
    static const char units[] = "BKMG";
    char *end;
    const uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, *end & ~('a' ^ 'A')) : NULL;
    return MIN(number, (uint64_t)LARGEST_NUMBER) << (unit && *unit ? 10 * (unit - units) : PAGE_SHIFT);
}

/* The value of the last -m in perf's command line, which is "DATA,TRACE"; or "". */
static const char *recorded_buffers(const ph_recording *recording)
{
    const char *value = "";
    for (uint32_t at = 0; at < recording->command_count && strcmp(recording->command[at], "--") != 0; at++) {
        const char *word = recording->command[at];
        const char *rest = starts_with(word, "--mmap-pages") ? word + strlen("--mmap-pages")
                           : starts_with(word, "-m")         ? word + strlen("-m")
                                                             : NULL;
        if (rest && *rest)
            value = rest + (*rest == '=');
        else if (rest && at + 1 < recording->command_count)
            value = recording->command[++at];
    }
    return value;
}

uint64_t recorded_buffer_size(const ph_recording *recording, bool of_trace)
{
    const char *value = recorded_buffers(recording);
    const char *comma = strchr(value, ',');
    return parse_buffer_size(!of_trace ? value : comma ? comma + 1 : "");
}

static uint32_t circumstances_of_event(const struct event *event)
{
    const ph_event *view = &event->view;
    enum { LITTLE_COPY = 16384 };
    const uint32_t size = event->attr.user_stack_size;
    const uint32_t copies = !size ? 0 : COPIES_STACKS | (size <= LITTLE_COPY ? COPIES_LITTLE : 0);
    if (attr_is_dummy(&event->attr))
        return 0;
    if (view->type == PH_EVENT_TYPE_TRACEPOINT)
        return copies;
    return copies | (view->flags & PH_EVENT_FREQUENCY ? HAS_FREQUENCY : HAS_PERIOD);
}

uint32_t circumstances_of(const struct session *session)
{
    const struct recording *recording = session->recording;
    const struct read_settings *settings = session->settings;
    uint32_t found = (recording->view.flags & PH_RECORDING_LIVE ? IS_LIVE : 0) |
                     (recorded_clock(recording) == CLOCK_MONOTONIC ? IS_MONOTONIC : 0) |
                     (asked_for_build_ids(recording) ? ASKED_FOR_BUILD_IDS : 0) | (geteuid() == 0 ? IS_ROOT : 0) |
                     (settings->symbols.symfs ? HAS_SYMFS : 0) | (settings->symbols.kallsyms ? HAS_KALLSYMS : 0) |
                     (settings->filters.symbols ? FILTERS_BY_NAME : 0) |
                     (settings->filters.in_stack ? FILTERS_BY_NAME | FILTERS_BY_STACK : 0);
    for (size_t at = 0; at < recording->events.count; at++)
        found |= circumstances_of_event(recording->events.items[at]);
    return found;
}
