/* The table "spans/1": spans for a plugin, with its samples checked and the filters applied. */
#include "filter/filter.h"
#include "toolkit/span/pairing.h"

#define KNOWN_FLAGS                                                                                               \
    (PH_SPANS_ANY_THREAD | PH_SPANS_NESTED | PH_SPANS_STACK | PH_SPANS_DROP_UNFINISHED | PH_SPANS_FILTER_AT_END | \
     PH_SPANS_IGNORE_LOSSES | PH_SPANS_PER_PROCESS)

/* For a plugin that has no callback in which to take them at the end. */
enum { MOST_UNTAKEN = 1 << 16 };

static ph_spans_id create(ph_host *host, uint32_t flags, uint32_t payload_size)
{
    struct toolkit *toolkit = toolkit_of(host);
    const char *flaw = toolkit->configured    ? "outside configure"
                       : flags & ~KNOWN_FLAGS ? "with a flag that this perfhost does not know"
                       : flags & PH_SPANS_ANY_THREAD && flags & PH_SPANS_PER_PROCESS
                           ? "both for any thread and per process"
                       : payload_size > PH_MAX_SPAN_PAYLOAD ? "with a payload past the limit of 64 KiB"
                                                            : NULL;
    if (flaw) {
        toolkit_misuse(toolkit, "made spans %s", flaw);
        return 0;
    }
    host->declare_fields(host, flags & PH_SPANS_ANY_THREAD ? 0 : PH_FIELD_TID,
                         PH_FIELD_TIME | (flags & PH_SPANS_STACK ? PH_FIELD_CALLCHAIN : 0));
    struct spans *spans = pairing_new_spans(toolkit, flags, payload_size);
    const ph_script *script = &toolkit->choice->plugin->script;
    spans->most_unfinished = script->finish || script->end ? 0 : MOST_UNTAKEN;
    toolkit->pairs = true;
    return toolkit->pairing->first_id + toolkit->pairing->sets_made - 1;
}

static struct spans *spans_of(struct toolkit *toolkit, ph_spans_id id)
{
    if (LIKELY(toolkit->pairs && id - toolkit->pairing->first_id < toolkit->pairing->sets.count))
        return toolkit->pairing->sets.items[id - toolkit->pairing->first_id];
    toolkit_misuse(toolkit, "used spans that its callback configure did not make");
    return NULL;
}

static bool check_sample(struct toolkit *toolkit, const ph_sample *sample)
{
    if (!sample || sample != toolkit->session->current) {
        toolkit_misuse(toolkit, "gave spans %s", sample ? "a sample that is not the current one" : "NULL for a sample");
        return false;
    }
    const struct recording *recording = toolkit->session->recording;
    /* The origin of a record names any event. */
    if (toolkit->in_sample) {
        toolkit_fail(toolkit, pairing_check_event(toolkit, &recording->events.items[sample->event]->view));
        *ARRAY_REACH(&toolkit->pairing->checked_events, sample->event) = true;
    }
    return true;
}

/* Where a call of `begin`, `end`, `find` or `cancel` points. */
struct place {
    struct pairing *pairing;
    struct spans *spans;
    uint32_t flags;
    uint32_t task;
    uint64_t time;
};

static inline void see_cpu(const struct place *place, const ph_sample *sample)
{
    if (place->pairing->selected != NO_TASK)
        place->spans->is_on_any_cpu = true;
    else if (place->task != NO_TASK)
        losses_see_task_on(&place->pairing->losses, place->task, sample->cpu);
}

static ALWAYS_INLINE bool find_place(ph_host *host, ph_spans_id id, const ph_sample *sample, struct place *place)
{
    struct toolkit *toolkit = toolkit_of(host);
    struct pairing *pairing = place->pairing = toolkit->pairing;
    if (UNLIKELY(!(place->spans = spans_of(toolkit, id))))
        return false;
    const bool checked = sample && sample == toolkit->session->current &&
                         sample->event < pairing->checked_events.count && pairing->checked_events.items[sample->event];
    if (UNLIKELY(!checked) && !check_sample(toolkit, sample))
        return false;
    place->flags = place->spans->flags;
    place->task = place->flags & PH_SPANS_ANY_THREAD ? NO_TASK
                  : pairing->selected != NO_TASK     ? pairing->selected
                                                     : pairing_task_of(pairing, sample);
    if (UNLIKELY(place->flags & PH_SPANS_PER_PROCESS))
        place->task = pairing_process_of(pairing, place->task);
    place->time = time_of(sample);
    see_cpu(place, sample);
    return true;
}

