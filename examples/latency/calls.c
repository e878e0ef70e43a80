/* Pairs the probes on a function's own instructions. A call is known by its place on the stack, and not by its thread,
 * since a coroutine may go on in another. */
#include "latency.h"

#define ADDRESS_BITS 0xffffffffffffULL

/* What is known of an open call. */
struct call {
    uint64_t name;
    uint64_t caller;
    /* When it last jumped to another function. */
    uint64_t jump_time;
    /* The PH_PROBE_ bits of the jumps that it is taking. */
    uint64_t jumps;
};

void calls_configure(struct calls *calls, ph_host *host, ph_aggregate durations)
{
    calls->durations = durations;
    calls->until_jump = ph_option_flag(host, "until-jump");
    calls->spans = ph_spans_new(host, PH_SPANS_ANY_THREAD, sizeof(struct call));
    const char *probe;
    for (uint32_t use = 0; (probe = host->option(host, "probe", use)); use++)
        host->request(host, calls->until_jump ? PH_REQUEST_PROBE_UNTIL_JUMP : PH_REQUEST_PROBE, probe);
}

bool calls_begin(struct calls *calls, ph_host *host)
{
    const ph_trace_api *trace = host->trace;
    for (ph_event_id event = 0; event < host->event_count(host); event++) {
        const struct probe_event found = {
            trace->find_field(host, event, PH_PROBE_STEPS_FIELD),
            trace->find_field(host, event, PH_PROBE_FUNCTION_FIELD),
            trace->find_field(host, event, PH_PROBE_STACK_FIELD),
            trace->find_field(host, event, PH_PROBE_CALLER_FIELD),
            trace->find_field(host, event, PH_PROBE_GOROUTINE_FIELD),
            trace->find_field(host, event, PH_PROBE_STACK_TOP_FIELD),
        };
        if (found.steps && found.function && found.stack && found.caller)
            *PH_ROW(host, &calls->events, event) = found;
    }
    return calls->events.count;
}

static uint64_t name_of(struct probe_event *event, ph_host *host, const ph_sample *sample)
{
    if (event->is_named)
        return event->name;
    char name[PH_PROBE_LONGEST_NAME + 1] = "";
    uint64_t letters = 0;
    for (size_t at = 0; at < PH_PROBE_LONGEST_NAME; at++, letters >>= 8) {
        if (at % sizeof letters == 0) {
            char field_name[sizeof PH_PROBE_NAME_FIELD + 20];
            snprintf(field_name, sizeof field_name, PH_PROBE_NAME_FIELD "%zu", at / sizeof letters);
            const ph_trace_field *field = host->trace->find_field(host, sample->event, field_name);
            letters = field ? host->trace->read_integer(host, field, sample) : 0;
        }
        name[at] = (char)letters;
    }
    event->is_named = true;
    return event->name = ph_text_key(host, name);
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
    return hash ^ hash >> 32;
}

static uint64_t key_of(const struct probe_event *event, ph_host *host, const ph_sample *sample)
{
    const ph_trace_api *trace = host->trace;
    const uint64_t process = host->thread(host, sample->thread)->process;
    const uint64_t key = mix(0, process << 32 | trace->read_integer(host, event->function, sample));
    const uint64_t stack = trace->read_integer(host, event->stack, sample);
    if (!event->goroutine || !event->stack_top)
        return mix(key, stack);
    return mix(mix(key, trace->read_integer(host, event->goroutine, sample)),
               trace->read_integer(host, event->stack_top, sample) - stack);
}

/* A call whose return was not seen. `ending` is what that means if it took no jump. */
static void add_left(const struct calls *calls, ph_host *host, const ph_span *span, enum ending ending)
{
    const struct call *call = span->payload;
    if (span->status == PH_SPAN_ACROSS_LOSS)
        add_call(host, calls->durations, call->name, PH_NO_VALUE, ENDING_UNKNOWN);
    else if (calls->until_jump && call->jumps & PH_PROBE_JUMP)
        add_call(host, calls->durations, call->name, call->jump_time - span->begin, ending);
    else
        add_call(host, calls->durations, call->name, PH_NO_VALUE,
                 call->jumps & PH_PROBE_UNFOLLOWED ? ENDING_JUMPED : ending);
}

/* A new call in the place of an open one shows that the open one was left. */
static void replace(struct calls *calls, ph_host *host, const ph_sample *sample, uint64_t key)
{
    const ph_span *left = ph_span_end(host, calls->spans, sample, key);
    if (left)
        add_left(calls, host, left, ENDING_UNWOUND);
}

