/* What the toolkit keeps for one running plugin, and the parts that it is made of.
 *
 * A part is one kind of result, such as aggregates. It brings its options, and saves, merges and prints all that the
 * plugin made of that kind. Parts use the plugin's own services, so they write to its output. */
#ifndef PERFHOST_TOOLKIT_TOOLKIT_H
#define PERFHOST_TOOLKIT_TOOLKIT_H

#include <perfhost/plugin.h>
#include <perfhost/reader.h>

#include "output/output.h"
#include "services/services.h"
#include "settings/settings.h"

/* The samples of some recordings that passed the filters, and those that were lost or throttled. */
struct coverage {
    uint64_t samples;
    uint64_t missed;
};

/* What the first interval with a sample showed, and the later ones keep to. The name is NULL until then. */
struct main_event {
    char *name;
    uint32_t label_flags;
    bool has_weight;
    bool is_counted;
};

/* With --interval, the one that the plugin's present life is for. Zero in any other run. */
struct interval {
    /* From 0. */
    uint64_t number;
    /* Nanoseconds from the start of the first interval. The last one's `end` is cut back before it finishes. */
    uint64_t start;
    uint64_t end;
    /* The recording goes on after it. */
    bool has_next;
    /* Its output has had an earlier interval's result, or will have a later one's. */
    bool follows_in_output;
    bool is_followed_in_output;
    /* For whoever prints: the output has rows of an earlier interval. It lasts as long as the output does. */
    bool output_has_rows;
    /* The name of its output has {n} or {time}. */
    bool has_own_file;
    /* When the first interval starts, on the recording's clock; 0 until that is known. */
    uint64_t origin;
    struct main_event main_event;
};

/* On the recording's clock. Both are 0 while it is empty. */
struct extent {
    uint64_t start;
    uint64_t end;
};

struct toolkit {
    /* The filters drop what is being delivered, so additions are ignored. */
    bool muted;
    /* The plugin has spans or locals, so it also gets what the filters drop. */
    bool pairs;
    /* Set in `configure`, when the toolkit needs all samples or records, whatever the filters say. */
    bool observes_samples;
    bool observes_records;
    /* Whether `configure` has returned, and whether a plugin with spans is handling a sample. */
    bool configured;
    bool in_sample;
    /* That sample, if the span services need not check it; otherwise NULL. */
    const ph_sample *usual_sample;
    /* The state that is being merged has an earlier `state_version` than the plugin. */
    bool merges_earlier_version;
    /* While a saved state is merged, the options in its header, as "--name=value" with spaces between; else NULL. */
    const char *merging_options;
    /* What is being merged was named with --base. */
    bool is_merging_base;
    /* The plugin has reached `end` or `run`. */
    bool concluding;
    /* Set in `configure`: an option names one of the recording's events, and `begin` checks that in a live run. */
    bool names_events;
    /* With spans: the thread of the unfinished one that the plugin took last in this callback, or NO_ID. */
    ph_thread_id thread_of_unfinished;
    /* Of what the plugin's result stands for, and of its --base. */
    struct coverage coverage;
    struct coverage base_coverage;
    /* The parts of a comparison were saved with unlike values of --dsos. */
    bool compares_other_modules;
    struct interval interval;
    /* What wall time has seen of switches, in all the intervals so far. */
    struct {
        uint64_t records;
        bool has_sample;
    } switches;
    /* Set in `configure`, with `observes_samples` and `observes_records`: the times of all records then go to
     * `record_times`. */
    bool times_records;
    struct extent record_times;
    /* The gaps that are the plugin's own. */
    struct gaps gaps;
    /* The aspects of its profile, in the sense of gap.h, that the plugin does not show. */
    uint32_t hidden_aspects;

    ph_host *host;
    /* The plugin's. */
    void *state;
    const struct settings *settings;
    struct session *session;
    const struct plugin_choice *choice;
    /* Where the plugin's output is at the moment. */
    struct output *const *output;
    /* The error that ends the plugin when its callback returns. */
    struct error **fault;
    /* Wrong usage that showed too late to cost the result. It is reported once that is printed. */
    struct error *late_refusal;

