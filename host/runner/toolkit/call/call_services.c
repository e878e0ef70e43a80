#include "toolkit/call/call_services.h"

#include "toolkit/call/event_calls.h"
#include "toolkit/call/probed_calls.h"
#include "toolkit/call/syscall_pairing.h"

#define SYSCALL_FLAGS (PH_CALLS_FILES | PH_CALLS_RESULT_ONLY | PH_CALLS_END_OPTIONAL | PH_CALLS_FAILED_ONLY)

/* The handlers of one plugin. They outlive an interval, so a later life only gets its own again. */
struct calls {
    struct follower follower;
    struct toolkit *toolkit;
    ARRAY(struct call_handler *) handlers;
    /* How many of them this life of the plugin has added. */
    size_t added;
    bool is_later_life;
    /* NULL until it is needed. */
    struct syscall_pairing *syscall_pairing;
    struct arena arena;
};

static void start_life(struct follower *follower)
{
    struct calls *calls = (struct calls *)follower;
    calls->added = 0;
    calls->is_later_life = true;
}

static void refuse_other_handlers(struct toolkit *toolkit)
{
    toolkit_misuse(toolkit, "added other handlers of calls for this interval than for the one before");
}

static void configure(struct follower *follower)
{
    const struct calls *calls = (struct calls *)follower;
    if (calls->added != calls->handlers.count)
        refuse_other_handlers(calls->toolkit);
}

static void free_calls(struct follower *follower)
{
    struct calls *calls = (struct calls *)follower;
    free(calls->handlers.items);
    arena_free(&calls->arena);
    free(calls);
}

static struct calls *calls_of(struct toolkit *toolkit)
{
    struct pairing *pairing = pairing_of(toolkit);
    if (!pairing->calls) {
        pairing->calls = NEW(struct calls);
        *pairing->calls =
            (struct calls){{.configure = configure, .start_life = start_life, .free = free_calls}, toolkit};
        pairing_add_follower(pairing, &pairing->calls->follower);
    }
    return pairing->calls;
}

static struct syscalls *syscalls_of(struct toolkit *toolkit)
{
    struct calls *calls = calls_of(toolkit);
    calls->syscall_pairing = calls->syscall_pairing ?: syscall_pairing_new(toolkit);
    return &calls->syscall_pairing->syscalls;
}

static void track(ph_host *host)
{
    struct toolkit *toolkit = toolkit_of(host);
    if (toolkit->configured) {
        toolkit_misuse(toolkit, "asked to track files outside configure");
        return;
    }
    host->declare_fields(host, PH_FIELD_TID, PH_FIELD_TIME);
    syscalls_of(toolkit)->files = files_of(toolkit);
}

static const ph_file *find(ph_host *host, int32_t descriptor)
{
    struct toolkit *toolkit = toolkit_of(host);
    struct files *files = toolkit->pairing ? toolkit->pairing->files : NULL;
    const uint32_t task = files ? pairing_current_task(toolkit->pairing) : NO_TASK;
    if (task == NO_TASK) {
        toolkit_misuse(toolkit, "asked for a file %s",
                       files ? "outside a sample, record or call" : "without tracking files");
        return &no_file;
    }
    const struct given_files *given = toolkit->pairing->calls->syscall_pairing->current_files;
    for (uint32_t at = 0; given && at < given->count; at++)
        if (given->numbers[at] == descriptor && descriptor >= 0)
            return files_show(files, task, given->files[at], descriptor);
    /* A better name would free the one that a handler has in its call. */
    if (toolkit->session->current && !given)
        files_see_time(files, toolkit->session->current->time);
    return files_show_present(files, task, descriptor);
}

