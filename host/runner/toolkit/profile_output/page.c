/* The flame graph page: its fixed files, and the profile as JSON for page/profile.js to read. */
#include "toolkit/profile_output/writers.h"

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

static uint64_t step_count(const struct profile *profile, int32_t doublings)
{
    return profile->step && profile->end ? ((profile->end - 1) / profile->step >> doublings) + 1 : 0;
}

/* Returns how often the steps have been doubled. */
static int32_t lengthen_steps(struct profile *profile)
{
    int32_t doublings = profile_even_steps(profile, 0);
    while (profile->costs.list.count > tuples_count(&profile->stacks) + (size_t)MOST_COSTS_FOR_STEPS &&
           step_count(profile, doublings) >= 2 * FEWEST_STEPS) {
        doublings = profile_even_steps(profile, doublings + 1);
        profile_sort_labels(profile);
    }
    return doublings;
}

static void write_names(ph_host *host, const struct profile *profile)
{
    ph_print(host, ",\n\"strings\":[");
    for (uint32_t id = 0; id < profile->strings.by_id.count; id++) {
        ph_print(host, id ? "," : "");
        ph_print_escaped(host, PH_AS_JSON, profile_string(profile, id));
    }
    ph_print(host, "],\n\"places\":[");
    for (uint32_t id = 0; id < tuples_count(&profile->places); id++) {
        const struct place *place = profile_place(profile, id);
        WRITE_ROW(host, id == 0, place->function, place->module, place->flags);
    }
    ph_print(host, "],\n\"labels\":[");
    for (uint32_t id = 0; id < tuples_count(&profile->labels); id++) {
        const struct labels *labels = profile_labels(profile, id);
        WRITE_ROW(host, id == 0, labels->event, labels->comm, labels->pid, labels->tid, labels->flags, labels->step);
    }
    ph_print_char(host, ']');
}

/* A stack is its depth, how many places it shares with the stack before, and the rest of its places. A cost has its
 * labels, how far its stack lies past that of the cost before, its samples, and its period, or -1 where that is the
 * samples times the usual period. */
static void write_stacks(ph_host *host, const struct profile *profile, uint64_t usual_period)
{
    ph_print(host, ",\n\"stacks\":[");
    struct ids previous = {0};
    for (uint32_t id = 0; id < tuples_count(&profile->stacks); id++) {
        const struct ids stack = tuples_get(&profile->stacks, id);
        const size_t shared = ids_shared(previous, stack);
        WRITE_ROW(host, id == 0, (int64_t)stack.count, (int64_t)shared);
        for (size_t at = shared; at < stack.count; at++)
            WRITE_ROW(host, false, stack.at[at]);
        previous = stack;
    }
    ph_print(host, "],\n\"costs\":[");
    EACH_COST(cost, profile) {
        const bool first = cost == profile->costs.list.items;
        const int64_t period =
            cost->period == cost->samples * usual_period ? -1 : (int64_t)MIN(cost->period, INT64_MAX);
        WRITE_ROW(host, first, cost->labels, cost->stack - (first ? 0 : cost[-1].stack),
                  (int64_t)MIN(cost->samples, INT64_MAX), period);
    }
    ph_print_char(host, ']');
}

static void write_data(ph_host *host, const struct profile_view *view)
{
    struct profile *profile = view->profile;
    const int32_t doublings = lengthen_steps(profile);
    const struct event_total *main_event = view->events.items;
    const uint64_t usual_period =
        view->events.count && main_event->samples ? main_event->sampled_period / main_event->samples : 0;
    ph_printf(host,
              "{\"inverted\":%d,\"recordings\":%" PRIu64 ",\"baseRecordings\":%" PRIu64 ",\"duration\":%" PRIu64
              ",\"step\":%" PRIu64 ",\"stepCount\":%" PRIu64 ",\"usualPeriod\":%" PRIu64 ",\"events\":[",
              view->inverted, profile->recordings, profile->base_recordings, profile->duration,
              profile->step << doublings, MIN(step_count(profile, doublings), PH_MAX_PROFILE_STEPS), usual_period);
    for (size_t at = 0; at < view->events.count; at++)
        WRITE_ROW(host, at == 0, view->events.items[at].name,
                  view->weight == WEIGHT_SAMPLES ? 0 : view_unit(view, &view->events.items[at]) + 1);
    ph_print_char(host, ']');
    write_names(host, profile);
    write_stacks(host, profile, usual_period);
    ph_print_char(host, '}');
}

void write_page(const struct profile_view *view)
{
    ph_host *host = view->host;
    ph_print(
        host,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" "
        "content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; worker-src blob:\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>");
    ph_print_escaped(host, PH_AS_MARKUP, view->title);
    ph_printf(host, "</title>\n<style>\n%s</style>\n%s<script type=\"application/json\" id=\"profile\">", page_style,
              page_body);
    write_data(host, view);
    ph_printf(host, "</script>\n<script>\n\"use strict\";\n%s</script>\n</html>\n", page_script);
}
