#include "toolkit/call/syscall_events.h"

#include <sys/utsname.h>

#include "services/traced.h"
#include "system/tracefs.h"
#include "toolkit/call/recorded_options.h"
#include "toolkit/syscall_tables.h"
#include "toolkit/system_names.h"
#include "trace/tracing.h"

#define RAW_ENTRY "raw_syscalls:sys_enter"
#define RAW_EXIT "raw_syscalls:sys_exit"
#define OWN_ENTRY "syscalls:sys_enter_"
#define OWN_EXIT "syscalls:sys_exit_"
#define PATH_PROBE "probe:vfs_getname"
#define STATE_EVENT "sock:inet_sock_set_state"
#define SENT_EVENT "sock:sock_send_length"
#define RECEIVED_EVENT "sock:sock_recv_length"

/* sigreturn leaves with the number -1. */
#define FILTER_START "id < 0"

enum { MOST_LISTED = 6 };

/* False if the kernel lacks the event, or its format lacks `text`. */
static bool request_if_there(ph_host *host, const char *event, const char *text, const char *filter)
{
    AUTO_FREE char *format = tracefs_format(event);
    if (format && strstr(format, text))
        request_event(host, event, filter, false);
    return format && strstr(format, text);
}

/* The kernel's filter for a set of numbers, or NULL for all. */
static char *filter_of(const bool is_wanted[USUAL_SYSCALLS])
{
    char *filter = must_copy(FILTER_START);
    for (int first = 0, last; first < USUAL_SYSCALLS; first = last + 1) {
        for (last = first; is_wanted[first] && last + 1 < USUAL_SYSCALLS && is_wanted[last + 1];)
            last++;
        if (is_wanted[first] && first == last)
            append_format(&filter, " || id == %d", first);
        else if (is_wanted[first])
            append_format(&filter, " || (id >= %d && id <= %d)", first, last);
    }
    if (is_wanted[USUAL_SYSCALLS - 1]) {
        free(filter);
        return NULL;
    }
    return filter;
}

/* The reverse. A recording that --keep saved has only the calls that its run wanted, and its command line says which.
 */
static void read_filter(const char *filter, bool is_left_out[USUAL_SYSCALLS])
{
    bool is_wanted[USUAL_SYSCALLS] = {0};
    unsigned long first = 0;
    for (const char *term = filter; (term = strstr(term, "id ")); term++) {
        const char *relation = term + strlen("id ");
        const unsigned long number = strtoul(relation + strspn(relation, "<=>"), NULL, 10);
        first = starts_with(relation, "<=") ? first : number;
        for (unsigned long each = first;
             relation[0] != '>' && relation[1] == '=' && each <= number && each < USUAL_SYSCALLS; each++)
            is_wanted[each] = true;
    }
    for (size_t number = 0; number < USUAL_SYSCALLS; number++)
        is_left_out[number] = !is_wanted[number];
}

static bool tests_number(const char *filter)
{
    for (const char *word = filter; (word = strstr(word, "id")); word++)
        if (word == filter || strchr(" (!&|", word[-1]))
            return true;
    return false;
}

static void read_filters(struct syscalls *syscalls)
{
    const ph_recording *recording = &syscalls->toolkit->session->recording->view;
    for (uint32_t at = 2; at < recording->command_count; at++) {
        const char *const *word = &recording->command[at];
        if (strcmp(word[-1], "--filter") != 0 || !strstr(word[-2], "raw_syscalls:"))
            continue;
        if (starts_with(*word + strspn(*word, "("), FILTER_START)) {
            read_filter(*word, starts_with(word[-2], RAW_EXIT) ? syscalls->lacks_exits : syscalls->lacks_entries);
            syscalls->is_filtered = true;
        } else if (tests_number(*word)) {
            syscalls->left_out = "those that perf's --filter dropped";
        }
    }
}

/* What a live run needs. */
struct needs {
    bool entries[USUAL_SYSCALLS];
    bool exits[USUAL_SYSCALLS];
    bool has_entries;
    bool wants_stack;
    bool lacks_texts;
    bool counts_messages;
};

