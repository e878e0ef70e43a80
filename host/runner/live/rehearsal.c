#include "live/rehearsal.h"

#include "live/recorded_events.h"
#include "live/recorder/perf_record.h"
#include "system/messages.h"

static bool is_worthwhile(const struct run *run)
{
    const struct filter_options *filters = &run->session->settings->filters;
    bool names_events = filters->events;
    EACH_INSTANCE(instance, run)
        names_events |= instance->toolkit.names_events;
    return names_events || filters->cpus || filters->time;
}

/* Only a plugin that takes several recordings expects to be begun twice. Probes are placed for one instance. */
static void configure_stand_ins(struct run *trial, const struct run *run)
{
    for (size_t at = 0; at < run->instances.count; at++) {
        const struct instance *real = run->instances.items[at];
        struct instance *instance = trial->instances.items[at];
        if (real->phase != INSTANCE_FAILED && plugin_can_merge(real->choice->plugin) && !real->requests.probes.count) {
            instance_configure(instance);
        } else {
            instance->script = (ph_script){0};
            instance->phase = INSTANCE_FAILED;
        }
        instance->requests.file_order = real->requests.file_order;
        instance->requests.itrace = real->requests.itrace;
    }
}

static void begin_on_nothing(struct run *trial, const char *perf, struct record_options *options)
{
    static const char *const nothing[] = {"true", NULL};
    AUTO_WORDS word_list words = {0};
    words_add(&words, "--no-bpf-event");
    for (size_t at = 0; at < options->words.count; at++)
        words_add(&words, "%s", options->words.items[at]);
    struct perf_record record = {perf, &words, nothing, .without_input = true};
    trial->error = perf_record_start(&record);
    if (trial->error)
        return;
    run_begin(trial,
              (struct read_options){record.relay.to_reader, .opened = check_recorded_events, .context = options});
    reader_end(trial->reader);
    perf_record_finish(&record, false);
}

/* A stand-in that failed has said why. The trial is left with nothing to report. */
static bool take_refusals(struct run *run, struct run *trial)
{
    bool any_left = false;
    bool is_misused = false;
    for (size_t at = 0; at < run->instances.count; at++) {
        struct instance *real = run->instances.items[at];
        struct instance *instance = trial->instances.items[at];
        if (instance->outcome != EXIT_DONE) {
            real->outcome = instance->outcome;
            real->phase = INSTANCE_FAILED;
        }
        any_left |= real->phase != INSTANCE_FAILED;
        is_misused |= real->outcome == EXIT_USAGE;
        instance->phase = INSTANCE_FAILED;
    }
    if (is_misused)
        run_give_up(run);
    /* Why perf itself fails is for the real run to find out. */
    if (trial->reader->order)
        run->error = trial->error;
    else
        error_free(trial->error);
    trial->error = NULL;
    return any_left && !is_misused && !run->error;
}

bool rehearse(struct run *run, struct binary_cache *binary_cache, const char *perf, struct record_options *options)
{
    if (!is_worthwhile(run))
        return true;
    struct settings settings = *run->settings;
    settings.dlfilter = NULL;
    settings.dlfilter_arguments.count = 0;
    struct output *discarded = output_to_memory();
    AUTO_FREE struct output **outputs = must_allocate(run->instances.count, sizeof(struct output *));
    for (size_t at = 0; at < run->instances.count; at++)
        outputs[at] = discarded;
    struct run *trial = run_new(&settings, binary_cache, "-", outputs);
    configure_stand_ins(trial, run);
    begin_on_nothing(trial, perf, options);

    const bool goes_on = take_refusals(run, trial);
    run_close(trial);
    output_free(discarded);
    return goes_on;
}
