/* A call is known by its place on the stack, and not by its thread, since a coroutine may go on in another. */
#include "toolkit/call/probed_calls.h"

#include "services/traced.h"
#include "toolkit/syscall_signatures.h"
#include "util/words.h"

#define ADDRESS_BITS 0xffffffffffffULL

/* The fields of an event. `steps` is NULL unless it is a probe. */
struct probe_event {
    const struct format *format;
    const struct field *steps, *function, *stack, *caller, *goroutine, *stack_top, *result;
    const struct field *arguments[PH_CALL_ARGUMENTS];
    /* The text key of the function's name, or 0 until a sample has shown it. */
    uint64_t name;
    bool is_wanted;
};

/* The payload of a span. */
struct open_call {
    struct paired_call call;
    uint64_t caller;
    /* When it last jumped to another function. */
    uint64_t jump_time;
    /* The PH_PROBE_ bits of the jumps that it is taking. */
    uint32_t jumps;
    bool has_arguments;
    uint64_t arguments[PH_CALL_ARGUMENTS];
};

struct probed_calls {
    struct follower follower;
    struct pairing *pairing;
    struct call_handler *handler;
    /* NULL for every function. */
    char *function;
    bool until_jump;
    struct spans *spans;
    ARRAY(struct probe_event) events;
    /* By task: a call that was under way when it was first observed returns above this stack pointer. */
    ARRAY(uint64_t) observed_stack;
};

/* A sample of a probe. */
struct step {
    struct probe_event *event;
    const ph_sample *sample;
    struct payload payload;
    uint32_t bits;
    uint64_t caller;
    /* Whose span it is, and under which key. */
    uint32_t process;
    uint64_t key;
};

static struct probe_event probe_event_of(const struct format *format)
{
    struct probe_event event = {format,
                                format_find_field(format, PH_PROBE_STEPS_FIELD),
                                format_find_field(format, PH_PROBE_FUNCTION_FIELD),
                                format_find_field(format, PH_PROBE_STACK_FIELD),
                                format_find_field(format, PH_PROBE_CALLER_FIELD),
                                format_find_field(format, PH_PROBE_GOROUTINE_FIELD),
                                format_find_field(format, PH_PROBE_STACK_TOP_FIELD),
                                format_find_field(format, PH_PROBE_RESULT_FIELD)};
    for (int at = 0; at < PH_CALL_ARGUMENTS; at++) {
        AUTO_FREE char *name = must_format(PH_PROBE_ARGUMENT_FIELD "%d", at);
        event.arguments[at] = format_find_field(format, name);
    }
    return event.steps && event.function && event.stack && event.caller ? event : (struct probe_event){0};
}

static struct error *begin(struct follower *follower)
{
    struct probed_calls *calls = (struct probed_calls *)follower;
    struct toolkit *toolkit = calls->pairing->toolkit;
    const struct recording *recording = toolkit->session->recording;
    if (calls->events.count)
        return NULL;
    for (ph_event_id id = 0; id < recording->events.count; id++) {
        const struct format *format = traced_event(toolkit->host, id)->format;
        const struct probe_event event = format ? probe_event_of(format) : (struct probe_event){0};
        if (event.steps) {
            TRY(pairing_check_event(toolkit, &recording->events.items[id]->view));
            *ARRAY_REACH(&calls->events, id) = event;
        }
    }
    return calls->events.count || !calls->function
               ? NULL
               : error_failed("%s needs a probe on %s, which %s does not have.\n"
                              "Make a live run: name the command after --. With --keep, its recording has the probe.",
                              toolkit_plugin_name(toolkit), calls->function, recording->label);
}

static void learn_name(struct probed_calls *calls, const struct step *step)
{
    char name[PH_PROBE_LONGEST_NAME + 1] = "";
    uint64_t letters = 0;
    for (size_t at = 0; at < PH_PROBE_LONGEST_NAME; at++, letters >>= 8) {
        if (at % sizeof letters == 0) {
            AUTO_FREE char *field_name = must_format(PH_PROBE_NAME_FIELD "%zu", at / sizeof letters);
            const struct field *field = format_find_field(step->event->format, field_name);
            letters = field ? payload_integer(&step->payload, field) : 0;
        }
        name[at] = (char)letters;
    }
    step->event->name = text_key(calls->pairing->toolkit, name);
    step->event->is_wanted = !calls->function || strncmp(calls->function, name, PH_PROBE_LONGEST_NAME) == 0;
}

static uint64_t key_of(const struct step *step)
{
    const struct probe_event *event = step->event;
    const uint64_t function = payload_integer(&step->payload, event->function);
    const uint64_t stack = payload_integer(&step->payload, event->stack);
    if (!event->goroutine || !event->stack_top)
        return PH_SPAN_KEY(function, stack);
    return PH_SPAN_KEY(function, payload_integer(&step->payload, event->goroutine),
                       payload_integer(&step->payload, event->stack_top) - stack);
}

