#include "toolkit/call/event_calls.h"

#include "filter/filter_lists.h"
#include "services/traced.h"

#define RETURN_SUFFIX "__return"

enum { MOST_KEY_FIELDS = 8 };

/* What an event does. */
struct role {
    bool begins;
    bool ends;
    /* For probes, the event that begins its calls; for two events, the first. */
    ph_event_id beginning;
    const struct format *format;
    /* The fields that tell calls apart, and what is added to the first. */
    const struct field *key[MOST_KEY_FIELDS];
    uint64_t key_offset;
    /* Each is NULL where the event lacks it. */
    const struct field *parameters[PH_MAX_CALL_PARAMETERS];
    const struct field *result;
    /* What it last called a call, or 0; and the symbol that gave that name. */
    uint64_t name;
    ph_symbol_id symbol;
};

/* The payload of a span. A text is kept as its key. */
struct begun {
    struct paired_call call;
    uint64_t known_values;
    uint64_t values[];
};

struct event_calls {
    struct follower follower;
    struct pairing *pairing;
    struct call_handler *handler;
    struct spans *spans;
    struct strings key_names;
    ARRAY(struct role) roles;
};

static const ph_event *event_at(const struct event_calls *calls, ph_event_id event)
{
    return &calls->pairing->toolkit->session->recording->events.items[event]->view;
}

static const struct field *field_of(const struct event_calls *calls, ph_event_id event, const char *name)
{
    const struct format *format = traced_event(calls->pairing->toolkit->host, event)->format;
    return format && event_at(calls, event)->fields & PH_FIELD_RAW ? format_find_field(format, name) : NULL;
}

static struct error *give_role(struct event_calls *calls, ph_event_id event, ph_event_id beginning, bool begins)
{
    struct toolkit *toolkit = calls->pairing->toolkit;
    const ph_call_handler *declared = &calls->handler->declared;
    const char *name = event_at(calls, event)->name;
    TRY(pairing_check_event(toolkit, event_at(calls, event)));
    TRY(begins ? toolkit_check_event_is_kept(toolkit, event_at(calls, event)) : NULL);
    struct role *role = ARRAY_REACH(&calls->roles, event);
    *(begins ? &role->begins : &role->ends) = true;
    role->beginning = beginning;
    role->format = traced_event(toolkit->host, event)->format;
    role->result = field_of(calls, event, "ret");
    for (size_t at = 0; at < calls->key_names.by_id.count; at++) {
        const char *wanted = calls->key_names.by_id.items[at];
        if (!(role->key[at] = field_of(calls, event, wanted)))
            return error_failed("%s: %s has no field called %s.\nSee its fields with: perfhost jsonl",
                                toolkit_plugin_name(toolkit), name, wanted);
    }
    for (uint32_t at = 0; at < declared->parameter_count; at++) {
        const struct field *field = role->parameters[at] = field_of(calls, event, declared->parameters[at].name);
        if (field && !integer_type_size(field->type) && !field_can_be_string(field))
            return error_failed("%s takes %s of %s, which is an array.\nRead it in a handler of that event.",
                                toolkit_plugin_name(toolkit), field->name, name);
        TRY(field ? check_parameter(toolkit, &declared->parameters[at], name, integer_type_size(field->type)) : NULL);
    }
    return NULL;
}

static struct error *check_parameters(const struct event_calls *calls)
{
    for (uint32_t at = 0; at < calls->handler->declared.parameter_count; at++) {
        bool is_found = is_optional(calls->handler, at);
        for (size_t event = 0; event < calls->roles.count; event++)
            is_found |= calls->roles.items[event].parameters[at] != NULL;
        if (!is_found)
            return error_failed("%s wants the field %s, which neither event of its calls has.\n"
                                "See their fields with: perfhost jsonl",
                                toolkit_plugin_name(calls->pairing->toolkit),
                                calls->handler->declared.parameters[at].name);
    }
    return NULL;
}

static bool is_called(const ph_event *event, const char *wanted)
{
    return strcmp(event->name, wanted) == 0 || event_name_matches(wanted, event->name);
}

static struct error *pair_events(struct event_calls *calls)
{
    const struct toolkit *toolkit = calls->pairing->toolkit;
    const struct recording *recording = toolkit->session->recording;
    const ph_call_handler *declared = &calls->handler->declared;
    ph_event_id first = NO_ID;
    for (int begins = 1; begins >= 0; begins--) {
        const char *wanted = begins ? declared->begin : declared->end;
        bool is_found = false;
        for (ph_event_id event = 0; event < recording->events.count; event++) {
            if (!is_called(event_at(calls, event), wanted))
                continue;
            first = MIN(first, begins ? event : first);
            is_found = true;
            TRY(give_role(calls, event, first, begins));
        }
        if (!is_found)
            return error_failed("%s: %s has no event %s.\nRecord with: perf record -e %s,%s",
                                toolkit_plugin_name(toolkit), recording->label, wanted, declared->begin, declared->end);
    }
    return check_parameters(calls);
}

