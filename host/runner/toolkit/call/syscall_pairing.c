#include "toolkit/call/syscall_pairing.h"

#include <linux/sched.h>
#include <sys/socket.h>

#include "services/traced.h"
#include "toolkit/system_names.h"

#define UNKNOWN_TEXT "[unknown]"

/* sigreturn leaves with this number, and with the result of the code that the signal interrupted. */
enum { NO_NUMBER = -1 };
enum { TCP_STATE_CONNECTING = 2, TCP_STATE_LISTENING = 10 };

/* A thread, and the call that it is in. */
struct caller {
    /* NULL when it is in none that is followed. */
    struct syscall *open;
    bool is_kept;
    bool was_seen;
    /* The call was an exec, which may leave with the number of another architecture. */
    bool has_executed;
    int32_t latest_cpu;
    uint64_t losses_before;
    uint64_t latest_exit;
    ph_call call;

    struct given_files given;
    uint64_t socket_bytes;
    /* The texts of arguments, and the call that they are for. They may come just before its entry. */
    const struct syscall *texts_of;
    char *texts[PH_CALL_ARGUMENTS];
    /* How many paths the kernel has copied during the call. */
    uint32_t copied_paths;
    /* Its latest sample that was neither an entry nor an exit. */
    uint64_t other_time;
    ph_event_id other_event;
};

static void forget_texts(struct caller *caller)
{
    for (size_t at = 0; caller->texts_of && at < PH_CALL_ARGUMENTS; at++) {
        free(caller->texts[at]);
        caller->texts[at] = NULL;
    }
    caller->texts_of = NULL;
}

static void free_caller(struct syscall_pairing *self, uint32_t task)
{
    struct caller *caller = task < self->callers.count ? self->callers.items[task] : NULL;
    if (!caller)
        return;
    forget_texts(caller);
    given_files_release(&caller->given);
    free(caller);
    self->callers.items[task] = NULL;
}

static __attribute__((noinline)) struct caller *new_caller(struct syscall_pairing *self, uint32_t task)
{
    struct caller *caller = *ARRAY_REACH(&self->callers, task) = NEW(struct caller);
    caller->call = blank_call();
    caller->latest_cpu = INT32_MIN;
    return caller;
}

/* A sample, with what is needed to take it. */
struct sighting {
    const ph_sample *sample;
    const struct syscall_event *event;
    struct caller *caller;
    uint32_t task;
};

static inline struct payload payload_in(const struct sighting *seen)
{
    return payload_of(seen->sample, seen->event->format);
}

static inline int64_t read_word(const struct sighting *seen, const struct field *field)
{
    int64_t word;
    if (UNLIKELY(!seen->event->is_plain)) {
        const struct payload payload = payload_in(seen);
        return (int64_t)payload_integer(&payload, field);
    }
    memcpy(&word, seen->sample->raw + field->offset, sizeof word);
    return word;
}

static inline struct syscall *syscall_in(struct syscall_pairing *self, const struct sighting *seen, int64_t number)
{
    const struct machine *machine = self->pairing->machine;
    const bool is_32_bit =
        UNLIKELY(machine->has_32_bit_process) && thread_is_32_bit(self->pairing->toolkit, seen->sample->thread);
    return syscalls_numbered(&self->syscalls, number, is_32_bit);
}

static void measure_transfer(const struct syscall_pairing *self, const struct transfer *transfer, struct caller *caller)
{
    ph_call *call = &caller->call;
    const bool has_arguments = call->flags & PH_CALL_HAS_ARGUMENTS;
    const uint64_t argument = transfer->argument && has_arguments ? call->arguments[transfer->argument] : 0;
    uint64_t amount = PH_NO_VALUE;
    if (call->flags & PH_CALL_FAILED || (transfer->amount != AMOUNT_IS_ARGUMENT && argument & MSG_PEEK))
        amount = 0;
    else if (call->flags & PH_CALL_HAS_RESULT && transfer->amount == AMOUNT_IS_RESULT)
        amount = (uint64_t)MAX(call->result, 0);
    else if (call->status == PH_CALL_RETURNED && transfer->amount == AMOUNT_IS_ARGUMENT)
        amount = argument;
    else if (call->status == PH_CALL_RETURNED && transfer->amount == AMOUNT_OF_MESSAGES && self->has_socket_bytes)
        amount = caller->socket_bytes;
    call->bytes_read = transfer->source == NEITHER ? 0 : amount;
    call->bytes_written = transfer->target == NEITHER ? 0 : amount;
}

