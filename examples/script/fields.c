/* perf's default fields, and the language of -F. */
#include "fields.h"

#define COMMON_FIELDS (FIELD_COMM | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_EVENT)
#define CODE_FIELDS (FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO)
#define SAMPLING_FIELDS (COMMON_FIELDS | CODE_FIELDS | FIELD_PERIOD)
#define MEMORY_FIELDS                                                                                      \
    (FIELD_ADDR | FIELD_DATA_SRC | FIELD_WEIGHT | FIELD_INS_LAT | FIELD_PHYS_ADDR | FIELD_DATA_PAGE_SIZE | \
     FIELD_CODE_PAGE_SIZE)
#define PAYLOAD_FIELDS (FIELD_TRACE | FIELD_BPF_OUTPUT)

static const struct {
    /* Before the colon in -F; NULL for a kind that cannot be named. */
    const char *prefix;
    const char *name;
    field_set defaults;
    field_set invalid;
} kinds[KIND_COUNT] = {
    [PH_EVENT_TYPE_HARDWARE] = {"hw", "hardware", SAMPLING_FIELDS, PAYLOAD_FIELDS},
    [PH_EVENT_TYPE_SOFTWARE] = {"sw", "software", SAMPLING_FIELDS | FIELD_BPF_OUTPUT, FIELD_TRACE},
    [PH_EVENT_TYPE_TRACEPOINT] = {"trace", "tracepoint", COMMON_FIELDS | FIELD_TRACE, 0},
    [PH_EVENT_TYPE_CACHE] = {NULL, "hardware-cache", SAMPLING_FIELDS, PAYLOAD_FIELDS},
    [PH_EVENT_TYPE_RAW] = {"raw", "raw", SAMPLING_FIELDS | MEMORY_FIELDS, PAYLOAD_FIELDS},
    [PH_EVENT_TYPE_BREAKPOINT] = {"break", "breakpoint", SAMPLING_FIELDS, PAYLOAD_FIELDS},
    [KIND_SYNTH] = {"synth", "synthesized", COMMON_FIELDS | CODE_FIELDS | FIELD_SYNTH, PAYLOAD_FIELDS},
    [KIND_OTHER] = {NULL, "other", SAMPLING_FIELDS, PAYLOAD_FIELDS},
};

/* A field without a bit is one of perf's that is not supported. */
static const struct named_field {
    const char *name;
    field_set field;
} named_fields[] = {
    {"comm", FIELD_COMM},
    {"pid", FIELD_PID},
    {"tid", FIELD_TID},
    {"cpu", FIELD_CPU},
    {"misc", FIELD_MISC},
    {"tod", FIELD_TOD},
    {"time", FIELD_TIME},
    {"period", FIELD_PERIOD},
    {"event", FIELD_EVENT},
    {"trace", FIELD_TRACE},
    {"synth", FIELD_SYNTH},
    {"addr", FIELD_ADDR},
    {"data_src", FIELD_DATA_SRC},
    {"weight", FIELD_WEIGHT},
    {"ins_lat", FIELD_INS_LAT},
    {"retire_lat", FIELD_RETIRE_LAT},
    {"ip", FIELD_IP},
    {"sym", FIELD_SYM},
    {"symoff", FIELD_SYMOFF},
    {"dso", FIELD_DSO},
    {"dsoff", FIELD_DSOFF},
    {"srcline", FIELD_SRCLINE},
    {"iregs", FIELD_IREGS},
    {"uregs", FIELD_UREGS},
    {"brstack", FIELD_BRSTACK},
    {"brstacksym", FIELD_BRSTACKSYM},
    {"brstackoff", FIELD_BRSTACKOFF},
    {"bpf-output", FIELD_BPF_OUTPUT},
    {"phys_addr", FIELD_PHYS_ADDR},
    {"data_page_size", FIELD_DATA_PAGE_SIZE},
    {"code_page_size", FIELD_CODE_PAGE_SIZE},
    {"brcntr", 0},
    {"brstackdisasm", 0},
    {"brstackinsn", 0},
    {"brstackinsnlen", 0},
    {"callindent", 0},
    {"cgroup", 0},
    {"disasm", 0},
    {"insn", 0},
    {"insnlen", 0},
    {"ipc", 0},
    {"machine_pid", 0},
    {"metric", 0},
    {"srccode", 0},
    {"vcpu", 0},
    {0},
};

enum { ALL_KINDS = KIND_COUNT };

const char *field_name(field_set field)
{
    const struct named_field *entry = named_fields;
    while (entry->name && entry->field != field)
        entry++;
    return entry->name ? entry->name : "";
}

const char *kind_name(enum kind kind)
{
    return kinds[kind].name;
}