/* A stack pointer tells the calls apart where returns are missing. */
static struct error *pair_probe(struct event_calls *calls, ph_event_id entry, ph_event_id leave)
{
    TRY(give_role(calls, entry, entry, true));
    TRY(give_role(calls, leave, entry, false));
    struct role *roles = calls->roles.items;
    if ((roles[leave].key[0] = field_of(calls, leave, PH_PROBE_STACK_FIELD)))
        roles[entry].key[0] = field_of(calls, entry, PH_PROBE_STACK_FIELD);
    const bool pops_return_address = strcmp(calls->pairing->toolkit->session->recording->view.arch, "x86_64") == 0;
    roles[entry].key_offset = roles[entry].key[0] && pops_return_address ? sizeof(uint64_t) : 0;
    return NULL;
}

static struct error *pair_probes(struct event_calls *calls)
{
    const struct toolkit *toolkit = calls->pairing->toolkit;
    const struct recording *recording = toolkit->session->recording;
    bool has_own_probes = false;
    for (ph_event_id entry = 0; entry < recording->events.count; entry++) {
        const bool is_own = field_of(calls, entry, PH_PROBE_STEPS_FIELD);
        AUTO_FREE char *wanted = must_format("%s" RETURN_SUFFIX, event_at(calls, entry)->name);
        has_own_probes |= is_own;
        for (ph_event_id leave = 0; !is_own && leave < recording->events.count; leave++)
            if (is_called(event_at(calls, leave), wanted))
                TRY(pair_probe(calls, entry, leave));
    }
    if (calls->roles.count)
        return check_parameters(calls);
    return has_own_probes ? NULL
                          : error_failed("%s: %s has no probe with its return.\nPair two of its events with latency's "
                                         "--begin and --end, or record with --probe.",
                                         toolkit_plugin_name(toolkit), recording->label);
}

static struct error *begin(struct follower *follower)
{
    struct event_calls *calls = (struct event_calls *)follower;
    if (calls->roles.count)
        return NULL;
    return calls->handler->declared.begin ? pair_events(calls) : pair_probes(calls);
}

static uint64_t key_of(const struct event_calls *calls, const struct role *role, const ph_sample *sample)
{
    uint64_t parts[MOST_KEY_FIELDS + 1];
    parts[0] = role->beginning;
    size_t count = 1;
    for (; count <= MOST_KEY_FIELDS && role->key[count - 1]; count++) {
        const struct field *field = role->key[count - 1];
        const struct payload payload = payload_of(sample, role->format);
        const struct bytes bytes = payload_field(&payload, field);
        const struct bytes text = field->type == PH_TYPE_STRING ? bytes_before_nul(bytes) : bytes;
        parts[count] = integer_type_size(field->type) ? payload_integer(&payload, field) + role->key_offset
                                                      : hash_bytes(text.data, text.size, 0);
    }
    return count == 1 ? parts[0] : ph_span_key(parts, count);
}

/* A probe is called after the function that it is in. */
static uint64_t name_of(struct event_calls *calls, struct role *role, const ph_sample *sample, bool begins)
{
    struct toolkit *toolkit = calls->pairing->toolkit;
    const ph_symbol_id symbol =
        begins && !calls->handler->declared.begin ? ph_sample_symbol(toolkit->host, sample) : PH_UNKNOWN;
    if (!role->name || role->symbol != symbol) {
        role->symbol = symbol;
        role->name = text_key(toolkit, symbol != PH_UNKNOWN
                                           ? ph_symbol_name(toolkit->host, symbol)
                                           : event_at(calls, role->begins ? sample->event : role->beginning)->name);
    }
    return role->name;
}

static uint64_t read_value(const struct event_calls *calls, const struct role *role, const ph_sample *sample,
                           uint32_t at)
{
    struct toolkit *toolkit = calls->pairing->toolkit;
    const struct payload payload = payload_of(sample, role->format);
    return takes_text(calls->handler, at)
               ? text_key(toolkit, field_string(role->parameters[at], &payload, traced_scratch(toolkit->host)))
               : payload_integer(&payload, role->parameters[at]);
}

