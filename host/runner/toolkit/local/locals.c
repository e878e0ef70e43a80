#include "toolkit/local/locals.h"

#include "load/guard.h"
#include "toolkit/span/pairing.h"

/* A task is still sampled just after its exit, so this many keep their locals. */
enum { LINGERING = 256, MOST_CPUS = 1 << 16 };

struct local {
    /* The filters kept something that got it. */
    bool is_reported;
    bool has_ended;
    uint64_t value[];
};

struct local_set {
    uint32_t owner;
    uint32_t flags;
    uint32_t size;
    ph_status (*end_handler)(void *state, const ph_ended_local *local, ph_host *host);
    /* By task, or by CPU. Each is NULL until it is used. */
    ARRAY(struct local *) locals;
    uint32_t lingering[LINGERING];
    size_t end_count;
};

struct locals {
    struct follower follower;
    struct pairing *pairing;
    ARRAY(struct local_set) sets;
    /* How many of them this life of the plugin has made. */
    size_t sets_made;
};

#define EACH_SET(set, all) \
    for (struct local_set * (set) = (all)->sets.items; (set) < (all)->sets.items + (all)->sets.count; (set)++)

static struct local *local_at(const struct local_set *set, uint32_t index)
{
    return index < set->locals.count ? set->locals.items[index] : NULL;
}

static void replace(struct local_set *set, uint32_t index, struct local *local)
{
    free(local_at(set, index));
    if (local || index < set->locals.count)
        *ARRAY_REACH(&set->locals, index) = local;
}

static struct local *new_local(const struct local_set *set)
{
    return must_allocate(1, sizeof(struct local) + set->size);
}

static ph_status tell_of_end(struct locals *locals, struct local_set *set, uint32_t index, uint32_t cause,
                             uint64_t time)
{
    struct local *local = local_at(set, index);
    if (!local || local->has_ended)
        return PH_CONTINUE;
    local->has_ended = true;
    if (!set->end_handler)
        return PH_CONTINUE;
    struct pairing *pairing = locals->pairing;
    ph_host *host = pairing->toolkit->host;
    const bool is_of_cpu = set->owner == PH_PER_CPU;
    const ph_thread_id thread = is_of_cpu ? PH_UNKNOWN : pairing_thread_of(pairing, &pairing->tasks.items[index]);
    const ph_ended_local ended = {
        sizeof ended,         cause, time, thread, host->thread(host, thread)->comm, is_of_cpu ? (int32_t)index : -1,
        .value = local->value};
    const struct focus earlier =
        pairing_focus(pairing, (struct focus){is_of_cpu ? NO_TASK : index, local->is_reported});
    guard.callback = "for the end of a local";
    const ph_status status = set->end_handler(pairing->toolkit->state, &ended, host);
    pairing_focus(pairing, earlier);
    if (status == PH_UNSUBSCRIBE)
        set->end_handler = NULL;
    return status == PH_UNSUBSCRIBE ? PH_CONTINUE : status;
}

static ph_status see_exit(struct locals *locals, struct local_set *set, const struct turn *turn)
{
    const struct local *local = local_at(set, turn->task);
    if (!local || local->has_ended)
        return PH_CONTINUE;
    const uint32_t oldest = set->lingering[set->end_count % LINGERING];
    if (set->end_count >= LINGERING && local_at(set, oldest) && local_at(set, oldest)->has_ended)
        replace(set, oldest, NULL);
    set->lingering[set->end_count++ % LINGERING] = turn->task;
    return tell_of_end(locals, set, turn->task, PH_LOCAL_EXITED, turn->time);
}

static void see_fork(struct locals *locals, struct local_set *set, const struct turn *turn)
{
    const bool of_process = set->owner == PH_PER_PROCESS;
    const uint32_t child = of_process ? pairing_process_of(locals->pairing, turn->task) : turn->task;
    const uint32_t parent = of_process ? pairing_process_of(locals->pairing, turn->from) : turn->from;
    if (!(set->flags & PH_LOCALS_INHERITED) || child == parent || !local_at(set, parent))
        return;
    struct local *copy = new_local(set);
    memcpy(copy->value, local_at(set, parent)->value, set->size);
    replace(set, child, copy);
}

