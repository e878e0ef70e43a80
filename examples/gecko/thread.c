/* One thread of a Gecko profile: its samples and markers, and its own tables of stacks, frames and strings. */
#include "timeline.h"

#define NO_PREFIX UINT32_MAX
enum { NANOSECONDS_PER_MILLISECOND = 1000000, FRACTION_DIGITS = 6, LONGEST_ROW = 4 * PH_NUMBER_SIZE };

static inline char *format_text(char *to, const char *text)
{
    // NOLINTNEXTLINE(bugprone-not-null-terminated-result): the row goes on.
    return (char *)memcpy(to, text, strlen(text)) + strlen(text);
}

static char *format_unless(char *to, uint32_t number, uint32_t none)
{
    return number == none ? format_text(to, "null") : ph_format_unsigned(to, number);
}

/* Makes room for a row of a table, and starts it. */
static char *start_row(ph_host *host, size_t index)
{
    char *to = ph_room(host, LONGEST_ROW);
    return index ? format_text(to, ",[") : format_text(to, "[");
}

static char *format_milliseconds(char *to, uint64_t nanoseconds)
{
    to = ph_format_unsigned(to, nanoseconds / NANOSECONDS_PER_MILLISECOND);
    /* A leading 1 keeps the fraction's zeros, and then gives way to the point. */
    ph_format_unsigned(to, NANOSECONDS_PER_MILLISECOND + nanoseconds % NANOSECONDS_PER_MILLISECOND);
    *to = '.';
    return to + 1 + FRACTION_DIGITS;
}

void print_milliseconds(ph_host *host, uint64_t nanoseconds)
{
    ph_commit(host, format_milliseconds(ph_room(host, LONGEST_ROW), nanoseconds));
}

static uint32_t location_for(ph_host *host, struct thread_writer *writer, const char *text)
{
    writer->escaped.length = 0;
    ph_text_add_escaped(host, &writer->escaped, PH_AS_JSON, text);
    return ph_dictionary_id(host, &writer->locations, writer->escaped.bytes, writer->escaped.length);
}

static uint32_t string_row(ph_host *host, struct thread_writer *writer, uint32_t location)
{
    struct row_in_thread *known = PH_ROW(host, &writer->string_rows, location);
    if (known->turn != writer->turn) {
        *known = (struct row_in_thread){writer->turn, (uint32_t)writer->tables.strings.count};
        *PH_APPEND(host, &writer->tables.strings) = location;
    }
    return known->row;
}

static uint32_t place_id(ph_host *host, struct thread_writer *writer, struct place place)
{
    return ph_dictionary_id(host, &writer->places, &place, sizeof place);
}

static struct place place_at(const struct thread_writer *writer, uint32_t id)
{
    return *(const struct place *)ph_dictionary_key(&writer->places, id);
}

static uint32_t frame_row(ph_host *host, struct thread_writer *writer, uint32_t place)
{
    if (writer->tables.is_idle)
        place = place_id(host, writer,
                         (struct place){place_at(writer, place).location, place_at(writer, place).line, CATEGORY_IDLE});
    struct row_in_thread *known = PH_ROW(host, &writer->frame_rows, place);
    if (known->turn != writer->turn) {
        *known = (struct row_in_thread){writer->turn, (uint32_t)writer->tables.frames.count};
        *PH_APPEND(host, &writer->tables.frames) = place;
        string_row(host, writer, place_at(writer, place).location);
    }
    return known->row;
}

/* The profiler takes the library to end at the first ')'. */
static void add_library(ph_host *host, ph_text *text, const char *path)
{
    ph_text_add(host, text, " (in ");
    for (; *path; path++)
        ph_text_add_char(host, text, (char)(*path == '(' ? '[' : *path == ')' ? ']' : *path));
    ph_text_add_char(host, text, ')');
}

