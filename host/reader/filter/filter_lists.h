/* The lists that the filters take: numbers, CPUs, names and events. `option` is for messages, such as "--pid".
 * Free a list whatever the result. */
#ifndef PERFHOST_FILTER_FILTER_LISTS_H
#define PERFHOST_FILTER_FILTER_LISTS_H

#include "util/error.h"
#include "util/number_list.h"
#include "util/strings.h"

/* Sorted, and without overlaps. Zero is the empty set. */
struct number_set {
    ARRAY(struct number_span) spans;
};

/* "1,5,9", and with `allow_spans` also "2-4". */
MUST_USE struct error *number_set_parse(struct number_set *set, const char *option, const char *text, bool allow_spans);
bool number_set_contains(const struct number_set *set, int32_t number);
void number_set_free(struct number_set *set);

/* Which commas belong to a name: those in cpu/event=1,umask=2/ and {a,b}, or those in map<int, int>::find. */
enum quoting { QUOTED_BY_NOTHING, QUOTED_BY_SLASHES, QUOTED_BY_BRACKETS };

/* Names with commas between them, and any blanks around them. An entry file://PATH stands for the lines of that file.
 */
MUST_USE struct error *name_list_parse(struct strings *names, const char *option, const char *text,
                                       enum quoting quoting);
/* Cuts the blanks at the end of `text`, and returns what follows those at its start. */
char *trim_blanks(char *text);

/* Whether a name or a shell pattern fits an event's name, with or without its modifiers and its PMU. */
bool event_name_matches(const char *pattern, const char *name);

#endif