/* The same without a call, for a task that is known, in spans of its own. False for anything else. */
static ALWAYS_INLINE bool find_usual_place(ph_host *host, ph_spans_id id, const ph_sample *sample, struct place *place)
{
    struct toolkit *toolkit = toolkit_of(host);
    struct pairing *pairing = place->pairing = toolkit->pairing;
    if (UNLIKELY(!sample || sample != toolkit->usual_sample || id - pairing->first_id >= pairing->sets.count))
        return false;
    place->spans = pairing->sets.items[id - pairing->first_id];
    place->flags = place->spans->flags;
    place->task = pairing->selected != NO_TASK ? pairing->selected : pairing_known_task_of(pairing, sample);
    place->time = sample->time;
    see_cpu(place, sample);
    return LIKELY(!(place->flags & (PH_SPANS_ANY_THREAD | PH_SPANS_PER_PROCESS | PH_SPANS_STACK)) &&
                  place->task != NO_TASK);
}

static inline void attribute(const struct place *place, struct span_entry *entry, const ph_sample *sample,
                             bool has_thread)
{
    struct pairing *pairing = place->pairing;
    struct task *task = pairing->selected == NO_TASK ? NULL : &pairing->tasks.items[pairing->selected];
    entry->view.stack = place->flags & PH_SPANS_STACK ? PH_UNKNOWN : NO_ID;
    entry->view.thread = !task ? sample->thread : has_thread ? task->thread : pairing_thread_of(pairing, task);
    entry->view.comm = task ? task->view.comm : sample->comm;
    entry->view.tid = task ? task->view.tid : sample->tid;
    entry->kept = pairing->kept;
}

static NEVER_INLINE void begin_any(ph_host *host, ph_spans_id id, const ph_sample *sample, uint64_t key,
                                   const void *payload, uint32_t payload_size)
{
    struct place place;
    if (!find_place(host, id, sample, &place))
        return;
    if (UNLIKELY(payload_size != place.spans->payload_size || (payload_size && !payload))) {
        toolkit_misuse(toolkit_of(host),
                       "began a span with a payload of %" PRIu32 " bytes, and made those spans for %" PRIu32,
                       payload ? payload_size : 0, place.spans->payload_size);
        return;
    }
    struct span_entry *entry = spans_begin(place.spans, place.task, key, place.time);
    if (payload_size)
        memcpy(entry->view.payload, payload, payload_size);
    attribute(&place, entry, sample, false);
    /* --time drops no records but samples. */
    const struct toolkit *toolkit = toolkit_of(host);
    if (!toolkit->in_sample && toolkit->session->filter)
        entry->kept &= filter_keeps_time(toolkit->session->filter, sample->time);
    if (place.flags & PH_SPANS_STACK && (entry->kept || place.flags & PH_SPANS_FILTER_AT_END))
        entry->view.stack = host->sample_stack(host, sample);
}

static void begin(ph_host *host, ph_spans_id id, const ph_sample *sample, uint64_t key, const void *payload,
                  uint32_t payload_size)
{
    struct place place;
    struct span_entry *entry;
    if (UNLIKELY(!find_usual_place(host, id, sample, &place) || payload_size != place.spans->payload_size ||
                 (payload_size && !payload) ||
                 (place.pairing->selected != NO_TASK && place.pairing->tasks.items[place.task].thread == NO_ID) ||
                 !(entry = spans_begin_only(place.spans, place.task, key, place.time)))) {
        begin_any(host, id, sample, key, payload, payload_size);
        return;
    }
    attribute(&place, entry, sample, true);
    if (payload_size)
        memcpy(entry->view.payload, payload, payload_size);
}

static inline const ph_span *if_reported(ph_host *host, const struct place *place, const struct span_entry *entry)
{
    if (!(place->flags & PH_SPANS_FILTER_AT_END ? place->pairing->kept : entry->kept))
        return NULL;
    toolkit_of(host)->muted = false;
    return &entry->view;
}

static NEVER_INLINE const ph_span *end_any(ph_host *host, ph_spans_id id, const ph_sample *sample, uint64_t key)
{
    struct place place;
    if (!find_place(host, id, sample, &place))
        return NULL;
    struct span_entry *entry = spans_end(place.spans, place.task, key, place.time);
    if (UNLIKELY(entry->view.status == PH_SPAN_NO_BEGINNING))
        attribute(&place, entry, sample, false);
    return if_reported(host, &place, entry);
}

static const ph_span *end(ph_host *host, ph_spans_id id, const ph_sample *sample, uint64_t key)
{
    struct place place;
    const struct span_entry *entry =
        find_usual_place(host, id, sample, &place) ? spans_end_only(place.spans, place.task, key, place.time) : NULL;
    return LIKELY(entry) ? if_reported(host, &place, entry) : end_any(host, id, sample, key);
}

static NEVER_INLINE const ph_span *find_any(ph_host *host, ph_spans_id id, const ph_sample *sample, uint64_t key)
{
    struct place place;
    struct span_entry *entry =
        find_place(host, id, sample, &place) ? spans_find(place.spans, place.task, key, place.time) : NULL;
    return entry ? &entry->view : NULL;
}

