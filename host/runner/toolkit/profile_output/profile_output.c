#include "toolkit/profile_output/profile_output.h"

#include "output/output.h"
#include "toolkit/profile/profiles_private.h"
#include "util/words.h"

enum { NARROWEST = 200, WIDEST = 100000 };

enum { OPTION_FORMAT, OPTION_MEASURE, OPTION_TITLE, OPTION_INVERTED, OPTION_WIDTH };
static const ph_option options[] = {
    [OPTION_FORMAT] = PH_CHOICE("format", "html|svg|folded|pprof",
                                "An interactive page, a plain picture, text or pprof; by default as -o ends"),
    [OPTION_MEASURE] = PH_TEXT("measure", "NAME", "Show only this of the profile's events and measures"),
    [OPTION_TITLE] = PH_TEXT("title", "TEXT", "The heading of the flame graph", .default_value = "Flame graph"),
    [OPTION_INVERTED] = PH_FLAG("inverted", "Start from the functions that ran, and branch out to their callers"),
    [OPTION_WIDTH] = PH_INTEGER("width", "PIXELS", "The width of the SVG", .default_value = "1200"),
    {0},
};

/* For a value of --format, or the ending of a file's name. 0 if it names none. */
static uint32_t format_called(const char *name)
{
    static const struct {
        const char *name;
        uint32_t format;
    } known[] = {{"html", PH_PROFILE_FORMAT_HTML},   {"htm", PH_PROFILE_FORMAT_HTML},
                 {"svg", PH_PROFILE_FORMAT_SVG},     {"folded", PH_PROFILE_FORMAT_FOLDED},
                 {"pprof", PH_PROFILE_FORMAT_PPROF}, {"pb.gz", PH_PROFILE_FORMAT_PPROF},
                 {"pgo", PH_PROFILE_FORMAT_PPROF}};
    for (size_t at = 0; at < LENGTH_OF(known); at++)
        if (strcasecmp(name, known[at].name) == 0)
            return known[at].format;
    return 0;
}

static uint32_t chosen_format(const struct toolkit *toolkit)
{
    uint32_t format = format_called(toolkit_option(toolkit, &options[OPTION_FORMAT]) ?: "");
    for (const char *rest = toolkit->choice->output; !format && rest && (rest = strchr(rest, '.'));)
        format = format_called(++rest);
    return format;
}

/* Readers of folded text add up its lines, so the intervals on one stream stand for the whole. */
static struct error *check_intervals_fit(const struct toolkit *toolkit, uint32_t format)
{
    if (!toolkit->settings->interval || toolkit->interval.has_own_file || format == PH_PROFILE_FORMAT_FOLDED)
        return NULL;
    return error_usage("%s cannot write several intervals to one output, except as folded text.\n"
                       "Name a file for each, with {n} or {time} in it, as in -o 'profile-{n}.%s'.",
                       toolkit_plugin_name(toolkit),
                       format == PH_PROFILE_FORMAT_PPROF ? "pb.gz"
                       : format == PH_PROFILE_FORMAT_SVG ? "svg"
                                                         : "html");
}

static struct error *configure(struct toolkit *toolkit)
{
    struct profiles *profiles = profiles_of(toolkit);
    const char *name = toolkit_plugin_name(toolkit);
    const int64_t width =
        strtoll(toolkit_option(toolkit, &options[OPTION_WIDTH]) ?: options[OPTION_WIDTH].default_value, NULL, 10);
    if (width < NARROWEST || width > WIDEST)
        return error_usage("%s: --width takes %d to %d pixels, not %" PRId64 ".", name, NARROWEST, WIDEST, width);
    profiles->format = chosen_format(toolkit) ?: profiles->format ?: PH_PROFILE_FORMAT_FOLDED;
    TRY(check_intervals_fit(toolkit, profiles->format));
    if (profiles->format == PH_PROFILE_FORMAT_PPROF && (*toolkit->output)->is_terminal && !toolkit->choice->save_state)
        return error_usage("%s: pprof is not text, so it is not written to a terminal.\nName a file with -o.", name);
    if (has_base(toolkit->settings, toolkit->choice) && profiles->format != PH_PROFILE_FORMAT_HTML &&
        profiles->format != PH_PROFILE_FORMAT_SVG)
        return error_usage("%s: only a flame graph can show --base.\nPass --format html or svg, or use perfhost diff.",
                           name);