static const ph_file *show_given(struct syscall_pairing *self, const struct caller *caller, uint32_t task, int index)
{
    const struct given_files *given = &caller->given;
    return (uint32_t)index < given->count
               ? files_show(self->syscalls.files, task, given->files[index], given->numbers[index])
               : &no_file;
}

static void show_files(struct syscall_pairing *self, const struct syscall *syscall, struct caller *caller,
                       uint32_t task)
{
    static const struct transfer none = {.source = NEITHER, .target = NEITHER};
    const struct transfer *transfer = syscall->transfer ?: &none;
    ph_call *call = &caller->call;
    const struct focus earlier = pairing_focus(self->pairing, (struct focus){NO_TASK, caller->is_kept});
    call->file = caller->given.made ? files_show(self->syscalls.files, task, caller->given.made, (int32_t)call->result)
                                    : show_given(self, caller, task, MAX(transfer->source, 0));
    const bool copies =
        transfer->source != NEITHER && transfer->target != NEITHER && transfer->source != transfer->target;
    call->target = copies ? show_given(self, caller, task, transfer->target) : call->file;
    pairing_focus(self->pairing, earlier);
}

static bool give_values(struct syscall_pairing *self, const struct syscall_listener *listener,
                        const struct caller *caller)
{
    struct call_handler *handler = listener->handler;
    const ph_call *call = &caller->call;
    for (uint32_t at = 0; at < handler->declared.parameter_count; at++) {
        const uint32_t argument = listener->arguments[at];
        bool is_known = call->flags & PH_CALL_HAS_ARGUMENTS && argument < PH_CALL_ARGUMENTS;
        uint64_t value = is_known ? call->arguments[argument] : 0;
        if (is_known && takes_text(handler, at)) {
            const char *text = value ? caller->texts[argument] : "";
            if (!text && caller->is_kept)
                gaps_add(
                    &self->pairing->toolkit->gaps,
                    &(struct gap){GAP_UNRECORDED_PATHS, toolkit_plugin_name(self->pairing->toolkit), .amounts = {1}});
            is_known = text || !is_optional(handler, at);
            value = (uintptr_t)(text ?: UNKNOWN_TEXT);
        }
        if (!give_value(handler, at, is_known, value))
            return false;
    }
    return true;
}

static bool has_stack(const ph_sample *sample)
{
    return sample->callchain_count || sample->user_stack_size || sample->branch_count;
}

/* Where the entry has no stack, that of the exit is the same. */
static ph_stack_id stack_of(const struct syscall_pairing *self, const struct caller *caller)
{
    ph_host *host = self->pairing->toolkit->host;
    const ph_call *call = &caller->call;
    return call->stack != NO_ID              ? call->stack
           : call->sample && caller->is_kept ? host->sample_stack(host, call->sample)
                                             : PH_UNKNOWN;
}

static __attribute__((noinline)) ph_status deliver_in_detail(struct syscall_pairing *self, struct syscall *syscall,
                                                             struct caller *caller, uint32_t task)
{
    ph_call *call = &caller->call;
    const ph_stack_id stack = syscall->wants_stack ? stack_of(self, caller) : NO_ID;
    bool shows_files = false;
    bool is_unmeasured = false;
    ph_status status = PH_CONTINUE;
    self->current_files = &caller->given;
    for (size_t at = 0; at < syscall->listeners.count && status == PH_CONTINUE; at++) {
        const struct syscall_listener *listener = &syscall->listeners.items[at];
        const uint32_t flags = listener->handler->declared.flags;
        if ((flags & PH_CALLS_RESULT_ONLY && !(call->flags & PH_CALL_HAS_RESULT)) ||
            (flags & PH_CALLS_FAILED_ONLY && !(call->flags & PH_CALL_FAILED)) || !give_values(self, listener, caller))
            continue;
        if (flags & PH_CALLS_FILES && !shows_files)
            show_files(self, syscall, caller, task);
        shows_files |= flags & PH_CALLS_FILES;
        is_unmeasured |=
            listener->selects_transfers && (call->bytes_read == PH_NO_VALUE || call->bytes_written == PH_NO_VALUE);
        call->stack = flags & PH_CALLS_STACK ? stack : NO_ID;
        status = call_handler_call(listener->handler, self->pairing, call,
                                   (struct focus){call->sample ? NO_TASK : task, caller->is_kept});
    }
    syscall->unmeasured += is_unmeasured && caller->is_kept && call->flags & PH_CALL_HAS_RESULT;
    self->current_files = NULL;
    call->file = call->target = &no_file;
    call->stack = NO_ID;
    given_files_release(&caller->given);
    if (caller->texts_of == syscall)
        forget_texts(caller);
    return status;
}

