/* The text of places in code and of whole stacks. */
#include "places.h"

#include "columns.h"

enum {
    POOL_LIMIT = 24 << 20,
    /* A longer text is printed without being kept. */
    LONGEST_PIECE = 1 << 20,
    /* Rare callers are put together from their lines faster than they are kept. */
    SIGHTINGS_TO_KEEP = 4,
    /* Roughly what a dictionary spends beside the key itself. */
    BYTES_FOR_A_KEY = 48,
};

struct text_view {
    const char *bytes;
    size_t length;
};

void places_note_mapping(struct places *places, const ph_mmap_record *record, ph_host *host)
{
    if (!(host->module(host, record->module)->flags & PH_MODULE_KERNEL))
        return;
    if (strncmp(record->path, "[kernel.kallsyms", strlen("[kernel.kallsyms")) == 0) {
        places->kernel = record->module;
        places->kernel_start = record->start;
        places->kernel_end = record->start || record->length ? record->start + record->length : UINT64_MAX;
    } else if (record->module != places->kernel) {
        *PH_ROW(host, &places->module_biases, record->module) = -record->start;
    }
}

uint64_t place_offset(const struct places *places, const ph_frame *frame)
{
    return frame->address +
           (frame->module < places->module_biases.count ? places->module_biases.rows[frame->module] : 0);
}

static void add_hex(ph_text *text, uint64_t value, unsigned width, ph_host *host)
{
    char *room = ph_text_room(host, text, COLUMN_ROOM);
    text->length += (size_t)(put_hex(room, value, width) - room);
}

static const ph_symbol *symbol_of(ph_frame_id frame, ph_host *host)
{
    return host->symbol(host, host->frame_perf_symbol(host, frame));
}

static void add_symbol(ph_text *text, field_set fields, const ph_frame *frame, ph_host *host)
{
    const ph_symbol *symbol = symbol_of(frame->id, host);
    ph_text_add(host, text, symbol->name);
    if (fields & FIELD_SYMOFF && symbol->id != PH_UNKNOWN) {
        ph_text_add(host, text, "+0x");
        add_hex(text, frame->address - symbol->start, 0, host);
    }
}

static void add_module(ph_text *text, field_set fields, const ph_frame *frame, ph_host *host)
{
    const ph_module *module = host->module(host, frame->module);
    ph_text_add_char(host, text, '(');
    ph_text_add(host, text, module->path);
    if (fields & FIELD_DSOFF && module->id != PH_UNKNOWN &&
        !(module->flags & (PH_MODULE_KERNEL | PH_MODULE_JIT | PH_MODULE_ANONYMOUS))) {
        ph_text_add(host, text, "+0x");
        add_hex(text, frame->address, 0, host);
    }
    ph_text_add_char(host, text, ')');
}

/* perf calls /tmp/perf-12.map "[JIT] tid 12". */
static void add_short_name(ph_text *text, const ph_module *module, ph_host *host)
{
    if (module->flags & PH_MODULE_JIT && module->flags & PH_MODULE_ANONYMOUS)
        ph_text_printf(host, text, "[JIT] tid %ld",
                       strtol(module->name + strcspn(module->name, "0123456789"), NULL, 10));
    else
        ph_text_add(host, text, module->name);
}

static void add_source_line(const struct places *places, ph_text *text, const ph_frame *frame, ph_host *host)
{
    if (frame->module == PH_UNKNOWN)
        return;
    const ph_module *module = host->module(host, frame->module);
    const char *file = module->flags & PH_MODULE_VDSO ? NULL : host->frame_perf_source_file(host, frame->id);
    if (!file) {
        const uint64_t link_address = host->frame_link_address(host, frame->id);
        ph_text_add(host, text, "\n  ");
        add_short_name(text, module, host);
        ph_text_printf(host, text, "[%" PRIx64 "]", link_address ? link_address : place_offset(places, frame));
    } else if (*file) {
        const char *slash = places->full_source_paths ? NULL : strrchr(file, '/');
        ph_text_printf(host, text, "\n  %s:%" PRIu32, slash ? slash + 1 : file,
                       host->frame_source(host, frame->id)->line);
    }
}

