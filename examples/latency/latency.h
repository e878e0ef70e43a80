/* What the two ways to pair share. */
#ifndef PERFHOST_EXAMPLES_LATENCY_H
#define PERFHOST_EXAMPLES_LATENCY_H

#include <perfhost/plugin.h>

/* Why a call has no duration, where that is known. */
enum ending { ENDING_UNKNOWN, ENDING_UNWOUND, ENDING_JUMPED };

/* `duration` may be PH_NO_VALUE. */
static inline void add_call(ph_host *host, ph_aggregate durations, uint64_t name, uint64_t duration, enum ending ending)
{
    const bool is_unpaired = duration == PH_NO_VALUE;
    PH_ADD(host, durations, name, duration, is_unpaired, is_unpaired && ending == ENDING_UNWOUND,
           is_unpaired && ending == ENDING_JUMPED);
}

/* The fields of an event of --probe. */
struct probe_event {
    const ph_trace_field *steps, *function, *stack, *caller, *goroutine, *stack_top;
    /* The text key of the function's name, once a sample has shown it. */
    bool is_named;
    uint64_t name;
};

/* The calls of the functions that --probe names. */
struct calls {
    ph_aggregate durations;
    bool until_jump;
    ph_spans spans;
    PH_TABLE(struct probe_event) events;
    /* By thread: a call that was under way when it was first observed returns above this stack pointer. */
    PH_TABLE(uint64_t) observed_stack;
};

void calls_configure(struct calls *calls, ph_host *host, ph_aggregate durations);
/* False if the recording has no such probes. */
bool calls_begin(struct calls *calls, ph_host *host);
/* False for a sample of another event. */
bool calls_take(struct calls *calls, ph_host *host, const ph_sample *sample);
/* A new thread or program is in no call. */
void calls_start_thread(struct calls *calls, ph_host *host, ph_thread_id thread);
void calls_finish(struct calls *calls, ph_host *host);

#endif