static inline ph_status deliver(struct syscall_pairing *self, struct syscall *syscall, struct caller *caller,
                                uint32_t task)
{
    ph_call *call = &caller->call;
    caller->open = NULL;
    if (UNLIKELY(!syscall->key))
        syscall->key = text_key(self->pairing->toolkit, syscall->name);
    call->name = syscall->name;
    call->key = syscall->key;
    call->bytes_read = call->bytes_written = 0;
    if (syscall->transfer)
        measure_transfer(self, syscall->transfer, caller);
    if (!syscall->is_simple)
        return deliver_in_detail(self, syscall, caller, task);
    return call_handler_call(syscall->listeners.items[0].handler, self->pairing, call,
                             (struct focus){call->sample ? NO_TASK : task, caller->is_kept});
}

static inline bool is_across_loss(const struct syscall_pairing *self, const struct caller *caller, uint32_t task)
{
    const struct seen_losses *losses = &self->pairing->losses;
    return UNLIKELY(caller->losses_before != losses->count) &&
           losses_touch(losses, caller->losses_before, caller->call.begin, task);
}

static void stop_short(ph_call *call, uint16_t status, uint64_t end, const ph_sample *sample)
{
    call->status = status;
    call->end = end;
    call->duration = PH_NO_VALUE;
    call->result = 0;
    call->sample = sample;
}

/* For an open call that no exit ends. `time` may be NO_TIME. */
static __attribute__((noinline)) ph_status leave_unfinished(struct syscall_pairing *self, uint32_t task,
                                                            uint16_t status, uint64_t time)
{
    struct caller *caller = task < self->callers.count ? self->callers.items[task] : NULL;
    if (!caller || !caller->open)
        return PH_CONTINUE;
    ph_call *call = &caller->call;
    if (is_across_loss(self, caller, task))
        stop_short(call, PH_CALL_ACROSS_LOSS, call->begin, NULL);
    else if (time == NO_TIME || call->begin == NO_TIME)
        stop_short(call, time == NO_TIME ? PH_CALL_NO_END : status, call->begin, NULL);
    else
        stop_short(call, status, MAX(time, call->begin), NULL);
    return deliver(self, caller->open, caller, task);
}

static inline void start_call(struct syscall_pairing *self, const struct sighting *seen, uint16_t flags)
{
    const ph_sample *sample = seen->sample;
    struct caller *caller = seen->caller;
    ph_call *call = &caller->call;
    caller->is_kept = self->pairing->kept;
    caller->has_executed = false;
    caller->losses_before = self->pairing->losses.count;
    caller->socket_bytes = 0;
    call->flags = flags;
    call->begin = time_of(sample);
    call->thread = sample->thread;
    call->comm = sample->comm;
    call->pid = sample->pid;
    call->tid = sample->tid;
    call->cpu = sample->cpu;
}

static void take_texts(struct syscall_pairing *self, const struct sighting *seen)
{
    const struct payload payload = payload_in(seen);
    struct caller *caller = seen->caller;
    forget_texts(caller);
    caller->texts_of = seen->event->call;
    for (uint32_t at = 0; at < PH_CALL_ARGUMENTS; at++) {
        const struct field *field = seen->event->call->wanted_texts >> at & 1 ? seen->event->texts[at] : NULL;
        if (field && payload_length(&payload, field))
            caller->texts[at] = must_copy(field_string(field, &payload, traced_scratch(self->pairing->toolkit->host)));
    }
}