    /* Each is NULL until it is used. */
    struct aggregates *aggregates;
    struct profiles *profiles;
    struct pairing *pairing;
    struct system_names *system_names;
    struct sources *sources;
    struct key_cache *key_cache;
    /* The texts of keys. */
    struct strings texts;
    /* The text key that each late key stands for at present. */
    ARRAY(uint64_t) late_keys;
};

/* Every function may be NULL, and is called only in a plugin that has `flag`. */
struct toolkit_part {
    /* A PH_PLUGIN_ flag. */
    uint32_t flag;
    /* What saved states call it. */
    const char *name;
    /* Of a state that --base names, only such parts are merged. */
    bool is_compared_with_base;
    /* They end with one whose name is NULL. */
    const ph_option *options;

    /* Each comes after the plugin's callback of the same name. */
    struct error *(*configure)(struct toolkit *toolkit);
    struct error *(*begin)(struct toolkit *toolkit);
    /* Before the plugin's. */
    void (*finish)(struct toolkit *toolkit);

    /* Whether states have the part. They do when this is NULL. */
    bool (*is_used)(const struct toolkit *toolkit);
    void (*save)(struct toolkit *toolkit);
    /* `state` holds what one `save` wrote. Bad data sets its `failed`. */
    void (*merge)(struct toolkit *toolkit, ph_reader *state);
    /* After the plugin's `end`. */
    void (*print)(struct toolkit *toolkit);
    void (*free)(struct toolkit *toolkit);
};

/* A plugin's toolkit lies right behind its services. */
static inline struct toolkit *toolkit_of(ph_host *host)
{
    return (struct toolkit *)(services_of(host) + 1);
}

static inline const char *toolkit_plugin_name(const struct toolkit *toolkit)
{
    return toolkit->choice->plugin->descriptor.name;
}

static inline void toolkit_see_time(struct toolkit *toolkit, uint64_t time)
{
    if (time && (!toolkit->record_times.start || time < toolkit->record_times.start))
        toolkit->record_times.start = time;
    toolkit->record_times.end = MAX(toolkit->record_times.end, time);
}

/* With --interval: where the present one lies. */
static inline struct extent interval_extent(const struct toolkit *toolkit)
{
    const uint64_t origin = toolkit->interval.origin;
    return (struct extent){origin + toolkit->interval.start, origin + toolkit->interval.end};
}

/* Ends the plugin with `error` when its callback returns, unless there is an earlier one. NULL is no error. */
void toolkit_fail(struct toolkit *toolkit, struct error *error);
/* A service was given something bad. The text follows the plugin's name: "passed NULL to create". */
PRINTF_LIKE(2, 3) void toolkit_misuse(struct toolkit *toolkit, const char *format, ...);
/* For an event that the plugin needs: the refusal of an --event that leaves it out, or NULL. */
MUST_USE struct error *toolkit_check_event_is_kept(const struct toolkit *toolkit, const ph_event *event);
/* A sample of this event is too short for its format, and is skipped. The user is told once. */
void toolkit_note_short_payload(struct toolkit *toolkit, const char *event);
/* The last value of one of a part's options, or its default. NULL also where the plugin's own option hides it. */
const char *toolkit_option(const struct toolkit *toolkit, const ph_option *option);

/* Stands for one of `texts` as the input of a key. No id or plausible number has the same upper half. */
#define TEXT_KEY_TAG 0x74657874ULL

static inline uint64_t text_key(struct toolkit *toolkit, const char *text)
{
    return TEXT_KEY_TAG << 32 | strings_intern(&toolkit->texts, text);
}

static inline bool is_text_key(uint64_t key)
{
    return key >> 32 == TEXT_KEY_TAG;
}

/* Stands for one of `late_keys`: a name that may yet be improved before the rows get their names. */
#define LATE_KEY_TAG 0x6c617465ULL

/* The text key that a late key has come to stand for. Any other input stays as it is. */
static inline uint64_t settled_key(const struct toolkit *toolkit, uint64_t key)
{
    return key >> 32 == LATE_KEY_TAG && (uint32_t)key < toolkit->late_keys.count
               ? toolkit->late_keys.items[(uint32_t)key]
               : key;
}

static inline const char *text_of_key(const struct toolkit *toolkit, uint64_t key)
{
    return toolkit->texts.by_id.items[(uint32_t)key];
}

#endif
