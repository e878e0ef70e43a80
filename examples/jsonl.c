/* One JSON object for each sample. Each name and each frequent frame is formatted once, and copied from then on. */
#include <perfhost/plugin.h>

/* A part of `pieces`. Its length is 0 until it is made. */
struct piece {
    size_t offset;
    size_t length;
};

typedef PH_TABLE(struct piece) piece_table;

enum { UNSEEN, SEEN_ONCE, FIRST_FREQUENT };

struct task {
    ph_event_id event;
    ph_comm_id comm;
    int32_t pid;
    int32_t tid;
};

/* The start of a line. */
struct recent_task {
    struct task task;
    ph_text text;
};

enum { RECENT_TASKS = 1024 };

struct jsonl {
    bool with_stack;
    bool names_only;
    bool with_lines;
    ph_text pieces;
    bool is_one_of_several;
    bool has_printed;
    struct piece recording;
    piece_table events;
    piece_table comms;
    piece_table symbols;
    piece_table modules;
    /* By frame: SEEN_ONCE, or else an index of `frequent_frames` plus FIRST_FREQUENT. */
    PH_TABLE(uint32_t) frames;
    piece_table frequent_frames;
    ph_text scratch;
    struct recent_task recent_tasks[RECENT_TASKS];
};

static struct piece name_piece(struct jsonl *self, ph_host *host, struct piece *piece, const char *name)
{
    if (!piece->length) {
        piece->offset = self->pieces.length;
        ph_text_add_escaped(host, &self->pieces, PH_AS_JSON, name);
        piece->length = self->pieces.length - piece->offset;
    }
    return *piece;
}

static void print_piece(const struct jsonl *self, ph_host *host, struct piece piece)
{
    ph_write(host, self->pieces.bytes + piece.offset, piece.length);
}

static void print_name(struct jsonl *self, ph_host *host, struct piece *piece, const char *name)
{
    print_piece(self, host, name_piece(self, host, piece, name));
}

static void print_scratch(struct jsonl *self, ph_host *host)
{
    ph_write(host, self->scratch.bytes, self->scratch.length);
    self->scratch.length = 0;
}

/* `before` is all the punctuation before the value, with its key. */
static inline void print_number(ph_host *host, const char *before, uint64_t value)
{
    ph_print(host, before);
    ph_print_unsigned(host, value);
}

/* As a string, since many readers round numbers past 2^53. */
static inline void print_address(ph_host *host, const char *before, uint64_t value)
{
    ph_print(host, before);
    ph_print(host, "\"0x");
    ph_print_hex(host, value);
    ph_print_char(host, '"');
}

static inline void print_word(ph_host *host, const char *before, const char *word)
{
    ph_print(host, before);
    ph_print_char(host, '"');
    ph_print(host, word);
    ph_print_char(host, '"');
}

static void add_signed(ph_host *host, ph_text *text, const char *before, int64_t value)
{
    ph_text_add(host, text, before);
    text->length = (size_t)(ph_format_signed(ph_text_room(host, text, PH_NUMBER_SIZE), value) - text->bytes);
}

static void add_name(struct jsonl *self, ph_host *host, ph_text *text, struct piece *known, const char *name)
{
    const struct piece piece = name_piece(self, host, known, name);
    ph_text_write(host, text, self->pieces.bytes + piece.offset, piece.length);
}

/* Adds to the scratch text. */
static void add_frame(struct jsonl *self, ph_host *host, ph_frame_id id)
{
    ph_text *text = &self->scratch;
    const ph_symbol_id symbol = host->frame_symbol(host, id);
    if (!self->names_only)
        ph_text_add(host, text, "{\"function\":");
    add_name(self, host, text, PH_ROW(host, &self->symbols, symbol), host->symbol(host, symbol)->name);
    if (self->names_only)
        return;
    const ph_frame *frame = host->frame(host, id);
    ph_text_add(host, text, ",\"module\":");
    add_name(self, host, text, PH_ROW(host, &self->modules, frame->module), host->module(host, frame->module)->path);
    ph_text_add(host, text, ",\"address\":\"0x");
    text->length = (size_t)(ph_format_hex(ph_text_room(host, text, PH_NUMBER_SIZE), frame->address) - text->bytes);
    ph_text_add_char(host, text, '"');
    if (frame->flags & PH_FRAME_KERNEL)
        ph_text_add(host, text, ",\"kernel\":true");
    if (frame->flags & PH_FRAME_INLINED)
        ph_text_add(host, text, ",\"inlined\":true");
    const ph_source *source = self->with_lines ? host->frame_source(host, id) : NULL;
    if (source && source->file[0]) {
        ph_text_add(host, text, ",\"file\":");
        ph_text_add_escaped(host, text, PH_AS_JSON, source->file);
        ph_text_printf(host, text, ",\"line\":%" PRIu32, source->line);
    }
    ph_text_add_char(host, text, '}');
}