static void enter(struct calls *calls, ph_host *host, const ph_sample *sample, uint64_t key, struct call call)
{
    const ph_span *open = ph_span_find(host, calls->spans, sample, key);
    struct call *earlier = open ? open->payload : NULL;
    if (earlier && earlier->jumps & PH_PROBE_REPEAT) {
        earlier->jumps = 0;
        return;
    }
    if (earlier)
        replace(calls, host, sample, key);
    PH_SPAN_BEGIN_WITH(host, calls->spans, sample, key, struct call, call);
}

/* Each step shows where the call is, and so what became of the jump before it. */
static void follow_jump(struct call *call, uint32_t steps, uint64_t time)
{
    call->jumps = (steps & PH_PROBE_IN_CALLEE ? PH_PROBE_JUMP : 0) |
                  (steps & (PH_PROBE_REPEAT | PH_PROBE_JUMP | PH_PROBE_FOLLOWED | PH_PROBE_UNFOLLOWED));
    if (steps & PH_PROBE_JUMP)
        call->jump_time = time;
}

/* The open call that a step belongs to, or NULL. Shared code may run in the place of a call that was left. */
static struct call *owner_of(const struct calls *calls, const ph_span *open, uint32_t steps, uint64_t caller)
{
    struct call *call = open ? open->payload : NULL;
    if (!call || !(steps & PH_PROBE_SHARED))
        return call;
    const bool is_lost = (call->jumps & (PH_PROBE_FOLLOWED | PH_PROBE_UNFOLLOWED)) == PH_PROBE_UNFOLLOWED;
    const bool is_in_callee = call->jumps & PH_PROBE_JUMP && !is_lost && !calls->until_jump;
    return call->caller == caller && (is_in_callee || !(steps & PH_PROBE_IN_CALLEE)) ? call : NULL;
}

/* Calls that were under way at an attach or a fork return from the innermost outwards. Any other return that had no
 * entry belongs to code that jumped into the function. */
static bool ends_earlier_call(struct calls *calls, ph_host *host, const struct probe_event *event,
                              const ph_sample *sample)
{
    uint64_t *observed = PH_ROW(host, &calls->observed_stack, sample->thread);
    const uint64_t stack = host->trace->read_integer(host, event->stack, sample);
    const bool is_outer = stack > *observed;
    *observed = is_outer ? stack : *observed;
    return is_outer || event->goroutine;
}

void calls_start_thread(struct calls *calls, ph_host *host, ph_thread_id thread)
{
    *PH_ROW(host, &calls->observed_stack, thread) = UINT64_MAX;
}

bool calls_take(struct calls *calls, ph_host *host, const ph_sample *sample)
{
    if (sample->event >= calls->events.count || !calls->events.rows[sample->event].steps)
        return false;
    struct probe_event *event = &calls->events.rows[sample->event];
    const uint32_t steps = (uint32_t)host->trace->read_integer(host, event->steps, sample);
    const uint64_t caller = host->trace->read_integer(host, event->caller, sample) & ADDRESS_BITS;
    const uint64_t key = key_of(event, host, sample);
    if (steps & PH_PROBE_ENTRY)
        enter(calls, host, sample, key, (struct call){name_of(event, host, sample), caller});
    if (steps == PH_PROBE_ENTRY)
        return true;
    const ph_span *open = ph_span_find(host, calls->spans, sample, key);
    struct call *call = owner_of(calls, open, steps, caller);
    if (open && steps & PH_PROBE_ARRIVAL && !(call && call->jumps & PH_PROBE_FOLLOWED)) {
        replace(calls, host, sample, key);
        return true;
    }
    if (call)
        follow_jump(call, steps, sample->time);
    if (!(steps & PH_PROBE_RETURN) ||
        (!call && (steps & PH_PROBE_SHARED || !ends_earlier_call(calls, host, event, sample))))
        return true;
    const ph_span *span = ph_span_end(host, calls->spans, sample, key);
    if (span)
        add_call(host, calls->durations, name_of(event, host, sample), span->duration, ENDING_UNKNOWN);
    return true;
}

void calls_finish(struct calls *calls, ph_host *host)
{
    PH_EACH_UNFINISHED(host, span, calls->spans)
        add_left(calls, host, span, ENDING_UNKNOWN);
}
