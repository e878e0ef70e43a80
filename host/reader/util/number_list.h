/* Reading a list of numbers or CPUs, such as "0, 4-7". It allocates nothing, so libperfhost-counters can use it. */
#ifndef PERFHOST_UTIL_NUMBER_LIST_H
#define PERFHOST_UTIL_NUMBER_LIST_H

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

struct number_span {
    int32_t first;
    int32_t last;
};

static inline const char *after_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static inline bool number_list_number(const char **list, int32_t *number)
{
    char *end;
    const long long value = strtoll(*list, &end, 10);
    if (end == *list || value < -1 || value > INT32_MAX)
        return false;
    *number = (int32_t)value;
    *list = after_spaces(end);
    return true;
}

/* Reads one entry and the comma after it, which leaves `**list` at NUL after the last. False for anything else.
 * Without `allow_spans` an entry is one number, and may be -1. */
static inline bool number_list_next(const char **list, bool allow_spans, struct number_span *span)
{
    if (!number_list_number(list, &span->first))
        return false;
    span->last = span->first;
    if (allow_spans && **list == '-') {
        ++*list;
        if (!number_list_number(list, &span->last))
            return false;
    }
    if ((allow_spans && (span->first < 0 || span->first > span->last)) || (**list && **list != ','))
        return false;
    *list = after_spaces(*list + (**list == ','));
    return true;
}

#endif
