#include "run/opening.h"

#include "dlfilter/dlfilter.h"
#include "output/output.h"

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
    return filter_new(run->session, extras);
}

struct error *prepare_opening(struct run *run)
{
    if (!run->session->settings->file_order)
        TRY(agree_on_order(run));
    if (run->settings->interval && (run->session->settings->file_order || run->instances.items[0]->requests.file_order))
        return error_usage("--interval needs the records in time order, and %s asks for the order of the file.\n"
                           "Leave out one of the two.",
                           run->session->settings->file_order ? "--order" : run->instances.items[0]->name);
    return run->session->filter || run->dlfilter ? NULL : make_filters(run);
}

struct error *open_recording(struct run *run, struct read_options options)
{
    struct session *session = run->session;
    const bool file_order = session->settings->file_order || run->instances.items[0]->requests.file_order;
    if (options.descriptor >= 0) {
        session->recording->view.flags |= PH_RECORDING_LIVE;
        session->recording->label = options.label ?: "the live recording";
    }
    TRY(prepare_opening(run));
    TRY(reader_open(run->reader, (struct order_options){options.descriptor, file_order, options.alone}));
    if (options.opened)
        TRY(options.opened(options.context, session));
    const char *itrace_options = session->settings->itrace;
    if (!itrace_options && reader_will_decode(run->reader))
        TRY(agree_on_decoding(run, &itrace_options));
    TRY(reader_start(run->reader, itrace_options));
    if (!run->dlfilter)
        return NULL;
    struct output *shared = NULL;
    EACH_INSTANCE(instance, run)
        shared = instance->output->stream == stdout ? instance->output : shared;
    return dlfilter_start(run->dlfilter, shared);
}
