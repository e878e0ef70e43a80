#include "toolkit/call/syscalls.h"

#include <fnmatch.h>

#include "filter/filter_lists.h"
#include "toolkit/syscall_tables.h"
#include "toolkit/system_names.h"
#include "util/nearest.h"

#define EVERY_TRANSFER "%io"

static const struct transfer transfers[] = {
    {"read", 0, NEITHER},
    {"pread64", 0, NEITHER},
    {"readv", 0, NEITHER},
    {"preadv", 0, NEITHER},
    {"preadv2", 0, NEITHER},
    {"recv", 0, NEITHER, AMOUNT_IS_RESULT, 3},
    {"recvfrom", 0, NEITHER, AMOUNT_IS_RESULT, 3},
    {"recvmsg", 0, NEITHER, AMOUNT_IS_RESULT, 2},
    {"recvmmsg", 0, NEITHER, AMOUNT_OF_MESSAGES, 3},
    {"mq_timedreceive", 0, NEITHER},
    {"write", NEITHER, 0},
    {"pwrite64", NEITHER, 0},
    {"writev", NEITHER, 0},
    {"pwritev", NEITHER, 0},
    {"pwritev2", NEITHER, 0},
    {"send", NEITHER, 0},
    {"sendto", NEITHER, 0},
    {"sendmsg", NEITHER, 0},
    {"sendmmsg", NEITHER, 0, AMOUNT_OF_MESSAGES},
    {"mq_timedsend", NEITHER, 0, AMOUNT_IS_ARGUMENT, 2},
    {"vmsplice", NEITHER, 0},
    {"sendfile", 1, 0},
    {"splice", 0, 1},
    {"tee", 0, 1},
    {"copy_file_range", 0, 1},
    {"io_uring_enter", 0, 0, AMOUNT_IS_UNKNOWN},
    {"io_submit", 0, 0, AMOUNT_IS_UNKNOWN},
    {"socketcall", 0, 0, AMOUNT_IS_UNKNOWN},
};

static const struct transfer *transfer_of(const char *call)
{
    for (size_t at = 0; at < LENGTH_OF(transfers); at++)
        if (strcmp(transfers[at].call, call) == 0)
            return &transfers[at];
    return NULL;
}

static bool matches(const char *pattern, const struct syscall *call)
{
    return fnmatch(pattern, call->name, FNM_CASEFOLD) == 0 ||
           fnmatch(pattern, call->signature.base, FNM_CASEFOLD) == 0 ||
           strcasecmp(pattern, tracepoint_of_syscall(call->name)) == 0 ||
           (call->transfer && strcasecmp(pattern, EVERY_TRANSFER) == 0);
}

static bool is_pattern(const char *text)
{
    return strpbrk(text, "*?[");
}

static bool selects(const struct syscall_handler *handler, const struct syscall *call, bool by_pattern_too)
{
    for (size_t at = 0; at < handler->patterns.by_id.count; at++) {
        const char *pattern = handler->patterns.by_id.items[at];
        if ((by_pattern_too || !is_pattern(pattern)) && matches(pattern, call))
            return true;
    }
    return false;
}

bool syscall_is_named(const struct syscall_handler *handler, const struct syscall *call)
{
    return selects(handler, call, false);
}

static void add_listener(struct syscall *call, const struct syscall_handler *wanted)
{
    struct call_handler *handler = wanted->handler;
    struct syscall_listener listener = {handler, wanted->selects_transfers};
    uint32_t texts = 0;
    for (uint32_t at = 0; at < handler->declared.parameter_count; at++) {
        uint32_t argument = signature_find(&call->signature, handler->declared.parameters[at].name);
        if (argument < PH_CALL_ARGUMENTS && takes_text(handler, at) &&
            (argument >= call->signature.count || call->signature.arguments[argument].type != ARGUMENT_TEXT))
            argument = PH_CALL_ARGUMENTS;
        if (argument == PH_CALL_ARGUMENTS && !is_optional(handler, at))
            return;
        listener.arguments[at] = (uint8_t)argument;
        texts |= (uint32_t)(argument < PH_CALL_ARGUMENTS && takes_text(handler, at)) << argument;
    }
    *ARRAY_PUSH(&call->listeners) = listener;
    call->needs_entries |= !(handler->declared.flags & PH_CALLS_RESULT_ONLY) ||
                           (wanted->selects_transfers && call->transfer &&
                            (call->transfer->argument || call->transfer->amount == AMOUNT_OF_MESSAGES));
    call->wanted_texts |= texts;
    call->wants_stack |= handler->declared.flags & PH_CALLS_STACK;
}

