#include "live/events.h"

#include <fnmatch.h>
#include <linux/perf_event.h>
#include <unistd.h>

#define MODIFIERS "ukhpPGHSDIWebRX"

/* Terms lie between two slashes, and may have commas. A breakpoint's length has one slash alone. */
static size_t event_length(const char *list)
{
    size_t length = 0;
    for (bool in_terms = false; list[length] && (in_terms || !strchr(",{}", list[length])); length++)
        if (list[length] == '/')
            in_terms = !in_terms && !starts_with(list, "mem:");
    return length;
}

/* The length of what comes before the next event: commas, spaces, braces and a group's modifiers. */
static size_t gap_length(const char *list)
{
    size_t length = strspn(list, ",{} ");
    if (length && list[length] == ':')
        length += strcspn(list + length, ",");
    return length + strspn(list + length, ",{} ");
}

void events_split(word_list *events, const char *list)
{
    for (size_t length; *(list += gap_length(list)); list += length) {
        length = event_length(list);
        words_add(events, "%.*s", (int)length, list);
    }
}

bool event_is_traced(const char *event)
{
    const size_t system_length = strcspn(event, ":/");
    if (event[system_length] != ':')
        return false;
    const char *rest = event + system_length + 1;
    /* A tracepoint's name may be made of the letters of modifiers, as "keep" is. */
    AUTO_FREE char *folder = must_format("/sys/kernel/tracing/events/%.*s", (int)system_length, event);
    return rest[strspn(rest, MODIFIERS)] || access(folder, F_OK) == 0;
}

static bool is_called(const char *event, const char *name)
{
    return starts_with(event, name) && strchr(":/", event[strlen(name)]);
}

bool event_is_cpu_time(const char *event)
{
    return is_called(event, "cycles") || is_called(event, "cpu-cycles") || is_called(event, "cpu-clock") ||
           is_called(event, "task-clock");
}

static void append_with_rate(char **list, const char *event, const char *term)
{
    const char *closing = strrchr(event, '/');
    const char *colon = strchrnul(event, ':');
    if (event_is_traced(event) || strstr(event, "period=") || strstr(event, "freq="))
        append_format(list, "%s", event);
    else if (closing && closing > event)
        append_format(list, "%.*s%s%s%s", (int)(closing - event), event, closing[-1] == '/' ? "" : ",", term, closing);
    else
        append_format(list, "%.*s/%s,name='%s'/%s", (int)(colon - event), event, term, event, colon + (*colon == ':'));
}

char *events_with_rate(const char *list, const char *term)
{
    char *result = must_copy("");
    while (*list) {
        const size_t gap = gap_length(list);
        append_format(&result, "%.*s", (int)gap, list);
        AUTO_FREE char *event = must_format("%.*s", (int)event_length(list + gap), list + gap);
        if (*event)
            append_with_rate(&result, event, term);
        list += gap + strlen(event);
    }
    return result;
}

/* What perf keeps of an event's spelling in its name, whatever it adds for a PMU, terms or modifiers. */
static char *stem_of(const char *asked)
{
    const char *name = strstr(asked, "name=");
    if (name) {
        name += strlen("name=");
        name += *name == '\'';
        return must_format("%.*s", (int)strcspn(name, "',/"), name);
    }
    size_t length = strcspn(asked, ":/");
    if (event_is_traced(asked))
        length += 1 + strcspn(asked + length + 1, ":/");
    return must_format("%.*s", (int)length, asked);
}

bool event_stems_from(const struct event *event, const char *asked)
{
    const struct attr *attr = &event->attr;
    /* Without hardware counters, perf records a clock in place of cycles. */
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK &&
        (is_called(asked, "cycles") || is_called(asked, "cpu-cycles")))
        return true;
    AUTO_FREE char *stem = stem_of(asked);
    AUTO_FREE char *name = must_format("/%s/", event->view.name);
    AUTO_FREE char *pattern = must_format("*/%s[:/,]*", stem);
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}
