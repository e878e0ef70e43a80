#include "session/fields.h"

#include <inttypes.h>

const struct field_description field_descriptions[] = {
    {PH_FIELD_IP, "instruction addresses", ""},
    {PH_FIELD_TID, "thread ids", ""},
    {PH_FIELD_TIME, "times", "-T"},
    {PH_FIELD_ADDR, "data addresses", "-d"},
    {PH_FIELD_READ, "counter values", "-e {cpu-clock,page-faults}:S"},
    {PH_FIELD_CALLCHAIN, "call chains", "-g"},
    {PH_FIELD_ID, "event ids", "--sample-identifier"},
    {PH_FIELD_CPU, "CPU numbers", "--sample-cpu"},
    {PH_FIELD_PERIOD, "periods", "-P"},
    {PH_FIELD_STREAM_ID, "stream ids", ""},
    {PH_FIELD_RAW, "raw data", "-R"},
    {PH_FIELD_BRANCH_STACK, "branch stacks", "-b"},
    {PH_FIELD_REGS_USER, "user registers", "--user-regs"},
    {PH_FIELD_STACK_USER, "copies of the user stack", "--call-graph dwarf"},
    {PH_FIELD_WEIGHT, "weights", "-W"},
    {PH_FIELD_DATA_SRC, "data sources", "-d"},
    {PH_FIELD_IDENTIFIER, "event ids", "--sample-identifier"},
    {PH_FIELD_TRANSACTION, "transaction flags", "--transaction"},
    {PH_FIELD_REGS_INTR, "interrupt registers", "--intr-regs"},
    {PH_FIELD_PHYS_ADDR, "physical addresses", "-d --phys-data"},
    {PH_FIELD_AUX, "AUX samples", "--aux-sample"},
    {PH_FIELD_CGROUP, "cgroups", "--all-cgroups"},
    {PH_FIELD_DATA_PAGE_SIZE, "data page sizes", "-d --data-page-size"},
    {PH_FIELD_CODE_PAGE_SIZE, "code page sizes", "--code-page-size"},
    {PH_FIELD_WEIGHT_STRUCT, "weights in parts", "-W"},
    {0},
};

/* What an event's samples tell, recorded or not. */
static uint64_t known_fields(const struct attr *attr)
{
    const uint64_t fields = attr->sample_type;
    const uint64_t ids = PH_FIELD_ID | PH_FIELD_IDENTIFIER;
    return fields | (fields & ids ? ids : 0) | (fields & PH_FIELD_WEIGHT_STRUCT ? PH_FIELD_WEIGHT : 0) |
           (attr->flags & ATTR_FREQUENCY ? 0 : PH_FIELD_PERIOD);
}

struct error *require_fields(const struct recording *recording, const char *plugin, uint64_t needs)
{
    uint64_t missing = needs;
    for (size_t at = 0; at < recording->events.count; at++) {
        const struct attr *attr = &recording->events.items[at]->attr;
        if (!attr_is_dummy(attr) || recording->events.count == 1)
            missing &= ~known_fields(attr);
    }
    if (!missing)
        return NULL;
    AUTO_FREE char *names = NULL;
    AUTO_FREE char *arguments = NULL;
    for (const struct field_description *field = field_descriptions; field->bit; field++) {
        if (!(missing & field->bit))
            continue;
        append_format(&names, "%s%s", names ? " and " : "", field->name);
        const char *quoted = strchr(field->record_arguments, '{') ? "-e '{EVENT,OTHER}:S'" : field->record_arguments;
        if (*quoted && !(arguments && strstr(arguments, quoted)))
            append_format(&arguments, " %s", quoted);
    }
    if (!names)
        return error_failed("%s needs sample fields that this perfhost does not know (0x%" PRIx64
                            ").\nUpgrade perfhost.",
                            plugin, missing);
    return error_failed("%s needs %s, which %s does not have.\n%s%s", plugin, names, recording->label,
                        arguments ? "Record with: perf record" : "No option of perf record asks for that.",
                        arguments ? arguments : "");
}
