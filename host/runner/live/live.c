#include "live/live.h"

#include <signal.h>
#include <sys/wait.h>

#include "input/source.h"
#include "live/build_id_cache.h"
#include "live/held_tracepoints.h"
#include "live/probes.h"
#include "live/real_perf.h"
#include "live/recorded_events.h"
#include "live/recorder/interrupts.h"
#include "live/recorder/perf_record.h"
#include "live/rehearsal.h"
#include "run/opening.h"
#include "run/recorded_files.h"
#include "system/messages.h"
#include "system/process.h"

struct live {
    struct live_options asked;
    char *perf;
    struct record_options options;
    struct perf_record record;
    struct probes probes;
    held_tracepoints held;
    enum live_ending ending;
    struct binary_cache *binary_cache;
};

struct error *live_check_program(const char *program)
{
    AUTO_WORDS word_list paths = {0};
    find_programs(program, &paths);
    if (paths.count)
        return NULL;
    return error_failed("cannot run %s: %s.%s", program,
                        strchr(program, '/') ? "there is no executable file of that name" : "it is not on PATH",
                        strchr(program, '=') ? "\nTo set a variable, start the command with env." : "");
}

bool live_compares(const struct settings *settings)
{
    for (size_t at = 0; at < settings->plugins.count; at++) {
        const struct plugin_choice *choice = &settings->plugins.items[at];
        if (has_base(settings, choice) || choice->plugin->descriptor.flags & PH_PLUGIN_NEEDS_BASE)
            return true;
    }
    return false;
}

/* What tells perf what to record is no filter. That would drop the children of what perf attaches to, and the events
 * that plugins request. */
static void drop_filters(struct run *run, const struct record_options *options)
{
    struct settings *settings = arena_copy(&run->session->recording->arena, run->settings, sizeof *settings);
    if (options->attaches)
        settings->reading.filters.pids = settings->reading.filters.tids = NULL;
    if (options->records_named_events)
        settings->reading.filters.events = NULL;
    run->settings = settings;
    run->session->settings = &settings->reading;
}

static struct error *prepare(struct live *live, struct run *run)
{
    const struct settings *settings = run->settings;
    TRY(record_options_choose(&live->options, settings, run->instances.items, run->instances.count));
    if (live->options.attaches || live->options.records_named_events)
        drop_filters(run, &live->options);
    TRY(prepare_opening(run));
    TRY(find_real_perf("for a live run", &live->perf));
    if (*settings->command)
        TRY(live_check_program(settings->command[0]));
    live->record =
        (struct perf_record){live->perf,         &live->options.words,    settings->command, live->asked.without_input,
                             settings->duration, live->options.is_unpaced};
    live->record.tells_time = settings->interval;
    EACH_INSTANCE(instance, run)
        live->record.tells_time |= instance->toolkit.times_records;
    if (settings->keep && strcmp(settings->keep, "-") == 0)
        return error_usage("--keep takes the name of a file, such as perf.data.");
    return settings->keep ? output_to_path(settings->keep, NULL, &live->record.copy) : NULL;
}

/* perf has no handler for a hang-up, and so may end in the middle of a record. */
static void forgive_last_record(struct run *run)
{
    if (run->error && run->error->kind == ERROR_DAMAGED && !run->reader->counts.bad_records) {
        error_free(run->error);
        run->error = NULL;
    }
}

static struct error *interrupted_early(struct live *live)
{
    live->ending = LIVE_INTERRUPTED;
    return error_failed("interrupted before the recording began.");
}