static void add_needs(const struct syscalls *syscalls, const struct syscall *call, int number, struct needs *needs)
{
    for (size_t at = 0; at < call->listeners.count; at++)
        needs->counts_messages |= call->listeners.items[at].selects_transfers;
    needs->entries[number] |= call->needs_entries;
    needs->exits[number] |= call->is_followed;
    needs->has_entries |= call->needs_entries;
    needs->wants_stack |= call->wants_stack;
    if (!call->wanted_texts || call->signature.is_32_bit)
        return;
    AUTO_FREE char *event = must_format(OWN_ENTRY "%s", tracepoint_of_syscall(call->name));
    needs->lacks_texts |= !request_if_there(syscalls->toolkit->host, event, "_val;", NULL);
}

/* The events of raw_syscalls are two, whatever the calls; they have 32-bit programs too, and nothing of what is
 * written. A number means another call in such a program, which then is recorded and left out. */
void request_syscall_events(const struct syscalls *syscalls)
{
    ph_host *host = syscalls->toolkit->host;
    struct utsname machine;
    if (!is_live(syscalls->toolkit->settings) || uname(&machine) != 0)
        return;
    struct needs needs = {0};
    for (int is_32_bit = 0; is_32_bit < 2; is_32_bit++) {
        const struct syscall_names *names = syscall_names_for(machine.machine, is_32_bit);
        for (int number = 0; number < USUAL_SYSCALLS; number++) {
            struct syscall call = syscalls_describe(syscalls, syscall_name(names, number), machine.machine, is_32_bit);
            add_needs(syscalls, &call, number, &needs);
            syscall_free(&call);
        }
    }
    AUTO_FREE char *entries = filter_of(needs.entries);
    AUTO_FREE char *exits = filter_of(needs.exits);
    if (needs.has_entries)
        request_event(host, RAW_ENTRY, entries, needs.wants_stack);
    request_event(host, RAW_EXIT, exits, false);
    if (needs.lacks_texts || syscalls->files)
        request_if_there(host, PATH_PROBE, "pathname;", NULL);
    if (syscalls->files)
        request_if_there(host, STATE_EVENT, "newstate;", "newstate == 2 || newstate == 10");
    if (needs.counts_messages && request_if_there(host, SENT_EVENT, "ret;", "ret > 0"))
        request_if_there(host, RECEIVED_EVENT, "ret;", "ret > 0");
}

/* By the format, as the event's own name may have a modifier or be the user's choice. "" for any other event. */
static const char *format_name_of(const struct syscalls *syscalls, const ph_event *event)
{
    const bool is_traced = event->type == PH_EVENT_TYPE_TRACEPOINT;
    return (is_traced ? tracing_event_name(syscalls->toolkit->session->tracing, event->config) : NULL) ?: "";
}

static const ph_event *find_event(const struct syscalls *syscalls, const char *name)
{
    const struct recording *recording = syscalls->toolkit->session->recording;
    for (size_t at = 0; at < recording->events.count; at++)
        if (strcmp(format_name_of(syscalls, &recording->events.items[at]->view), name) == 0)
            return &recording->events.items[at]->view;
    return NULL;
}

bool has_socket_bytes(const struct syscalls *syscalls)
{
    return find_event(syscalls, SENT_EVENT) && find_event(syscalls, RECEIVED_EVENT);
}

static bool listens(const struct syscall *call, const struct call_handler *handler)
{
    for (size_t at = 0; at < call->listeners.count; at++)
        if (call->listeners.items[at].handler == handler)
            return true;
    return false;
}

static bool suffices(const struct call_handler *handler, bool has_entries, bool has_exits)
{
    return (has_entries || handler->declared.flags & PH_CALLS_RESULT_ONLY) &&
           (has_exits || (has_entries && handler->declared.flags & PH_CALLS_END_OPTIONAL));
}