static const char *gap_before_module(const struct places *places, enum place_form form)
{
    return form == FORM_IN_BRANCH ? places->dialect->gap_in_branch : " ";
}

static void format_place(struct places *places, enum place_form form, field_set fields, ph_frame_id id, ph_host *host)
{
    ph_text *text = &places->frame_text;
    const ph_frame *frame = host->frame(host, id);
    const bool is_inlined = frame->flags & PH_FRAME_INLINED;
    text->length = 0;
    if (form == FORM_FRAME_LINE && fields & FIELD_IP) {
        ph_text_add_char(host, text, '\t');
        add_hex(text, frame->address, WIDE_COLUMN, host);
    }
    if (fields & FIELD_SYM) {
        ph_text_add(host, text, form == FORM_IN_BRANCH ? "" : " ");
        add_symbol(text, fields, frame, host);
    }
    if (fields & FIELD_DSO && !is_inlined) {
        ph_text_add(host, text, gap_before_module(places, form));
        add_module(text, fields, frame, host);
    }
    if (fields & FIELD_SRCLINE)
        add_source_line(places, text, frame, host);
    if (is_inlined)
        ph_text_add(host, text, " (inlined)");
    if (form == FORM_FRAME_LINE)
        ph_text_add_char(host, text, '\n');
}

/* No piece may be in use. */
static void forget_all_if_full(struct places *places)
{
    if (places->pool.length + places->callers.keys.length + places->callers.count * (size_t)BYTES_FOR_A_KEY <
        POOL_LIMIT)
        return;
    for (field_set fields = 0; fields <= PLACE_FIELDS; fields++) {
        for (int form = 0; form < FORM_COUNT; form++)
            places->pieces[form][fields].count = 0;
        places->stacks[fields].count = 0;
    }
    ph_dictionary_clear(&places->callers);
    places->pool.length = 0;
}

static void remember(struct places *places, piece_table *table, uint32_t id, const ph_text *text, ph_host *host)
{
    if (text->length > LONGEST_PIECE || places->pool.length >= POOL_LIMIT)
        return;
    const uint32_t start = (uint32_t)places->pool.length;
    ph_text_write(host, &places->pool, text->bytes, text->length);
    *PH_ROW(host, table, id) = (struct piece){start, (uint32_t)places->pool.length + 1};
}

static inline struct text_view text_of(const struct places *places, struct piece piece)
{
    return (struct text_view){places->pool.bytes + piece.start, piece.limit - 1 - piece.start};
}

static inline void print_piece(const struct places *places, struct piece piece, ph_host *host)
{
    const struct text_view view = text_of(places, piece);
    ph_write(host, view.bytes, view.length);
}

static inline struct piece recall(const piece_table *table, uint32_t id)
{
    return id < table->count ? table->rows[id] : (struct piece){0};
}

/* Valid until the next call. */
static inline struct text_view place_text(struct places *places, enum place_form form, field_set fields,
                                          ph_frame_id frame, ph_host *host)
{
    piece_table *table = &places->pieces[form][fields & PLACE_FIELDS];
    const struct piece known = recall(table, frame);
    if (known.limit)
        return text_of(places, known);
    format_place(places, form, fields, frame, host);
    remember(places, table, frame, &places->frame_text, host);
    return (struct text_view){places->frame_text.bytes, places->frame_text.length};
}

void print_place(struct places *places, enum place_form form, field_set fields, ph_frame_id frame, ph_host *host)
{
    forget_all_if_full(places);
    const struct text_view view = place_text(places, form, fields, frame, host);
    ph_write(host, view.bytes, view.length);
}

bool kernel_claims(const struct places *places, const ph_sample *sample, uint64_t address, ph_frame_id frame,
                   ph_host *host)
{
    return sample->mode == PH_MODE_KERNEL && address >= places->kernel_start && address < places->kernel_end &&
           !(host->module(host, host->frame(host, frame)->module)->flags & PH_MODULE_KERNEL);
}

