/* All that a recording says besides its stream of records: its events, its features and its build ids. */
#ifndef PERFHOST_INPUT_RECORDING_H
#define PERFHOST_INPUT_RECORDING_H

#include "gaps/account.h"
#include "input/attr.h"
#include "input/clock.h"
#include "util/number_map.h"
#include "util/strings.h"

enum {
    MAX_EVENTS = 1 << 16,
    MAX_EVENT_IDS = 1 << 23,
};

struct event {
    ph_event view;
    struct attr attr;
    /* Whether the recording gave the name; otherwise it was made from the attr. */
    bool named;
};

/* An entry of the build-id table. */
struct listed_file {
    struct build_id build_id;
    bool is_kernel;
};

struct recording {
    ph_recording view;
    ph_processed_file_header header;
    /* What messages call it. */
    const char *label;
    bool swapped;
    /* The whole file, when it is a regular file in file layout; otherwise empty. It lasts as long as the recording. */
    struct bytes file;
    /* For a directory, the path of the copy of kallsyms that `perf record --kcore` made; otherwise NULL. */
    const char *kallsyms_copy;

    struct cycle_clock cycle_clock;

    ARRAY(struct event *) events;
    size_t event_id_count;
    /* A pipe names its events by these. */
    struct number_map event_by_first_id;
    struct number_map tracepoint_by_config;
    /* In the writer's byte order; no data when absent. A pipe's tracing data is put here too. */
    struct bytes features[FEATURE_COUNT];
    bool has_mapped_features;

    /* The build-id table: `listed_files` is indexed by the ids of `listed_paths`. */
    struct strings listed_paths;
    ARRAY(struct listed_file) listed_files;
    /* The path under which the table lists the kernel itself, or NULL. */
    const char *listed_kernel;

    /* What the results of this recording lack. Whoever notices a gap adds it. */
    struct account *account;
    struct arena arena;
};

/* A blank recording, without events. `path` is copied. */
struct recording *recording_new(const char *path);
void recording_free(struct recording *recording);

/* `ids` covers the event's 64-bit kernel ids. The event gets a name made from its attr. */
MUST_USE struct error *recording_add_event(struct recording *recording, const struct attr *attr, struct cursor ids);
/* `name` is copied. */
void recording_name_event(struct recording *recording, struct event *event, const char *name);

/* NULL when the build-id table does not list the path. */
const struct listed_file *recording_listed_file(const struct recording *recording, const char *path);

/* The clock that `perf record -k` chose, or -1 for the kernel's own. */
int32_t recorded_clock(const struct recording *recording);

static inline struct cursor recording_feature(const struct recording *recording, enum feature feature)
{
    return cursor_over(recording->features[feature].data, recording->features[feature].size, recording->swapped);
}

#endif
