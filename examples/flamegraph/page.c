/* The page: its fixed files, and the profile as JSON for tree.js to read. */
#include "picture.h"

/* Defines `symbol` as the text of a file. */
#define EMBED(symbol, file)                                                                                    \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" PAGE_FOLDER "/" file "\"\n.byte 0\n.popsection"); \
    extern __attribute__((visibility("hidden"))) const char(symbol)[]

EMBED(page_body, "page.html");
EMBED(page_style, "page.css");
EMBED(tree_script, "tree.js");
EMBED(page_script, "page.js");

/* The tables are flat arrays, which a browser parses much faster than nested ones. */
static void write_row(ph_host *host, bool first, const uint64_t *numbers, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (at || !first)
            ph_print_char(host, ',');
        ph_print_unsigned(host, numbers[at]);
    }
}

#define WRITE_ROW(host, first, ...) \
    write_row(host, first, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void write_names(ph_host *host, const struct profile *profile)
{
    ph_print(host, ",\n\"strings\":[");
    for (uint32_t id = 0; id < profile->strings.count; id++) {
        ph_print(host, id ? "," : "");
        ph_print_escaped(host, PH_AS_JSON, profile_string(profile, id));
    }
    ph_print(host, "],\n\"places\":[");
    for (uint32_t id = 0; id < profile->places.count; id++) {
        const struct place *place = profile_place(profile, id);
        WRITE_ROW(host, id == 0, place->function, place->module, place->flags);
    }
    ph_print(host, "],\n\"actors\":[");
    for (uint32_t id = 0; id < profile->actors.count; id++) {
        const struct actor *actor = profile_actor(profile, id);
        WRITE_ROW(host, id == 0, actor->event, actor->comm, (uint32_t)actor->pid, (uint32_t)actor->tid, actor->flags);
    }
    ph_print_char(host, ']');
}

/* A stack is its depth, how many places it shares with the stack before, and the rest of its places. */
static void write_stacks(ph_host *host, const struct profile *profile)
{
    ph_print(host, ",\n\"stacks\":[");
    struct ids previous = {0};
    for (uint32_t id = 0; id < profile->stacks.count; id++) {
        const struct ids stack = ids_of(&profile->stacks, id);
        const size_t shared = ids_shared(previous, stack);
        WRITE_ROW(host, id == 0, stack.count, shared);
        for (size_t at = shared; at < stack.count; at++)
            WRITE_ROW(host, false, stack.at[at]);
        previous = stack;
    }
    ph_print(host, "],\n\"costs\":[");
    for (size_t at = 0; at < profile->costs.list.count; at++) {
        const struct cost *cost = &profile->costs.list.rows[at];
        WRITE_ROW(host, at == 0, cost->actor, cost->stack, cost->samples, cost->period);
    }
    ph_print_char(host, ']');
}

static void write_data(ph_host *host, const struct picture *picture)
{
    ph_printf(host,
              "{\"inverted\":%d,\"bySamples\":%d,\"recordings\":%" PRIu64 ",\"duration\":%" PRIu64 ",\"events\":[",
              picture->inverted, picture->profiler->weight == WEIGHT_SAMPLES, picture->profile->recordings,
              picture->profile->duration);
    for (size_t at = 0; at < picture->events.count; at++)
        WRITE_ROW(host, at == 0, picture->events.rows[at].name, picture->events.rows[at].timed);
    ph_print_char(host, ']');
    write_names(host, picture->profile);
    write_stacks(host, picture->profile);
    ph_print_char(host, '}');
}

void write_page(ph_host *host, const struct picture *picture)
{
    ph_print(host, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" "
                   "content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>");
    ph_print_escaped(host, PH_AS_MARKUP, picture->title);
    ph_printf(host, "</title>\n<style>\n%s</style>\n%s<script type=\"application/json\" id=\"profile\">", page_style,
              page_body);
    write_data(host, picture);
    ph_printf(host, "</script>\n<script>\n%s</script>\n<script>\n%s</script>\n</html>\n", tree_script, page_script);
}
