#include "run/losses.h"

/* A state's losses are found by these words, so they stay as they are. */
#define LOST "Lost while recording: "
#define THROTTLED "The kernel throttled sampling %n time%s, and left out an estimated %n sample%s. "
#define THROTTLED_IN_1_1 "The kernel throttled sampling %n time%s, and took no samples meanwhile. "

enum {
    /* For a pause whose length was not noted: a few milliseconds at perf's usual rate. */
    SAMPLES_IN_USUAL_PAUSE = 10,
};

static void add_lost(struct gaps *gaps, const char *label, const ph_recording *view)
{
    const char *cure = view->flags & PH_RECORDING_LIVE
                           ? "Pass --call-graph fp, a lower --freq, or --record-args '-m 16M'."
                           : "Record with a larger buffer (-m) or a lower rate (-F).";
    AUTO_FREE char *pattern =
        must_format(LOST "%s%s%s. %s", view->lost_chunks ? "%n record%s in %n chunk%s" : "",
                    view->lost_chunks && view->lost_samples ? "; " : "", view->lost_samples ? "%n sample%s" : "", cure);
    gaps_add(gaps, label, GAP_RECORDS, pattern,
             view->lost_chunks ? (uint64_t[GAP_AMOUNTS]){view->lost_records, view->lost_chunks, view->lost_samples}
                               : (uint64_t[GAP_AMOUNTS]){view->lost_samples});
}

void losses_add_gaps(struct gaps *gaps, const char *label, const ph_recording *recording,
                     const struct throttling *throttling)
{
    if (recording->lost_chunks || recording->lost_samples)
        add_lost(gaps, label, recording);
    static const char live[] = THROTTLED "Pass a lower --freq.";
    static const char recorded[] = THROTTLED "Record at a lower rate (-F), or with a longer period (-c).";
    if (throttling->pauses)
        gaps_add(gaps, label, GAP_RECORDS, recording->flags & PH_RECORDING_LIVE ? live : recorded,
                 (uint64_t[GAP_AMOUNTS]){throttling->pauses, (uint64_t)MIN(throttling->missed_samples, 0x1p63)});
}

static uint64_t samples_of(const struct gap *gap)
{
    /* perf ends a recording with the count of lost samples, which repeats that of the lost records. */
    if (starts_with(gap->pattern, LOST))
        return MAX(gap->amounts[0], gap->amounts[2]);
    if (starts_with(gap->pattern, THROTTLED))
        return gap->amounts[1];
    if (starts_with(gap->pattern, THROTTLED_IN_1_1))
        return MIN(gap->amounts[0], UINT64_MAX / SAMPLES_IN_USUAL_PAUSE) * SAMPLES_IN_USUAL_PAUSE;
    return 0;
}

uint64_t losses_count(const struct gaps *gaps)
{
    uint64_t count = 0;
    for (size_t at = 0; at < gaps->list.count; at++)
        if (gaps->list.items[at].kind == GAP_RECORDS)
            count = saturating_add(count, samples_of(&gaps->list.items[at]));
    return count;
}