static ph_status see_exec(struct locals *locals, struct local_set *set, const struct turn *turn)
{
    if (set->owner == PH_PER_THREAD && turn->from != turn->task) {
        struct local *moved = local_at(set, turn->from);
        if (moved)
            set->locals.items[turn->from] = NULL;
        replace(set, turn->task, moved);
    }
    /* The main thread had exited, and the one that took its place was not seen. */
    if (local_at(set, turn->task) && local_at(set, turn->task)->has_ended)
        replace(set, turn->task, NULL);
    if (!(set->flags & PH_LOCALS_END_AT_EXEC))
        return PH_CONTINUE;
    const ph_status status = tell_of_end(locals, set, turn->task, PH_LOCAL_EXEC, turn->time);
    replace(set, turn->task, NULL);
    return status;
}

static ph_status see_turn(struct follower *follower, const struct turn *turn)
{
    struct locals *locals = (struct locals *)follower;
    EACH_SET(set, locals)
    {
        if (set->owner == PH_PER_CPU)
            continue;
        if (turn->kind == TURN_FORK)
            see_fork(locals, set, turn);
        else if (turn->kind == TURN_EXEC)
            PH_TRY(see_exec(locals, set, turn));
        else if ((turn->kind == TURN_PROCESS_END) == (set->owner == PH_PER_PROCESS))
            PH_TRY(see_exit(locals, set, turn));
    }
    return PH_CONTINUE;
}

static ph_status finish(struct follower *follower, bool is_last)
{
    struct locals *locals = (struct locals *)follower;
    EACH_SET(set, locals)
    {
        for (uint32_t index = 0; is_last && index < set->locals.count; index++)
            PH_TRY(tell_of_end(locals, set, index, PH_LOCAL_RECORDING_ENDED, locals->pairing->last_time));
    }
    return PH_CONTINUE;
}

static void start_life(struct follower *follower)
{
    ((struct locals *)follower)->sets_made = 0;
}

static void list_kept(const struct follower *follower, struct number_map *kept)
{
    EACH_SET(set, (const struct locals *)follower)
    {
        for (uint32_t index = 0; index < set->locals.count; index++)
            if (set->locals.items[index])
                number_map_add_words(kept, set->locals.items[index]->value, set->size);
    }
}

static void forget(struct follower *follower, const struct number_map *kept)
{
    struct locals *locals = (struct locals *)follower;
    for (size_t at = 0; at < locals->pairing->free_tasks.count; at++) {
        EACH_SET(set, locals)
        {
            if (set->owner != PH_PER_CPU)
                replace(set, locals->pairing->free_tasks.items[at], NULL);
        }
    }
}

static void free_locals(struct follower *follower)
{
    struct locals *locals = (struct locals *)follower;
    EACH_SET(set, locals)
    {
        for (uint32_t index = 0; index < set->locals.count; index++)
            free(set->locals.items[index]);
        free(set->locals.items);
    }
    free(locals->sets.items);
    free(locals);
}

static struct locals *locals_of(struct toolkit *toolkit)
{
    struct pairing *pairing = pairing_of(toolkit);
    if (!pairing->locals) {
        pairing->locals = NEW(struct locals);
        *pairing->locals = (struct locals){{.stage = STAGE_LOCALS,
                                            .see_turn = see_turn,
                                            .finish = finish,
                                            .start_life = start_life,
                                            .list_kept = list_kept,
                                            .forget = forget,
                                            .free = free_locals},
                                           pairing};
        pairing_add_follower(pairing, &pairing->locals->follower);
    }
    return pairing->locals;
}

