/* The recording, its events and threads, and the names of things. */
#include "services/services.h"
#include "stacks/stacks.h"

static struct session *session_of(ph_host *host)
{
    return services_of(host)->session;
}

/* Every table but that of the events has an entry 0, which stands in for a bad id. */
static uint32_t checked(ph_host *host, uint32_t id, size_t count, const char *service)
{
    return LIKELY(id < count) || host_check_id(host, id, count, service) ? id : 0;
}

static ph_frame_id checked_frame(ph_host *host, ph_frame_id frame, const char *service)
{
    return checked(host, frame, frames_count(session_of(host)->frames), service);
}

static ph_frame_id frame_to_name(ph_host *host, ph_frame_id frame, const char *service)
{
    services_of(host)->aspects |= ASPECT_NAMES;
    return checked_frame(host, frame, service);
}

static const ph_recording *recording(ph_host *host)
{
    return &session_of(host)->recording->view;
}

static const uint8_t *feature(ph_host *host, uint32_t bit, uint64_t *size)
{
    if (!host_check_pointer(host, size, "feature"))
        return NULL;
    const struct bytes section = bit < FEATURE_COUNT ? session_of(host)->recording->features[bit] : (struct bytes){0};
    *size = section.size;
    return section.data;
}

static uint32_t event_count(ph_host *host)
{
    return (uint32_t)session_of(host)->recording->events.count;
}

static const ph_event *event(ph_host *host, ph_event_id id)
{
    static const struct attr no_attr;
    static const ph_event no_event = {
        .size = sizeof(ph_event), .name = "", .pmu = "", .attr = (const uint8_t *)&no_attr};
    if (LIKELY(id < event_count(host)) || host_check_id(host, id, event_count(host), "event"))
        return &session_of(host)->recording->events.items[id]->view;
    return &no_event;
}

static const ph_sample *record_origin(ph_host *host)
{
    return session_of(host)->origin;
}

static uint32_t record_is_kept(ph_host *host)
{
    return session_of(host)->record_is_kept;
}

static const ph_thread *thread(ph_host *host, ph_thread_id id)
{
    const struct machine *machine = session_of(host)->machine;
    const bool is_known = machine_has_thread(machine, id);
    return &machine->threads.items[checked(host, id, is_known ? machine->threads.count : 0, "thread")]->view;
}

static uint32_t find_thread(ph_host *host, int32_t tid, ph_thread_id *id)
{
    const struct thread *found = machine_find_thread_by_any_tid(session_of(host)->machine, tid);
    if (!host_check_pointer(host, id, "find_thread") || !found)
        return false;
    *id = found->view.id;
    return true;
}

static const char *comm_name(ph_host *host, ph_comm_id id)
{
    const string_list *comms = &session_of(host)->machine->comms.by_id;
    return comms->items[checked(host, id, comms->count, "comm_name")];
}

static const struct module *checked_module(ph_host *host, ph_module_id id, const char *service)
{
    const struct modules *modules = &session_of(host)->machine->modules;
    return modules->by_id.items[checked(host, id, modules->by_id.count, service)];
}

static const ph_module *module(ph_host *host, ph_module_id id)
{
    return &checked_module(host, id, "module")->view;
}

static const ph_symbol *symbol(ph_host *host, ph_symbol_id id)
{
    const struct frames *frames = session_of(host)->frames;
    return frames_get_symbol(frames, checked(host, id, frames_symbol_count(frames), "symbol"));
}

static const ph_frame *frame(ph_host *host, ph_frame_id id)
{
    return frames_get(session_of(host)->frames, checked_frame(host, id, "frame"));
}

static bool is_current(ph_host *host, const ph_sample *sample, const char *service)
{
    return LIKELY(sample && sample == session_of(host)->current) || host_check_sample(host, sample, service);
}

static ph_frame_id sample_frame(ph_host *host, const ph_sample *sample)
{
    struct session *session = session_of(host);
    if (!is_current(host, sample, "sample_frame"))
        return PH_UNKNOWN;
    if (session->current_frame == NO_ID) {
        const struct thread *owner = session->machine->threads.items[sample->thread];
        session->current_frame = frames_resolve(session->frames, owner, sample->mode, sample->ip, 0);
        frames_count_sample(session->frames, session->current_frame);
    }
    return session->current_frame;
}

static ph_frame_id address_frame(ph_host *host, const ph_sample *sample, uint64_t address)
{
    struct session *session = session_of(host);
    if (!is_current(host, sample, "address_frame"))
        return PH_UNKNOWN;
    return frames_resolve(session->frames, session->machine->threads.items[sample->thread], PH_MODE_UNKNOWN, address,
                          0);
}

static ph_stack_id sample_stack(ph_host *host, const ph_sample *sample)
{
    services_of(host)->aspects |= ASPECT_STACKS;
    return is_current(host, sample, "sample_stack") ? session_stack(session_of(host), UNMAPPED_KEPT) : PH_UNKNOWN;
}

