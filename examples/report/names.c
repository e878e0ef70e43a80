/* Which frames a name stands for. Identical functions that were folded into one are named by a list, as in "a|b|+3". */
#include <ctype.h>

#include "report.h"

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Whether the bars from `bar` on, or all but the last, spell C++'s operator|, operator|| or operator|=. */
static bool follows_operator(const char *name, const char *bar)
{
    const size_t length = strlen("operator");
    if ((size_t)(bar - name) < length || !begins_with(bar - length, "operator"))
        return false;
    const char *word = bar - length;
    return word == name || (!isalnum((unsigned char)word[-1]) && word[-1] != '_');
}

/* The length of the first name in a list. */
static size_t first_length(const char *list)
{
    /* V8 names the code of a regular expression after its text. */
    if (begins_with(list, "RegExp:") || begins_with(list, "RegExp."))
        return strlen(list);
    const char *bar = strchrnul(list, '|');
    while (*bar && follows_operator(list, bar)) {
        const char *after = bar + strspn(bar, "|");
        if (*after && (!strchr("=<>(),[ ", *after) || begins_with(after, "(anonymous")))
            return (size_t)(after - 1 - list);
        bar = strchrnul(after, '|');
    }
    return (size_t)(bar - list);
}

bool is_folded(const ph_profile_frame *frame)
{
    return frame->function[first_length(frame->function)];
}

bool has_unlisted_names(const ph_profile_frame *frame)
{
    return is_folded(frame) && strstr(frame->function, "|+");
}

bool is_called(const ph_profile_frame *frame, const char *name)
{
    if (strcmp(frame->function, name) == 0 || strcmp(frame->label, name) == 0)
        return true;
    for (const char *rest = frame->function; *rest; rest += *rest == '|') {
        const size_t length = first_length(rest);
        if (strncmp(rest, name, length) == 0 && !name[length])
            return true;
        rest += length;
    }
    return false;
}
