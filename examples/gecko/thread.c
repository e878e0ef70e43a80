/* One thread of a Gecko profile: its samples and markers, and its own tables of stacks, frames and strings. */
#include "timeline.h"

#define NO_PREFIX UINT32_MAX
enum { NANOSECONDS_PER_MILLISECOND = 1000000, FRACTION_DIGITS = 6, LONGEST_ROW = 4 * PH_NUMBER_SIZE };

struct stack_row {
    uint32_t prefix;
    uint32_t frame;
};

struct frame_row {
    uint32_t string;
    uint32_t line;
    uint32_t category;
};

/* The keys are the rows. */
struct tables {
    ph_dictionary stacks;
    ph_dictionary frames;
    ph_dictionary strings;
    bool is_idle;
};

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

static uint32_t row_for(ph_host *host, struct tables *tables, const char *location, uint32_t line,
                        enum category category)
{
    const struct frame_row row = {ph_dictionary_name_id(host, &tables->strings, location), line,
                                  tables->is_idle ? CATEGORY_IDLE : category};
    return ph_dictionary_id(host, &tables->frames, &row, sizeof row);
}

/* The profiler takes the library to end at the first ')'. */
static void add_library(ph_host *host, ph_text *text, const char *path)
{
    ph_text_add(host, text, " (in ");
    for (; *path; path++)
        ph_text_add_char(host, text, (char)(*path == '(' ? '[' : *path == ')' ? ']' : *path));
    ph_text_add_char(host, text, ')');
}

static uint32_t frame_row(ph_host *host, struct thread_writer *writer, struct tables *tables, ph_frame_id id)
{
    struct row_in_thread *known = PH_ROW(host, &writer->frame_rows, id);
    if (known->turn == writer->turn)
        return known->row;
    const ph_frame *frame = host->frame(host, id);
    writer->scratch.length = 0;
    ph_text_add(host, &writer->scratch, ph_frame_name(host, id));
    if (frame->module != PH_UNKNOWN)
        add_library(host, &writer->scratch, host->module(host, frame->module)->path);
    *PH_ROW(host, &writer->modules, frame->module) = true;
    *known = (struct row_in_thread){
        writer->turn, row_for(host, tables, ph_text_string(host, &writer->scratch), host->frame_source(host, id)->line,
                              frame->flags & PH_FRAME_KERNEL ? CATEGORY_KERNEL : CATEGORY_USER)};
    return known->row;
}

static uint32_t extend(ph_host *host, struct tables *tables, uint32_t prefix, uint32_t frame)
{
    return ph_dictionary_id(host, &tables->stacks, &(struct stack_row){prefix, frame}, sizeof(struct stack_row));
}

static uint32_t stack_row(ph_host *host, struct thread_writer *writer, struct tables *tables, ph_stack_id stack)
{
    struct row_in_thread *known = PH_ROW(host, &writer->stack_rows, stack);
    if (known->turn == writer->turn)
        return known->row;
    uint32_t count;
    const ph_frame_id *frames = host->stack_frames(host, stack, 0, &count);
    uint32_t row = NO_PREFIX;
    if (!count || (writer->marks_truncated && ph_stack_end_is_cut(host->stack_end(host, stack))))
        row =
            extend(host, tables, row, row_for(host, tables, count ? PH_TRUNCATED_NAME : "[unknown]", 0, CATEGORY_USER));
    while (count--)
        row = extend(host, tables, row, frame_row(host, writer, tables, frames[count]));
    *known = (struct row_in_thread){writer->turn, row};
    return row;
}

static void write_samples(ph_host *host, struct thread_writer *writer, struct tables *tables, const struct track *track)
{
    ph_print(host, "\"samples\":{\"schema\":{\"stack\":0,\"time\":1,\"responsiveness\":2},\"data\":[");
    for (size_t at = 0; at < track->moments.count; at++) {
        const struct moment *moment = &track->moments.rows[at];
        const uint32_t row = stack_row(host, writer, tables, moment->stack);
        char *to = ph_room(host, LONGEST_ROW);
        if (at)
            *to++ = ',';
        *to++ = '[';
        to = ph_format_unsigned(to, row);
        *to++ = ',';
        to = format_milliseconds(to, moment->time - writer->start_time);
        ph_commit(host, stpcpy(to, ",0]"));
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

static void write_markers(ph_host *host, const struct thread_writer *writer, struct tables *tables,
                          const struct track *track)
{
    ph_print(host, "\"markers\":{\"schema\":{\"name\":0,\"startTime\":1,\"endTime\":2,\"phase\":3,\"category\":4,"
                   "\"data\":5},\"data\":[");
    for (size_t at = 0, written = 0; at < track->markers.count; at++) {
        const struct marker *marker = &track->markers.rows[at];
        if (marker->end < writer->start_time || marker->start > writer->end_time)
            continue;
        ph_print(host, written++ ? ",[" : "[");
        ph_print_unsigned(host, ph_dictionary_name_id(host, &tables->strings, marker->name));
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

static void print_unless(ph_host *host, uint32_t number, uint32_t none)
{
    if (number == none)
        ph_print(host, "null");
    else
        ph_print_unsigned(host, number);
}

static void write_tables(ph_host *host, const struct tables *tables)
{
    ph_print(host, "\"stackTable\":{\"schema\":{\"prefix\":0,\"frame\":1},\"data\":[");
    for (uint32_t at = 0; at < tables->stacks.count; at++) {
        const struct stack_row *row = ph_dictionary_key(&tables->stacks, at);
        ph_print(host, at ? ",[" : "[");
        print_unless(host, row->prefix, NO_PREFIX);
        ph_print_char(host, ',');
        ph_print_unsigned(host, row->frame);
        ph_print_char(host, ']');
    }
    ph_print(host, "]},\n\"frameTable\":{\"schema\":{\"location\":0,\"relevantForJS\":1,\"innerWindowID\":2,"
                   "\"implementation\":3,\"line\":4,\"column\":5,\"category\":6,\"subcategory\":7},\"data\":[");
    for (uint32_t at = 0; at < tables->frames.count; at++) {
        const struct frame_row *row = ph_dictionary_key(&tables->frames, at);
        ph_print(host, at ? ",[" : "[");
        ph_print_unsigned(host, row->string);
        ph_print(host, ",false,0,null,");
        print_unless(host, row->line, 0);
        ph_print(host, ",null,");
        ph_print_unsigned(host, row->category);
        ph_print(host, ",0]");
    }
    ph_print(host, "]},\n\"stringTable\":[");
    for (uint32_t at = 0; at < tables->strings.count; at++) {
        ph_print(host, at ? "," : "");
        ph_print_escaped(host, PH_AS_JSON, ph_dictionary_name(&tables->strings, at));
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
    struct tables tables = {.is_idle = track->tid == 0};
    writer->turn++;
    ph_print_char(host, '{');
    write_identity(host, writer, track);
    write_samples(host, writer, &tables, track);
    write_markers(host, writer, &tables, track);
    write_tables(host, &tables);
    ph_print_char(host, '}');
    ph_dictionary_free(host, &tables.stacks);
    ph_dictionary_free(host, &tables.frames);
    ph_dictionary_free(host, &tables.strings);
}
