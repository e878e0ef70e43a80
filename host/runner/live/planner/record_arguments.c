#include "live/planner/record_arguments.h"

#include "toolkit/call/recorded_options.h"

static const char *const spellings[][2] = {
    {"--all-cpus", "-a"},
    {"--count", "-c"},
    {"--cpu", "-C"},
    {"--event", "-e"},
    {"--freq", "-F"},
    {"--clockid", "-k"},
    {"--mmap-pages", "-m"},
    {"--no-buildid", "-B"},
    {"--no-buildid-cache", "-N"},
    {"--output", "-o"},
    {"--pid", "-p"},
    {"--tid", "-t"},
    {"--uid", "-u"},
    {"--call-graph", "--call-graph"},
    {"--control", "--control"},
    {"--filter", "--filter"},
};

static void add_long_option(word_list *arguments, const char *word)
{
    const size_t length = strcspn(word, "=");
    for (size_t at = 0; at < LENGTH_OF(spellings); at++) {
        if (strlen(spellings[at][0]) == length && starts_with(word, spellings[at][0])) {
            words_add(arguments, "%s", spellings[at][1]);
            if (word[length])
                words_add(arguments, "%s", word + length + 1);
            return;
        }
    }
    words_add(arguments, "%s", word);
}

static void add_short_options(word_list *arguments, const char *letters)
{
    for (; *letters; letters++) {
        if (strchr(LETTERS_WITH_OPTIONAL_VALUE "0123456789", *letters)) {
            words_add(arguments, "-%s", letters);
            return;
        }
        words_add(arguments, "-%c", *letters);
        if (strchr(LETTERS_WITH_VALUE, *letters) && letters[1]) {
            words_add(arguments, "%s", letters + 1);
            return;
        }
    }
}

void record_arguments_add(word_list *arguments, const char *const *words, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (starts_with(words[at], "--"))
            add_long_option(arguments, words[at]);
        else if (words[at][0] == '-' && words[at][1])
            add_short_options(arguments, words[at] + 1);
        else
            words_add(arguments, "%s", words[at]);
    }
}

struct error *record_arguments_add_text(word_list *arguments, const char *text)
{
    static const char *const elsewhere[] = {"-o", "--threads", "--switch-output", "--timestamp-filename"};
    AUTO_WORDS word_list words = {0};
    if (text && !words_split(&words, text))
        return error_usage("--record-args has a quote that is not closed.");
    const size_t first = arguments->count;
    record_arguments_add(arguments, (const char *const *)words.items, words.count);
    for (size_t at = first; at < arguments->count; at++) {
        if (strcmp(arguments->items[at], "--") == 0)
            return error_usage("--record-args takes options alone.\nPut the command at the end, after --.");
        for (size_t kind = 0; kind < LENGTH_OF(elsewhere); kind++)
            if (starts_with(arguments->items[at], elsewhere[kind]))
                return error_usage("--record-args cannot have %s, since a live run reads the recording from a pipe.\n"
                                   "To save the recording, pass --keep FILE.",
                                   elsewhere[kind]);
    }
    return NULL;
}

bool record_arguments_have(const word_list *arguments, const char *letters)
{
    for (; *letters; letters++)
        if (words_have(arguments, (const char[]){'-', *letters, '\0'}))
            return true;
    return false;
}

char *record_arguments_take(word_list *arguments, const char *option)
{
    char *value = NULL;
    size_t kept = 0;
    for (size_t at = 0; at < arguments->count; at++) {
        if (at + 1 < arguments->count && strcmp(arguments->items[at], option) == 0) {
            free(arguments->items[at++]);
            free(value);
            value = arguments->items[at];
        } else {
            arguments->items[kept++] = arguments->items[at];
        }
    }
    if (value)
        arguments->items[arguments->count = kept] = NULL;
    return value;
}