static __attribute__((noinline)) void read_arguments(const struct sighting *seen, uint64_t *arguments)
{
    const struct payload payload = payload_in(seen);
    const struct field *registers = seen->event->registers;
    for (uint32_t at = 0; at < PH_CALL_ARGUMENTS; at++) {
        const struct field *field = seen->event->arguments[at];
        arguments[at] =
            field ? payload_integer(&payload, field)
            : registers && (at + 1) * registers->element_size <= registers->size
                ? payload_number(&payload, registers->offset + at * registers->element_size, registers->element_size)
                : 0;
    }
}

static __attribute__((noinline)) void enter_in_detail(struct syscall_pairing *self, const struct sighting *seen,
                                                      const struct syscall *syscall)
{
    ph_host *host = self->pairing->toolkit->host;
    struct caller *caller = seen->caller;
    const struct signature *signature = &syscall->signature;
    caller->copied_paths = 0;
    if (seen->event->role == ROLE_ENTRY && syscall->wanted_texts)
        take_texts(self, seen);
    else if (caller->texts_of && caller->texts_of != syscall)
        forget_texts(caller);
    if (syscall->wants_stack && has_stack(seen->sample) && caller->is_kept)
        caller->call.stack = host->sample_stack(host, seen->sample);
    if (!self->syscalls.files)
        return;
    files_see_time(self->syscalls.files, seen->sample->time);
    const struct holder holder = files_holder(self->syscalls.files, seen->task);
    for (uint32_t at = 0; syscall->takes_descriptors && at < signature->count; at++)
        if (signature->arguments[at].type == ARGUMENT_DESCRIPTOR)
            given_files_add(&caller->given, holder, (int32_t)caller->call.arguments[at]);
    effect_enter(syscall->effect, holder, &caller->call, &caller->given);
}

/* Where exits were not recorded, a call ends with its entry, or with its texts if those are yet to come. */
static __attribute__((noinline)) ph_status end_at_entry(struct syscall_pairing *self, const struct sighting *seen)
{
    struct caller *caller = seen->caller;
    if (caller->open->has_text_event && !caller->texts_of)
        return PH_CONTINUE;
    stop_short(&caller->call, PH_CALL_NO_END, caller->call.begin, seen->sample);
    return deliver(self, caller->open, caller, seen->task);
}

static inline ph_status enter(struct syscall_pairing *self, const struct sighting *seen, struct syscall *syscall)
{
    struct caller *caller = seen->caller;
    ph_call *call = &caller->call;
    caller->was_seen = true;
    if (UNLIKELY(caller->open)) {
        /* perf sometimes writes a stretch of its buffer twice. */
        if (caller->open == syscall && seen->sample->time && seen->sample->time == call->begin)
            return PH_CONTINUE;
        PH_TRY(leave_unfinished(self, seen->task, PH_CALL_NO_END, NO_TIME));
    }
    if (!syscall->needs_entries)
        return PH_CONTINUE;
    caller->open = syscall;
    start_call(self, seen, PH_CALL_HAS_ARGUMENTS);
    if (LIKELY(seen->event->is_plain && seen->event->registers))
        memcpy(call->arguments, seen->sample->raw + seen->event->registers->offset, sizeof call->arguments);
    else
        read_arguments(seen, call->arguments);
    if (UNLIKELY(syscall->signature.is_32_bit) && seen->event->registers)
        signature_join_offsets(&syscall->signature, call->arguments);
    signature_convert(&syscall->signature, call->arguments);
    if (syscall->has_details)
        enter_in_detail(self, seen, syscall);
    return LIKELY(syscall->has_exits) ? PH_CONTINUE : end_at_entry(self, seen);
}

