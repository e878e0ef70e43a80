#include "session/session.h"

#include "stacks/stacks.h"
#include "trace/tracing.h"

struct session *session_new(const struct read_settings *settings, struct binary_cache *binary_cache, const char *path)
{
    const struct stack_options stack_options = {
        .max_frames = settings->max_stack ? settings->max_stack : DEFAULT_MAX_STACK,
        .inlines = settings->inlines,
    };
    struct session *session = NEW(struct session);
    session->settings = settings;
    session->recording = recording_new(path);
    session->machine = machine_new(session->recording);
    session->symbolizer = symbolizer_new(binary_cache, session->recording);
    session->frames = frames_new(session->machine, session->symbolizer, settings->symbols.demangle);
    session->stacks = stacks_new(session->machine, session->symbolizer, session->frames, stack_options);
    session->background = binary_cache_background(binary_cache);
    session->stack_queue = stack_queue_new(session->stacks);
    session->tracing = tracing_new(session->recording);
    session->record_is_kept = true;
    return session;
}

void session_free(struct session *session)
{
    tracing_free(session->tracing);
    stack_queue_free(session->stack_queue);
    stacks_free(session->stacks);
    frames_free(session->frames);
    symbolizer_free(session->symbolizer);
    machine_free(session->machine);
    recording_free(session->recording);
    free(session);
}