static struct error *refuse_recording(const struct syscalls *syscalls, const struct call_handler *handler)
{
    const struct recording *recording = syscalls->toolkit->session->recording;
    const char *plugin = toolkit_plugin_name(syscalls->toolkit);
    for (size_t at = 0; at < recording->events.count; at++) {
        const ph_event *event = &recording->events.items[at]->view;
        if (event->type == PH_EVENT_TYPE_TRACEPOINT && !*format_name_of(syscalls, event))
            return error_failed(
                "%s needs the formats of system calls, but the tracing data of %s is missing or damaged.\n"
                "Record again, and let perf record end by itself or by Ctrl-C.",
                plugin, recording->label);
    }
    const bool wants_results = handler->declared.flags & PH_CALLS_RESULT_ONLY;
    return error_failed(
        "%s needs the %s of system calls (%s), which %s does not have.\nRecord with: perf record -e %s%s", plugin,
        wants_results ? "exits" : "entries and exits", handler->declared.syscalls, recording->label,
        wants_results ? RAW_EXIT : RAW_ENTRY "," RAW_EXIT, syscalls->files ? ",'" OWN_ENTRY "open*'" : "");
}

/* The call whose entries or exits an event of syscalls has, or NULL. */
static struct syscall *call_of_event(struct syscalls *syscalls, const char *name)
{
    const char *prefix = starts_with(name, OWN_ENTRY) ? OWN_ENTRY : OWN_EXIT;
    return starts_with(name, prefix) ? syscalls_named(syscalls, syscall_of_tracepoint(name + strlen(prefix)), false)
                                     : NULL;
}

/* The filters judge a call by its entry, if the recording has that. */
static struct error *check_handler(struct syscalls *syscalls, const struct call_handler *handler)
{
    const struct recording *recording = syscalls->toolkit->session->recording;
    if (suffices(handler, syscalls->has_raw_entries, syscalls->has_raw_exits))
        return toolkit_check_event_is_kept(syscalls->toolkit,
                                           find_event(syscalls, syscalls->has_raw_entries ? RAW_ENTRY : RAW_EXIT));
    for (size_t at = 0; at < recording->events.count; at++) {
        const struct syscall *call =
            call_of_event(syscalls, format_name_of(syscalls, &recording->events.items[at]->view));
        if (call && listens(call, handler) && suffices(handler, call->has_entries, call->has_exits))
            return NULL;
    }
    return refuse_recording(syscalls, handler);
}

struct error *check_syscall_events(struct syscalls *syscalls)
{
    const struct recording *recording = syscalls->toolkit->session->recording;
    syscalls->has_raw_entries = (syscalls->needs_entries || syscalls->files) && find_event(syscalls, RAW_ENTRY);
    syscalls->has_raw_exits = find_event(syscalls, RAW_EXIT);
    read_filters(syscalls);
    for (size_t at = 0; at < recording->events.count; at++) {
        const char *name = format_name_of(syscalls, &recording->events.items[at]->view);
        if (starts_with(name, "syscalls:"))
            strings_intern(&syscalls->own_events, strchr(name, ':') + 1);
    }
    for (size_t at = 0; at < syscalls->handlers.count; at++)
        TRY(check_handler(syscalls, syscalls->handlers.items[at].handler));
    if (was_recorded_with(&recording->view, 'C', "cpu"))
        syscalls->left_out = "those on other CPUs";
    if (syscalls->files)
        syscalls->files->is_blind = syscalls->left_out || !syscalls_named(syscalls, "close", false)->has_entries;
    if (!syscalls->left_out && was_recorded_with(&recording->view, 't', "tid"))
        syscalls->left_out = "those of other threads";
    return NULL;
}

struct listing {
    char *text;
    size_t count;
};

static void list(struct listing *listing, const char *name)
{
    if (listing->count++ < MOST_LISTED)
        append_format(&listing->text, "%s%s", listing->text ? ", " : "", name);
}