static __attribute__((noinline)) void apply_to_files(struct syscall_pairing *self, const struct sighting *seen,
                                                     const struct syscall *syscall)
{
    struct caller *caller = seen->caller;
    const uint32_t path = syscall->effect ? effect_path_argument(syscall->effect) : PH_CALL_ARGUMENTS;
    files_see_time(self->syscalls.files, seen->sample->time);
    const struct holder holder = files_holder(self->syscalls.files, seen->task);
    effect_leave(syscall->effect, holder, &caller->call, path < PH_CALL_ARGUMENTS ? caller->texts[path] : NULL,
                 &caller->given);
    if (caller->call.flags & PH_CALL_HAS_ARGUMENTS || caller->given.count)
        return;
    /* It had descriptors, though nobody knows which. */
    for (uint32_t at = 0; at < syscall->signature.count && caller->given.count < LENGTH_OF(caller->given.files); at++) {
        if (syscall->signature.arguments[at].type == ARGUMENT_DESCRIPTOR) {
            caller->given.numbers[caller->given.count] = -1;
            caller->given.files[caller->given.count++] = files_unknown(holder.pid, -1, GAP_UNKNOWN_DESCRIPTORS);
        }
    }
}

static inline ph_status end_call(struct syscall_pairing *self, const struct sighting *seen, struct syscall *syscall,
                                 const int64_t *result)
{
    ph_call *call = &seen->caller->call;
    call->sample = seen->sample;
    call->result = result ? *result : 0;
    if (LIKELY(result))
        call->flags |= PH_CALL_HAS_RESULT | (ph_is_errno(*result) ? PH_CALL_FAILED : 0);
    if (self->syscalls.files && result)
        apply_to_files(self, seen, syscall);
    return deliver(self, syscall, seen->caller, seen->task);
}

static void lose_beginning(struct caller *caller, uint16_t status)
{
    ph_call *call = &caller->call;
    call->status = status;
    call->flags &= (uint16_t)~PH_CALL_HAS_ARGUMENTS;
    call->end = call->begin;
    call->duration = PH_NO_VALUE;
    memset(call->arguments, 0, sizeof call->arguments);
    if (UNLIKELY(caller->given.count || caller->texts_of)) {
        given_files_release(&caller->given);
        forget_texts(caller);
    }
}

/* seccomp refuses a call before its entry. A new task's first return is from the call that made it. */
static __attribute__((noinline)) ph_status leave_alone(struct syscall_pairing *self, const struct sighting *seen,
                                                       struct syscall *syscall, const int64_t *result, bool is_repeat)
{
    struct caller *caller = seen->caller;
    const bool is_first = !caller->was_seen;
    PH_TRY(is_repeat || !caller->open ? PH_CONTINUE : leave_unfinished(self, seen->task, PH_CALL_NO_END, NO_TIME));
    caller->was_seen = true;
    if (!syscall || !syscall->is_followed || is_repeat || (syscall->forks && result && !*result))
        return PH_CONTINUE;
    start_call(self, seen, is_first && syscall->has_entries ? PH_CALL_WAS_UNDER_WAY : 0);
    lose_beginning(caller, PH_CALL_NO_BEGINNING);
    return end_call(self, seen, syscall, result);
}

/* `syscall` is NULL for an exit without a number. */
static inline ph_status leave(struct syscall_pairing *self, const struct sighting *seen, struct syscall *syscall)
{
    struct caller *caller = seen->caller;
    ph_call *call = &caller->call;
    const bool has_result = LIKELY(syscall && seen->event->result);
    const int64_t result = has_result ? read_word(seen, seen->event->result) : 0;
    const uint64_t time = time_of(seen->sample);
    const bool is_repeat = seen->sample->time && seen->sample->time == caller->latest_exit;
    caller->latest_exit = seen->sample->time;
    if (UNLIKELY(!caller->open || (caller->open != syscall && syscall && !caller->has_executed)))
        return leave_alone(self, seen, syscall, has_result ? &result : NULL, is_repeat);
    const bool is_timed = LIKELY(time >= call->begin && time != NO_TIME);
    call->status = PH_CALL_RETURNED;
    call->end = is_timed ? time : call->begin;
    call->duration = is_timed ? time - call->begin : PH_NO_VALUE;
    if (is_across_loss(self, caller, seen->task))
        lose_beginning(caller, PH_CALL_ACROSS_LOSS);
    return end_call(self, seen, caller->open, has_result ? &result : NULL);
}

