/* What a dlfilter is shown of a sample, and what it can ask about it. */
#include "dlfilter/dlfilter_services.h"

#include "binary/binary_private.h"
#include "stacks/frames.h"

/* "Not available" for the operation, the level, snooping, locking and the TLB. */
#define NO_DATA_SOURCE 0x5080021ULL
#define UPPER_HALF (1ULL << 63)

enum {
    SOFTWARE_PAGE_FAULTS = 2,
    SOFTWARE_MINOR_FAULTS = 5,
    SOFTWARE_MAJOR_FAULTS = 6,
    HARDWARE_BRANCHES = 4,
};

void dlfilter_context_init(struct dlfilter_context *context, struct session *session, const string_list *arguments)
{
    *context = (struct dlfilter_context){.session = session};
    for (size_t i = 0; i < arguments->count; i++)
        *ARRAY_PUSH(&context->arguments) = must_copy(arguments->items[i]);
}

void dlfilter_context_free(struct dlfilter_context *context)
{
    for (size_t i = 0; i < context->arguments.count; i++)
        free(context->arguments.items[i]);
    free(context->arguments.items);
    free(context->classes.items);
}

static bool addr_has_symbol(const ph_event *event)
{
    if (!(event->fields & PH_FIELD_ADDR))
        return false;
    if (event->type == PH_EVENT_TYPE_SOFTWARE)
        return event->config == SOFTWARE_PAGE_FAULTS || event->config == SOFTWARE_MINOR_FAULTS ||
               event->config == SOFTWARE_MAJOR_FAULTS;
    return event->type == PH_EVENT_TYPE_HARDWARE && event->config & HARDWARE_BRANCHES && event->period == 1;
}

void dlfilter_context_show(struct dlfilter_context *context, const ph_sample *sample, bool doomed)
{
    const ph_event *event = &context->session->recording->events.items[sample->event]->view;
    /* perf marks what a recorded sample lacks, and leaves it 0 in one that it synthesizes. */
    const uint64_t known = event->flags & PH_EVENT_SYNTHESIZED ? UINT64_MAX : sample->fields;
    context->sample = sample;
    context->doomed = doomed;
    context->ip.size = 0;
    context->addr.size = 0;
    context->shown = (struct dlfilter_sample){
        .size = sizeof context->shown,
        .weight2 = sample->weight2,
        .weight3 = sample->weight3,
        .ip = sample->ip,
        .pid = sample->pid,
        .tid = sample->tid,
        .time = known & PH_FIELD_TIME ? sample->time : UINT64_MAX,
        .addr = sample->addr,
        .id = known & (PH_FIELD_ID | PH_FIELD_IDENTIFIER | PH_FIELD_READ) ? sample->id : UINT64_MAX,
        .stream_id = known & PH_FIELD_STREAM_ID ? sample->stream_id : UINT64_MAX,
        .period = sample->period,
        .weight = sample->weight,
        .transaction = sample->transaction,
        .cpu = sample->cpu,
        .branch_flags = sample->branch_flags,
        .data_src = known & PH_FIELD_DATA_SRC ? sample->data_src : NO_DATA_SOURCE,
        .phys_addr = sample->phys_addr,
        .data_page_size = sample->data_page_size,
        .code_page_size = sample->code_page_size,
        .cgroup = sample->cgroup,
        .mode = (uint8_t)sample->mode,
        .addr_has_symbol = addr_has_symbol(event),
        .misc = sample->misc,
        .raw_size = sample->raw_size,
        .raw = sample->raw,
        .branch_count = sample->branch_count,
        .branches = sample->branches,
        .callchain_count = sample->callchain_count,
        .callchain = sample->callchain,
        .event_name = event->name,
        .guest_cpu = -1,
    };
}

static const struct thread *current_thread(const struct dlfilter_context *context)
{
    return context->session->machine->threads.items[context->sample->thread];
}

static ph_frame_id frame_at(const struct dlfilter_context *context, unsigned mode, uint64_t address)
{
    return frames_resolve(context->session->frames, current_thread(context), mode, address, 0);
}

static bool is_64_bit(struct dlfilter_context *context, const struct module *module)
{
    uint8_t *class = ARRAY_REACH(&context->classes, module->view.id);
    if (!*class) {
        struct binary *binary = symbolizer_binary(context->session->symbolizer, module);
        const bool is_32_bit = binary && binary_layout(binary)->header.e_ident[EI_CLASS] == ELFCLASS32;
        *class = (is_32_bit ? ELFCLASS32 : ELFCLASS64) + 1;
    }
    return *class == ELFCLASS64 + 1;
}