static void report(struct toolkit *toolkit, enum gap_cause cause, struct listing *listing)
{
    if (listing->count > MOST_LISTED)
        append_format(&listing->text, " and %zu more", listing->count - MOST_LISTED);
    if (listing->count)
        gaps_add_once(&toolkit->gaps, &(struct gap){cause, toolkit_plugin_name(toolkit), listing->text});
    free(listing->text);
}

void report_missing_syscalls(struct syscalls *syscalls)
{
    struct toolkit *toolkit = syscalls->toolkit;
    if (syscalls->files && syscalls->left_out)
        gaps_add_once(&toolkit->gaps,
                      &(struct gap){GAP_UNFOLLOWED_DESCRIPTORS, toolkit_plugin_name(toolkit), syscalls->left_out});
    bool needs_more = syscalls->files && !(syscalls->has_raw_entries && syscalls->has_raw_exits);
    for (size_t at = 0; at < syscalls->handlers.count; at++)
        needs_more |=
            !suffices(syscalls->handlers.items[at].handler, syscalls->has_raw_entries, syscalls->has_raw_exits);
    if (!needs_more && (!syscalls->is_filtered || is_live(toolkit->settings)))
        return;
    struct listing unrecorded = {0};
    struct listing unfollowed = {0};
    const struct syscall_names *names = syscall_names_for(architecture_of(toolkit), false);
    for (int number = 0; number < USUAL_SYSCALLS; number++) {
        const struct syscall *call = *syscall_name(names, number) ? syscalls_numbered(syscalls, number, false) : NULL;
        bool is_missed = false;
        for (size_t at = 0; call && at < syscalls->handlers.count; at++) {
            const struct syscall_handler *wanted = &syscalls->handlers.items[at];
            is_missed |= (syscalls->is_filtered ? listens(call, wanted->handler) : syscall_is_named(wanted, call)) &&
                         !suffices(wanted->handler, call->has_entries, call->has_exits);
        }
        if (is_missed)
            list(&unrecorded, call->name);
        if (call && call->effect && effect_is_essential(call->effect) &&
            !(call->has_entries && (call->has_exits || starts_with(call->name, "close"))))
            list(&unfollowed, call->name);
    }
    report(toolkit, GAP_UNRECORDED_CALLS, &unrecorded);
    report(toolkit, GAP_UNFOLLOWED_DESCRIPTORS, &unfollowed);
    if (needs_more && toolkit->session->machine->has_32_bit_process)
        gaps_add_once(&toolkit->gaps, &(struct gap){GAP_32_BIT_CALLS, toolkit_plugin_name(toolkit)});
}

static enum event_role role_of(struct syscalls *syscalls, const char *name, const struct syscall *call)
{
    if (call && !call->is_followed)
        return ROLE_NONE;
    if (call && starts_with(name, OWN_ENTRY))
        return !syscalls->has_raw_entries ? ROLE_ENTRY : call->wanted_texts ? ROLE_TEXTS : ROLE_NONE;
    if (call)
        return syscalls->has_raw_exits ? ROLE_NONE : ROLE_EXIT;
    return strcmp(name, RAW_ENTRY) == 0 && syscalls->has_raw_entries            ? ROLE_RAW_ENTRY
           : strcmp(name, RAW_EXIT) == 0                                        ? ROLE_RAW_EXIT
           : starts_with(name, PATH_PROBE)                                      ? ROLE_PATH
           : strcmp(name, STATE_EVENT) == 0 && syscalls->files                  ? ROLE_SOCKET_STATE
           : strcmp(name, SENT_EVENT) == 0 || strcmp(name, RECEIVED_EVENT) == 0 ? ROLE_SOCKET_BYTES
                                                                                : ROLE_NONE;
}