struct syscall syscalls_describe(const struct syscalls *syscalls, const char *name, const char *arch, bool is_32_bit)
{
    struct syscall call = {must_copy(name), .signature = signature_of(name, arch, is_32_bit)};
    const char *base = call.signature.base;
    call.transfer = transfer_of(base);
    call.effect = syscalls->files ? effect_of(base) : NULL;
    call.forks = starts_with(base, "clone") || ends_with(base, "fork");
    for (size_t at = 0; at < syscalls->handlers.count; at++)
        if (selects(&syscalls->handlers.items[at], &call, true))
            add_listener(&call, &syscalls->handlers.items[at]);
    if (call.effect && effect_path_argument(call.effect) < PH_CALL_ARGUMENTS)
        call.wanted_texts |= 1U << effect_path_argument(call.effect);
    call.needs_entries |= call.effect != NULL;
    call.is_followed = call.listeners.count || call.effect;
    call.takes_descriptors = syscalls->files && (call.listeners.count || (call.effect && strcmp(base, "close") != 0));
    call.has_details = syscalls->files || call.wanted_texts || call.wants_stack;
    call.is_simple = !call.has_details && call.listeners.count == 1 && !call.listeners.items[0].selects_transfers &&
                     !call.listeners.items[0].handler->declared.parameter_count;
    return call;
}

void syscall_free(struct syscall *call)
{
    free(call->name);
    free(call->listeners.items);
}

static bool has_own_event(const struct syscalls *syscalls, const char *side, const char *name)
{
    AUTO_FREE char *event = must_format("sys_%s_%s", side, tracepoint_of_syscall(name));
    return strings_find(&syscalls->own_events, event) != NO_ID;
}

struct syscall *syscalls_named(struct syscalls *syscalls, const char *name, bool is_32_bit)
{
    struct syscall **known =
        ARRAY_REACH(&syscalls->by_name[is_32_bit], strings_intern(&syscalls->names[is_32_bit], name));
    if (*known)
        return *known;
    const char *arch = architecture_of(syscalls->toolkit);
    struct syscall *call = *known = NEW(struct syscall);
    *call = syscalls_describe(syscalls, name, arch, is_32_bit || architecture_is_32_bit(arch));
    call->has_entries = call->needs_entries && (syscalls->has_raw_entries || has_own_event(syscalls, "enter", name));
    call->has_exits = syscalls->has_raw_exits || has_own_event(syscalls, "exit", name);
    for (int number = 0; syscalls->is_filtered && number < USUAL_SYSCALLS; number++) {
        if (strcmp(syscall_name(syscall_names_for(arch, is_32_bit), number), name) == 0) {
            call->has_entries &= !syscalls->lacks_entries[number];
            call->has_exits &= !syscalls->lacks_exits[number];
        }
    }
    return call;
}

struct syscall *syscalls_look_up(struct syscalls *syscalls, int64_t number, bool is_32_bit)
{
    struct toolkit *toolkit = syscalls->toolkit;
    struct syscall *call =
        syscalls_named(syscalls, text_of_key(toolkit, numbered_call_key(toolkit, number, is_32_bit)), is_32_bit);
    if ((uint64_t)number < USUAL_SYSCALLS)
        syscalls->by_number[is_32_bit][number] = call;
    return call;
}