static uint32_t location_of(ph_host *host, struct thread_writer *writer, const ph_frame *frame)
{
    /* A symbol has one module, but frames of any module may lack a symbol. */
    const ph_symbol_id symbol = host->frame_symbol(host, frame->id);
    uint32_t *known = symbol == PH_UNKNOWN ? PH_ROW(host, &writer->nameless_locations, frame->module)
                                           : PH_ROW(host, &writer->location_of_symbol, symbol);
    if (!*known) {
        writer->scratch.length = 0;
        ph_text_add(host, &writer->scratch, ph_symbol_name(host, symbol));
        if (frame->module != PH_UNKNOWN)
            add_library(host, &writer->scratch, host->module(host, frame->module)->path);
        *PH_ROW(host, &writer->modules, frame->module) = true;
        *known = location_for(host, writer, ph_text_string(host, &writer->scratch)) + 1;
    }
    return *known - 1;
}

static uint32_t place_of(ph_host *host, struct thread_writer *writer, ph_frame_id id)
{
    uint32_t *known = PH_ROW(host, &writer->place_of_frame, id);
    if (!*known) {
        const ph_frame *frame = host->frame(host, id);
        const struct place place = {location_of(host, writer, frame), host->frame_source(host, id)->line,
                                    frame->flags & PH_FRAME_KERNEL ? CATEGORY_KERNEL : CATEGORY_USER};
        *known = place_id(host, writer, place) + 1;
    }
    return *known - 1;
}

/* Most frames are called from one stack only, so the first is kept with the frame, and the others in a dictionary. */
static uint32_t extend(ph_host *host, struct thread_writer *writer, uint32_t prefix, uint32_t place)
{
    struct thread_tables *tables = &writer->tables;
    const struct stack_row row = {prefix, frame_row(host, writer, place)};
    uint32_t *known = PH_ROW(host, &tables->first_stack_of_frame, row.frame);
    if (*known && tables->stacks.rows[*known - 1].prefix != prefix)
        known = PH_ROW(host, &tables->other_stacks, ph_dictionary_id(host, &tables->other_keys, &row, sizeof row));
    if (!*known) {
        *PH_APPEND(host, &tables->stacks) = row;
        *known = (uint32_t)tables->stacks.count;
    }
    return *known - 1;
}

static uint32_t stack_row(ph_host *host, struct thread_writer *writer, ph_stack_id stack)
{
    struct row_in_thread *known = PH_ROW(host, &writer->stack_rows, stack);
    if (known->turn == writer->turn)
        return known->row;
    uint32_t count;
    const ph_frame_id *frames = host->stack_frames(host, stack, 0, &count);
    uint32_t row = NO_PREFIX;
    if (!count || (writer->marks_truncated && ph_stack_end_is_cut(host->stack_end(host, stack)))) {
        const uint32_t mark = location_for(host, writer, count ? PH_TRUNCATED_NAME : "[unknown]");
        row = extend(host, writer, row, place_id(host, writer, (struct place){mark, 0, CATEGORY_USER}));
    }
    while (count--)
        row = extend(host, writer, row, place_of(host, writer, frames[count]));
    *known = (struct row_in_thread){writer->turn, row};
    return row;
}

static void write_samples(ph_host *host, struct thread_writer *writer, const struct track *track)
{
    ph_print(host, "\"samples\":{\"schema\":{\"stack\":0,\"time\":1,\"responsiveness\":2},\"data\":[");
    for (size_t at = 0; at < track->moments.count; at++) {
        const struct moment *moment = &track->moments.rows[at];
        const uint32_t row = stack_row(host, writer, moment->stack);
        char *to = format_text(ph_format_unsigned(start_row(host, at), row), ",");
        ph_commit(host, format_text(format_milliseconds(to, moment->time - writer->start_time), ",0]"));
    }
    ph_print(host, "]},\n");
}

static uint64_t clipped(const struct thread_writer *writer, uint64_t time)
{
    return (time < writer->start_time ? writer->start_time
            : time > writer->end_time ? writer->end_time
                                      : time) -
           writer->start_time;
}

