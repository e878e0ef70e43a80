#include "run/state_filters.h"

#include "system/messages.h"
#include "util/os/files.h"

/* Words that a state's header may have beside its filters. */
#define MIXED "mixed"
#define UNKNOWN "unknown"

/* Each as "--name=value". A pid means nothing in another recording, so it is left out. */
static word_list own_filters(const struct settings *settings)
{
    const struct filter_options *filters = &settings->reading.filters;
    const char *const given[][2] = {
        {"comms", filters->comms},       {"cpu", filters->cpus},
        {"dsos", filters->dsos},         {"event", filters->events},
        {"in-stack", filters->in_stack}, {"symbols", filters->symbols},
        {"time", filters->time},         {"dlfilter", settings->dlfilter ? base_name(settings->dlfilter) : NULL},
    };
    word_list words = {0};
    for (size_t at = 0; at < LENGTH_OF(given); at++) {
        AUTO_FREE char *value = given[at][1] ? must_copy(given[at][1]) : NULL;
        if (value)
            words_add(&words, "--%s=%s", given[at][0], trimmed(value));
    }
    for (size_t at = 0; at < settings->dlfilter_arguments.count; at++)
        words_add(&words, "--dlarg=%s", settings->dlfilter_arguments.items[at]);
    if (filters->pids)
        words_add(&words, "--pid");
    if (filters->tids)
        words_add(&words, "--tid");
    return words;
}

static bool is_task(const char *word)
{
    return strcmp(word, "--pid") == 0 || strcmp(word, "--tid") == 0;
}

/* Only an event that both sides have is compared. */
static bool is_event(const char *word)
{
    return starts_with(word, "--event=");
}

/* Whether it makes one side lighter than another that lacks it. */
static bool narrows(const char *word)
{
    return starts_with(word, "--") && !is_task(word) && !is_event(word);
}

static bool is_of_option(const char *word, const char *other)
{
    const size_t length = strcspn(word, "=");
    return strcspn(other, "=") == length && strncmp(word, other, length) == 0;
}

/* The items of a filter's value. Only lists have several. */
static word_list items_of(const char *word)
{
    const bool is_list = !is_of_option(word, "--dlarg") && !is_of_option(word, "--dlfilter");
    const char *equals = strchr(word, '=');
    AUTO_FREE char *value = equals ? must_copy(equals + 1) : NULL;
    word_list items = {0};
    for (char *rest = value; rest;)
        words_add(&items, "%s", trimmed(strsep(&rest, is_list ? "," : "")));
    return items;
}

static bool has_all(const word_list *words, const word_list *others)
{
    for (size_t at = 0; at < others->count; at++)
        if (!words_have(words, others->items[at]))
            return false;
    return true;
}

static bool is_same(const char *word, const char *other)
{
    AUTO_WORDS word_list items = items_of(word);
    AUTO_WORDS word_list others = items_of(other);
    return is_of_option(word, other) && has_all(&items, &others) && has_all(&others, &items);
}

/* Other values may be meant: two windows of one recording, or two programs, each named once. */
static bool is_counterpart(const char *word, const char *other)
{
    AUTO_WORDS word_list items = items_of(word);
    AUTO_WORDS word_list others = items_of(other);
    const bool is_as_long = items.count == others.count || !items.count || !others.count;
    return is_of_option(word, other) &&
           (is_of_option(word, "--time") ||
            (is_as_long && (is_of_option(word, "--comms") || is_of_option(word, "--dsos"))));
}

static bool is_comparable(const char *word, const char *other)
{
    return is_same(word, other) || is_counterpart(word, other);
}

/* That two values of --dsos name the same code shows only in a comparison. */
static bool is_mergeable(const char *word, const char *other)
{
    return is_of_option(word, "--dsos") ? is_same(word, other) : is_comparable(word, other);
}

typedef bool likeness(const char *word, const char *other);

static const char *find(const word_list *words, const char *word, likeness *is_like)
{
    for (size_t at = 0; at < words->count; at++)
        if (is_like(word, words->items[at]))
            return words->items[at];
    return NULL;
}

/* The first of `ours` that narrows, and has no like in `theirs`. NULL if there is none. */
static const char *first_unshared(const word_list *ours, const word_list *theirs, likeness *is_like)
{
    for (size_t at = 0; at < ours->count; at++)
        if (narrows(ours->items[at]) && !find(theirs, ours->items[at], is_like))
            return ours->items[at];
    return NULL;
}

static const char *first_narrowing(const word_list *words)
{
    return first_unshared(words, &(word_list){0}, is_same);
}