/* `*found` gets a bit for each parameter that the call has. */
static struct error *check_call(const struct syscalls *syscalls, const struct syscall_handler *wanted,
                                const struct syscall *call, uint32_t *found)
{
    const struct call_handler *handler = wanted->handler;
    const struct signature *signature = &call->signature;
    for (uint32_t at = 0; at < handler->declared.parameter_count; at++) {
        const ph_trace_parameter *parameter = &handler->declared.parameters[at];
        const uint32_t argument = signature_find(signature, parameter->name);
        const bool is_named = selects(wanted, call, false) && !(wanted->selects_transfers && call->transfer);
        *found |= (uint32_t)(argument < PH_CALL_ARGUMENTS) << at;
        if (argument < signature->count && (is_named || !takes_text(handler, at))) {
            const enum argument_type type = signature->arguments[argument].type;
            TRY(check_parameter(syscalls->toolkit, parameter, call->name,
                                type == ARGUMENT_TEXT && takes_text(handler, at)
                                    ? 0
                                    : sizeof(uint64_t) - signature->spare_bits[argument] / 8));
        }
        if (argument < PH_CALL_ARGUMENTS || !is_named || is_optional(handler, at))
            continue;
        AUTO_FREE char *names = must_copy(signature->count ? "" : " none");
        for (uint32_t other = 0; other < signature->count; other++)
            append_format(&names, " %s", signature->arguments[other].name);
        return error_failed("%s wants the argument %s, which %s does not have. Rename it, or make it optional.\n"
                            "The arguments are:%s",
                            toolkit_plugin_name(syscalls->toolkit), parameter->name, call->name, names);
    }
    return NULL;
}

/* The recording may be of any architecture, and the arguments are checked as a 64-bit one has them. */
static struct error *check_pattern(const struct syscalls *syscalls, const struct syscall_handler *wanted,
                                   const char *pattern, const struct strings *every_name, uint32_t *found)
{
    bool is_known = false;
    for (size_t at = 0; at < every_name->by_id.count; at++) {
        struct syscall call = {(char *)every_name->by_id.items[at]};
        call.transfer = *pattern == '%' ? transfer_of(call.name) : NULL;
        if (!matches(pattern, &call))
            continue;
        is_known = true;
        if (!wanted->handler->declared.parameter_count)
            break;
        call.signature = signature_of(call.name, "x86_64", false);
        TRY(check_call(syscalls, wanted, &call, found));
    }
    return is_known ? NULL
                    : error_usage("%s: no system call is called %s.\nDid you mean %s?",
                                  toolkit_plugin_name(syscalls->toolkit), pattern,
                                  nearest_name(pattern, &every_name->by_id));
}

struct error *syscalls_add_handler(struct syscalls *syscalls, struct call_handler *handler)
{
    struct syscall_handler *wanted = ARRAY_PUSH(&syscalls->handlers);
    *wanted = (struct syscall_handler){handler};
    TRY(name_list_parse(&wanted->patterns, "the system calls", handler->declared.syscalls, QUOTED_BY_NOTHING));
    struct strings every_name = {0};
    add_every_syscall_name(&every_name);
    struct error *error = NULL;
    uint32_t found = 0;
    for (size_t at = 0; at < wanted->patterns.by_id.count; at++)
        wanted->selects_transfers |= strcasecmp(wanted->patterns.by_id.items[at], EVERY_TRANSFER) == 0;
    syscalls->needs_successes |= !(handler->declared.flags & PH_CALLS_FAILED_ONLY);
    syscalls->needs_entries |= !(handler->declared.flags & PH_CALLS_RESULT_ONLY) || wanted->selects_transfers;
    for (size_t at = 0; !error && at < wanted->patterns.by_id.count; at++)
        error = check_pattern(syscalls, wanted, wanted->patterns.by_id.items[at], &every_name, &found);
    strings_free(&every_name);
    for (uint32_t at = 0; !error && at < handler->declared.parameter_count; at++)
        if (!(found >> at & 1) && !is_optional(handler, at))
            error =
                error_failed("%s wants the argument %s, which none of %s has.", toolkit_plugin_name(syscalls->toolkit),
                             handler->declared.parameters[at].name, handler->declared.syscalls);
    return error;
}

void syscalls_free(struct syscalls *syscalls)
{
    for (size_t at = 0; at < syscalls->handlers.count; at++)
        strings_free(&syscalls->handlers.items[at].patterns);
    free(syscalls->handlers.items);
    for (size_t width = 0; width < 2; width++) {
        for (size_t at = 0; at < syscalls->by_name[width].count; at++) {
            syscall_free(syscalls->by_name[width].items[at]);
            free(syscalls->by_name[width].items[at]);
        }
        free(syscalls->by_name[width].items);
        strings_free(&syscalls->names[width]);
    }
    strings_free(&syscalls->own_events);
}