void print_address_place(struct places *places, enum place_form form, field_set fields, const ph_sample *sample,
                         uint64_t address, ph_host *host)
{
    const ph_frame_id frame = address_frame(sample, address, host);
    if (!kernel_claims(places, sample, address, frame, host)) {
        print_place(places, form, fields, frame, host);
        return;
    }
    print_place(places, form, fields & FIELD_SYM, PH_UNKNOWN, host);
    if (fields & FIELD_DSO)
        ph_printf(host, "%s(%s)", gap_before_module(places, form), host->module(host, places->kernel)->path);
}

static bool ends_call_graph(struct places *places, ph_frame_id frame, ph_host *host)
{
    for (uint32_t id = 0; id < places->last_functions.count; id++) {
        const ph_symbol *symbol = symbol_of(frame, host);
        if (symbol->id != PH_UNKNOWN && strcmp(symbol->name, ph_dictionary_name(&places->last_functions, id)) == 0)
            return true;
    }
    return false;
}

/* The frames that are printed. */
static const ph_frame_id *call_graph(struct places *places, ph_stack_id stack, uint32_t view, uint32_t *count,
                                     ph_host *host)
{
    const ph_frame_id *frames = host->stack_frames(host, stack, view, count);
    for (uint32_t at = 0; places->last_functions.count && at < *count; at++)
        if (ends_call_graph(places, frames[at], host))
            *count = at + 1;
    return frames;
}

/* Returns the piece that holds their text, if one does by now. */
static struct piece print_callers(struct places *places, field_set fields, const ph_frame_id *frames, uint32_t count,
                                  ph_host *host)
{
    piece_table *table = &places->pieces[FORM_CALLERS][fields];
    const uint32_t id = ph_dictionary_id(host, &places->callers, frames, count * sizeof *frames);
    struct piece *piece = PH_ROW(host, table, id);
    if (piece->limit) {
        print_piece(places, *piece, host);
        return *piece;
    }
    const bool is_kept = ++piece->start >= SIGHTINGS_TO_KEEP;
    ph_text *copy = &places->callers_text;
    copy->length = 0;
    for (uint32_t at = 0; at < count; at++) {
        const struct text_view line = place_text(places, FORM_FRAME_LINE, fields, frames[at], host);
        ph_write(host, line.bytes, line.length);
        if (is_kept && copy->length <= LONGEST_PIECE)
            ph_text_write(host, copy, line.bytes, line.length);
    }
    if (is_kept)
        remember(places, table, id, copy, host);
    return *piece;
}

static void print_new_stack(struct places *places, field_set fields, ph_stack_id stack, ph_host *host)
{
    uint32_t count;
    const ph_frame_id *frames = call_graph(places, stack, PH_VIEW_PERF, &count, host);
    if (count == 0)
        return;
    print_place(places, FORM_FRAME_LINE, fields, frames[0], host);
    const struct stack_pieces pieces = {recall(&places->pieces[FORM_FRAME_LINE][fields], frames[0]),
                                        print_callers(places, fields, frames + 1, count - 1, host)};
    if (pieces.leaf.limit && pieces.callers.limit)
        *PH_ROW(host, &places->stacks[fields], stack) = pieces;
}

void print_stack(struct places *places, field_set fields, ph_stack_id stack, ph_host *host)
{
    const stack_table *table = &places->stacks[fields & PLACE_FIELDS];
    if (stack >= table->count || !table->rows[stack].leaf.limit) {
        print_new_stack(places, fields & PLACE_FIELDS, stack, host);
        return;
    }
    print_piece(places, table->rows[stack].leaf, host);
    print_piece(places, table->rows[stack].callers, host);
}

void print_stack_at_run_time(struct places *places, field_set fields, const ph_sample *sample, ph_host *host)
{
    uint32_t count;
    const uint32_t view =
        places->dialect->inlines_in_chains && !(sample->fields & PH_FIELD_STACK_USER) ? 0 : PH_VIEW_PERF;
    const ph_frame_id *frames = call_graph(places, host->sample_stack(host, sample), view, &count, host);
    const uint64_t *addresses = host->sample_addresses(host, sample, view);
    for (uint32_t at = 0; at < count; at++) {
        ph_commit(host, put_hex(PUT_LITERAL(ph_room(host, COLUMN_ROOM), "\t"), addresses[at], WIDE_COLUMN));
        print_place(places, FORM_FRAME_LINE, fields & ~FIELD_IP, frames[at], host);
    }
}