static struct error *check_narrowed(const struct settings *settings, bool is_compared, const char *path,
                                    const word_list *saved)
{
    AUTO_WORDS word_list own = own_filters(settings);
    for (size_t at = 0; at < own.count; at++) {
        const char *word = own.items[at];
        /* In a live run, a pid names what to record. */
        if (find(saved, word, is_same) || (is_task(word) && is_live(settings)) || (is_event(word) && is_compared))
            continue;
        const bool may_differ = !is_compared || !narrows(word) || find(saved, word, is_counterpart);
        return error_usage(
            "%s %s %s, and a state has no samples left to filter.\nSave it with that filter%s.", path,
            words_have(saved, UNKNOWN) ? "is too old to tell whether it was saved with" : "was saved without", word,
            may_differ ? "; or save the rest as a state too, and merge the states without filters" : "");
    }
    return NULL;
}

/* `filter` is of one part of a comparison, and another part does not note its filters. */
static struct error *refuse_unknown(const char *path, const char *filter)
{
    return error_usage(
        "%s cannot be compared with the rest: one part was saved with %s, and another is too old to tell "
        "its filters.\nSave the older state again from its recordings, with that filter.",
        path, filter);
}

static struct error *check_alike(struct merged_filters *rest, const char *path, const word_list *saved)
{
    if (words_have(saved, MIXED))
        return error_usage("%s was merged from parts with unlike filters, so it cannot be compared.\n"
                           "Save all its parts with the same filters, and merge them again.",
                           path);
    const bool is_unknown = words_have(saved, UNKNOWN);
    if (is_unknown && first_narrowing(&rest->common))
        return refuse_unknown(path, first_narrowing(&rest->common));
    if (rest->has_unknown && first_narrowing(saved))
        return refuse_unknown(path, first_narrowing(saved));
    if (is_unknown && !rest->has_unknown)
        note("%s is too old to tell its filters, and is taken to have none.\nSave it again from its recordings.", path);
    if (!rest->has_any)
        return NULL;
    const char *extra = first_unshared(saved, &rest->common, is_comparable);
    const char *lacking = first_unshared(&rest->common, saved, is_comparable);
    if (extra || lacking)
        return error_usage("%s was saved %s %s, unlike the rest of the comparison.\nGive both sides the same filters.",
                           path, extra ? "with" : "without", extra ?: lacking);
    const char *other_value = first_unshared(saved, &rest->common, is_same);
    if (other_value)
        note("%s was saved with %s, and the rest of the comparison with another value.", path, other_value);
    rest->has_other_modules |= first_unshared(saved, &rest->common, is_mergeable) != NULL;
    return NULL;
}

static void keep_common(struct merged_filters *merged, const word_list *saved)
{
    merged->is_mixed |=
        first_unshared(saved, &merged->common, is_mergeable) || first_unshared(&merged->common, saved, is_mergeable);
    word_list common = {0};
    for (size_t at = 0; at < merged->common.count; at++) {
        const char *word = merged->common.items[at];
        if (find(saved, word, is_same))
            words_add(&common, "%s", word);
        else if (find(saved, word, is_mergeable))
            words_add(&common, "%.*s", (int)strcspn(word, "="), word);
    }
    words_free(&merged->common);
    merged->common = common;
}

void merged_filters_add_own(struct merged_filters *merged, const struct settings *settings)
{
    if (!merged->has_any)
        *merged = (struct merged_filters){true, own_filters(settings)};
}

struct error *merged_filters_add_state(struct merged_filters *merged, const struct settings *settings, bool is_compared,
                                       const char *path, const char *saved)
{
    AUTO_WORDS word_list words = {0};
    if (!words_split(&words, saved ?: UNKNOWN))
        return error_failed("%s is damaged: its filters cannot be read.\nSave it again from its recording.", path);
    TRY(check_narrowed(settings, is_compared, path, &words));
    if (is_compared)
        TRY(check_alike(merged, path, &words));
    else if (merged->has_any)
        keep_common(merged, &words);
    for (size_t at = 0; !merged->has_any && at < words.count; at++)
        if (starts_with(words.items[at], "--"))
            words_add(&merged->common, "%s", words.items[at]);
    merged->has_any = true;
    merged->is_mixed |= words_have(&words, MIXED);
    merged->has_unknown |= words_have(&words, UNKNOWN);
    return NULL;
}

char *merged_filters_text(const struct merged_filters *merged, const struct settings *settings)
{
    AUTO_WORDS word_list words = merged->has_any ? (word_list){0} : own_filters(settings);
    for (size_t at = 0; at < merged->common.count; at++)
        words_add(&words, "%s", merged->common.items[at]);
    if (merged->is_mixed)
        words_add(&words, MIXED);
    if (merged->has_unknown)
        words_add(&words, UNKNOWN);
    return words_joined(&words);
}
