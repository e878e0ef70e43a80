#include "live/planner/events.h"

#include <ctype.h>
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <strings.h>
#include <unistd.h>

#include "system/tracefs.h"

#define MODIFIERS "ukhpPGHSDIWebRX"

/* The events that every perf knows by name. */
static const struct known_event {
    const char *name;
    const char *alias;
    enum { CPU_TIME, OCCURRENCE, OTHER } kind;
} known_events[] = {
    {"cycles", "cpu-cycles", CPU_TIME},
    {"cpu-clock", "", CPU_TIME},
    {"task-clock", "", CPU_TIME},
    {"page-faults", "faults", OCCURRENCE},
    {"minor-faults", "", OCCURRENCE},
    {"major-faults", "", OCCURRENCE},
    {"alignment-faults", "", OCCURRENCE},
    {"emulation-faults", "", OCCURRENCE},
    {"context-switches", "cs", OCCURRENCE},
    {"cgroup-switches", "", OCCURRENCE},
    {"cpu-migrations", "migrations", OCCURRENCE},
    {"branches", "branch-instructions", OTHER},
    {"branch-misses", "", OTHER},
    {"instructions", "", OTHER},
    {"cache-references", "", OTHER},
    {"cache-misses", "", OTHER},
};

/* Terms lie between two slashes, and may have commas. A breakpoint's length has one slash alone. */
static size_t event_length(const char *list)
{
    size_t length = 0;
    for (bool in_terms = false; list[length] && (in_terms || !strchr(",{}", list[length])); length++)
        if (list[length] == '/')
            in_terms = !in_terms && !starts_with(list, "mem:");
    return length;
}

static void pass_gap(struct event_cursor *cursor)
{
    for (; *cursor->rest && strchr(",{} \t", *cursor->rest); cursor->rest++) {
        if (*cursor->rest == '{')
            cursor->group = ++cursor->groups_seen;
        if (*cursor->rest == '}') {
            cursor->group = 0;
            cursor->rest += cursor->rest[1] == ':' ? strcspn(cursor->rest + 1, ",") : 0;
        }
    }
}

char *events_next(struct event_cursor *cursor)
{
    for (pass_gap(cursor); *cursor->rest; pass_gap(cursor)) {
        AUTO_FREE char *event = must_format("%.*s", (int)event_length(cursor->rest), cursor->rest);
        cursor->rest += strlen(event);
        /* What stands before a brace is the name of a group. */
        if (*cursor->rest != '{')
            return must_copy(trimmed(event));
    }
    return NULL;
}

char *events_group_modifiers(const struct event_cursor *cursor)
{
    const char *closing = cursor->group ? strchr(cursor->rest, '}') : NULL;
    return closing && closing[1] == ':' ? must_format("%.*s", (int)strcspn(closing + 1, ", "), closing + 1)
                                        : must_copy("");
}

bool event_is_traced(const char *event)
{
    const size_t system_length = strcspn(event, ":/");
    if (event[system_length] != ':')
        return false;
    const char *rest = event + system_length + 1;
    /* A tracepoint's name may be made of the letters of modifiers, as "keep" is. */
    AUTO_FREE char *folder = must_format("%s/events/%.*s", tracefs_folder(), (int)system_length, event);
    return rest[strspn(rest, MODIFIERS)] || access(folder, F_OK) == 0;
}

bool event_is_tracepoint(const char *event)
{
    return !starts_with(event, "mem:") && event_is_traced(event);
}

struct event_parts event_parts(const char *event)
{
    if (starts_with(event, "mem:"))
        return (struct event_parts){(int)strlen(event), "", 0, ""};
    const char *opening = strchr(event, '/');
    const char *closing = strrchr(event, '/');
    if (opening != closing)
        return (struct event_parts){(int)(opening - event), opening + 1, (int)(closing - opening - 1),
                                    closing + 1 + (closing[1] == ':')};
    const char *end = strchrnul(event_is_traced(event) ? strchr(event, ':') + 1 : event, ':');
    return (struct event_parts){(int)(end - event), "", 0, end + (*end == ':')};
}