static enum live_ending ending_of(const struct live *live, const struct run *run, struct program_end end)
{
    /* Without a command or a duration, Ctrl-C and the end of the target are how a run is meant to end. */
    if (!*live->record.command)
        return !end.stopped && !interrupts_came() && end.status != 0                  ? LIVE_COMMAND_FAILED
               : !live->record.duration || end.timed_out || !run->reader->read_to_end ? LIVE_WHOLE
                                                                                      : LIVE_INTERRUPTED;
    /* A command that is cut off would pass for a faster one, unless it only times an attach. */
    if (end.timed_out && !interrupts_came())
        return live_compares(run->settings) && !live->options.attaches ? LIVE_INTERRUPTED : LIVE_WHOLE;
    /* When what perf has attached to is gone, it ends the command. */
    const bool lost_target = live->options.attaches && WIFSIGNALED(end.status) && WTERMSIG(end.status) == SIGTERM;
    if (interrupts_came() || (end.stopped ? run->reader->read_to_end : lost_target))
        return LIVE_INTERRUPTED;
    return end.stopped || end.status == 0 ? LIVE_WHOLE : LIVE_COMMAND_FAILED;
}

static struct error *judge(struct live *live, struct run *run, struct program_end end)
{
    if (end.start_error)
        return error_failed("cannot run %s: %s.", live->perf, strerror(end.start_error));
    if (!run->reader->order && interrupts_came())
        return interrupted_early(live);
    if (!run->reader->order)
        return end.status != 0 && !end.stopped ? perf_record_diagnose(&live->record, end.status) : NULL;
    if (end.hung_up)
        forgive_last_record(run);
    if (!run_has_results(run))
        return NULL;
    live->ending = ending_of(live, run, end);
    /* perf ends the way its command did. */
    if (end.status != 0 && !end.stopped && !interrupts_came()) {
        AUTO_FREE char *ending = describe_ending(end.status);
        note("%s ended with %s.", live->record.command[0] ?: "perf", ending);
    }
    return NULL;
}

static struct error *see_events(void *context, struct session *session)
{
    struct live *live = context;
    tracepoints_hold(&live->held, session->recording);
    return check_recorded_events(&live->options, session);
}

static void cache_binaries(void *context, struct session *session)
{
    const struct live *live = context;
    if (live->record.copy && live->options.caches_binaries)
        build_id_cache_fill(session, live->binary_cache, live->options.is_whole_system);
}

static struct error *record(struct live *live, struct run *run, struct binary_cache *binary_cache)
{
    TRY(prepare(live, run));
    if (!rehearse(run, binary_cache, live->perf, &live->options))
        return NULL;
    if (interrupts_came())
        return interrupted_early(live);
    TRY(perf_record_start(&live->record));
    live->binary_cache = binary_cache;
    run->before_forgetting = cache_binaries;
    run->forgetting_context = live;
    run_read(run, (struct read_options){live->record.relay.to_reader, .alone = true,
                                        .watches_others = live->options.attaches || live->options.is_whole_system,
                                        .label = live->asked.label, .opened = see_events, .context = live});
    const bool wants_copy = run->reader->order && (run_has_results(run) || run->reader->counts.samples);
    const struct replacement *kept = live->record.copy ? &live->record.copy->replacement : NULL;
    if (kept && replacement_has_target(kept) && !source_is_recording(kept->target))
        spare_code_and_sources(run->session);
    const struct program_end end = perf_record_finish(&live->record, wants_copy);
    if (wants_copy)
        cache_binaries(live, run->session);
    return judge(live, run, end);
}

enum live_ending live_read(struct run *run, struct binary_cache *binary_cache, struct live_options options)
{
    struct live live = {options, .ending = LIVE_NOT_RECORDED};
    /* Why perf failed is worth more than what the reader made of its output. */
    struct error *error = probes_place(&live.probes, binary_cache, run->instances.items, run->instances.count)
                              ?: record(&live, run, binary_cache);
    const enum exit_code removal = error_report(probes_remove(&live.probes));
    tracepoints_release(&live.held);
    if (error) {
        error_free(run->error);
        run->error = error;
    }
    /* The plugins' results are good whatever becomes of the copy. */
    struct instance *first = run->instances.items[0];
    first->outcome = worse_exit_code(first->outcome, removal);
    if (live.record.copy)
        first->outcome = worse_exit_code(first->outcome, error_report(output_take_error(live.record.copy)));
    output_free(live.record.copy);
    record_options_free(&live.options);
    free(live.perf);
    return live.ending;
}
