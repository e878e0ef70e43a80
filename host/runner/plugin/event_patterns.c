#include "plugin/event_patterns.h"

#include <fnmatch.h>
#include <strings.h>

#include "filter/filter_lists.h"
#include "system/tracefs.h"

bool event_patterns_parse(struct strings *patterns, const char *list)
{
    struct error *error = name_list_parse(patterns, "add_handler", list, QUOTED_BY_NOTHING);
    bool is_valid = !error;
    error_free(error);
    for (size_t at = 0; at < patterns->by_id.count; at++)
        is_valid &= strchr(patterns->by_id.items[at], ':') != NULL;
    return is_valid;
}

static bool has_wildcard(const char *pattern)
{
    return strpbrk(pattern, "*?[") != NULL;
}

static bool is_probe(const struct format *format)
{
    return format && (format_find_field(format, "__probe_ip") || format_find_field(format, "__probe_func"));
}

static bool fits(const char *pattern, const char *name, bool in_any_case)
{
    return (in_any_case ? strcasecmp(pattern, name) : strcmp(pattern, name)) == 0 ||
           (has_wildcard(pattern) && fnmatch(pattern, name, in_any_case ? FNM_CASEFOLD : 0) == 0);
}

bool event_pattern_matches(const char *pattern, struct tracing *tracing, uint64_t tracepoint_id)
{
    /* By the format's name, as the event's own may have a modifier or be the user's choice. */
    const char *name = tracing_event_name(tracing, tracepoint_id);
    /* A probe is named after a function, and `Get` is not `get`. */
    return name && fits(pattern, name, true) &&
           (fits(pattern, name, false) || !is_probe(tracing_format(tracing, tracepoint_id)));
}

static bool is_within_another(const struct strings *patterns, size_t index)
{
    const char *pattern = patterns->by_id.items[index];
    for (size_t at = 0; at < patterns->by_id.count; at++) {
        const char *other = patterns->by_id.items[at];
        /* Only a '*' can stand for all that a wildcard does. */
        if (at != index && fits(other, pattern, false) && !(has_wildcard(pattern) && strpbrk(other, "?[")) &&
            (at < index || !fits(pattern, other, false)))
            return true;
    }
    return false;
}

/* perf records an event once for each item that stands for it, so an item that overlaps others is spelled out. */
static void add_unlisted(char **list, struct strings *listed, const char *pattern)
{
    AUTO_WORDS word_list names = {0};
    tracefs_expand(pattern, "", &names);
    bool will_do = true;
    for (size_t at = 0; at < names.count; at++)
        will_do &= strings_find(listed, names.items[at]) == NO_ID && fits(pattern, names.items[at], false);
    if (will_do)
        append_format(list, ",%s", pattern);
    for (size_t at = 0; at < names.count; at++) {
        const size_t count = listed->by_id.count;
        if (strings_intern(listed, names.items[at]) == count && !will_do)
            append_format(list, ",%s", names.items[at]);
    }
}

char *event_patterns_for_perf(const struct strings *patterns)
{
    struct strings listed = {0};
    AUTO_FREE char *list = NULL;
    for (size_t at = 0; at < patterns->by_id.count; at++)
        if (!is_within_another(patterns, at))
            add_unlisted(&list, &listed, patterns->by_id.items[at]);
    strings_free(&listed);
    return shell_quoted(list ? list + 1 : "");
}