/* Where the term KEY=VALUE starts, or NULL. */
static const char *find_term(struct event_parts parts, const char *key)
{
    for (const char *term = parts.terms; term < parts.terms + parts.terms_length; term += strcspn(term, ",/") + 1) {
        const char *name = term + strspn(term, " ");
        if (starts_with(name, key) && name[strlen(key)] == '=')
            return term;
    }
    return NULL;
}

char *event_term(const char *event, const char *key)
{
    const char *term = find_term(event_parts(event), key);
    const char *value = term ? strchr(term, '=') + 1 : NULL;
    return value ? must_format("%.*s", (int)strcspn(value, ",/"), value) : NULL;
}

char *event_with_term(const char *event, const char *term)
{
    const struct event_parts parts = event_parts(event);
    if (starts_with(event, "mem:"))
        return must_copy(event);
    char *result = must_format("%.*s/%.*s%s%s", parts.base_length, event, parts.terms_length, parts.terms,
                               parts.terms_length ? "," : "", term);
    if (!strchr(event, '/') && !event_is_traced(event))
        append_format(&result, ",name='%s'", event);
    append_format(&result, "/%s", parts.modifiers);
    return result;
}

char *event_without_term(const char *event, const char *key)
{
    const struct event_parts parts = event_parts(event);
    const char *term = find_term(parts, key);
    if (!term)
        return must_copy(event);
    const char *end = term + strcspn(term, ",/");
    if (end - term == parts.terms_length)
        return must_format("%.*s%s%s", parts.base_length, event, *parts.modifiers ? ":" : "", parts.modifiers);
    return must_format("%.*s%s", (int)(term - event) - (*end == '/'), event, end + (*end == ','));
}

bool event_has_rate(const char *event)
{
    const struct event_parts parts = event_parts(event);
    return find_term(parts, "period") || find_term(parts, "freq");
}

static bool has_base(const char *event, const char *name)
{
    const size_t length = strlen(name);
    return length && strncasecmp(event, name, length) == 0 && strchr(":/", event[length]);
}

static const struct known_event *find_known(const char *event)
{
    for (size_t at = 0; at < LENGTH_OF(known_events); at++)
        if (has_base(event, known_events[at].name) || has_base(event, known_events[at].alias))
            return event_is_traced(event) ? NULL : &known_events[at];
    return NULL;
}

void event_expand(word_list *events, const char *event)
{
    const int length = event_parts(event).base_length;
    AUTO_FREE char *base = must_format("%.*s", length, event);
    if (event_is_tracepoint(event) && tracefs_expand(base, event + length, events))
        return;
    for (char *letter = base; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (find_known(event))
        words_add(events, "%s%s", base, event + length);
    else
        words_add(events, "%s", event);
}

bool events_share_base(const char *a, const char *b)
{
    const int length = event_parts(a).base_length;
    return (strncmp(a, b, (size_t)length) == 0 && event_parts(b).base_length == length) ||
           (find_known(a) && find_known(a) == find_known(b));
}

bool event_is_system_call(const char *event)
{
    return starts_with(event, "syscalls:") || starts_with(event, "raw_syscalls:");
}

bool event_is_occurrence(const char *event)
{
    const struct known_event *known = find_known(event);
    return known && known->kind == OCCURRENCE;
}

bool event_is_frequent(const char *event)
{
    static const char *const starts[] = {
        "exceptions:page_fault", "kmem:",           "lock:",     "net:", "skb:", "sched:sched_switch",
        "sched:sched_stat_",     "sched:sched_wak", "perfhost_",
    };
    for (size_t at = 0; at < LENGTH_OF(starts); at++)
        if (starts_with(event, starts[at]))
            return true;
    return event_is_occurrence(event) || event_is_system_call(event);
}

bool event_is_cpu_time(const char *event)
{
    const struct known_event *known = find_known(event);
    return known && known->kind == CPU_TIME;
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
        events_share_base(asked, "cycles"))
        return true;
    AUTO_FREE char *stem = stem_of(asked);
    AUTO_FREE char *name = must_format("/%s/", event->view.name);
    AUTO_FREE char *pattern = must_format("*/%s[:/,]*", stem);
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}