static void write_markers(ph_host *host, struct thread_writer *writer, const struct track *track)
{
    ph_print(host, "\"markers\":{\"schema\":{\"name\":0,\"startTime\":1,\"endTime\":2,\"phase\":3,\"category\":4,"
                   "\"data\":5},\"data\":[");
    for (size_t at = 0, written = 0; at < track->markers.count; at++) {
        const struct marker *marker = &track->markers.rows[at];
        if (marker->end < writer->start_time || marker->start > writer->end_time)
            continue;
        ph_print(host, written++ ? ",[" : "[");
        ph_print_unsigned(host, string_row(host, writer, location_for(host, writer, marker->name)));
        ph_print_char(host, ',');
        print_milliseconds(host, clipped(writer, marker->start));
        ph_print_char(host, ',');
        print_milliseconds(host, clipped(writer, marker->end));
        /* The phase is 0 for an instant, and 1 for an interval. */
        ph_print(host, marker->text_length ? ",0,1,{\"type\":\"Tracepoint\",\"text\":" : ",1,2,{\"type\":\"OffCPU\"");
        if (marker->text_length)
            ph_write(host, track->texts.bytes + marker->text, marker->text_length);
        ph_print(host, "}]");
    }
    ph_print(host, "]},\n");
}

static void write_tables(ph_host *host, const struct thread_writer *writer)
{
    const struct thread_tables *tables = &writer->tables;
    ph_print(host, "\"stackTable\":{\"schema\":{\"prefix\":0,\"frame\":1},\"data\":[");
    for (size_t at = 0; at < tables->stacks.count; at++) {
        char *to = format_unless(start_row(host, at), tables->stacks.rows[at].prefix, NO_PREFIX);
        to = ph_format_unsigned(format_text(to, ","), tables->stacks.rows[at].frame);
        ph_commit(host, format_text(to, "]"));
    }
    ph_print(host, "]},\n\"frameTable\":{\"schema\":{\"location\":0,\"relevantForJS\":1,\"innerWindowID\":2,"
                   "\"implementation\":3,\"line\":4,\"column\":5,\"category\":6,\"subcategory\":7},\"data\":[");
    for (size_t at = 0; at < tables->frames.count; at++) {
        const struct place place = place_at(writer, tables->frames.rows[at]);
        char *to = ph_format_unsigned(start_row(host, at), writer->string_rows.rows[place.location].row);
        to = format_unless(format_text(to, ",false,0,null,"), place.line, 0);
        to = ph_format_unsigned(format_text(to, ",null,"), place.category);
        ph_commit(host, format_text(to, ",0]"));
    }
    ph_print(host, "]},\n\"stringTable\":[");
    for (size_t at = 0; at < tables->strings.count; at++) {
        const uint32_t location = tables->strings.rows[at];
        ph_write(host, ",", at > 0);
        ph_write(host, ph_dictionary_key(&writer->locations, location),
                 ph_dictionary_key_length(&writer->locations, location));
    }
    ph_print_char(host, ']');
}

static void write_identity(ph_host *host, const struct thread_writer *writer, const struct track *track)
{
    ph_print(host, "\"name\":");
    ph_print_escaped(host, PH_AS_JSON, host->comm_name(host, track->comm));
    ph_print(host, ",\"processName\":");
    ph_print_escaped(host, PH_AS_JSON, host->comm_name(host, track->process_comm));
    ph_printf(host, ",\"processType\":\"default\",\"pid\":%" PRId32 ",\"tid\":", track->pid);
    ph_print_signed(host, track->tid);
    uint64_t start = track->moments.count ? track->moments.rows[0].time : UINT64_MAX;
    start = track->markers.count && track->markers.rows[0].start < start ? track->markers.rows[0].start : start;
    ph_print(host, ",\"registerTime\":");
    print_milliseconds(host, clipped(writer, start));
    ph_print(host, ",\"unregisterTime\":");
    if (track->end)
        print_milliseconds(host, track->end > writer->start_time ? track->end - writer->start_time : 0);
    else
        ph_print(host, "null");
    ph_print(host, ",\n");
}

void write_thread(ph_host *host, struct thread_writer *writer, const struct track *track)
{
    struct thread_tables *tables = &writer->tables;
    writer->turn++;
    tables->is_idle = track->tid == 0;
    ph_print_char(host, '{');
    write_identity(host, writer, track);
    write_samples(host, writer, track);
    write_markers(host, writer, track);
    write_tables(host, writer);
    ph_print_char(host, '}');
    ph_dictionary_free(host, &tables->other_keys);
    tables->stacks.count = tables->first_stack_of_frame.count = tables->other_stacks.count = 0;
    tables->frames.count = tables->strings.count = 0;
}
