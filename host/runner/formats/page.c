/* The flame graph page: its fixed files, and the profile as JSON for page/profile.js to read. */
#include <sys/param.h>

#include "formats/formats.h"

/* Defines `symbol` as the texts of files, one after the other. */
#define FILE_TEXT(file) ".incbin \"" PAGE_FOLDER "/" file "\"\n"
#define EMBED(symbol, files)                                                      \
    __asm__(".pushsection .rodata\n" #symbol ":\n" files ".byte 0\n.popsection"); \
    extern __attribute__((visibility("hidden"))) const char(symbol)[]

EMBED(page_body, FILE_TEXT("page.html"));
EMBED(page_style, FILE_TEXT("page.css"));
/* Each uses only those before it. */
EMBED(page_script, FILE_TEXT("format.js") FILE_TEXT("profile.js") FILE_TEXT("tree.js") FILE_TEXT("search.js")
                       FILE_TEXT("address.js") FILE_TEXT("colours.js") FILE_TEXT("details.js") FILE_TEXT("graph.js")
                           FILE_TEXT("strip.js") FILE_TEXT("table.js") FILE_TEXT("threads.js") FILE_TEXT("page.js"));

enum {
    /* Steps are made longer while they add more than this many costs to the page, down to FEWEST_STEPS. */
    MOST_COSTS_FOR_STEPS = 50000,
    FEWEST_STEPS = 32,
};

/* The tables are flat arrays, which a browser parses much faster than nested ones. */
static void write_row(ph_host *host, bool first, const int64_t *numbers, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (at || !first)
            ph_print_char(host, ',');
        ph_print_signed(host, numbers[at]);
    }
}
#define WRITE_ROW(host, first, ...) \
    write_row(host, first, (int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static const ph_profile_tables *read_tables(ph_host *host)
{
    const bool has_base = ph_profile_read_tables(host, 0, 0)->base_recordings;
    const ph_profile_tables *tables =
        ph_profile_read_tables(host, FOR_WRITING | (has_base ? PH_TABLES_JOIN_STEPS : 0), 0);
    while (tables->cost_count > tables->stack_count + (size_t)MOST_COSTS_FOR_STEPS &&
           tables->end_step >= 2 * FEWEST_STEPS)
        tables = ph_profile_read_tables(host, 0, 2 * tables->step);
    return tables;
}

/* As page/profile.js has them. */
static uint32_t page_flags(const ph_profile_labels *labels)
{
    enum { TIMED = 0x1, ASLEEP = 0x2, PREEMPTED = 0x4, BYTES = 0x8, BASE = 0x10, MEASURE = 0x80 };
    const uint32_t flags = labels->flags;
    return (labels->unit == PH_UNIT_NANOSECONDS ? TIMED : 0) | (labels->unit == PH_UNIT_BYTES ? BYTES : 0) |
           (flags & PH_STACK_OFF_CPU ? flags & PH_STACK_PREEMPTED ? PREEMPTED : ASLEEP : 0) |
           (flags & PH_STACK_IN_BASE ? BASE : 0) | (flags & PH_STACK_OF_MEASURE ? MEASURE : 0);
}

static void write_names(ph_host *host, const ph_profile_tables *tables)
{
    ph_print(host, ",\n\"strings\":[");
    for (uint32_t id = 0; id < tables->string_count; id++) {
        ph_print(host, id ? "," : "");
        ph_print_escaped(host, PH_AS_JSON, tables->strings[id]);
    }
    ph_print(host, "],\n\"places\":[");
    for (uint32_t id = 0; id < tables->place_count; id++) {
        const ph_profile_place *place = ph_tables_place(tables, id);
        WRITE_ROW(host, id == 0, place->function, place->module,
                  place->flags & (PH_PLACE_KERNEL | PH_PLACE_INLINED | PH_PLACE_IN_FILE));
    }
    ph_print(host, "],\n\"labels\":[");
    for (uint32_t id = 0; id < tables->labels_count; id++) {
        const ph_profile_labels *labels = ph_tables_labels(tables, id);
        WRITE_ROW(host, id == 0, labels->event, labels->comm, labels->pid, labels->tid, page_flags(labels),
                  labels->step);
    }
    ph_print_char(host, ']');
}

/* A stack is its depth, how many places it shares with the stack before, and the rest of its places. A cost has its
 * labels, how far its stack lies past that of the cost before, its samples, and its period, or -1 where that is the
 * samples times the usual period. */
static void write_stacks(ph_host *host, const ph_profile_tables *tables, uint64_t usual_period)
{
    ph_print(host, ",\n\"stacks\":[");
    ph_place_list previous = {0};
    for (uint32_t id = 0; id < tables->stack_count; id++) {
        const ph_place_list stack = ph_tables_stack(tables, id);
        size_t shared = 0;
        while (shared < previous.count && shared < stack.count && previous.at[shared] == stack.at[shared])
            shared++;
        WRITE_ROW(host, id == 0, (int64_t)stack.count, (int64_t)shared);
        for (size_t at = shared; at < stack.count; at++)
            WRITE_ROW(host, false, stack.at[at]);
        previous = stack;
    }
    ph_print(host, "],\n\"costs\":[");
    for (uint32_t id = 0, last_stack = 0; id < tables->cost_count; id++) {
        const ph_profile_cost *cost = ph_tables_cost(tables, id);
        const int64_t period =
            cost->period == cost->samples * usual_period ? -1 : (int64_t)MIN(cost->period, INT64_MAX);
        WRITE_ROW(host, id == 0, cost->labels, cost->stack - last_stack, (int64_t)MIN(cost->samples, INT64_MAX),
                  period);
        last_stack = cost->stack;
    }
    ph_print_char(host, ']');
}

static void write_data(ph_host *host, bool inverted)
{
    const ph_profile_tables *tables = read_tables(host);
    const ph_profile_event *main_event = tables->events;
    const uint64_t usual_period =
        tables->event_count && main_event->samples ? main_event->sampled_period / main_event->samples : 0;
    ph_printf(host,
              "{\"inverted\":%d,\"recordings\":%" PRIu64 ",\"baseRecordings\":%" PRIu64 ",\"duration\":%" PRIu64
              ",\"step\":%" PRIu64 ",\"stepCount\":%" PRIu32 ",\"usualPeriod\":%" PRIu64 ",\"events\":[",
              inverted, tables->recordings, tables->base_recordings, tables->duration, tables->step, tables->end_step,
              usual_period);
    for (uint32_t at = 0; at < tables->event_count; at++) {
        const ph_profile_event *event = ph_tables_event(tables, at);
        WRITE_ROW(host, at == 0, event->name, tables->flags & PH_PROFILE_COUNTS_SAMPLES ? 0 : event->unit + 1);
    }
    ph_print_char(host, ']');
    write_names(host, tables);
    write_stacks(host, tables, usual_period);
    ph_print_char(host, '}');
}

void write_page(ph_host *host, const struct graph_style *style)
{
    ph_print(
        host,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" "
        "content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; worker-src blob:\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>");
    ph_print_escaped(host, PH_AS_MARKUP, style->title);
    ph_printf(host, "</title>\n<style>\n%s</style>\n%s<script type=\"application/json\" id=\"profile\">", page_style,
              page_body);
    write_data(host, style->inverted);
    ph_printf(host, "</script>\n<script>\n\"use strict\";\n%s</script>\n</html>\n", page_script);
}