/* Its texts are for the call that has just been entered, or for the one that comes next. */
static ph_status see_texts(struct syscall_pairing *self, const struct sighting *seen)
{
    if (seen->caller->open != seen->event->call || seen->caller->texts_of)
        PH_TRY(leave_unfinished(self, seen->task, PH_CALL_NO_END, NO_TIME));
    take_texts(self, seen);
    return seen->caller->open && !seen->caller->open->has_exits ? end_at_entry(self, seen) : PH_CONTINUE;
}

/* The kernel copies the paths of a call in the order of its arguments. The copy is whole, so it prevails. */
static void see_path(struct syscall_pairing *self, const struct sighting *seen)
{
    struct caller *caller = seen->caller;
    const struct signature *signature = &caller->open->signature;
    const struct payload payload = payload_in(seen);
    for (uint32_t at = 0, earlier = 0; at < signature->count && field_can_be_string(seen->event->result); at++) {
        if (signature->arguments[at].type != ARGUMENT_TEXT || earlier++ != caller->copied_paths)
            continue;
        free(caller->texts[at]);
        caller->texts[at] =
            must_copy(field_string(seen->event->result, &payload, traced_scratch(self->pairing->toolkit->host)));
        caller->texts_of = caller->open;
    }
    caller->copied_paths++;
}

/* Only these two changes happen in the call of the socket's own process. */
static void see_socket_state(const struct sighting *seen)
{
    const struct field *const *fields = seen->event->arguments;
    const struct payload payload = payload_in(seen);
    const struct caller *caller = seen->caller;
    const uint64_t state = payload_integer(&payload, fields[SOCKET_STATE]);
    const bool is_server = state == TCP_STATE_LISTENING;
    const uint32_t family = (uint32_t)payload_integer(&payload, fields[SOCKET_FAMILY]);
    const uint32_t port = (uint32_t)payload_integer(&payload, fields[is_server ? SOCKET_OWN_PORT : SOCKET_PEER_PORT]);
    const struct bytes address =
        payload_field(&payload, fields[SOCKET_ADDRESSES + !is_server + (family == AF_INET6 ? 2 : 0)]);
    struct open_file *socket = caller->given.count ? caller->given.files[0] : NULL;
    if ((!is_server && state != TCP_STATE_CONNECTING) ||
        strcmp(caller->open->name, is_server ? "listen" : "connect") != 0 || !socket || !port ||
        address.size != (family == AF_INET6 ? 16 : 4))
        return;
    files_rename(socket,
                 socket_service_name("tcp", is_server, family == AF_INET6 ? AF_INET6 : AF_INET, address.data, port));
    socket->view.kind = PH_FILE_SOCKET;
}

static __attribute__((noinline)) ph_status see_other(struct syscall_pairing *self, const struct sighting *seen)
{
    const enum event_role role = seen->event->role;
    struct caller *caller = seen->caller;
    if (seen->sample->time && seen->sample->time == caller->other_time && seen->sample->event == caller->other_event)
        return PH_CONTINUE;
    caller->other_time = seen->sample->time;
    caller->other_event = seen->sample->event;
    if (role == ROLE_TEXTS)
        return see_texts(self, seen);
    if (!seen->caller->open)
        return PH_CONTINUE;
    if (role == ROLE_SOCKET_STATE)
        see_socket_state(seen);
    else if (role == ROLE_PATH && seen->caller->open->wanted_texts)
        see_path(self, seen);
    else if (role == ROLE_SOCKET_BYTES)
        seen->caller->socket_bytes += (uint64_t)MAX(read_word(seen, seen->event->result), 0);
    return PH_CONTINUE;
}

/* False for a sample to skip. A pipe can bring an event late. */
static __attribute__((noinline)) bool check_unusual(struct syscall_pairing *self, const ph_sample *sample)
{
    struct toolkit *toolkit = self->pairing->toolkit;
    struct syscall_event *event = ARRAY_REACH(&self->events, sample->event);
    if (event->role == ROLE_UNDECIDED)
        toolkit_fail(toolkit,
                     bind_syscall_event(&self->syscalls,
                                        &toolkit->session->recording->events.items[sample->event]->view, event));
    if (sample->raw_size < event->needed_size)
        toolkit_note_short_payload(toolkit, event->format->name);
    return !*toolkit->fault && sample->raw_size >= event->needed_size;
}