/* `role` is that of the sample which ended the call. Both are NULL when none did. */
static ph_status deliver(struct event_calls *calls, struct span_entry *entry, struct role *role,
                         const ph_sample *sample)
{
    struct call_handler *handler = calls->handler;
    const bool is_lone = role && entry->view.status == PH_SPAN_NO_BEGINNING;
    ph_call *call =
        paired_call_of(calls->pairing, handler, entry, sample, is_lone ? name_of(calls, role, sample, false) : 0);
    if (role && role->result && integer_type_size(role->result->type)) {
        const struct payload payload = payload_of(sample, role->format);
        call->result = (int64_t)payload_integer(&payload, role->result);
        call->flags |= PH_CALL_HAS_RESULT;
    }
    const struct begun *begun = entry->view.payload;
    for (uint32_t at = 0; at < handler->declared.parameter_count; at++) {
        const bool is_begun = begun->known_values >> at & 1;
        const bool is_known = is_begun || (role && role->parameters[at]);
        uint64_t value = is_begun ? begun->values[at] : is_known ? read_value(calls, role, sample, at) : 0;
        if (is_known && takes_text(handler, at))
            value = (uintptr_t)text_of_key(calls->pairing->toolkit, value);
        if (!give_value(handler, at, is_known, value))
            return PH_CONTINUE;
    }
    return call_handler_call(handler, calls->pairing, call, paired_call_focus(calls->pairing, entry, sample));
}

static ph_status deliver_unfinished(struct event_calls *calls)
{
    for (struct span_entry *entry; (entry = spans_take_unfinished(calls->spans));)
        PH_TRY(deliver(calls, entry, NULL, NULL));
    return PH_CONTINUE;
}

static ph_status see_sample(struct follower *follower, const ph_sample *sample)
{
    struct event_calls *calls = (struct event_calls *)follower;
    struct role *role = sample->event < calls->roles.count ? &calls->roles.items[sample->event] : NULL;
    if (!role || !(role->begins || role->ends))
        return PH_CONTINUE;
    const uint32_t task = calls->spans->flags & PH_SPANS_ANY_THREAD ? NO_TASK : pairing_task_of(calls->pairing, sample);
    if (task != NO_TASK)
        losses_see_task_on(&calls->pairing->losses, task, sample->cpu);
    const uint64_t key = key_of(calls, role, sample);
    const uint64_t time = time_of(sample);
    if (role->ends)
        PH_TRY(deliver(calls, spans_end_only(calls->spans, task, key, time) ?: spans_end(calls->spans, task, key, time),
                       role, sample));
    if (!role->begins)
        return PH_CONTINUE;
    const uint64_t name = name_of(calls, role, sample, true);
    struct begun *begun =
        paired_call_begin(calls->pairing, calls->handler, calls->spans, task, key, name)->view.payload;
    begun->known_values = 0;
    for (uint32_t at = 0; at < calls->handler->declared.parameter_count; at++) {
        begun->known_values |= (uint64_t)(role->parameters[at] != NULL) << at;
        begun->values[at] = role->parameters[at] ? read_value(calls, role, sample, at) : 0;
    }
    return deliver_unfinished(calls);
}

static ph_status see_turn(struct follower *follower, const struct turn *turn)
{
    return deliver_unfinished((struct event_calls *)follower);
}

static ph_status finish(struct follower *follower, bool is_last)
{
    return deliver_unfinished((struct event_calls *)follower);
}

static void forget(struct follower *follower, const struct number_map *kept)
{
    struct event_calls *calls = (struct event_calls *)follower;
    for (size_t at = 0; at < calls->roles.count; at++)
        calls->roles.items[at].name = 0;
}

static void free_calls(struct follower *follower)
{
    struct event_calls *calls = (struct event_calls *)follower;
    strings_free(&calls->key_names);
    free(calls->roles.items);
    free(calls);
}

struct error *event_calls_add(struct toolkit *toolkit, struct call_handler *handler)
{
    const ph_call_handler *declared = &handler->declared;
    const uint32_t flags = !declared->begin ? PH_SPANS_NESTED : declared->key ? PH_SPANS_ANY_THREAD : 0;
    struct event_calls *calls = NEW(struct event_calls);
    *calls = (struct event_calls){
        {.begin = begin,
         .see_sample = see_sample,
         .see_turn = see_turn,
         .finish = finish,
         .forget = forget,
         .free = free_calls},
        pairing_of(toolkit),
        handler,
        pairing_new_private_spans(toolkit, flags, sizeof(struct begun) + declared->parameter_count * sizeof(uint64_t))};
    pairing_add_follower(calls->pairing, &calls->follower);
    if (declared->begin) {
        request_event(toolkit->host, declared->begin, NULL, declared->flags & PH_CALLS_STACK);
        request_event(toolkit->host, declared->end, NULL, false);
    }
    TRY(declared->key ? name_list_parse(&calls->key_names, "the key", declared->key, QUOTED_BY_NOTHING) : NULL);
    return calls->key_names.by_id.count <= MOST_KEY_FIELDS
               ? NULL
               : error_usage("%s: a key has at most %d fields.", toolkit_plugin_name(toolkit), MOST_KEY_FIELDS);
}
