/* Fitting the chosen fields to what was recorded. */
#include "fields.h"
#include "reader.h"

enum { SOFTWARE_DUMMY = 9 };

/* When several are missing, the error names the first, which is the one that perf names. */
static const struct requirement {
    field_set field;
    /* Any one of these PH_FIELD_ bits will do. */
    uint64_t recorded;
    const char *attribute;
    const char *record_with;
    /* In a recording with a processor trace, the decoder's events may have it instead. */
    bool decoder_may_give;
} requirements[] = {
    {FIELD_IP, PH_FIELD_IP, "IP", NULL, false},
    {FIELD_ADDR, PH_FIELD_ADDR, "ADDR", "-d", true},
    {FIELD_DATA_SRC, PH_FIELD_DATA_SRC, "DATA_SRC", "-d", true},
    {FIELD_WEIGHT, PH_FIELD_WEIGHT | PH_FIELD_WEIGHT_STRUCT, "WEIGHT", "-W", true},
    {FIELD_PID | FIELD_TID, PH_FIELD_TID, "TID", NULL, false},
    {FIELD_TIME, PH_FIELD_TIME, "TIME", "-T", false},
    {FIELD_CPU, PH_FIELD_CPU, "CPU", "--sample-cpu", true},
    {FIELD_IREGS, PH_FIELD_REGS_INTR, "IREGS", "--intr-regs", true},
    {FIELD_UREGS, PH_FIELD_REGS_USER, "UREGS", "--user-regs", false},
    {FIELD_PHYS_ADDR, PH_FIELD_PHYS_ADDR, "PHYS_ADDR", "--phys-data", true},
    {FIELD_DATA_PAGE_SIZE, PH_FIELD_DATA_PAGE_SIZE, "DATA_PAGE_SIZE", "--data-page-size", false},
    {FIELD_CODE_PAGE_SIZE, PH_FIELD_CODE_PAGE_SIZE, "CODE_PAGE_SIZE", "--code-page-size", false},
    {FIELD_INS_LAT, PH_FIELD_WEIGHT_STRUCT, "WEIGHT_STRUCT", "-W", false},
    {FIELD_RETIRE_LAT, PH_FIELD_WEIGHT_STRUCT, "WEIGHT_STRUCT", "-W", false},
    {0},
};

uint64_t fields_to_record(const struct fields *fields)
{
    field_set named = 0;
    for (int kind = 0; kind < KIND_COUNT; kind++)
        named |= fields->by_kind[kind].demanded & fields->by_kind[kind].fields;
    uint64_t wanted = named & (FIELD_BRSTACK | FIELD_BRSTACKSYM | FIELD_BRSTACKOFF) ? PH_FIELD_BRANCH_STACK : 0;
    for (const struct requirement *requirement = requirements; requirement->field; requirement++)
        if (named & requirement->field)
            wanted |= requirement->recorded & -requirement->recorded;
    return wanted;
}

bool event_is_announced(const ph_event *event, ph_host *host)
{
    return event->flags & PH_EVENT_SYNTHESIZED || host->recording(host)->flags & PH_RECORDING_PIPE;
}

static bool is_dummy(const ph_event *event)
{
    return event->type == PH_EVENT_TYPE_SOFTWARE && event->config == SOFTWARE_DUMMY;
}

/* Some fields only describe another field, or an address of the sample. */
static ph_status check_combination(field_set fields, const ph_event *event, ph_host *host)
{
    static const struct {
        field_set detail, subject;
    } details[] = {{FIELD_SYMOFF, FIELD_SYM}, {FIELD_SRCLINE, FIELD_IP}};
    if (fields & (FIELD_SYM | FIELD_DSO) && !(event->fields & (PH_FIELD_IP | PH_FIELD_ADDR)))
        return ph_fail(host,
                       "The samples of '%s' hold no address, so they have no sym or dso.\n"
                       "Leave them out with: -F -sym,-symoff,-dso",
                       event->name);
    for (size_t at = 0; at < sizeof details / sizeof *details; at++) {
        const char *detail = field_name(details[at].detail);
        const char *subject = field_name(details[at].subject);
        if (fields & details[at].detail && !(fields & details[at].subject))
            return ph_fail(host, "The field %s needs the field %s.\nAdd %s, or remove %s.", detail, subject, subject,
                           detail);
    }
    return PH_CONTINUE;
}

