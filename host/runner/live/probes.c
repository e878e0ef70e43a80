#include "live/probes.h"

#include "system/messages.h"

enum { MOST_FUNCTIONS = 256, MOST_NAMED_CALLEES = 3 };

/* Code that has its probes already. */
struct probed_entry {
    const struct code_file *file;
    uint64_t address;
    size_t first_event;
    size_t event_count;
};

/* One FILE:FUNCTION of one plugin. */
struct plan {
    struct probes *probes;
    struct instance *instance;
    const char *function;
    bool follows_jumps;
};

static void request_events(const struct plan *plan, size_t first, size_t count)
{
    for (size_t at = first; at < first + count; at++)
        *ARRAY_PUSH(&plan->instance->requests.events) =
            arena_string(&plan->instance->arena, plan->probes->uprobes.events.items[at].name);
}

static const struct probed_entry *find_entry(const struct probes *probes, const struct code_file *file,
                                             uint64_t address)
{
    for (size_t at = 0; at < probes->entries.count; at++)
        if (probes->entries.items[at].file == file && probes->entries.items[at].address == address)
            return &probes->entries.items[at];
    return NULL;
}

/* Code with two names is counted once, under the first. */
static void leave_out_probed(const struct plan *plan, const struct code_file *file, family *members)
{
    const struct probed_entry *earlier = NULL;
    size_t kept = 0;
    for (size_t at = 0; at < members->count; at++) {
        const struct probed_entry *entry = find_entry(plan->probes, file, members->items[at].address);
        if (!entry)
            members->items[kept++] = members->items[at];
        else if (!earlier || entry->first_event != earlier->first_event)
            request_events(plan, entry->first_event, entry->event_count);
        earlier = entry ?: earlier;
    }
    members->count = kept;
    const char *name = earlier ? plan->probes->uprobes.events.items[earlier->first_event].function : plan->function;
    if (strcmp(name, plan->function) != 0)
        note("%s %s %s, so those calls are counted once, as %s.", plan->function,
             kept ? "shares code with" : "is the same code as", name, name);
}

static void tell_of_callees(const struct plan *plan, const word_list *callees)
{
    AUTO_FREE char *names = NULL;
    for (size_t at = 0; at < MIN(callees->count, MOST_NAMED_CALLEES); at++)
        append_format(&names, "%s%s", at ? ", " : "", callees->items[at]);
    if (callees->count > MOST_NAMED_CALLEES)
        append_format(&names, " and %zu more", callees->count - MOST_NAMED_CALLEES);
    if (names)
        note("%s may end with a jump to %s. To time the whole call, that code gets probes too, whoever calls it.\n"
             "Pass --until-jump to latency to spare it.",
             plan->function, names);
}

static void tell_of_folding(const struct plan *plan, const struct code_file *file, const family *members)
{
    for (size_t at = 0; at < members->count; at++) {
        if (code_file_is_folded_at(file, members->items[at].address)) {
            AUTO_FREE char *names = code_file_name_at(file, members->items[at].address);
            gaps_add_once(&plan->instance->toolkit.gaps, &(struct gap){GAP_SHARED_CODE, plan->instance->name,
                                                                       .subject = plan->function, .detail = names});
        }
    }
}

static struct error *add_family(const struct plan *plan, const struct code_file *file, const family *members,
                                struct sites *sites)
{
    struct probes *probes = plan->probes;
    /* The C functions of a Go program have no package. */
    sites->runs_on_goroutine = file->is_go && strchr(plan->function, '.');
    TRY(sites_add(sites, file, members, plan->follows_jumps ? &probes->target : NULL));
    if (!sites->list.count)
        return NULL;
    const size_t first = probes->uprobes.events.count;
    uprobes_define(&probes->uprobes, plan->function, sites);
    const size_t count = probes->uprobes.events.count - first;
    request_events(plan, first, count);
    for (size_t at = 0; at < members->count; at++)
        *ARRAY_PUSH(&probes->entries) = (struct probed_entry){file, members->items[at].address, first, count};
    tell_of_callees(plan, &sites->tail_callees);
    tell_of_folding(plan, file, members);
    return NULL;
}

static struct error *plan_in_file(const struct plan *plan, const struct code_file *file)
{
    family members = {0};
    struct sites sites = {0};
    struct error *cause = family_of_name(file, plan->function, &members);
    if (!cause) {
        leave_out_probed(plan, file, &members);
        cause = add_family(plan, file, &members, &sites);
    }
    struct error *error =
        cause ? error_failed("cannot probe %s in %s: %s", plan->function, file->name, cause->message) : NULL;
    error_free(cause);
    sites_free(&sites);
    free(members.items);
    return error;
}

static struct error *plan_probe(struct probes *probes, struct instance *instance, struct probe_request request)
{
    const char *colon = strchr(request.text, ':');
    AUTO_FREE char *text = must_copy(request.text);
    char *rest = text;
    const char *file = trimmed(strsep(&rest, ":"));
    if (!colon || !*file || colon[1] == ':' || !*(rest = trimmed(rest)))
        return error_usage("%s: a probe is FILE:FUNCTION, such as ./app:parse or libc:malloc, not '%s'.",
                           instance->name, request.text);
    if (probes->uprobes.function_count >= MOST_FUNCTIONS)
        return error_failed("the probes would be on more than %d functions.\nName fewer.", MOST_FUNCTIONS);
    const struct plan plan = {probes, instance, rest, request.follows_jumps};
    code_file_list files = {0};
    struct error *error = target_find(&probes->target, file, &files);
    for (size_t at = 0; !error && at < files.count; at++)
        error = plan_in_file(&plan, files.items[at]);
    free(files.items);
    return error;
}

struct error *probes_place(struct probes *probes, struct binary_cache *binary_cache, struct instance *const *instances,
                           size_t count)
{
    const struct session *session = instances[0]->session;
    const struct filter_options *filters = &session->settings->filters;
    probes->target = (struct target){binary_cache, session->recording->account, filters->tids ?: filters->pids,
                                     instances[0]->settings->command[0]};
    for (size_t at = 0; at < count; at++)
        for (size_t probe = 0; probe < instances[at]->requests.probes.count; probe++)
            TRY(plan_probe(probes, instances[at], instances[at]->requests.probes.items[probe]));
    return uprobes_place(&probes->uprobes, probes->target.tasks);
}

struct error *probes_remove(struct probes *probes)
{
    const char *threatened = uprobes_threatened_file(&probes->uprobes);
    struct error *error = threatened ? error_failed("the run was ended early: %s is about to be overwritten, and the "
                                                    "probes would corrupt its new code.\nReplace it before the run.",
                                                    threatened)
                                     : NULL;
    uprobes_remove(&probes->uprobes);
    target_free(&probes->target);
    free(probes->entries.items);
    return error;
}