static inline bool has_none_open(ph_host *host, ph_spans_id id, const ph_sample *sample)
{
    struct place place;
    return find_usual_place(host, id, sample, &place) && !spans_newest(place.spans, place.task);
}

static const ph_span *find(ph_host *host, ph_spans_id id, const ph_sample *sample, uint64_t key)
{
    return has_none_open(host, id, sample) ? NULL : find_any(host, id, sample, key);
}

static NEVER_INLINE void cancel_any(ph_host *host, ph_spans_id id, const ph_sample *sample, uint64_t key)
{
    struct place place;
    if (find_place(host, id, sample, &place))
        spans_cancel(place.spans, place.task, key);
}

static void cancel(ph_host *host, ph_spans_id id, const ph_sample *sample, uint64_t key)
{
    struct place place;
    if (!find_usual_place(host, id, sample, &place) ||
        (spans_newest(place.spans, place.task) && !spans_end_only(place.spans, place.task, key, place.time)))
        cancel_any(host, id, sample, key);
}

static const ph_span *unfinished(ph_host *host, ph_spans_id id)
{
    struct toolkit *toolkit = toolkit_of(host);
    struct spans *spans = spans_of(toolkit, id);
    const struct span_entry *entry = spans ? spans_take_unfinished(spans) : NULL;
    if (spans) {
        spans->most_unfinished = 0;
        toolkit->muted = !entry && !toolkit->pairing->kept;
        toolkit->thread_of_unfinished = entry ? entry->view.thread : NO_ID;
    }
    return entry ? &entry->view : NULL;
}

static void set_unfinished_handler(ph_host *host, ph_spans_id id,
                                   ph_status (*function)(void *state, const ph_span *span, ph_host *host))
{
    struct toolkit *toolkit = toolkit_of(host);
    struct spans *spans = spans_of(toolkit, id);
    if (toolkit->configured || !function)
        toolkit_misuse(toolkit, "gave spans a handler %s", function ? "outside configure" : "that is NULL");
    else if (spans) {
        spans->most_unfinished = 0;
        *ARRAY_PUSH(&toolkit->pairing->unfinished_handlers) = (struct unfinished_handler){spans, function};
    }
}

static const ph_task nobody = {sizeof nobody};

static struct task *task_named(struct toolkit *toolkit, int32_t tid, const char *comm)
{
    struct task *task = pairing_task_of_tid(pairing_of(toolkit), toolkit->session->current, tid, comm);
    task->view.thread = pairing_thread_of(toolkit->pairing, task);
    return task;
}

static const ph_task *find_task(ph_host *host, int32_t tid, const char *comm)
{
    struct toolkit *toolkit = toolkit_of(host);
    if (toolkit->session->current)
        return &task_named(toolkit, tid, comm)->view;
    toolkit_misuse(toolkit, "asked for a task outside a sample or a record");
    return &nobody;
}

static NEVER_INLINE const ph_task *select_any_task(ph_host *host, int32_t tid, const char *comm)
{
    struct toolkit *toolkit = toolkit_of(host);
    const struct session *session = toolkit->session;
    if (!toolkit->pairs || !toolkit->in_sample) {
        toolkit_misuse(toolkit, "selected a task %s",
                       toolkit->pairs ? "outside a sample" : "without having spans or locals");
        return &nobody;
    }
    const struct task *task = task_named(toolkit, tid, comm);
    if (session->filter) {
        const ph_thread *thread = task->thread == NO_ID ? NULL : host->thread(host, task->thread);
        pairing_set_kept(toolkit->pairing,
                         filter_keeps_for_task(session->filter, session->current, thread ? thread->pid : tid,
                                               thread ? thread->tid : tid, task->view.comm));
    }
    toolkit->pairing->selected = task->view.index;
    return &task->view;
}

static const ph_task *select_task(ph_host *host, int32_t tid, const char *comm)
{
    const struct toolkit *toolkit = toolkit_of(host);
    const struct task *task = toolkit->usual_sample && !toolkit->session->filter
                                  ? pairing_recent_task(toolkit->pairing, toolkit->usual_sample, tid, comm)
                                  : NULL;
    if (UNLIKELY(!task))
        return select_any_task(host, tid, comm);
    toolkit->pairing->selected = task->view.index;
    return &task->view;
}

static uint32_t is_reported(ph_host *host)
{
    return !toolkit_of(host)->muted;
}

const ph_spans_api span_services = {
    .size = sizeof span_services,
    .create = create,
    .begin = begin,
    .end = end,
    .find = find,
    .cancel = cancel,
    .unfinished = unfinished,
    .select_task = select_task,
    .is_reported = is_reported,
    .set_unfinished_handler = set_unfinished_handler,
    .find_task = find_task,
};
