#include "toolkit/call/syscall_pairing.h"

#include <linux/sched.h>
#include <sys/socket.h>

#include "toolkit/call/syscall_details.h"
#include "toolkit/system_names.h"

/* sigreturn leaves with this number, and with the result of the code that the signal interrupted. */
enum { NO_NUMBER = -1 };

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

static NEVER_INLINE struct caller *new_caller(struct syscall_pairing *self, uint32_t task)
{
    struct caller *caller = *ARRAY_REACH(&self->callers, task) = NEW(struct caller);
    caller->call = blank_call();
    caller->latest_cpu = INT32_MIN;
    return caller;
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
    /* With MSG_TRUNC, recv and recvfrom return a datagram's whole length. Their flags follow the buffer's size. */
    const uint64_t room = argument & MSG_TRUNC && transfer->argument == 3 ? call->arguments[2] : UINT64_MAX;
    uint64_t amount = PH_NO_VALUE;
    if (call->flags & PH_CALL_FAILED || (transfer->amount != AMOUNT_IS_ARGUMENT && argument & MSG_PEEK))
        amount = 0;
    else if (call->flags & PH_CALL_HAS_RESULT && transfer->amount == AMOUNT_IS_RESULT)
        amount = MIN((uint64_t)MAX(call->result, 0), room);
    else if (call->status == PH_CALL_RETURNED && transfer->amount == AMOUNT_IS_ARGUMENT)
        amount = argument;
    else if (call->status == PH_CALL_RETURNED && transfer->amount == AMOUNT_OF_MESSAGES && self->has_socket_bytes)
        amount = caller->socket_bytes;
    call->bytes_read = transfer->source == NEITHER ? 0 : amount;
    call->bytes_written = transfer->target == NEITHER ? 0 : amount;
}

static ALWAYS_INLINE ph_status deliver(struct syscall_pairing *self, struct syscall *syscall, struct caller *caller,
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
    struct call_handler *handler = syscall->listeners.items[0].handler;
    if (handler->declared.flags & PH_CALLS_FAILED_ONLY && !(call->flags & PH_CALL_FAILED))
        return PH_CONTINUE;
    return call_handler_call(handler, self->pairing, call,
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
static NEVER_INLINE ph_status leave_unfinished(struct syscall_pairing *self, uint32_t task, uint16_t status,
                                               uint64_t time)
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

static NEVER_INLINE void read_arguments(const struct sighting *seen, uint64_t *arguments)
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

/* Where exits were not recorded, a call ends with its entry, or with its texts if those are yet to come. */
static NEVER_INLINE ph_status end_at_entry(struct syscall_pairing *self, const struct sighting *seen)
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

static ALWAYS_INLINE ph_status end_call(struct syscall_pairing *self, const struct sighting *seen,
                                        struct syscall *syscall, const int64_t *result)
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
static ALWAYS_INLINE ph_status leave_alone(struct syscall_pairing *self, const struct sighting *seen,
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

static NEVER_INLINE ph_status see_other(struct syscall_pairing *self, const struct sighting *seen)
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
static NEVER_INLINE bool check_unusual(struct syscall_pairing *self, const ph_sample *sample)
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
static NEVER_INLINE uint32_t task_of(struct syscall_pairing *self, const struct sighting *seen)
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