void fields_init(struct fields *fields, const struct dialect *dialect, bool call_graphs)
{
    *fields = (struct fields){.call_graphs = call_graphs};
    for (int kind = 0; kind < KIND_COUNT; kind++)
        fields->by_kind[kind].fields = kinds[kind].defaults;
    if (dialect->retire_latency)
        fields->by_kind[PH_EVENT_TYPE_RAW].fields |= FIELD_RETIRE_LAT;
}

static bool word_is(const char *word, size_t length, const char *name)
{
    return name && strlen(name) == length && memcmp(word, name, length) == 0;
}

static ph_status refuse_unknown_field(const char *word, size_t length, ph_host *host)
{
    ph_text known = {0};
    for (const struct named_field *entry = named_fields; entry->field; entry++)
        ph_text_printf(host, &known, "%s, ", entry->name);
    return ph_fail_as(host, PH_USAGE_ERROR, "There is no field '%.*s'.\nThe fields of -F are %sflags.", (int)length,
                      word, ph_text_string(host, &known));
}

static void change_selection(struct selection *selection, field_set field, bool remove, bool for_all_kinds)
{
    selection->fields = remove ? selection->fields & ~field : selection->fields | field;
    selection->chosen_by_user = true;
    selection->must_exist = false;
    if (!for_all_kinds)
        return;
    selection->demanded = remove ? selection->demanded & ~field : selection->demanded | field;
    selection->declined = remove ? selection->declined | field : selection->declined & ~field;
}

static ph_status change_field(struct fields *fields, int kind, const char *word, size_t length, bool remove,
                              ph_host *host)
{
    if (word_is(word, length, "flags")) {
        fields->branch_flags = !remove;
        return PH_CONTINUE;
    }
    const struct named_field *entry = named_fields;
    while (entry->name && !word_is(word, length, entry->name))
        entry++;
    if (!entry->name)
        return refuse_unknown_field(word, length, host);
    if (!entry->field && !remove)
        return ph_fail_as(host, PH_USAGE_ERROR, "perf's field '%s' is not supported.\nUse perf script for it.",
                          entry->name);
    if (kind != ALL_KINDS && kinds[kind].invalid & entry->field)
        return ph_fail_as(host, PH_USAGE_ERROR, "Samples of %s events have no field '%s'.", kinds[kind].name,
                          entry->name);
    /* An offset is printed with its library. */
    const field_set field = entry->field == FIELD_DSOFF && !remove ? FIELD_DSOFF | FIELD_DSO : entry->field;
    for (int each = 0; each < KIND_COUNT; each++)
        if ((kind == ALL_KINDS || kind == each) && !(kinds[each].invalid & field))
            change_selection(&fields->by_kind[each], field, remove, kind == ALL_KINDS);
    return PH_CONTINUE;
}

static ph_status change_fields(struct fields *fields, int kind, const char *list, ph_host *host)
{
    bool any_plain = false;
    bool any_signed = false;
    for (const char *word = list + strspn(list, ","); *word; word += strspn(word, ",")) {
        const bool remove = *word == '-';
        const bool has_sign = remove || *word == '+';
        any_signed |= has_sign;
        any_plain |= !has_sign;
        if (any_signed && any_plain)
            return ph_fail_as(host, PH_USAGE_ERROR,
                              "-F '%s' both replaces the fields and changes them.\nGive every field a sign, or none.",
                              list);
        word += has_sign;
        const size_t length = strcspn(word, ",");
        PH_TRY(change_field(fields, kind, word, length, remove, host));
        word += length;
    }
    return PH_CONTINUE;
}

ph_status fields_choose(struct fields *fields, const char *text, ph_host *host)
{
    if (!*text)
        return ph_fail_as(
            host, PH_USAGE_ERROR,
            "-F is empty, so nothing would be printed.\nName a field, or silence one kind of event, as in -F sw:");
    const char *colon = strchr(text, ':');
    int kind = colon ? 0 : ALL_KINDS;
    while (kind < KIND_COUNT && !word_is(text, (size_t)(colon - text), kinds[kind].prefix))
        kind++;
    if (colon && kind == ALL_KINDS)
        return ph_fail_as(
            host, PH_USAGE_ERROR,
            "-F '%s' starts with an unknown type of event.\nThe types are hw, sw, trace, raw, break and synth.", text);
    const char *list = colon ? colon + 1 : text;
    /* As in perf, the dash of bpf-output also keeps the defaults. */
    const bool replaces = !strpbrk(list, "+-");
    for (int each = 0; replaces && each < KIND_COUNT; each++) {
        if (kind != ALL_KINDS && kind != each)
            continue;
        fields->by_kind[each].fields = 0;
        fields->by_kind[each].chosen_by_user = true;
        fields->by_kind[each].must_exist = kind == each;
    }
    return change_fields(fields, kind, list, host);
}
