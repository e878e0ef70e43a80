/* One thread of a Gecko profile: its samples, and its own tables of stacks, frames and strings. */
#include "timeline.h"

#define NO_PREFIX UINT32_MAX

enum { NANOSECONDS_PER_MILLISECOND = 1000000, FRACTION_DIGITS = 6, LONGEST_ROW = 4 * PH_NUMBER_SIZE };

struct stack_row {
    uint32_t prefix;
    uint32_t frame;
};

struct tables {
    struct pairs stack_index;
    PH_TABLE(struct stack_row) stacks;
    /* The keys are a function, and a module with a category. Frame n has string n. */
    struct pairs frame_index;
    id_table frame_places;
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

static enum category category_of(const struct place *place)
{
    return place->flags & PLACE_KERNEL ? CATEGORY_KERNEL : CATEGORY_USER;
}

static uint32_t frame_row(ph_host *host, struct thread_writer *writer, struct tables *tables, uint32_t id)
{
    struct row_in_thread *known = PH_ROW(host, &writer->frame_rows, id);
    if (known->turn != writer->turn) {
        const struct place *place = profile_place(&writer->profile, id);
        const uint32_t row =
            pairs_id(host, &tables->frame_index, place->function, place->module * 2 + category_of(place));
        *known = (struct row_in_thread){writer->turn, row};
        *PH_ROW(host, &tables->frame_places, row) = id;
    }
    return known->row;
}

static uint32_t stack_row(ph_host *host, struct thread_writer *writer, struct tables *tables, ph_stack_id stack)
{
    const uint32_t id = name_stack(host, &writer->naming, &writer->profile, stack);
    struct row_in_thread *known = PH_ROW(host, &writer->stack_rows, id);
    if (known->turn == writer->turn)
        return known->row;
    const struct ids places = ids_of(&writer->profile.stacks, id);
    uint32_t row = NO_PREFIX;
    for (size_t depth = 0; depth < places.count; depth++) {
        const struct stack_row next = {row, frame_row(host, writer, tables, places.at[depth])};
        row = pairs_id(host, &tables->stack_index, next.prefix, next.frame);
        *PH_ROW(host, &tables->stacks, row) = next;
    }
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

static void write_stacks(ph_host *host, const struct tables *tables)
{
    ph_print(host, "\"stackTable\":{\"schema\":{\"prefix\":0,\"frame\":1},\"data\":[");
    for (size_t at = 0; at < tables->stacks.count; at++) {
        const struct stack_row *row = &tables->stacks.rows[at];
        ph_print(host, at ? ",[" : "[");
        if (row->prefix == NO_PREFIX)
            ph_print(host, "null");
        else
            ph_print_unsigned(host, row->prefix);
        ph_print_char(host, ',');
        ph_print_unsigned(host, row->frame);
        ph_print_char(host, ']');
    }
    ph_print(host, "]},\n");
}

static void write_frames(ph_host *host, const struct profile *profile, const struct tables *tables)
{
    ph_print(host, "\"frameTable\":{\"schema\":{\"location\":0,\"relevantForJS\":1,\"innerWindowID\":2,"
                   "\"implementation\":3,\"line\":4,\"column\":5,\"category\":6,\"subcategory\":7},\"data\":[");
    for (size_t at = 0; at < tables->frame_places.count; at++) {
        ph_print(host, at ? ",[" : "[");
        ph_print_unsigned(host, at);
        ph_print(host, ",false,0,null,null,null,");
        ph_print_unsigned(host, category_of(profile_place(profile, tables->frame_places.rows[at])));
        ph_print(host, ",0]");
    }
    ph_print(host, "]},\n");
}

/* A place's name in JSON, made once however many threads have it. */
static const ph_text *label_of(ph_host *host, struct thread_writer *writer, uint32_t id)
{
    ph_text *label = PH_ROW(host, &writer->labels, id);
    if (label->length)
        return label;
    const struct place *place = profile_place(&writer->profile, id);
    const char *module = profile_string(&writer->profile, place->module);
    writer->scratch.length = 0;
    ph_text_add(host, &writer->scratch, profile_string(&writer->profile, place->function));
    if (*module)
        ph_text_printf(host, &writer->scratch, " (in %s)", module);
    ph_text_add_escaped(host, label, PH_AS_JSON, ph_text_string(host, &writer->scratch));
    return label;
}

static void write_strings(ph_host *host, struct thread_writer *writer, const struct tables *tables)
{
    ph_print(host, "\"stringTable\":[");
    for (size_t at = 0; at < tables->frame_places.count; at++) {
        const ph_text *label = label_of(host, writer, tables->frame_places.rows[at]);
        ph_print(host, at ? "," : "");
        ph_write(host, label->bytes, label->length);
    }
    ph_print_char(host, ']');
}

void write_thread(ph_host *host, struct thread_writer *writer, const struct track *track)
{
    const ph_thread *thread = host->thread(host, track->thread);
    ph_print(host, "{\"name\":");
    ph_print_escaped(host, PH_AS_JSON, host->comm_name(host, thread->comm));
    ph_print(host, ",\"processName\":");
    ph_print_escaped(host, PH_AS_JSON, host->comm_name(host, host->thread(host, thread->process)->comm));
    ph_printf(host,
              ",\"processType\":\"default\",\"pid\":%" PRId32 ",\"tid\":%" PRId32 ",\"registerTime\":", thread->pid,
              thread->tid);
    print_milliseconds(host, track->moments.rows[0].time - writer->start_time);
    ph_print(host, ",\"unregisterTime\":null,\n\"markers\":{\"schema\":{\"name\":0,\"startTime\":1,\"endTime\":2,"
                   "\"phase\":3,\"category\":4,\"data\":5},\"data\":[]},\n");

    struct tables tables = {0};
    writer->turn++;
    write_samples(host, writer, &tables, track);
    write_stacks(host, &tables);
    write_frames(host, &writer->profile, &tables);
    write_strings(host, writer, &tables);
    ph_print_char(host, '}');
    pairs_clear(host, &tables.stack_index);
    pairs_clear(host, &tables.frame_index);
    host->resize(host, tables.stacks.rows, 0);
    host->resize(host, tables.frame_places.rows, 0);
}
