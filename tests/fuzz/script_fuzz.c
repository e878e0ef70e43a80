/* What the `script` plugin parses by itself: feature sections, records without a typed slot, payloads and -F.
 * The first byte of the input picks which, and a stand-in host serves the rest. */
#include <malloc.h>

#include "fuzz.h"

/* NOLINTBEGIN(bugprone-suspicious-include): a plugin is a module, which cannot be linked. */
#include "../../examples/script/attrs.c"
#include "../../examples/script/branches.c"
#include "../../examples/script/dialect.c"
#include "../../examples/script/fields.c"
#include "../../examples/script/fitting.c"
#include "../../examples/script/header.c"
#include "../../examples/script/header_bpf.c"
#include "../../examples/script/lead.c"
#include "../../examples/script/memory.c"
#include "../../examples/script/payloads.c"
#include "../../examples/script/places.c"
#include "../../examples/script/records.c"
#include "../../examples/script/registers.c"
#include "../../examples/script/samples.c"
/* NOLINTEND(bugprone-suspicious-include) */

enum { MOST_ALLOCATIONS = 64, EVENT_COUNT = 4 };

struct stand_in {
    ph_host host;
    ph_output output;
    ph_recording recording;
    uint32_t feature_bit;
    struct reader input;
    void *allocations[MOST_ALLOCATIONS];
    char text[PH_OUTPUT_ROOM];
};

static void stand_in_make_room(ph_host *host, uint64_t bytes)
{
    if (bytes > PH_OUTPUT_ROOM)
        abort();
    /* Just enough, so that a write past the room runs off the end of the allocation. */
    host->output->cursor = host->output->end - bytes;
}

static void stand_in_write(ph_host *host, const void *bytes, uint64_t count)
{
    memcpy(((struct stand_in *)host)->text, bytes, count < PH_OUTPUT_ROOM ? count : PH_OUTPUT_ROOM);
}

static void *stand_in_resize(ph_host *host, void *memory, uint64_t bytes)
{
    void **slot = ((struct stand_in *)host)->allocations;
    while (*slot != memory)
        slot++;
    void *moved = bytes ? calloc(1, bytes) : NULL;
    if (moved && memory)
        memcpy(moved, memory, bytes < malloc_usable_size(memory) ? bytes : malloc_usable_size(memory));
    free(memory);
    return *slot = moved;
}

static ph_status stand_in_fail(ph_host *host, ph_status status, const char *message)
{
    return status;
}

static const ph_recording *stand_in_recording(ph_host *host)
{
    return &((struct stand_in *)host)->recording;
}

/* The BPF types are the input's second half, so that programs can refer to them. */
static const uint8_t *stand_in_feature(ph_host *host, uint32_t bit, uint64_t *size)
{
    const struct stand_in *self = (struct stand_in *)host;
    const size_t skipped = bit == self->feature_bit ? 0 : self->input.left / 2;
    *size = self->input.left - skipped;
    return bit == self->feature_bit || bit == FEATURE_BPF_TYPES ? self->input.at + skipped : NULL;
}

static uint32_t stand_in_event_count(ph_host *host)
{
    return EVENT_COUNT;
}

static const ph_event *stand_in_event(ph_host *host, ph_event_id id)
{
    static const uint8_t attr[256];
    static const ph_event event = {.name = "event", .attr = attr};
    if (id >= EVENT_COUNT)
        abort();
    return &event;
}

static const ph_sample *stand_in_origin(ph_host *host)
{
    static const ph_sample origin = {.pid = -1, .tid = -1, .cpu = -1};
    return &origin;
}

static uint32_t stand_in_is_kept(ph_host *host)
{
    return 1;
}

static uint32_t stand_in_find_thread(ph_host *host, int32_t tid, ph_thread_id *thread)
{
    return 0;
}

static ph_frame_id stand_in_address_frame(ph_host *host, const ph_sample *sample, uint64_t address)
{
    return PH_UNKNOWN;
}

static ph_symbol_id stand_in_symbol(ph_host *host, ph_frame_id frame)
{
    return PH_UNKNOWN;
}

static void try_payloads(struct script *script, struct reader input, ph_host *host)
{
    const ph_event event = {.config = read_number(&input, 1)};
    const ph_sample sample = {.raw = input.at, .raw_size = (uint32_t)input.left};
    print_synthesized(&event, &sample, host);
    print_bpf_output(&sample, host);
    const uint64_t value = read_u64(&input);
    print_data_source(&script->data_sources, script->dialect, value, host);
    print_page_size(value, host);
    print_branch_flags(script->dialect, (uint32_t)value, host);
    print_outcome(script->dialect, value, host);
}

static void try_input(struct script *script, unsigned choice, struct reader input, ph_host *host)
{
    enum { RECORD = KNOWN_FEATURES, PAYLOADS, FIELD_LIST };
    ph_text list = {0};
    ph_text_write(host, &list, input.at, input.left);
    if (choice < KNOWN_FEATURES)
        print_file_features(host);
    else if (choice == RECORD)
        on_raw_record(script, input.at, (uint32_t)input.left, host);
    else if (choice == PAYLOADS)
        try_payloads(script, input, host);
    else if (choice == FIELD_LIST && fields_choose(&script->fields, ph_text_string(host, &list), host) == PH_CONTINUE)
        fields_fit_header(&script->fields, host);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { CHOICE_MASK = 63, SWAPPED = 64 };
    if (!size)
        return 0;
    struct stand_in *self = calloc(1, sizeof *self);
    struct script *script = calloc(1, sizeof *script);
    self->host = (ph_host){.output = &self->output,
                           .make_room = stand_in_make_room,
                           .write = stand_in_write,
                           .resize = stand_in_resize,
                           .fail = stand_in_fail,
                           .recording = stand_in_recording,
                           .feature = stand_in_feature,
                           .event_count = stand_in_event_count,
                           .event = stand_in_event,
                           .record_origin = stand_in_origin,
                           .record_is_kept = stand_in_is_kept,
                           .find_thread = stand_in_find_thread,
                           .address_frame = stand_in_address_frame,
                           .frame_perf_symbol = stand_in_symbol};
    self->output = (ph_output){self->text + sizeof self->text, self->text + sizeof self->text};
    self->recording.flags = data[0] & SWAPPED ? PH_RECORDING_SWAPPED : 0;
    self->feature_bit = data[0] & CHOICE_MASK;
    self->input = (struct reader){.at = data + 1, .left = size - 1};
    script->shown = ~0U;
    choose_dialect(size % 2 ? "6.1" : "7.2", &script->dialect, &self->host);
    script->leads.dialect = script->places.dialect = script->dialect;
    fields_init(&script->fields, script->dialect, true);
    try_input(script, data[0] & CHOICE_MASK, self->input, &self->host);
    for (size_t i = 0; i < MOST_ALLOCATIONS; i++)
        free(self->allocations[i]);
    free(script);
    free(self);
    return 0;
}