/* What is wrong with a declaration, or NULL. */
static const char *flaw_of(const ph_call_handler *handler)
{
    if (!handler || !PH_HAS(handler, reserved))
        return "that is NULL, or whose size is not set";
    if (!handler->function || (handler->parameter_count && !handler->parameters))
        return "with a NULL in it";
    if (!!handler->syscalls + !!handler->probe + !!handler->begin != 1 || !handler->begin != !handler->end ||
        (handler->key && !handler->begin))
        return "that names not just one of syscalls, probe, and begin with end";
    if (handler->flags & ~(PH_CALLS_STACK | (handler->syscalls ? SYSCALL_FLAGS
                                             : handler->probe  ? PH_CALLS_UNTIL_JUMP
                                                               : 0)))
        return "with a flag that its kind of call cannot have";
    if (handler->flags & PH_CALLS_RESULT_ONLY &&
        (handler->flags & ~(PH_CALLS_RESULT_ONLY | PH_CALLS_FAILED_ONLY) || handler->parameter_count))
        return "that wants only results, and yet has parameters or other flags";
    if (handler->parameter_count > PH_MAX_CALL_PARAMETERS)
        return "with more than 8 parameters";
    for (const ph_trace_parameter *each = handler->parameters; each < handler->parameters + handler->parameter_count;
         each++)
        if (!each->name || !each->type || each->type == PH_TYPE_ARRAY || each->type > PH_TYPE_UINT64_POINTER ||
            each->flags & ~PH_TRACE_OPTIONAL)
            return "with a parameter that has no name, or is no integer and no text";
    return NULL;
}

static struct call_handler *copy_of(struct arena *arena, const ph_call_handler *handler)
{
    struct call_handler *copy = ARENA_NEW(arena, struct call_handler);
    copy->call = blank_call();
    ph_call_handler *declared = &copy->declared;
    memcpy(declared, handler, MIN(handler->size, sizeof *handler));
    const char **texts[] = {&declared->syscalls, &declared->probe, &declared->begin, &declared->end, &declared->key};
    for (size_t at = 0; at < LENGTH_OF(texts); at++)
        *texts[at] = *texts[at] ? arena_string(arena, *texts[at]) : NULL;
    ph_trace_parameter *parameters = arena_allocate(arena, handler->parameter_count * sizeof *parameters);
    for (uint32_t at = 0; at < handler->parameter_count; at++) {
        parameters[at] = handler->parameters[at];
        parameters[at].name = arena_string(arena, parameters[at].name);
    }
    declared->parameters = parameters;
    return copy;
}

static bool is_same_text(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

static bool is_same_handler(const ph_call_handler *one, const ph_call_handler *other)
{
    bool is_same = one->flags == other->flags && one->parameter_count == other->parameter_count &&
                   is_same_text(one->syscalls, other->syscalls) && is_same_text(one->probe, other->probe) &&
                   is_same_text(one->begin, other->begin) && is_same_text(one->end, other->end) &&
                   is_same_text(one->key, other->key);
    for (uint32_t at = 0; is_same && at < one->parameter_count; at++) {
        const ph_trace_parameter *parameter = &one->parameters[at];
        is_same = parameter->type == other->parameters[at].type && parameter->flags == other->parameters[at].flags &&
                  is_same_text(parameter->name, other->parameters[at].name);
    }
    return is_same;
}

static struct error *add_new(struct toolkit *toolkit, struct call_handler *handler)
{
    const ph_call_handler *declared = &handler->declared;
    if (declared->flags & PH_CALLS_FILES)
        track(toolkit->host);
    if (declared->syscalls)
        return syscalls_add_handler(syscalls_of(toolkit), handler);
    TRY(declared->probe ? probed_calls_add(toolkit, handler) : NULL);
    return !declared->probe || strcmp(declared->probe, EVERY_PROBE) == 0 ? event_calls_add(toolkit, handler) : NULL;
}

static ph_status add_handler(ph_host *host, const ph_call_handler *handler)
{
    struct toolkit *toolkit = toolkit_of(host);
    const char *flaw = toolkit->configured ? "outside configure" : flaw_of(handler);
    if (flaw) {
        toolkit_misuse(toolkit, "added a handler of calls %s", flaw);
        return PH_ERROR;
    }
    host->declare_fields(host, handler->key ? 0 : PH_FIELD_TID,
                         PH_FIELD_TIME | (handler->flags & PH_CALLS_STACK ? PH_FIELD_CALLCHAIN : 0));
    struct calls *calls = calls_of(toolkit);
    if (!calls->is_later_life)
        toolkit_fail(toolkit, add_new(toolkit, *ARRAY_PUSH(&calls->handlers) = copy_of(&calls->arena, handler)));
    if (calls->added < calls->handlers.count &&
        is_same_handler(&calls->handlers.items[calls->added]->declared, handler))
        calls->handlers.items[calls->added++]->declared.function = handler->function;
    else
        refuse_other_handlers(toolkit);
    return *toolkit->fault ? PH_ERROR : PH_CONTINUE;
}

const ph_calls_api call_services = {sizeof call_services, 0, add_handler};
const ph_files_api file_services = {sizeof file_services, 0, track, find};
