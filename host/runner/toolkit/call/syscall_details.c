#include "toolkit/call/syscall_details.h"

#include <sys/socket.h>

#define UNKNOWN_TEXT "[unknown]"

enum { TCP_STATE_CONNECTING = 2, TCP_STATE_LISTENING = 10 };

void forget_texts(struct caller *caller)
{
    for (size_t at = 0; caller->texts_of && at < PH_CALL_ARGUMENTS; at++) {
        free(caller->texts[at]);
        caller->texts[at] = NULL;
    }
    caller->texts_of = NULL;
}

void take_texts(struct syscall_pairing *self, const struct sighting *seen)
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

/* The kernel copies the paths of a call in the order of its arguments. The copy is whole, so it prevails. */
void see_path(struct syscall_pairing *self, const struct sighting *seen)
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
void see_socket_state(const struct sighting *seen)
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

ph_status deliver_in_detail(struct syscall_pairing *self, struct syscall *syscall, struct caller *caller, uint32_t task)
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

void enter_in_detail(struct syscall_pairing *self, const struct sighting *seen, const struct syscall *syscall)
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

void apply_to_files(struct syscall_pairing *self, const struct sighting *seen, const struct syscall *syscall)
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
