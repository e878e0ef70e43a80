/* Saving a profile, and adding a saved one. */
#ifndef PERFHOST_TOOLKIT_PROFILE_PROFILE_STATE_H
#define PERFHOST_TOOLKIT_PROFILE_PROFILE_STATE_H

#include "toolkit/profile/profile.h"

void profile_save(ph_host *host, const struct profile *profile);

struct merge_options {
    /* It goes to the base. */
    bool as_base;
    /* The payload is version 1 of collapse, flamegraph or pprof, and its header names this weight. */
    bool is_first_version;
    enum weight first_version_weight;
};

/* Bad data sets the reader's `failed`. */
void profile_merge(struct profile *profile, ph_reader *reader, struct merge_options options);

#endif
