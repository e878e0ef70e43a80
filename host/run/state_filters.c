#include "run/state_filters.h"

#include "util/os/files.h"

#define SAVE_BOTH_SIDES "or save the rest as a state too, and merge the states without filters."

/* Each as "--name=value". A pid means nothing in another recording, so it is left out. */
static word_list own_filters(const struct settings *settings)
{
    const struct filter_options *filters = &settings->filters;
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

static bool has_option_of(const word_list *words, const char *word)
{
    for (size_t at = 0; at < words->count; at++)
        if (strncmp(words->items[at], word, strcspn(word, "=") + 1) == 0)
            return true;
    return false;
}

/* The first of `ours` that `theirs` lacks, and that would make one side lighter. NULL if there is none. */
static const char *first_unshared(const word_list *ours, const word_list *theirs,
                                  bool (*has)(const word_list *, const char *))
{
    for (size_t at = 0; at < ours->count; at++)
        if (!is_task(ours->items[at]) && !is_event(ours->items[at]) && !has(theirs, ours->items[at]))
            return ours->items[at];
    return NULL;
}

static struct error *check_narrowed(const struct settings *settings, bool is_compared, const char *path,
                                    const word_list *saved, bool is_known)
{
    AUTO_WORDS word_list own = own_filters(settings);
    for (size_t at = 0; at < own.count; at++) {
        const char *word = own.items[at];
        /* In a live run, a pid names what to record. */
        if (words_have(saved, word) || (is_task(word) && *settings->command) || (is_event(word) && is_compared))
            continue;
        return error_usage("%s %s %s, and a state has no samples left to filter.\n"
                           "Save it with that filter; " SAVE_BOTH_SIDES,
                           path, is_known ? "was saved without" : "is too old to tell whether it was saved with", word);
    }
    return NULL;
}

/* Other values may be meant: two windows of one recording, or two programs. */
static struct error *check_alike(const word_list *others, const char *path, const word_list *saved)
{
    const char *extra = first_unshared(saved, others, has_option_of);
    const char *lacking = first_unshared(others, saved, has_option_of);
    if (extra || lacking)
        return error_usage("%s was saved %s %s, unlike the rest of the comparison.\nGive both sides the same filters.",
                           path, extra ? "with" : "without", extra ?: lacking);
    const char *other_value = first_unshared(saved, others, words_have);
    if (other_value)
        note("%s was saved with %s, and the rest of the comparison with another value.", path, other_value);
    return NULL;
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
    if (!words_split(&words, saved ?: ""))
        return error_failed("%s is damaged: its filters cannot be read.\nSave it again from its recording.", path);
    TRY(check_narrowed(settings, is_compared, path, &words, saved));
    if (is_compared && (!saved || merged->has_any))
        return saved ? check_alike(&merged->common, path, &words) : NULL;
    word_list common = {0};
    for (size_t at = 0; at < words.count; at++)
        if (!merged->has_any || words_have(&merged->common, words.items[at]))
            words_add(&common, "%s", words.items[at]);
    words_free(&merged->common);
    *merged = (struct merged_filters){true, common};
    return NULL;
}

char *merged_filters_text(const struct merged_filters *merged, const struct settings *settings)
{
    AUTO_WORDS word_list own = own_filters(settings);
    return words_joined(merged->has_any ? &merged->common : &own);
}