/* In a large program most frames come only once, and are not worth keeping. */
static void print_frame(struct jsonl *self, ph_host *host, ph_frame_id id)
{
    uint32_t *known = PH_ROW(host, &self->frames, id);
    if (*known >= FIRST_FREQUENT) {
        print_piece(self, host, self->frequent_frames.rows[*known - FIRST_FREQUENT]);
        return;
    }
    add_frame(self, host, id);
    if (*known == SEEN_ONCE) {
        *PH_APPEND(host, &self->frequent_frames) = (struct piece){self->pieces.length, self->scratch.length};
        ph_text_write(host, &self->pieces, self->scratch.bytes, self->scratch.length);
    }
    *known = *known == UNSEEN ? SEEN_ONCE : (uint32_t)self->frequent_frames.count - 1 + FIRST_FREQUENT;
    print_scratch(self, host);
}

static void print_stack(struct jsonl *self, const ph_sample *sample, ph_host *host)
{
    const ph_stack_id stack = host->sample_stack(host, sample);
    uint32_t count;
    const ph_frame_id *frames = host->stack_frames(host, stack, 0, &count);
    ph_print(host, ",\"stack\":[");
    for (uint32_t at = 0; at < count; at++) {
        if (at)
            ph_print_char(host, ',');
        print_frame(self, host, frames[at]);
    }
    ph_print_char(host, ']');
    const uint32_t end = host->stack_end(host, stack);
    if (end != PH_END_AS_RECORDED)
        print_word(host, ",\"stack_end\":", ph_stack_end_name(end));
}

static void print_plain_fields(const ph_sample *sample, ph_host *host)
{
    static const struct plain_field {
        uint64_t bits;
        const char *before;
        size_t offset;
        bool is_address;
    } plain_fields[] = {
#define FIELD(bits, member, is_address) {bits, ",\"" #member "\":", offsetof(ph_sample, member), is_address}
        FIELD(PH_FIELD_IP, ip, true),
        FIELD(PH_FIELD_ADDR, addr, true),
        FIELD(PH_FIELD_PHYS_ADDR, phys_addr, true),
        FIELD(PH_FIELD_ID | PH_FIELD_IDENTIFIER, id, false),
        FIELD(PH_FIELD_STREAM_ID, stream_id, false),
        FIELD(PH_FIELD_WEIGHT | PH_FIELD_WEIGHT_STRUCT, weight, false),
        FIELD(PH_FIELD_DATA_SRC, data_src, true),
        FIELD(PH_FIELD_TRANSACTION, transaction, true),
        FIELD(PH_FIELD_CGROUP, cgroup, false),
        FIELD(PH_FIELD_DATA_PAGE_SIZE, data_page_size, false),
        FIELD(PH_FIELD_CODE_PAGE_SIZE, code_page_size, false),
        FIELD(PH_FIELD_STACK_USER, user_stack_size, false),
        FIELD(PH_FIELD_AUX, aux_size, false),
        FIELD(PH_FIELD_READ, time_enabled, false),
        FIELD(PH_FIELD_READ, time_running, false),
#undef FIELD
    };
#pragma GCC unroll 16
    for (size_t at = 0; at < sizeof plain_fields / sizeof *plain_fields; at++) {
        const struct plain_field *field = &plain_fields[at];
        if (!(sample->fields & field->bits))
            continue;
        const uint64_t value = *(const uint64_t *)((const char *)sample + field->offset);
        if (field->is_address)
            print_address(host, field->before, value);
        else
            print_number(host, field->before, value);
    }
    if (sample->fields & PH_FIELD_WEIGHT_STRUCT) {
        print_number(host, ",\"weight2\":", sample->weight2);
        print_number(host, ",\"weight3\":", sample->weight3);
    }
    if (sample->branch_flags)
        print_number(host, ",\"branch_flags\":", sample->branch_flags);
}

