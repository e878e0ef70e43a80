/* Which of perf's command lines perfhost can answer with perf's meaning. */
#ifndef PERFHOST_STAND_IN_AS_PERF_H
#define PERFHOST_STAND_IN_AS_PERF_H

#include "util/words.h"

/* `words` ends with NULL and lacks the program's name. If true, `ours` has the same wish in perfhost's words.
 * `piped` tells whether standard input is a pipe, which perf then reads by default. */
bool translate_perf_command(const char *const *words, bool piped, word_list *ours);

/* For a program that was started under the name perf, with all its arguments. It returns only when perfhost is to
 * answer, and then gives the words to parse as perfhost's own, without the program's name. */
const char *const *answer_as_perf(char **arguments);

#endif
