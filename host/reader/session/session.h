/* One recording with all that is known about it so far. The services answer from it. */
#ifndef PERFHOST_SESSION_SESSION_H
#define PERFHOST_SESSION_SESSION_H

#include "machine/machine.h"
#include "session/settings.h"
#include "stacks/stack_queue.h"
#include "symbols/symbolizer.h"
#include "util/os/background.h"

/* Its parts exist from the start; the recording is blank until it is opened. */
struct session {
    const struct read_settings *settings;
    struct recording *recording;
    struct machine *machine;
    struct symbolizer *symbolizer;
    struct frames *frames;
    struct stacks *stacks;
    struct stack_queue *stack_queue;
    struct background *background;
    struct tracing *tracing;
    /* NULL when the user gave none. */
    struct filter *filter;

    /* The sample being delivered, or the origin of the record being delivered; otherwise NULL. */
    const ph_sample *current;
    /* What `sample_frame` and `sample_stack` answered for it, or NO_ID. */
    ph_frame_id current_frame;
    ph_stack_id current_stack;
    enum unmapped_addresses current_stack_has;
    /* Its place in the queue, or NO_ID. */
    uint32_t current_place;
    /* Somebody has needed a stack at once, so queueing would only find each twice. */
    bool stacks_are_awaited;
    /* The origin of the record being delivered, or NULL; and whether the filters keep that record. */
    const ph_sample *origin;
    bool record_is_kept;
    /* Where that record lies in the file. */
    uint64_t offset;
};

struct session *session_new(const struct read_settings *settings, struct binary_cache *binary_cache, const char *path);
void session_free(struct session *session);

/* The stack of `session->current`. One that has its unmapped addresses also serves a caller that does not need them. */
static inline ph_stack_id session_stack(struct session *session, enum unmapped_addresses unmapped)
{
    session->stacks_are_awaited = true;
    if (UNLIKELY(session->current_place != NO_ID) && session->current_stack == NO_ID) {
        session->current_stack = stack_queue_flush(session->stack_queue);
        session->current_stack_has = UNMAPPED_AS_ZERO;
    }
    const bool is_first = session->current_stack == NO_ID;
    if (is_first || (unmapped == UNMAPPED_KEPT && session->current_stack_has != UNMAPPED_KEPT)) {
        session->current_stack = stacks_find(session->stacks, session->current, unmapped);
        session->current_stack_has = unmapped;
    }
    if (is_first)
        stacks_count_sample(session->stacks, session->current_stack);
    return session->current_stack;
}

/* The place of `session->current` in the queue. Only for a session whose stacks are not awaited. */
static inline uint32_t session_queue_stack(struct session *session)
{
    if (session->current_place == NO_ID)
        session->current_place = stack_queue_add(session->stack_queue, session->current);
    return session->current_place;
}

#endif
