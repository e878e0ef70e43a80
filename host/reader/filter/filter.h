/* Which samples and records are kept: perf's options, and any stages of the caller's own. */
#ifndef PERFHOST_FILTER_FILTER_H
#define PERFHOST_FILTER_FILTER_H

#include "session/session.h"

struct filter;

/* `doomed` says that the filters on threads, modules and symbols will drop the sample. An error ends the reading. */
typedef struct error *filter_stage(void *context, const ph_sample *sample, bool doomed, bool *keep);

/* What the caller adds to the options. Zero is nothing. */
struct filter_extras {
    /* Asked before and after the options, unless they are NULL. */
    filter_stage *early;
    filter_stage *late;
    void *context;
    /* The seconds of --time count from the first sample. */
    bool times_are_relative;
};

/* Before the recording is opened. It becomes the session's filter, which stays NULL if there is nothing to filter by.
 */
MUST_USE struct error *filter_new(struct session *session, struct filter_extras extras);
void filter_free(struct filter *filter);

/* The recording's events are known. */
MUST_USE struct error *filter_begin(struct filter *filter);
/* Once in a run, when every recording has been read: a listed name that matched nothing in any of them is a gap in the
 * session's account. */
void filter_account(const struct session *session);
/* Call it after the last record. If no sample was kept, that is a gap in the session's account. */
void filter_end(struct filter *filter);

/* Before ids change their meaning. `filter` may be NULL. */
void filter_forget_ids(struct filter *filter);

/* `filter` may be NULL. */
bool filter_has_extra_stages(const struct filter *filter);

/* For `session->current`. An error ends the run. */
MUST_USE struct error *filter_sample(struct filter *filter, const ph_sample *sample, bool *keep);
/* Whether a record of this type, other than a sample, goes to its typed slot. */
bool filter_keeps_record(struct filter *filter, uint32_t type, const ph_sample *origin);

/* For what lasts, such as a span: the options one by one, without the extra stages. A NULL filter keeps everything. */
bool filter_keeps_event(struct filter *filter, ph_event_id event);
bool filter_keeps_time(const struct filter *filter, uint64_t time);
/* All but --event and --time, for the current sample or a record's origin. */
bool filter_keeps_at_any_time(struct filter *filter, const ph_sample *sample);
/* After filter_sample: the verdict on that sample had this task, which its payload names, taken it. */
bool filter_keeps_for_task(struct filter *filter, const ph_sample *sample, int32_t pid, int32_t tid, ph_comm_id comm);
/* The nanoseconds from `start` to `end` that lie inside --time. */
uint64_t filter_time_within(const struct filter *filter, uint64_t start, uint64_t end);

#endif
