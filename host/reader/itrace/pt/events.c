/* The events whose samples are made from a trace. Their attributes and names are perf's. */
#include "itrace/pt/synthesis.h"

#define TYPE_SYNTHESIZED 0x80000000U
enum { HARDWARE_INSTRUCTIONS = 1, HARDWARE_BRANCHES = 4, PERF_ATTR_SIZE = 128 };
/* perf numbers the events from this far above the traced event's id. */
enum { ID_DISTANCE = 1000000000 };

static const struct {
    const char *name;
    uint32_t type;
    uint64_t config;
} PRODUCTS[PRODUCT_COUNT] = {
    [PRODUCT_BRANCH] = {NULL, PH_EVENT_TYPE_HARDWARE, HARDWARE_BRANCHES},
    [PRODUCT_INSTRUCTION] = {NULL, PH_EVENT_TYPE_HARDWARE, HARDWARE_INSTRUCTIONS},
    [PRODUCT_TRANSACTION] = {"transactions", PH_EVENT_TYPE_HARDWARE, HARDWARE_INSTRUCTIONS},
    [PRODUCT_PTWRITE] = {"ptwrite", TYPE_SYNTHESIZED, 0},
    [PRODUCT_MWAIT] = {"mwait", TYPE_SYNTHESIZED, 1},
    [PRODUCT_POWER_ENTRY] = {"pwre", TYPE_SYNTHESIZED, 2},
    [PRODUCT_EXECUTION_STOP] = {"exstop", TYPE_SYNTHESIZED, 3},
    [PRODUCT_POWER_EXIT] = {"pwrx", TYPE_SYNTHESIZED, 4},
    [PRODUCT_RATIO] = {"cbr", TYPE_SYNTHESIZED, 5},
    [PRODUCT_SYNC_POINT] = {"psb", TYPE_SYNTHESIZED, 6},
};

static bool is_wanted(const struct setup *setup, enum product product)
{
    switch (product) {
    case PRODUCT_BRANCH:
        return setup->options.branches;
    case PRODUCT_INSTRUCTION:
        return setup->options.instructions;
    case PRODUCT_TRANSACTION:
        return setup->options.transactions;
    case PRODUCT_PTWRITE:
        return setup->options.ptwrites;
    case PRODUCT_RATIO:
    case PRODUCT_SYNC_POINT:
        return setup->options.power;
    default:
        return setup->options.power && setup->traces_power;
    }
}

static uint64_t fields_of(const struct setup *setup, enum product product)
{
    const uint64_t inherited =
        PH_FIELD_ID | PH_FIELD_STREAM_ID | PH_FIELD_IDENTIFIER | (setup->per_cpu ? PH_FIELD_CPU : 0);
    const uint64_t common =
        (setup->attr.sample_type & inherited) | PH_FIELD_IP | PH_FIELD_TID | (setup->timeless ? 0 : PH_FIELD_TIME);
    if (product == PRODUCT_BRANCH)
        return common | PH_FIELD_PERIOD | PH_FIELD_ADDR;
    return common | (product == PRODUCT_INSTRUCTION ? PH_FIELD_PERIOD : 0) |
           (PRODUCTS[product].type == TYPE_SYNTHESIZED ? PH_FIELD_RAW : 0) |
           (setup->options.chain_depth ? PH_FIELD_CALLCHAIN : 0) |
           (setup->options.branch_depth ? PH_FIELD_BRANCH_STACK : 0);
}

static struct attr attr_of(const struct setup *setup, enum product product)
{
    const uint64_t inherited_flags = ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HYPERVISOR |
                                     ATTR_EXCLUDE_HOST | ATTR_EXCLUDE_GUEST | ATTR_SAMPLE_ID_ALL;
    const struct itrace_options *options = &setup->options;
    const uint64_t period =
        options->unit == PERIOD_NANOSECONDS ? ticks_of_duration(setup, options->period) : options->period;
    const uint64_t fields = fields_of(setup, product);
    return (struct attr){.type = PRODUCTS[product].type,
                         .size = PERF_ATTR_SIZE,
                         .config = PRODUCTS[product].config,
                         .period = product == PRODUCT_INSTRUCTION ? period : 1,
                         .sample_type = fields,
                         .read_format = setup->attr.read_format,
                         .flags = setup->attr.flags & inherited_flags,
                         .branch_sample_type = fields & PH_FIELD_BRANCH_STACK ? BRANCH_SAMPLE_HARDWARE_INDEX : 0};
}

static uint64_t first_id(const struct setup *setup, const struct recording *recording)
{
    for (size_t at = 0; at < recording->events.count; at++) {
        const ph_event *event = &recording->events.items[at]->view;
        if (event->type == setup->attr.type && event->kernel_id_count)
            return event->kernel_ids[0] + ID_DISTANCE;
    }
    return ID_DISTANCE;
}

struct error *synthesis_init(struct synthesis *synthesis, const struct setup *setup, struct recording *recording)
{
    synthesis->setup = setup;
    synthesis->left_to_skip = setup->options.skip;
    synthesis->sample.size = sizeof synthesis->sample;
    uint64_t id = first_id(setup, recording);
    for (enum product product = 0; product < PRODUCT_COUNT; product++) {
        if (!is_wanted(setup, product))
            continue;
        const struct attr attr = attr_of(setup, product);
        TRY(recording_add_event(recording, &attr, cursor_over(&id, sizeof id, false)));
        id++;
        struct event *event = recording->events.items[recording->events.count - 1];
        event->view.flags |= PH_EVENT_SYNTHESIZED;
        if (PRODUCTS[product].name)
            recording_name_event(recording, event, PRODUCTS[product].name);
        synthesis->events[product] = event;
    }
    return NULL;
}
