/* The options of `perf record` for a live run, and the cure when perf refuses them. */
#ifndef PERFHOST_LIVE_RECORD_OPTIONS_H
#define PERFHOST_LIVE_RECORD_OPTIONS_H

#include "plugin/instance.h"
#include "util/words.h"

/* Adds what the instances asked for, then the user's own, so that those prevail. `user_text` may be NULL. */
MUST_USE struct error *add_record_options(word_list *options, struct instance *const *instances, size_t count,
                                          const char *user_text);

/* The cause and the cure for what perf said as it failed; NULL when it is none that is known. */
const char *explain_record_failure(const char *said);

#endif