    profiles->only_measure = toolkit_option(toolkit, &options[OPTION_MEASURE]);
    toolkit->names_events = profiles->only_measure;
    profiles->graph_style = (struct graph_style){toolkit_option(toolkit, &options[OPTION_TITLE]),
                                                 toolkit_option(toolkit, &options[OPTION_INVERTED]), width};
    profile_services.group_by(
        toolkit->host, PH_PROFILE_BY_THREAD | (profiles->format == PH_PROFILE_FORMAT_PPROF ? PH_PROFILE_BY_LINE : 0) |
                           (profiles->format == PH_PROFILE_FORMAT_HTML ? PH_PROFILE_BY_TIME : 0));
    return NULL;
}

/* A live run has all its events from the start, so a wrong --measure need not wait for the end. */
static struct error *check_measure(struct toolkit *toolkit)
{
    ph_host *host = toolkit->host;
    const struct profiles *profiles = toolkit->profiles;
    if (!profiles->only_measure || !(host->recording(host)->flags & PH_RECORDING_LIVE) || toolkit->choice->bases.count)
        return NULL;
    AUTO_WORDS word_list names = {0};
    for (size_t at = 0; at < profiles->tally.sources.count; at++)
        words_add(&names, "%s", profiles->tally.sources.items[at].name);
    const bool has_samples = toolkit->choice->plugin->descriptor.flags & PH_PLUGIN_SAMPLE_PROFILE;
    for (ph_event_id event = 0; has_samples && event < host->event_count(host); event++) {
        ph_text name = {0};
        ph_text_add_joined_event_name(host, &name, host->event(host, event));
        words_add(&names, "%s", ph_text_string(host, &name));
        ph_text_free(host, &name);
    }
    AUTO_FREE char *copy = must_copy(profiles->only_measure);
    const char *wanted = trimmed(copy);
    for (size_t at = 0; at < names.count; at++)
        if (strcasecmp(names.items[at], wanted) == 0)
            return NULL;
    AUTO_FREE char *listed = words_joined(&names);
    return error_usage("%s: nothing of '%s' is recorded.\nGive --measure one of: %s", toolkit_plugin_name(toolkit),
                       wanted, listed);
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

static void write_graph(ph_host *host, uint32_t format, struct graph_style style)
{
    style.title = style.title ?: options[OPTION_TITLE].default_value;
    style.width = style.width ?: strtoll(options[OPTION_WIDTH].default_value, NULL, 10);
    (format == PH_PROFILE_FORMAT_SVG ? write_svg : write_page)(host, &style);
    note_if_flat(host);
}

static struct error *write_as(ph_host *host, uint32_t format, uint32_t style, struct graph_style graph_style)
{
    const char *failure = NULL;
    if (format == PH_PROFILE_FORMAT_FOLDED)
        write_folded(host, style);
    else if (format == PH_PROFILE_FORMAT_PPROF)
        failure = write_pprof(host);
    else
        write_graph(host, format, graph_style);
    return failure ? error_failed("%s", failure) : NULL;
}

void profile_write(struct toolkit *toolkit, uint32_t format, uint32_t style)
{
    /* Sides that cannot be compared fail here, before the first byte. */
    profiles_complete(toolkit, format == PH_PROFILE_FORMAT_FOLDED);
    struct profiles *profiles = toolkit->profiles;
    /* A plugin may write it twice, and a format reads it as a plugin does. */
    profiles->is_written = false;
    toolkit_fail(toolkit, check_intervals_fit(toolkit, format));
    if (!*toolkit->fault)
        toolkit_fail(toolkit, write_as(toolkit->host, format, style, profiles->graph_style));
    profiles->is_written = true;
}

static void print(struct toolkit *toolkit)
{
    if (!toolkit->profiles->is_written)
        profile_write(toolkit, toolkit->profiles->format, 0);
}

const struct toolkit_part profile_output_part = {
    .flag = PH_PLUGIN_PROFILES,
    .options = options,
    .configure = configure,
    .begin = check_measure,
    .print = print,
};
