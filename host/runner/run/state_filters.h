/* A state has no samples left to filter. So it tells which filters it was saved with, and is merged only where they
 * fit. */
#ifndef PERFHOST_RUN_STATE_FILTERS_H
#define PERFHOST_RUN_STATE_FILTERS_H

#include "settings/settings.h"
#include "util/words.h"

/* The filters that all that a plugin has merged went through. Zero is for nothing merged. */
struct merged_filters {
    bool has_any;
    /* A filter that the parts had with other values is there without one. */
    word_list common;
    /* Some parts went through a filter that others did not, or may not have. */
    bool is_mixed;
    /* Some part is from a state that does not note its filters. */
    bool has_unknown;
    /* In a comparison: the parts differ in the value of --dsos. */
    bool has_other_modules;
};

/* For a run that reads recordings beside its states. It comes before the states. */
void merged_filters_add_own(struct merged_filters *merged, const struct settings *settings);
/* Refuses a state that the run's filters did not narrow, and with `is_compared` also one that was narrowed otherwise
 * than the rest. `saved` is as in its header, or NULL where the format has none. */
MUST_USE struct error *merged_filters_add_state(struct merged_filters *merged, const struct settings *settings,
                                                bool is_compared, const char *path, const char *saved);
/* For the header of a new state. The caller frees it. */
char *merged_filters_text(const struct merged_filters *merged, const struct settings *settings);

#endif
