/* Short ways from a sample or an id to a name. */
#ifndef PERFHOST_SDK_NAMES_H
#define PERFHOST_SDK_NAMES_H

#include <stdbool.h>
#include <string.h>

#include "text.h"

/* The function in which the sample was taken. */
static inline ph_symbol_id ph_sample_symbol(ph_host *host, const ph_sample *sample)
{
    return host->frame_symbol(host, host->sample_frame(host, sample));
}

static inline ph_module_id ph_sample_module(ph_host *host, const ph_sample *sample)
{
    return host->frame(host, host->sample_frame(host, sample))->module;
}

static inline const char *ph_event_name(ph_host *host, ph_event_id event)
{
    return host->event(host, event)->name;
}

/* cpu-clock or task-clock, whose periods are nanoseconds. */
static inline bool ph_event_is_clock(const ph_event *event)
{
    const uint64_t task_clock = 1;
    return event->type == PH_EVENT_TYPE_SOFTWARE && event->config <= task_clock;
}

/* For a plugin that requests no event: whether a live run records this one for another, beside one for this plugin. */
static inline bool ph_event_is_for_another_plugin(ph_host *host, const ph_event *event)
{
    const uint64_t dummy = 9;
    for (ph_event_id id = 0; event->flags & PH_EVENT_REQUESTED && id < host->event_count(host); id++) {
        const ph_event *other = host->event(host, id);
        if (!(other->flags & PH_EVENT_REQUESTED) && (other->type != PH_EVENT_TYPE_SOFTWARE || other->config != dummy))
            return true;
    }
    return false;
}

/* Adds the name of an event without the kind of core that it counts on, so that the halves of an event on a hybrid CPU
 * have one name: "cpu_core/cycles/P" and "cpu_atom/cycles/P" are both "cycles:P". */
static inline void ph_text_add_joined_event_name(ph_host *host, ph_text *text, const ph_event *event)
{
    const bool is_of_core =
        event->flags & PH_EVENT_HYBRID || event->type == PH_EVENT_TYPE_HARDWARE || event->type == PH_EVENT_TYPE_CACHE;
    const char *terms = is_of_core ? strchr(event->name, '/') : NULL;
    const char *end = terms ? strchr(++terms, '/') : NULL;
    /* In "cycles/period=9/", what comes first is the event itself. */
    if (!end || (!(event->flags & PH_EVENT_HYBRID) && terms[strcspn(terms, "=,/")] == '=')) {
        ph_text_add(host, text, event->name);
        return;
    }
    ph_text_write(host, text, terms, (size_t)(end - terms));
    if (end[1])
        ph_text_printf(host, text, ":%s", end + 1 + (end[1] == ':'));
}

static inline const char *ph_module_name(ph_host *host, ph_module_id module)
{
    return host->module(host, module)->name;
}

static inline const char *ph_symbol_name(ph_host *host, ph_symbol_id symbol)
{
    return host->symbol(host, symbol)->name;
}

static inline const char *ph_frame_name(ph_host *host, ph_frame_id frame)
{
    return ph_symbol_name(host, host->frame_symbol(host, frame));
}

/* How many of the bars at `bar` belong to a function's name. */
static inline size_t ph_own_bars_(const char *name, const char *bar)
{
    const size_t count = strspn(bar, "|");
    const char *next = bar + count;
    /* .NET's local functions are called "<Main>g__Local|0_0". */
    if (bar == name || !*next || (*next >= '0' && *next <= '9'))
        return count;
    const size_t word = strlen("operator");
    const bool is_operator = (size_t)(bar - name) >= word && strncmp(bar - word, "operator", word) == 0;
    const bool may_start_name = !strchr("=(>,) ", *next) || strncmp(next, "(anonymous", strlen("(anonymous")) == 0;
    /* A '<' starts a template's arguments after an operator, and elsewhere a name in Rust. */
    if (!may_start_name || (is_operator && *next == '<'))
        return count;
    return is_operator || count == 1 ? count - 1 : count;
}

/* Folded functions are named by a list, such as "a|operator||+3". This gives the length of its first name. A '|'
 * follows that, unless it is the last. [since 1.2] */
static inline size_t ph_folded_name_length(const char *list)
{
    /* V8 names the code of a regular expression after its text. */
    const bool is_text =
        strncmp(list, "RegExp:", strlen("RegExp:")) == 0 || strncmp(list, "RegExp.", strlen("RegExp.")) == 0;
    for (const char *at = list; !is_text && (at = strchr(at, '|'));) {
        at += ph_own_bars_(list, at);
        if (*at == '|')
            return (size_t)(at - list);
    }
    return strlen(list);
}

/* A word for a PH_END_ value, such as "end-of-copy". */
static inline const char *ph_stack_end_name(uint32_t end)
{
    static const char *const names[] = {"as-recorded", "root", "end-of-copy", "no-unwind-data", "max-stack"};
    return end < sizeof names / sizeof *names ? names[end] : "unknown";
}

#define PH_TRUNCATED_NAME "[truncated]"

/* Whether a stack with this PH_END_ value lacks its outermost callers. Outputs then put PH_TRUNCATED_NAME at its root.
 * [since 1.2] */
static inline bool ph_stack_end_is_cut(uint32_t end)
{
    return end != PH_END_AS_RECORDED && end != PH_END_ROOT;
}

/* A word for a PH_MODE_ value, such as "kernel". */
static inline const char *ph_mode_name(uint32_t mode)
{
    static const char *const names[] = {"unknown", "kernel", "user", "hypervisor", "guest-kernel", "guest-user"};
    return names[mode < sizeof names / sizeof *names ? mode : PH_MODE_UNKNOWN];
}

#endif