/* An idle task makes no calls. The tid 0 is that of every task outside perf's PID namespace. */
static __attribute__((noinline)) uint32_t task_of(struct syscall_pairing *self, const struct sighting *seen)
{
    const struct field *kernel_tid = seen->sample->tid ? NULL : format_find_field(seen->event->format, "common_pid");
    const struct payload payload = payload_in(seen);
    return kernel_tid ? pairing_outside_task(self->pairing, (uint32_t)payload_integer(&payload, kernel_tid))
                      : pairing_task_of(self->pairing, seen->sample);
}

static ph_status see_sample(struct follower *follower, const ph_sample *sample)
{
    struct syscall_pairing *self = (struct syscall_pairing *)follower;
    if (UNLIKELY(sample->event >= self->events.count || self->events.items[sample->event].role == ROLE_UNDECIDED ||
                 sample->raw_size < self->events.items[sample->event].needed_size) &&
        !check_unusual(self, sample))
        return PH_CONTINUE;
    struct sighting seen = {sample, &self->events.items[sample->event]};
    const enum event_role role = seen.event->role;
    if (role == ROLE_NONE || (UNLIKELY(self->takes_only_failures) && seen.event->result && role <= ROLE_EXIT &&
                              !ph_is_errno(read_word(&seen, seen.event->result))))
        return PH_CONTINUE;
    seen.task = pairing_known_task_of(self->pairing, sample);
    if (UNLIKELY(seen.task == NO_TASK))
        seen.task = task_of(self, &seen);
    seen.caller = LIKELY(seen.task < self->callers.count) ? self->callers.items[seen.task] : NULL;
    if (UNLIKELY(!seen.caller))
        seen.caller = new_caller(self, seen.task);
    if (UNLIKELY(seen.caller->latest_cpu != sample->cpu))
        losses_see_task_on(&self->pairing->losses, seen.task, seen.caller->latest_cpu = sample->cpu);
    if (UNLIKELY(role > ROLE_EXIT))
        return see_other(self, &seen);
    const bool enters = role == ROLE_RAW_ENTRY || role == ROLE_ENTRY;
    const int64_t number = seen.event->call ? 0 : read_word(&seen, seen.event->number);
    struct syscall *syscall = seen.event->call
                                  ?: enters || number != NO_NUMBER ? syscall_in(self, &seen, number)
                                                                   : NULL;
    return enters ? enter(self, &seen, syscall) : leave(self, &seen, syscall);
}

static struct caller *caller_at(const struct syscall_pairing *self, uint32_t task)
{
    return task < self->callers.count ? self->callers.items[task] : NULL;
}

static ph_status see_exec(struct syscall_pairing *self, const struct turn *turn)
{
    if (turn->from != turn->task) {
        PH_TRY(leave_unfinished(self, turn->task, PH_CALL_NO_END, NO_TIME));
        free_caller(self, turn->task);
        struct caller **from = ARRAY_REACH(&self->callers, turn->from);
        struct caller *moved = *from;
        *from = NULL;
        *ARRAY_REACH(&self->callers, turn->task) = moved;
    }
    struct caller *caller = caller_at(self, turn->task);
    if (caller && caller->open && starts_with(caller->open->name, "execve"))
        caller->has_executed = true;
    return PH_CONTINUE;
}

static ph_status see_turn(struct follower *follower, const struct turn *turn)
{
    struct syscall_pairing *self = (struct syscall_pairing *)follower;
    const struct caller *parent = caller_at(self, turn->from);
    if (turn->kind == TURN_FORK && self->syscalls.files && parent && parent->open &&
        strcmp(parent->open->name, "clone") == 0 &&
        (parent->call.arguments[0] & (CLONE_FILES | CLONE_THREAD)) == CLONE_FILES)
        files_share(self->syscalls.files, turn->task, turn->from, parent->call.arguments[0] & CLONE_FS);
    if (turn->kind == TURN_EXEC)
        return see_exec(self, turn);
    if (turn->kind != TURN_THREAD_END)
        return PH_CONTINUE;
    const ph_status status = leave_unfinished(self, turn->task, PH_CALL_THREAD_EXITED, turn->time);
    free_caller(self, turn->task);
    return status;
}