static void print_registers(ph_host *host, const char *before, const ph_registers *registers)
{
    if (!registers->values)
        return;
    ph_print(host, before);
    const uint64_t *value = registers->values;
    for (uint64_t left = registers->mask; left; left &= left - 1) {
        print_number(host, left == registers->mask ? "\"" : ",\"", (uint64_t)__builtin_ctzll(left));
        print_address(host, "\":", *value++);
    }
    ph_print_char(host, '}');
}

static void print_branches(const ph_sample *sample, ph_host *host)
{
    enum { MISPREDICTED = 1, CYCLES_SHIFT = 4 };
    ph_print(host, ",\"branches\":[");
    for (uint32_t at = 0; at < sample->branch_count; at++) {
        const ph_branch *branch = &sample->branches[at];
        print_address(host, at ? ",{\"from\":" : "{\"from\":", branch->from);
        print_address(host, ",\"to\":", branch->to);
        ph_print(host, branch->details & MISPREDICTED ? ",\"mispredicted\":true" : ",\"mispredicted\":false");
        print_number(host, ",\"cycles\":", (uint16_t)(branch->details >> CYCLES_SHIFT));
        print_number(host, ",\"flags\":", branch->details);
        ph_print_char(host, '}');
    }
    ph_print_char(host, ']');
}

static void print_reads(struct jsonl *self, const ph_sample *sample, ph_host *host)
{
    ph_print(host, ",\"reads\":[");
    for (uint32_t at = 0; at < sample->read_count; at++) {
        const ph_event_id event = sample->reads[at].event;
        ph_print(host, at ? ",{\"event\":" : "{\"event\":");
        print_name(self, host, PH_ROW(host, &self->events, event), ph_event_name(host, event));
        print_number(host, ",\"value\":", sample->reads[at].value);
        ph_print_char(host, '}');
    }
    ph_print_char(host, ']');
}

static void print_trace_field(struct jsonl *self, const ph_sample *sample, ph_host *host, const ph_trace_field *field)
{
    ph_print_escaped(host, PH_AS_JSON, field->name);
    ph_print_char(host, ':');
    if (field->type == PH_TYPE_STRING) {
        ph_print_escaped(host, PH_AS_JSON, host->trace->read_string(host, field, sample));
    } else if (field->type == PH_TYPE_ARRAY) {
        ph_text_add_array(host, &self->scratch, host->trace->read_array(host, field, sample));
        print_scratch(self, host);
    } else if (ph_type_is_signed(field->type)) {
        ph_print_signed(host, (int64_t)host->trace->read_integer(host, field, sample));
    } else {
        ph_print_unsigned(host, host->trace->read_integer(host, field, sample));
    }
}

/* DuckDB takes its columns from the first lines, and drops the keys that come later. So the first line
 * has the fields of every event, as null where they are another's. */
static void print_other_events_fields(const ph_sample *sample, ph_host *host, bool follows_one)
{
    ph_dictionary names = {0};
    for (uint32_t turn = 0; turn <= host->event_count(host); turn++) {
        const ph_event_id event = turn ? turn - 1 : sample->event;
        for (uint32_t at = 0; at < host->trace->field_count(host, event); at++) {
            const ph_trace_field *field = host->trace->field_at(host, event, at);
            const uint32_t known = names.count;
            if (field->is_common || ph_dictionary_name_id(host, &names, field->name) < known || !turn)
                continue;
            ph_print(host, follows_one ? "," : "");
            ph_print_escaped(host, PH_AS_JSON, field->name);
            ph_print(host, ":null");
            follows_one = true;
        }
    }
}

static bool has_tracepoints(ph_host *host)
{
    for (ph_event_id event = 0; event < host->event_count(host); event++)
        if (host->trace->field_count(host, event))
            return true;
    return false;
}

static void print_payload(struct jsonl *self, const ph_sample *sample, ph_host *host)
{
    const uint32_t count = host->trace->field_count(host, sample->event);
    if (count == 0 && sample->fields & PH_FIELD_RAW) {
        ph_print(host, ",\"raw\":\"");
        ph_text_add_hex(host, &self->scratch, sample->raw, sample->raw_size);
        print_scratch(self, host);
        ph_print_char(host, '"');
    }
    const bool has_fields = count && sample->fields & PH_FIELD_RAW;
    if (!has_fields && (self->has_printed || !has_tracepoints(host)))
        return;
    ph_print(host, ",\"fields\":{");
    uint32_t printed = 0;
    for (uint32_t at = 0; has_fields && at < count; at++) {
        const ph_trace_field *field = host->trace->field_at(host, sample->event, at);
        if (field->is_common)
            continue;
        if (printed++)
            ph_print_char(host, ',');
        print_trace_field(self, sample, host, field);
    }
    if (!self->has_printed)
        print_other_events_fields(sample, host, printed);
    ph_print_char(host, '}');
}