/* By their names, or by their places where a kernel has other names. */
static void bind_arguments(struct syscall_event *bound)
{
    const struct format *format = bound->format;
    const struct signature *signature = &bound->call->signature;
    uint32_t place = 0;
    for (const struct field *field = format->fields; field < format->fields + format->field_count; field++) {
        if (field->is_common || starts_with(field->name, "__") || strcmp(field->name, "nr") == 0)
            continue;
        const uint32_t named = signature_find(signature, field->name);
        const uint32_t argument = named < PH_CALL_ARGUMENTS ? named : place;
        place++;
        if (argument >= PH_CALL_ARGUMENTS || !integer_type_size(field->type))
            continue;
        AUTO_FREE char *text = must_format("__%s_val", field->name);
        bound->arguments[argument] = field;
        bound->texts[argument] = format_find_field(format, text);
    }
}

static bool bind_socket_state(struct syscall_event *bound)
{
    static const char *const names[SOCKET_FIELDS] = {"newstate", "family", "sport",    "dport",
                                                     "saddr",    "daddr",  "saddr_v6", "daddr_v6"};
    for (size_t at = 0; at < SOCKET_FIELDS; at++)
        if (!(bound->arguments[at] = format_find_field(bound->format, names[at])))
            return false;
    return true;
}

static bool is_word(const struct field *field)
{
    return !field ||
           (field->place == FIELD_FIXED && field->element_size == sizeof(uint64_t) && field->size >= sizeof(uint64_t));
}

static uint32_t end_of(const struct field *field)
{
    return field ? field->offset + field->size : 0;
}

/* An event that was named twice, as by a pattern and by itself, has each call twice unless filters divide them. */
static bool repeats_earlier_event(const struct syscalls *syscalls, const ph_event *event)
{
    const struct recording *recording = syscalls->toolkit->session->recording;
    for (ph_event_id earlier = 0; earlier < event->id; earlier++) {
        const ph_event *other = &recording->events.items[earlier]->view;
        if (other->type == event->type && strcmp(other->name, event->name) == 0)
            return !was_recorded_with(&recording->view, 0, "filter");
    }
    return false;
}

struct error *bind_syscall_event(struct syscalls *syscalls, const ph_event *event, struct syscall_event *bound)
{
    struct toolkit *toolkit = syscalls->toolkit;
    const char *name = format_name_of(syscalls, event);
    struct syscall *call = call_of_event(syscalls, name);
    const enum event_role role = role_of(syscalls, name, call);
    *bound = (struct syscall_event){ROLE_NONE};
    if (role == ROLE_NONE || repeats_earlier_event(syscalls, event))
        return NULL;
    TRY(pairing_check_event(toolkit, event));
    const struct format *format = traced_event(toolkit->host, event->id)->format;
    if (!format || !(event->fields & PH_FIELD_RAW))
        return error_failed("%s needs the fields of %s, which were not recorded.\nRecord with: perf record -R",
                            toolkit_plugin_name(toolkit), name);
    const bool is_raw = role == ROLE_RAW_ENTRY || role == ROLE_RAW_EXIT;
    *bound = (struct syscall_event){role,
                                    format,
                                    .call = call,
                                    .number = is_raw ? format_find_field(format, "id") : NULL,
                                    .result = format_find_field(format, role == ROLE_PATH ? "pathname" : "ret"),
                                    .registers = role == ROLE_RAW_ENTRY ? format_find_field(format, "args") : NULL};
    if (is_raw && !bound->number)
        return error_failed("%s needs the field id, which %s does not have in this recording.",
                            toolkit_plugin_name(toolkit), name);
    if (call && role != ROLE_EXIT) {
        bind_arguments(bound);
        call->has_text_event |= role == ROLE_TEXTS;
    }
    if (role == ROLE_SOCKET_STATE ? !bind_socket_state(bound) : role >= ROLE_PATH && !bound->result)
        bound->role = ROLE_NONE;
    bound->needed_size = MAX(MAX(end_of(bound->number), end_of(bound->result)), end_of(bound->registers));
    bound->is_plain = !format->swapped && is_word(bound->number) && is_word(bound->result) &&
                      is_word(bound->registers) &&
                      (!bound->registers || bound->registers->size == PH_CALL_ARGUMENTS * sizeof(uint64_t));
    return NULL;
}