static struct dlfilter_location describe(struct dlfilter_context *context, unsigned mode, uint64_t address)
{
    struct frames *frames = context->session->frames;
    const ph_frame *frame = frames_get(frames, frame_at(context, mode, address));
    struct dlfilter_location location = {
        .size = sizeof location,
        .address = frame->module == PH_UNKNOWN ? address : frame->address,
        .is_kernel = address >= UPPER_HALF || (frame->module != PH_UNKNOWN && frame->flags & PH_FRAME_KERNEL),
    };
    if (frame->module == PH_UNKNOWN)
        return location;
    const ph_symbol *symbol = frames_get_symbol(frames, frames_symbol_of(frames, frame->id));
    if (symbol->id != PH_UNKNOWN) {
        location.symbol = symbol->name;
        location.symbol_start = symbol->start;
        location.symbol_end = symbol->start + symbol->length;
        location.symbol_offset = (uint32_t)(frame->address - symbol->start);
        location.binding = (uint8_t)symbol->binding;
    }
    const struct module *module = context->session->machine->modules.by_id.items[frame->module];
    location.module = module->view.path;
    location.is_64_bit = is_64_bit(context, module);
    location.build_id = module->view.build_id;
    location.build_id_size = module->view.build_id_size;
    return location;
}

static const struct dlfilter_location *locate_ip(void *opaque)
{
    struct dlfilter_context *context = opaque;
    if (!context || !context->sample)
        return NULL;
    if (!context->ip.size) {
        context->ip = describe(context, context->sample->mode, context->sample->ip);
        context->ip.comm = context->session->machine->comms.by_id.items[context->sample->comm];
        context->ip.will_be_dropped = context->doomed;
    }
    return &context->ip;
}

static const struct dlfilter_location *locate_addr(void *opaque)
{
    struct dlfilter_context *context = opaque;
    if (!context || !context->sample || !context->shown.addr_has_symbol)
        return NULL;
    if (!context->addr.size)
        context->addr = describe(context, PH_MODE_UNKNOWN, context->sample->addr);
    return &context->addr;
}

static char **arguments(void *opaque, int *count)
{
    struct dlfilter_context *context = opaque;
    if (!count)
        return NULL;
    *count = context ? (int)context->arguments.count : 0;
    return context ? context->arguments.items : NULL;
}

static int32_t locate(void *opaque, uint64_t address, struct dlfilter_location *location)
{
    struct dlfilter_context *context = opaque;
    if (!context || !context->sample || !location)
        return -1;
    /* The size tells which version of the struct the filter has. */
    struct dlfilter_location found = describe(context, PH_MODE_UNKNOWN, address);
    found.size = location->size;
    memcpy(location, &found, MIN(found.size, sizeof found));
    return 0;
}

/* A location holds nothing that needs releasing. */
static void release_location(void *opaque, struct dlfilter_location *location)
{
}

static const uint8_t *instruction(void *opaque, uint32_t *size)
{
    struct dlfilter_context *context = opaque;
    if (!size)
        return NULL;
    *size = context && context->sample ? context->sample->instruction_size : 0;
    return *size ? context->sample->instruction : NULL;
}

static const char *source_line(void *opaque, uint32_t *line)
{
    struct dlfilter_context *context = opaque;
    if (!context || !context->sample || !line)
        return NULL;
    struct frames *frames = context->session->frames;
    const ph_frame_id frame = frame_at(context, context->sample->mode, context->sample->ip);

    const ph_source *source = frames_source_of(frames, frame);
    *line = source->line;
    return *source->file ? source->file : NULL;
}

static const void *attr(void *opaque)
{
    struct dlfilter_context *context = opaque;
    if (!context || !context->sample)
        return NULL;
    return &context->session->recording->events.items[context->sample->event]->attr;
}

static int32_t read_code(void *opaque, uint64_t address, void *bytes, uint32_t count)
{
    struct dlfilter_context *context = opaque;
    if (!context || !context->sample || !bytes)
        return -1;
    const struct mapping *mapping =
        machine_find_mapping(context->session->machine, current_thread(context), PH_MODE_UNKNOWN, address);
    if (!mapping)
        return -1;
    const struct bytes code = symbolizer_code(context->session->symbolizer, mapping->module, address + mapping->bias);
    if (!code.size)
        return -1;
    const uint64_t size = MIN(MIN(count, (uint32_t)INT32_MAX), MIN(code.size, mapping->end - address));
    memcpy(bytes, code.data, size);
    return (int32_t)size;
}

const struct dlfilter_services dlfilter_services = {
    .locate_ip = locate_ip,
    .locate_addr = locate_addr,
    .arguments = arguments,
    .locate = locate,
    .instruction = instruction,
    .source_line = source_line,
    .attr = attr,
    .read_code = read_code,
    .release_location = release_location,
};
