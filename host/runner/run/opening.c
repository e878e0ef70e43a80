#include "run/opening.h"

#include "dlfilter/dlfilter.h"
#include "filter/filter.h"
#include "order/reader.h"
#include "output/output.h"
#include "trace/tracing.h"

static void name_tracepoints(struct session *session)
{
    for (size_t at = 0; at < session->recording->events.count; at++) {
        struct event *event = session->recording->events.items[at];
        const bool nameless = !event->named && event->attr.type == PH_EVENT_TYPE_TRACEPOINT;
        const char *name = nameless ? tracing_event_name(session->tracing, event->attr.config) : NULL;
        if (name)
            recording_name_event(session->recording, event, name);
    }
}

/* What one plugin requests must not change another's answers unasked. */
static struct error *agree_on_decoding(const struct run *run, const char **options)
{
    const struct instance *first = run->instances.items[0];
    *options = first->requests.itrace;
    EACH_INSTANCE(instance, run) {
        if (strcmp(instance->requests.itrace ?: "default", *options ?: "default") != 0)
            return error_usage(
                "%s and %s would decode the trace differently.\nChoose for both with --itrace, or run them apart.",
                first->name, instance->name);
    }
    return NULL;
}

static struct error *agree_on_order(const struct run *run)
{
    const struct instance *first = run->instances.items[0];
    EACH_INSTANCE(instance, run) {
        if (instance->requests.file_order != first->requests.file_order)
            return error_usage(
                "%s and %s want the records in different orders.\nPass --order file for both, or run them apart.",
                first->name, instance->name);
    }
    return NULL;
}

static struct error *open_trace(struct run *run)
{
    struct session *session = run->session;
    const record_header *info = reader_trace_info(run->reader);
    if (!info)
        return NULL;
    struct cursor body = record_body(info, session->recording->swapped);
    run->dispatcher.aux_kind = cursor_u32(&body);
    const char *options = session->settings->itrace;
    if (session->settings->no_itrace)
        return NULL;
    if (!options)
        TRY(agree_on_decoding(run, &options));
    return itrace_open(info, options, session->recording, session->machine, session->symbolizer,
                       dispatch_itrace_sink(&run->dispatcher), &run->dispatcher.itrace);
}

/* As in perf, the flag that makes a plugin print times from the start makes --time count from there too. */
static bool times_are_relative(const struct settings *settings)
{
    for (size_t plugin = 0; plugin < settings->plugins.count; plugin++) {
        const struct plugin_choice *choice = &settings->plugins.items[plugin];
        for (size_t use = 0; use < choice->uses.count; use++)
            if (choice->uses.items[use].option->flags & PH_OPTION_RELATIVE_TIME)
                return true;
    }
    return false;
}

static struct error *make_filters(struct run *run)
{
    const struct settings *settings = run->settings;
    struct filter_extras extras = {.times_are_relative = times_are_relative(settings)};
    if (settings->dlfilter_arguments.count && !settings->dlfilter)
        return error_usage("--dlarg is for a dlfilter, and there is none.\nName one with --dlfilter FILE.");
    if (settings->dlfilter)
        TRY(dlfilter_open(settings, run->session, &extras, &run->dlfilter));
    return filter_new(run->session, extras, &run->filter);
}

struct error *prepare_opening(struct run *run)
{
    if (!run->session->settings->file_order)
        TRY(agree_on_order(run));
    return run->filter || run->dlfilter ? NULL : make_filters(run);
}

struct error *open_recording(struct run *run, struct read_options options)
{
    struct session *session = run->session;
    const bool file_order = session->settings->file_order || run->instances.items[0]->requests.file_order;
    const struct reader_options reading = {options.descriptor, file_order, options.alone};
    if (options.descriptor >= 0) {
        session->recording->view.flags |= PH_RECORDING_LIVE;
        session->recording->label = options.label ?: "the live recording";
    }
    TRY(prepare_opening(run));
    TRY(reader_open(session->recording, reading, &run->reader));
    run->dispatcher.reader = run->reader;
    run->dispatcher.layouts = reader_layouts(run->reader);
    run->dispatcher.filter = run->filter;
    name_tracepoints(session);
    if (options.opened)
        TRY(options.opened(options.context, session));
    TRY(open_trace(run));
    if (run->filter)
        TRY(filter_begin(run->filter));
    if (!run->dlfilter)
        return NULL;
    EACH_INSTANCE(instance, run) {
        if (instance->output->stream == stdout)
            run->dispatcher.filter_output = instance->output;
    }
    return dlfilter_start(run->dlfilter);
}
