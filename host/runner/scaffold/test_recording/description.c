#include "scaffold/test_recording/description.h"

/* Each kind's word, and then its keys. */
static const char *const vocabulary[ENTRY_END] = {
    [ENTRY_RECORDING] = "recording arch",
    [ENTRY_SAMPLE] = "sample event pid tid cpu time period ip addr variable stack kernel_stack weight data_src cgroup",
    [ENTRY_FIELD] = "field name string bytes integer_size signed array",
    [ENTRY_BRANCH] = "branch from to mispredicted cycles",
    [ENTRY_COMM] = "comm pid tid name",
    [ENTRY_EXEC] = "exec pid name",
    [ENTRY_FORK] = "fork pid tid parent",
    [ENTRY_EXIT] = "exit pid tid",
    [ENTRY_MAPPING] = "mapping pid path start size offset functions data",
    [ENTRY_SWITCH] = "switch cpu time pid tid next_pid next_tid preempted",
    [ENTRY_LOSS] = "loss count cpu time event",
};

static bool starts_with_word(const char *words, const char *word, size_t length)
{
    return strcspn(words, " ") == length && memcmp(words, word, length) == 0;
}

static bool is_key_of(enum entry_kind kind, const char *key, size_t length)
{
    for (const char *gap = vocabulary[kind]; (gap = strchr(gap, ' '));)
        if (starts_with_word(++gap, key, length))
            return true;
    return false;
}

struct error *description_parse(const char *words, size_t size, entry_list *entries)
{
    if (size && words[size - 1])
        return error_failed("the description of the test's recording is cut short.");
    for (const char *word = words, *next; word < words + size; word = next) {
        const size_t length = strcspn(word, "=");
        next = word + strlen(word) + 1;
        struct entry *last = entries->count ? &entries->items[entries->count - 1] : NULL;
        if (word[length] && last && is_key_of(last->kind, word, length)) {
            last->end = next;
            continue;
        }
        enum entry_kind kind = ENTRY_RECORDING;
        while (kind < ENTRY_END && !starts_with_word(vocabulary[kind], word, strlen(word)))
            kind++;
        if (kind == ENTRY_END)
            return error_failed("the test's recording has '%.*s', which this perfhost does not know.\n"
                                "Upgrade perfhost to the release whose SDK built the test.",
                                (int)length, word);
        *ARRAY_PUSH(entries) = (struct entry){kind, next, next};
    }
    *ARRAY_PUSH(entries) = (struct entry){.kind = ENTRY_END};
    return NULL;
}

const char *entry_text(const struct entry *entry, const char *key, const char *otherwise)
{
    for (const char *word = entry->first; word < entry->end; word += strlen(word) + 1)
        if (starts_with(word, key) && word[strlen(key)] == '=')
            otherwise = word + strlen(key) + 1;
    return otherwise;
}

uint64_t entry_number(const struct entry *entry, const char *key, uint64_t otherwise)
{
    const char *text = entry_text(entry, key, NULL);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

const struct entry *next_part(const struct entry *after, enum entry_kind kind)
{
    for (const struct entry *part = after + 1; part->kind == ENTRY_FIELD || part->kind == ENTRY_BRANCH; part++)
        if (part->kind == kind)
            return part;
    return NULL;
}
