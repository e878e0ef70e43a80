/* The options of `perf record` for a live run: what the plugins need, what the user chose, and the defaults. */
#ifndef PERFHOST_LIVE_PLANNER_RECORD_OPTIONS_H
#define PERFHOST_LIVE_PLANNER_RECORD_OPTIONS_H

#include "plugin/instance.h"
#include "util/words.h"

/* Zero is empty. */
struct record_options {
    word_list words;
    /* The events that the user chose or that a profile gets, and those that only a plugin named. */
    word_list chosen_events;
    word_list requested_events;
    /* Whether --pid and --tid tell perf what to record, and so have nothing left to filter. */
    bool attaches;
    /* The same for --event. */
    bool records_named_events;
    /* False when the user told perf to leave its build-id cache alone. */
    bool caches_binaries;
    bool is_whole_system;
    /* Whether some event is sampled by its hits, so that nothing bounds the samples of a second. */
    bool is_unpaced;
};

/* Free the options whatever the result. */
MUST_USE struct error *record_options_choose(struct record_options *options, const struct settings *settings,
                                             struct instance *const *instances, size_t count);
void record_options_free(struct record_options *options);

#endif