static void print_task(struct jsonl *self, const ph_sample *sample, ph_host *host)
{
    const struct task task = {sample->event, sample->comm, sample->pid, sample->tid};
    struct recent_task *recent = &self->recent_tasks[((uint32_t)task.tid * 4 + task.event) % RECENT_TASKS];
    ph_text *text = &recent->text;
    if (!text->length || memcmp(&task, &recent->task, sizeof task) != 0) {
        recent->task = task;
        text->length = 0;
        ph_text_add(host, text, "{\"event\":");
        add_name(self, host, text, PH_ROW(host, &self->events, task.event), ph_event_name(host, task.event));
        ph_text_add(host, text, ",\"comm\":");
        add_name(self, host, text, PH_ROW(host, &self->comms, task.comm), host->comm_name(host, task.comm));
        add_signed(host, text, ",\"pid\":", task.pid);
        add_signed(host, text, ",\"tid\":", task.tid);
    }
    ph_write(host, text->bytes, text->length);
}

static void print_origin(struct jsonl *self, const ph_sample *sample, ph_host *host)
{
    print_task(self, sample, host);
    if (sample->fields & PH_FIELD_TIME)
        print_number(host, ",\"time\":", sample->time);
    else
        ph_print(host, ",\"time\":null");
    print_number(host, ",\"period\":", sample->period);
    if (sample->cpu >= 0)
        print_number(host, ",\"cpu\":", (uint64_t)sample->cpu);
    print_word(host, ",\"mode\":", ph_mode_name(sample->mode));
    if (self->is_one_of_several) {
        ph_print(host, ",\"recording\":");
        print_name(self, host, &self->recording, host->recording(host)->path);
    }
}

static ph_status on_sample(struct jsonl *self, const ph_sample *sample, ph_host *host)
{
    print_origin(self, sample, host);
    print_plain_fields(sample, host);
    print_registers(host, ",\"user_registers\":{", &sample->user_registers);
    print_registers(host, ",\"interrupt_registers\":{", &sample->interrupt_registers);
    if (sample->fields & PH_FIELD_BRANCH_STACK)
        print_branches(sample, host);
    if (sample->fields & PH_FIELD_READ)
        print_reads(self, sample, host);
    if (sample->fields & PH_FIELD_RAW || !self->has_printed)
        print_payload(self, sample, host);
    self->has_printed = true;
    if (self->with_stack)
        print_stack(self, sample, host);
    ph_print(host, "}\n");
    return PH_CONTINUE;
}

static ph_status on_configure(struct jsonl *self, ph_host *host)
{
    self->with_stack = !ph_option_is(host, "stack", "none");
    if (self->with_stack)
        host->declare_fields(host, 0, PH_FIELD_CALLCHAIN);
    self->names_only = ph_option_is(host, "stack", "names");
    self->with_lines = ph_option_flag(host, "lines");
    if (self->with_lines && !ph_option_is(host, "stack", "frames"))
        return ph_fail_as(host, PH_USAGE_ERROR, "--lines adds to each frame, so it needs --stack frames.");
    return PH_CONTINUE;
}

static ph_status on_begin(struct jsonl *self, ph_host *host)
{
    self->is_one_of_several = host->recording(host)->flags & PH_RECORDING_ONE_OF_SEVERAL;
    return PH_CONTINUE;
}

PH_PLUGIN(struct jsonl, .name = "jsonl", .summary = "One JSON object for each sample, for jq, DuckDB and pandas",
          .flags = PH_PLUGIN_USES_SYMBOLS | PH_PLUGIN_APPENDS,
          .options = PH_OPTIONS(PH_CHOICE("stack", "frames|names|none", "What `stack` holds",
                                          .default_value = "frames"),
                                PH_FLAG("lines", "Give each frame its file and line")),
          .configure = on_configure, .begin = on_begin, .sample = on_sample);