static ph_status deliver(struct probed_calls *calls, const struct span_entry *entry, ph_call *call)
{
    struct call_handler *handler = calls->handler;
    const struct open_call *open = entry->view.payload;
    const bool has_arguments = open->has_arguments && call->status != PH_CALL_ACROSS_LOSS;
    call->flags |= has_arguments ? PH_CALL_HAS_ARGUMENTS : 0;
    for (size_t at = 0; at < PH_CALL_ARGUMENTS; at++)
        call->arguments[at] = has_arguments ? open->arguments[at] : 0;
    for (uint32_t at = 0; at < handler->declared.parameter_count; at++) {
        const uint32_t argument = numbered_argument(handler->declared.parameters[at].name);
        const bool is_known = has_arguments && argument < PH_CALL_ARGUMENTS && !takes_text(handler, at);
        if (!give_value(handler, at, is_known, is_known ? call->arguments[argument] : 0))
            return PH_CONTINUE;
    }
    return call_handler_call(handler, calls->pairing, call, paired_call_focus(calls->pairing, entry, call->sample));
}

/* A call whose return was not seen. */
static ph_status deliver_left(struct probed_calls *calls, struct span_entry *entry)
{
    const struct open_call *open = entry->view.payload;
    ph_call *call = paired_call_of(calls->pairing, calls->handler, entry, NULL, 0);
    if (call->status == PH_CALL_RETURNED) {
        call->status = PH_CALL_UNWOUND;
        call->end = call->begin;
        call->duration = PH_NO_VALUE;
    }
    if (call->status != PH_CALL_ACROSS_LOSS &&
        open->jumps & (calls->until_jump ? PH_PROBE_JUMP : PH_PROBE_UNFOLLOWED)) {
        call->status = PH_CALL_JUMPED;
        call->end = calls->until_jump ? open->jump_time : call->begin;
        call->duration = calls->until_jump ? call->end - call->begin : PH_NO_VALUE;
    }
    return deliver(calls, entry, call);
}

static struct span_entry *end_span(struct probed_calls *calls, const struct step *step)
{
    return spans_end(calls->spans, step->process, step->key, time_of(step->sample));
}

static struct open_call *find_open(struct probed_calls *calls, const struct step *step)
{
    const struct span_entry *entry = spans_find(calls->spans, step->process, step->key, time_of(step->sample));
    return entry ? entry->view.payload : NULL;
}

/* A new call in the place of an open one shows that the open one was left. */
static ph_status enter(struct probed_calls *calls, const struct step *step)
{
    struct open_call *open = find_open(calls, step);
    if (open && open->jumps & PH_PROBE_REPEAT) {
        open->jumps = 0;
        return PH_CONTINUE;
    }
    PH_TRY(open ? deliver_left(calls, end_span(calls, step)) : PH_CONTINUE);
    open = paired_call_begin(calls->pairing, calls->handler, calls->spans, step->process, step->key, step->event->name)
               ->view.payload;
    *open = (struct open_call){open->call, step->caller, .has_arguments = step->event->arguments[0]};
    for (size_t at = 0; at < PH_CALL_ARGUMENTS && step->event->arguments[at]; at++)
        open->arguments[at] = payload_integer(&step->payload, step->event->arguments[at]);
    return PH_CONTINUE;
}

/* Each step shows where the call is, and so what became of the jump before it. */
static void follow_jump(struct open_call *call, const struct step *step)
{
    call->jumps = (step->bits & PH_PROBE_IN_CALLEE ? PH_PROBE_JUMP : 0) |
                  (step->bits & (PH_PROBE_REPEAT | PH_PROBE_JUMP | PH_PROBE_FOLLOWED | PH_PROBE_UNFOLLOWED));
    if (step->bits & PH_PROBE_JUMP)
        call->jump_time = step->sample->time;
}

/* Shared code may run in the place of a call that was left. */
static bool belongs_to(const struct probed_calls *calls, const struct open_call *call, const struct step *step)
{
    if (!call || !(step->bits & PH_PROBE_SHARED))
        return call;
    const bool is_lost = (call->jumps & (PH_PROBE_FOLLOWED | PH_PROBE_UNFOLLOWED)) == PH_PROBE_UNFOLLOWED;
    const bool is_in_callee = call->jumps & PH_PROBE_JUMP && !is_lost && !calls->until_jump;
    return call->caller == step->caller && (is_in_callee || !(step->bits & PH_PROBE_IN_CALLEE));
}

/* Calls that were under way at an attach or a fork return from the innermost outwards. Any other return that had no
 * entry belongs to code that jumped into the function. */
static bool ends_earlier_call(struct probed_calls *calls, const struct step *step)
{
    uint64_t *observed = ARRAY_REACH(&calls->observed_stack, pairing_task_of(calls->pairing, step->sample));
    const uint64_t stack = payload_integer(&step->payload, step->event->stack);
    const bool is_outer = stack > *observed;
    *observed = is_outer ? stack : *observed;
    return is_outer || step->event->goroutine;
}

