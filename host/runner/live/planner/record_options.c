#include "live/planner/record_options.h"

#include <inttypes.h>

#include "live/planner/kernel_limits.h"
#include "live/planner/planner.h"
#include "session/fields.h"

enum { PERFS_BUFFER_SIZE = 512 << 10, UNPACED_COPYING_BUFFER_SIZE = 128 << 20 };

static void add_fields(struct planner *planner)
{
    AUTO_WORDS word_list added = {0};
    for (const struct field_description *field = field_descriptions; field->bit; field++) {
        if (planner->fields & field->bit & ~STACK_FIELDS && !words_have(&added, field->record_arguments)) {
            words_add(&added, "%s", field->record_arguments);
            words_split(&planner->options->words, field->record_arguments);
        }
    }
}

static void add_defaults(struct planner *planner)
{
    word_list *words = &planner->options->words;
    /* A pipe has no table of build ids, without which a file that is rebuilt meanwhile would give wrong names. */
    if (kernel_maps_build_ids())
        words_add(words, "--buildid-mmap");
    planner->options->caches_binaries = !record_arguments_have(&planner->given, "NB");
    /* perf takes a second to stop its thread for BPF events, which only names the BPF programs that are loaded. And
     * once any thread that perf has attached to ends, that thread of perf spins. */
    if (records_series(planner->settings) || words_have(words, "--pid") || words_have(words, "--tid") ||
        record_arguments_have(&planner->given, "ptu"))
        words_add(words, "--no-bpf-event");
    if (any_event(planner, is_processor_trace))
        return;
    /* It is the clock of jitdumps, and naming a clock makes perf record the date. */
    if (!record_arguments_have(&planner->given, "k"))
        words_split(words, "-k monotonic");
    planner->options->is_unpaced = any_event(planner, is_unpaced);
    const bool copies_often = planner->copies_stacks && any_event(planner, is_unpaced_with_stack);
    const uint64_t buffer_size = lockable_buffer_size(copies_often ? UNPACED_COPYING_BUFFER_SIZE : WANTED_BUFFER_SIZE);
    const bool heavy = planner->copies_stacks || planner->options->is_unpaced;
    if (heavy && buffer_size > PERFS_BUFFER_SIZE && !record_arguments_have(&planner->given, "m")) {
        words_add(words, "-m");
        words_add(words, "%" PRIu64 "K", buffer_size >> 10);
    }
}

static struct error *plan(struct planner *planner)
{
    TRY(planner_collect(planner));
    TRY(planner_add_target(planner));
    TRY(planner_add_sampling(planner));
    planner_add_requested_events(planner);
    add_fields(planner);
    add_defaults(planner);
    planner_add_given(planner);
    return planner_check_descriptors(planner);
}

struct error *record_options_choose(struct record_options *options, const struct settings *settings,
                                    struct instance *const *instances, size_t count)
{
    struct planner planner = {
        .options = options, .settings = settings, .instances = instances, .count = count, .threads = 1};
    struct error *error = plan(&planner);
    free(planner.call_graph);
    words_free(&planner.given);
    event_plan_free(&planner.plan);
    return error;
}

void record_options_free(struct record_options *options)
{
    words_free(&options->words);
    words_free(&options->chosen_events);
    words_free(&options->requested_events);
}