static ph_locals_id create(ph_host *host, uint32_t owner, uint32_t flags, uint32_t size)
{
    struct toolkit *toolkit = toolkit_of(host);
    const uint32_t known = owner == PH_PER_CPU ? 0 : PH_LOCALS_INHERITED | PH_LOCALS_END_AT_EXEC;
    const char *flaw = toolkit->configured                           ? "outside configure"
                       : owner < PH_PER_THREAD || owner > PH_PER_CPU ? "for an owner that this perfhost does not know"
                       : flags & ~known                              ? "with a flag that their owner cannot have"
                       : size > PH_MAX_LOCAL_SIZE                    ? "past the limit of 64 KiB"
                                                                     : NULL;
    if (flaw) {
        toolkit_misuse(toolkit, "made locals %s", flaw);
        return 0;
    }
    host->declare_fields(host, owner == PH_PER_CPU ? PH_FIELD_CPU : PH_FIELD_TID, 0);
    toolkit->pairs = true;
    struct locals *locals = locals_of(toolkit);
    if (locals->sets_made == locals->sets.count)
        *ARRAY_PUSH(&locals->sets) = (struct local_set){owner, flags, size};
    const struct local_set *set = &locals->sets.items[locals->sets_made];
    if (set->owner != owner || set->flags != flags || set->size != size)
        toolkit_misuse(toolkit, "made other locals for this interval than for the one before");
    return toolkit->pairing->first_id + locals->sets_made++;
}

static struct local_set *set_of(struct toolkit *toolkit, ph_locals_id id)
{
    const struct pairing *pairing = toolkit->pairing;
    if (LIKELY(pairing && pairing->locals && id - pairing->first_id < pairing->locals->sets.count))
        return &pairing->locals->sets.items[id - pairing->first_id];
    toolkit_misuse(toolkit, "used locals that its callback configure did not make");
    return NULL;
}

/* NO_ID when there is nobody. */
static uint32_t current_owner(struct toolkit *toolkit, const struct local_set *set)
{
    const ph_sample *current = toolkit->session->current;
    if (set->owner == PH_PER_CPU) {
        if (current && (uint32_t)current->cpu >= MOST_CPUS)
            toolkit_fail(toolkit,
                         error_failed("%s keeps state by CPU, and a record of %s has no CPU below %d.\n"
                                      "Record with: perf record --sample-cpu",
                                      toolkit_plugin_name(toolkit), toolkit->session->recording->label, MOST_CPUS));
        return current && (uint32_t)current->cpu < MOST_CPUS ? (uint32_t)current->cpu : NO_ID;
    }
    const uint32_t task = pairing_current_task(toolkit->pairing);
    return task != NO_TASK && set->owner == PH_PER_PROCESS ? pairing_process_of(toolkit->pairing, task) : task;
}

static void *get(ph_host *host, ph_locals_id id, uint32_t size)
{
    struct toolkit *toolkit = toolkit_of(host);
    struct local_set *set = set_of(toolkit, id);
    const uint32_t index = set && size == set->size ? current_owner(toolkit, set) : NO_ID;
    if (UNLIKELY(index == NO_ID)) {
        toolkit_misuse(toolkit, "asked for a local %s",
                       set && size != set->size ? "of another size than it made" : "outside a sample, record or call");
        /* The plugin writes there until its callback returns. */
        return host->resize(host, NULL, MAX(size, 1));
    }
    struct local **local = ARRAY_REACH(&set->locals, index);
    if (UNLIKELY(!*local))
        *local = new_local(set);
    (*local)->is_reported |= !toolkit->muted;
    return (*local)->value;
}

static void set_end_handler(ph_host *host, ph_locals_id id,
                            ph_status (*function)(void *state, const ph_ended_local *local, ph_host *host))
{
    struct toolkit *toolkit = toolkit_of(host);
    struct local_set *set = set_of(toolkit, id);
    if (toolkit->configured || !function)
        toolkit_misuse(toolkit, "gave locals a handler %s", function ? "outside configure" : "that is NULL");
    else if (set)
        set->end_handler = function;
}

const ph_locals_api local_services = {sizeof local_services, 0, create, get, set_end_handler};