static ph_status leave(struct probed_calls *calls, const struct step *step)
{
    struct span_entry *entry = end_span(calls, step);
    ph_call *call = paired_call_of(calls->pairing, calls->handler, entry, step->sample, step->event->name);
    if (step->event->result) {
        call->result = (int64_t)payload_integer(&step->payload, step->event->result);
        call->flags |= PH_CALL_HAS_RESULT;
    }
    return deliver(calls, entry, call);
}

static ph_status see_sample(struct follower *follower, const ph_sample *sample)
{
    struct probed_calls *calls = (struct probed_calls *)follower;
    struct probe_event *event = sample->event < calls->events.count ? &calls->events.items[sample->event] : NULL;
    if (!event || !event->steps)
        return PH_CONTINUE;
    struct step step = {event, sample, payload_of(sample, event->format)};
    if (!event->name)
        learn_name(calls, &step);
    if (!event->is_wanted)
        return PH_CONTINUE;
    step.bits = (uint32_t)payload_integer(&step.payload, event->steps);
    step.caller = payload_integer(&step.payload, event->caller) & ADDRESS_BITS;
    step.process = pairing_process_of(calls->pairing, pairing_task_of(calls->pairing, sample));
    step.key = key_of(&step);
    PH_TRY(step.bits & PH_PROBE_ENTRY ? enter(calls, &step) : PH_CONTINUE);
    if (step.bits == PH_PROBE_ENTRY)
        return PH_CONTINUE;
    struct open_call *open = find_open(calls, &step);
    const bool is_own = belongs_to(calls, open, &step);
    if (open && step.bits & PH_PROBE_ARRIVAL && !(is_own && open->jumps & PH_PROBE_FOLLOWED))
        return deliver_left(calls, end_span(calls, &step));
    if (is_own)
        follow_jump(open, &step);
    const bool returns =
        step.bits & PH_PROBE_RETURN && (is_own || (!(step.bits & PH_PROBE_SHARED) && ends_earlier_call(calls, &step)));
    return returns ? leave(calls, &step) : PH_CONTINUE;
}

static ph_status finish(struct follower *follower, bool is_last)
{
    struct probed_calls *calls = (struct probed_calls *)follower;
    for (struct span_entry *entry; (entry = spans_take_unfinished(calls->spans));)
        PH_TRY(deliver_left(calls, entry));
    return PH_CONTINUE;
}

/* A new thread or program is in no call. A new process is in those of its parent. */
static ph_status see_turn(struct follower *follower, const struct turn *turn)
{
    struct probed_calls *calls = (struct probed_calls *)follower;
    if (turn->kind == TURN_FORK || turn->kind == TURN_EXEC) {
        const bool is_new_process =
            turn->kind == TURN_FORK && pairing_process_of(calls->pairing, turn->task) == turn->task;
        *ARRAY_REACH(&calls->observed_stack, turn->task) = is_new_process ? 0 : UINT64_MAX;
    }
    return finish(follower, false);
}

static void forget(struct follower *follower, const struct number_map *kept)
{
    struct probed_calls *calls = (struct probed_calls *)follower;
    for (size_t at = 0; at < calls->events.count; at++)
        calls->events.items[at].name = 0;
}

static void free_calls(struct follower *follower)
{
    struct probed_calls *calls = (struct probed_calls *)follower;
    free(calls->function);
    free(calls->events.items);
    free(calls->observed_stack.items);
    free(calls);
}

struct error *probed_calls_add(struct toolkit *toolkit, struct call_handler *handler)
{
    const ph_call_handler *declared = &handler->declared;
    struct probed_calls *calls = NEW(struct probed_calls);
    *calls = (struct probed_calls){
        {.begin = begin,
         .see_sample = see_sample,
         .see_turn = see_turn,
         .finish = finish,
         .forget = forget,
         .free = free_calls},
        pairing_of(toolkit),
        handler,
        .until_jump = declared->flags & PH_CALLS_UNTIL_JUMP,
        .spans = pairing_new_private_spans(toolkit, PH_SPANS_PER_PROCESS, sizeof(struct open_call))};
    pairing_add_follower(calls->pairing, &calls->follower);
    if (strcmp(declared->probe, EVERY_PROBE) == 0)
        return NULL;
    const char *colon = strchr(declared->probe, ':');
    AUTO_FREE char *function = must_copy(colon ? colon + 1 : declared->probe);
    calls->function = must_copy(trimmed(function));
    toolkit->host->request(toolkit->host, calls->until_jump ? PH_REQUEST_PROBE_UNTIL_JUMP : PH_REQUEST_PROBE,
                           declared->probe);
    for (uint32_t at = 0; at < declared->parameter_count; at++)
        if (takes_text(handler, at) || numbered_argument(declared->parameters[at].name) == PH_CALL_ARGUMENTS)
            return error_failed("%s wants %s of %s, and a probed function has only the integers arg0 to arg5.",
                                toolkit_plugin_name(toolkit), declared->parameters[at].name, calls->function);
    return NULL;
}
