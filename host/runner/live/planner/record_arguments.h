/* Arguments of `perf record` that a user or a plugin wrote, in one spelling so that they can be searched. */
#ifndef PERFHOST_LIVE_PLANNER_RECORD_ARGUMENTS_H
#define PERFHOST_LIVE_PLANNER_RECORD_ARGUMENTS_H

#include "util/words.h"

/* Adds `count` words. "-gF99" becomes "-g" "-F" "99", and so does each long option that a live run looks for. */
void record_arguments_add(word_list *arguments, const char *const *words, size_t count);
/* Adds the words of --record-args, and refuses those that cannot work in a live run. `text` may be NULL. */
MUST_USE struct error *record_arguments_add_text(word_list *arguments, const char *text);

/* Whether any of the short options in `letters` is there. */
bool record_arguments_have(const word_list *arguments, const char *letters);
/* Removes every use of a short option, and returns the last value for the caller to free, or NULL. */
char *record_arguments_take(word_list *arguments, const char *option);

#endif