#define EACH_SYSCALL(call, syscalls)                                                                             \
    for (size_t width_ = 0; width_ < 2; width_++)                                                                \
        for (struct syscall **next_ = (syscalls)->by_name[width_].items, *(call);                                \
             next_ < (syscalls)->by_name[width_].items + (syscalls)->by_name[width_].count && ((call) = *next_); \
             next_++)

static ph_status finish(struct follower *follower, bool is_last)
{
    struct syscall_pairing *self = (struct syscall_pairing *)follower;
    struct toolkit *toolkit = self->pairing->toolkit;
    for (uint32_t task = 0; is_last && task < self->callers.count; task++)
        PH_TRY(leave_unfinished(self, task, PH_CALL_STILL_OPEN, self->pairing->last_time));
    report_missing_syscalls(&self->syscalls);
    EACH_SYSCALL(call, &self->syscalls)
    {
        if (call->unmeasured)
            gaps_add(&toolkit->gaps, &(struct gap){GAP_UNMEASURED_DATA, toolkit_plugin_name(toolkit), call->name,
                                                   .amounts = {call->unmeasured}});
        call->unmeasured = call->key = 0;
    }
    return PH_CONTINUE;
}

static void configure(struct follower *follower)
{
    struct syscall_pairing *self = (struct syscall_pairing *)follower;
    if (!self->has_begun)
        request_syscall_events(&self->syscalls);
}

static struct error *begin(struct follower *follower)
{
    struct syscall_pairing *self = (struct syscall_pairing *)follower;
    const struct recording *recording = self->pairing->toolkit->session->recording;
    if (self->has_begun)
        return NULL;
    self->has_begun = true;
    self->takes_only_failures =
        !self->syscalls.needs_successes && !self->syscalls.needs_entries && !self->syscalls.files;
    self->has_socket_bytes = has_socket_bytes(&self->syscalls);
    TRY(check_syscall_events(&self->syscalls));
    for (ph_event_id event = 0; event < recording->events.count; event++)
        TRY(bind_syscall_event(&self->syscalls, &recording->events.items[event]->view,
                               ARRAY_REACH(&self->events, event)));
    return NULL;
}

static void list_kept(const struct follower *follower, struct number_map *kept)
{
    const struct syscall_pairing *self = (const struct syscall_pairing *)follower;
    for (uint32_t task = 0; task < self->callers.count; task++) {
        const struct caller *caller = self->callers.items[task];
        if (caller && caller->open) {
            const uint32_t ids[] = {task, caller->call.thread, caller->call.comm, caller->call.stack};
            number_map_add_words(kept, ids, sizeof ids);
        }
    }
}

static void forget(struct follower *follower, const struct number_map *kept)
{
    struct syscall_pairing *self = (struct syscall_pairing *)follower;
    for (size_t at = 0; at < self->pairing->free_tasks.count; at++)
        free_caller(self, self->pairing->free_tasks.items[at]);
}

static void free_pairing(struct follower *follower)
{
    struct syscall_pairing *self = (struct syscall_pairing *)follower;
    for (uint32_t task = 0; task < self->callers.count; task++)
        free_caller(self, task);
    free(self->callers.items);
    free(self->events.items);
    syscalls_free(&self->syscalls);
    free(self);
}

struct syscall_pairing *syscall_pairing_new(struct toolkit *toolkit)
{
    struct syscall_pairing *self = NEW(struct syscall_pairing);
    self->follower = (struct follower){.configure = configure,
                                       .begin = begin,
                                       .see_sample = see_sample,
                                       .see_turn = see_turn,
                                       .finish = finish,
                                       .list_kept = list_kept,
                                       .forget = forget,
                                       .free = free_pairing};
    self->pairing = pairing_of(toolkit);
    self->syscalls.toolkit = toolkit;
    pairing_add_follower(self->pairing, &self->follower);
    return self;
}