/* Drops the default fields that the event lacks, for its whole kind. */
static ph_status fit_to_event(struct selection *selection, const ph_event *event, ph_host *host)
{
    if (is_dummy(event) || has_feature(host, FEATURE_STAT))
        return PH_CONTINUE;
    const bool has_trace = has_feature(host, FEATURE_AUXTRACE);
    for (const struct requirement *need = requirements; need->field; need++) {
        if (!(selection->fields & need->field) || event->fields & need->recorded)
            continue;
        if (!(selection->demanded & need->field))
            selection->fields &= ~need->field;
        else if (!(need->decoder_may_give && has_trace)) /* perf's very words: BOLT looks for them. */
            return ph_fail(host, "Samples for '%s' event do not have %s attribute set. Cannot print '%s' field.%s%s",
                           event->name, need->attribute, field_name(need->field),
                           need->record_with ? "\nRecord with: perf record " : "",
                           need->record_with ? need->record_with : "");
    }
    return check_combination(selection->fields, event, host);
}

static ph_status fit_kind(struct selection *selection, enum kind kind, const ph_event *first, ph_host *host)
{
    if (!first && selection->must_exist && kind != KIND_SYNTH)
        return ph_fail(host, "-F chooses fields for %s events, and the recording has none.\nLeave that -F out.",
                       kind_name(kind));
    if (first)
        PH_TRY(fit_to_event(selection, first, host));
    selection->ip_fields = first ? selection->fields & PLACE_FIELDS : 0;
    if (first && selection->fields & FIELD_TOD && !has_feature(host, FEATURE_CLOCK_DATA))
        return ph_fail(
            host, "The field tod needs the wall clock, which was not recorded.\nRecord with: perf record -k monotonic");
    return PH_CONTINUE;
}

ph_status fields_fit_header(struct fields *fields, ph_host *host)
{
    const ph_event *first[KIND_COUNT] = {0};
    bool tracepoint_has_chain = false;
    if (host->recording(host)->flags & PH_RECORDING_PIPE)
        return PH_CONTINUE;
    for (ph_event_id id = 0; id < host->event_count(host); id++) {
        const ph_event *event = host->event(host, id);
        if (event_is_announced(event, host))
            continue;
        const enum kind kind = kind_of(event);
        fields->recorded |= event->fields;
        fields->by_kind[kind].met = true;
        tracepoint_has_chain |= event->type == PH_EVENT_TYPE_TRACEPOINT && event->fields & PH_FIELD_CALLCHAIN;
        if (!first[kind] && !is_dummy(event))
            first[kind] = event;
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        PH_TRY(fit_kind(&fields->by_kind[kind], kind, first[kind], host));

    struct selection *tracepoints = &fields->by_kind[PH_EVENT_TYPE_TRACEPOINT];
    if (fields->call_graphs && tracepoint_has_chain && !tracepoints->chosen_by_user) {
        tracepoints->ip_fields = FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO;
        tracepoints->fields |= tracepoints->ip_fields;
    }
    return PH_CONTINUE;
}

static bool has_stacks(uint64_t recorded)
{
    return recorded & (PH_FIELD_CALLCHAIN | PH_FIELD_BRANCH_STACK) ||
           (recorded & PH_FIELD_REGS_USER && recorded & PH_FIELD_STACK_USER);
}

ph_status fields_fit_announced(struct fields *fields, const ph_event *event, ph_host *host)
{
    struct selection *selection = &fields->by_kind[kind_of(event)];
    const bool is_first = !selection->met;
    selection->met = true;
    fields->recorded |= event->fields;
    if (!is_first || kind_of(event) == KIND_OTHER)
        return PH_CONTINUE;
    if (event->fields)
        PH_TRY(fit_to_event(selection, event, host));
    /* perf adds these even to a list that leaves them out. */
    if (fields->call_graphs && has_stacks(fields->recorded))
        selection->fields |= (FIELD_IP | FIELD_SYM) & ~selection->declined;
    selection->ip_fields = selection->fields & PLACE_FIELDS;
    return PH_CONTINUE;
}
