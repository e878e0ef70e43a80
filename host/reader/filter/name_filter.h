/* The filters that go by names, for one recording: --comms, --dsos, --symbols and --in-stack. */
#ifndef PERFHOST_FILTER_NAME_FILTER_H
#define PERFHOST_FILTER_NAME_FILTER_H

#include "filter/verdicts.h"
#include "filter/wanted_names.h"
#include "session/session.h"

/* Set `session`, and leave the rest zero. */
struct name_filter {
    struct session *session;
    /* By comm, by module, and by frame for the two lists of functions. */
    verdicts by_id[NAME_KINDS];
    verdicts by_symbol[NAME_KINDS];
    verdicts by_stack;
};

bool name_filter_keeps_comm(struct name_filter *filter, ph_comm_id comm);
/* Judges the sample's address and its stack. */
bool name_filter_keeps_code(struct name_filter *filter, const ph_sample *sample);
/* A thread or a module that the recording has is no mistake in a list, even without a sample. */
void name_filter_match_the_rest(struct name_filter *filter);
void name_filter_forget_verdicts(struct name_filter *filter);
void name_filter_free(struct name_filter *filter);

#endif