static const ph_frame_id *stack_frames(ph_host *host, ph_stack_id stack, uint32_t view, uint32_t *count)
{
    struct stacks *stacks = session_of(host)->stacks;
    uint32_t unused;
    host_check_flags(host, view, KNOWN_VIEWS, "stack_frames");
    return stacks_frames(stacks, checked(host, stack, stacks_count(stacks), "stack_frames"), view & KNOWN_VIEWS,
                         host_check_pointer(host, count, "stack_frames") ? count : &unused);
}

static const uint64_t *sample_addresses(ph_host *host, const ph_sample *sample, uint32_t view)
{
    struct session *session = session_of(host);
    services_of(host)->aspects |= ASPECT_STACKS;
    host_check_flags(host, view, KNOWN_VIEWS, "sample_addresses");
    const ph_stack_id stack =
        is_current(host, sample, "sample_addresses") ? session_stack(session, UNMAPPED_KEPT) : PH_UNKNOWN;
    return stacks_run_addresses(session->stacks, stack, view & KNOWN_VIEWS);
}

static uint32_t stack_end(ph_host *host, ph_stack_id stack)
{
    const struct stacks *stacks = session_of(host)->stacks;
    return stacks_end(stacks, checked(host, stack, stacks_count(stacks), "stack_end"));
}

static ph_symbol_id frame_symbol(ph_host *host, ph_frame_id id)
{
    return frames_symbol_of(session_of(host)->frames, frame_to_name(host, id, "frame_symbol"));
}

static ph_symbol_id frame_perf_symbol(ph_host *host, ph_frame_id id)
{
    return frames_placed_symbol_of(session_of(host)->frames, frame_to_name(host, id, "frame_perf_symbol"));
}

static const ph_frame_id *frame_inlines(ph_host *host, ph_frame_id id, uint32_t *count)
{
    uint32_t unused;
    return frames_inlines_of(session_of(host)->frames, frame_to_name(host, id, "frame_inlines"),
                             host_check_pointer(host, count, "frame_inlines") ? count : &unused);
}

static const ph_source *frame_source(ph_host *host, ph_frame_id id)
{
    return frames_source_of(session_of(host)->frames, frame_to_name(host, id, "frame_source"));
}

static const char *frame_perf_source_file(ph_host *host, ph_frame_id id)
{
    struct session *session = session_of(host);
    const ph_frame *frame = frames_get(session->frames, frame_to_name(host, id, "frame_perf_source_file"));
    const struct module *module = session->machine->modules.by_id.items[frame->module];
    const char *file = frames_source_of(session->frames, frame->id)->file;
    if (*file)
        return file;
    if (frames_symbol_of(session->frames, frame->id) == PH_UNKNOWN || !symbolizer_binary(session->symbolizer, module))
        return NULL;
    /* perf leaves out "??:0", except where it has looked for inlined functions. */
    return session->settings->inlines && frame->flags & PH_FRAME_UNWOUND ? "??" : "";
}

static uint64_t frame_link_address(ph_host *host, ph_frame_id id)
{
    return frames_link_address_of(session_of(host)->frames, frame_to_name(host, id, "frame_link_address"));
}

static uint64_t read_code(ph_host *host, ph_module_id id, uint64_t address, void *bytes, uint64_t count)
{
    services_of(host)->aspects |= ASPECT_NAMES;
    const struct module *owner = checked_module(host, id, "read_code");
    if (!count || !host_check_pointer(host, bytes, "read_code") || owner->kind == MODULE_NONE)
        return 0;
    const struct bytes code = symbolizer_code(session_of(host)->symbolizer, owner, address);
    if (code.size)
        memcpy(bytes, code.data, MIN(count, code.size));
    return MIN(count, code.size);
}

void offer_lookups(ph_host *host)
{
    host->recording = recording;
    host->feature = feature;
    host->event_count = event_count;
    host->event = event;
    host->record_origin = record_origin;
    host->record_is_kept = record_is_kept;
    host->thread = thread;
    host->find_thread = find_thread;
    host->comm_name = comm_name;
    host->module = module;
    host->symbol = symbol;
    host->frame = frame;
    host->sample_frame = sample_frame;
    host->address_frame = address_frame;
    host->sample_stack = sample_stack;
    host->stack_frames = stack_frames;
    host->stack_end = stack_end;
    host->sample_addresses = sample_addresses;
    host->frame_symbol = frame_symbol;
    host->frame_perf_symbol = frame_perf_symbol;
    host->frame_inlines = frame_inlines;
    host->frame_source = frame_source;
    host->frame_link_address = frame_link_address;
    host->read_code = read_code;
    host->frame_perf_source_file = frame_perf_source_file;
}
