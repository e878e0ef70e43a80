/* A flame graph: an interactive page in one file, or a plain SVG. */
#include "picture.h"

enum { NARROWEST = 200, WIDEST = 100000 };

static ph_status on_configure(struct profiler *self, ph_host *host)
{
    const int64_t width = ph_option_integer(host, "width");
    if (width < NARROWEST || width > WIDEST)
        return ph_fail_as(host, PH_USAGE_ERROR, "--width takes %d to %d pixels, not %" PRId64 ".", NARROWEST, WIDEST,
                          width);
    return profiler_configure(self, host, DETAIL_THREADS);
}

static void note_if_flat(ph_host *host)
{
    uint64_t fields = 0;
    for (ph_event_id event = 0; event < host->event_count(host); event++)
        fields |= host->event(host, event)->fields;
    if (fields && !(fields & (PH_FIELD_CALLCHAIN | PH_FIELD_STACK_USER | PH_FIELD_BRANCH_STACK)))
        ph_note(host, "%s has no call chains, so the graph is flat.\nRecord with: perf record -g",
                host->recording(host)->path);
}

static ph_status on_end(struct profiler *self, ph_host *host)
{
    struct profile *profile = profiler_finish(self, host);
    profile_sort(host, profile);
    note_if_flat(host);
    const struct picture picture = {.profiler = self,
                                    .profile = profile,
                                    .events = profile_events(host, profile),
                                    .title = ph_option_text(host, "title"),
                                    .inverted = ph_option_flag(host, "inverted"),
                                    .width = ph_option_integer(host, "width")};
    if (ph_option_is(host, "format", "svg"))
        write_svg(host, &picture);
    else
        write_page(host, &picture);
    return PH_CONTINUE;
}

PH_PLUGIN(struct profiler, .name = "flamegraph", .summary = "A flame graph, as one self-contained page or as SVG",
          .flags = PH_PLUGIN_USES_SYMBOLS, PROFILER_SLOTS, .configure = on_configure, .end = on_end,
          .options = PH_OPTIONS(
              PROFILER_OPTIONS("period"),
              PH_CHOICE("format", "html|svg", "An interactive page, or a plain picture", .default_value = "html"),
              PH_TEXT("title", "TEXT", "The heading", .default_value = "Flame graph"),
              PH_FLAG("inverted", "Start from the functions that ran, and branch out to their callers"),
              PH_INTEGER("width", "PIXELS", "The width of the SVG", .default_value = "1200")));
