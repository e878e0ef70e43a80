#include "stand_in/as_perf.h"

#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

#include "itrace/options.h"
#include "live/real_perf.h"
#include "order/reader.h"
#include "util/os/process.h"

enum value_use {
    NO_VALUE,
    /* A later use replaces an earlier one. */
    LAST_VALUE,
    EVERY_VALUE,
    /* Only as --name=VALUE. */
    ATTACHED_VALUE,
};

struct perf_option {
    const char *name;
    char letter;
    enum value_use use;
    /* NULL when perfhost takes every value. */
    bool (*takes)(const char *value);
};

static bool is_listed(const char *list, const char *word, size_t length)
{
    AUTO_FREE char *delimited = must_format(",%.*s,", (int)length, word);
    return strstr(list, delimited) != NULL;
}

static bool takes_fields(const char *value)
{
    static const char types[] = ",hw,sw,trace,";
    static const char fields[] = ",comm,pid,tid,cpu,time,period,event,trace,ip,sym,symoff,dso,dsoff,addr,srcline,flags,"
                                 "misc,weight,data_src,phys_addr,data_page_size,code_page_size,iregs,uregs,brstack,"
                                 "brstacksym,brstackoff,";
    const char *colon = strchr(value, ':');
    if (colon && !is_listed(types, value, (size_t)(colon - value)))
        return false;
    for (const char *field = colon ? colon + 1 : value;; field++) {
        field += *field == '+' || *field == '-';
        const size_t length = strcspn(field, ",");
        if (!is_listed(fields, field, length))
            return false;
        field += length;
        if (!*field)
            return true;
    }
}

/* The text of the other kinds of sample is left to perf. */
static bool takes_itrace(const char *value)
{
    struct itrace_options options;
    struct error *error = itrace_options_parse(value, &options);
    const bool taken = !error && !options.transactions && !options.ptwrites && !options.power;
    error_free(error);
    return taken;
}

/* perf also finds a filter by its bare name, in a folder of its own. */
static bool takes_dlfilter(const char *value)
{
    return access(value, R_OK) == 0;
}

/* Newer perfs read a layout after a comma. */
static bool takes_symfs(const char *value)
{
    return !strchr(value, ',');
}

/* What both programs have, with the same meaning. A flag that is absent sends the whole command to perf. */
static const struct perf_option perf_options[] = {
    {"input", 'i', LAST_VALUE, NULL},
    {"force", 'f', NO_VALUE, NULL},
    {"fields", 'F', EVERY_VALUE, takes_fields},
    {"hide-call-graph", 'G', NO_VALUE, NULL},
    {"comms", 'c', LAST_VALUE, NULL},
    {"cpu", 'C', LAST_VALUE, NULL},
    {"symbols", 'S', LAST_VALUE, NULL},
    {"vmlinux", 'k', LAST_VALUE, NULL},
    {"dsos", 0, LAST_VALUE, NULL},
    {"pid", 0, LAST_VALUE, NULL},
    {"tid", 0, LAST_VALUE, NULL},
    {"time", 0, LAST_VALUE, NULL},
    {"symfs", 0, LAST_VALUE, takes_symfs},
    {"kallsyms", 0, LAST_VALUE, NULL},
    {"max-stack", 0, LAST_VALUE, NULL},
    {"dlfilter", 0, LAST_VALUE, takes_dlfilter},
    {"dlarg", 0, EVERY_VALUE, NULL},
    {"itrace", 0, ATTACHED_VALUE, takes_itrace},
    {"no-itrace", 0, NO_VALUE, NULL},
    {"inline", 0, NO_VALUE, NULL},
    {"no-inline", 0, NO_VALUE, NULL},
    {"no-demangle", 0, NO_VALUE, NULL},
    {"ns", 0, NO_VALUE, NULL},
    {"reltime", 0, NO_VALUE, NULL},
    {"deltatime", 0, NO_VALUE, NULL},
    {"header", 0, NO_VALUE, NULL},
    {"show-task-events", 0, NO_VALUE, NULL},
    {"show-mmap-events", 0, NO_VALUE, NULL},
    {"show-switch-events", 0, NO_VALUE, NULL},
    {"show-lost-events", 0, NO_VALUE, NULL},
    {"show-round-events", 0, NO_VALUE, NULL},
    {"show-namespace-events", 0, NO_VALUE, NULL},
    {"show-cgroup-events", 0, NO_VALUE, NULL},
    {"show-bpf-events", 0, NO_VALUE, NULL},
    {"show-text-poke-events", 0, NO_VALUE, NULL},
    {"show-on-off-events", 0, NO_VALUE, NULL},
    {"switch-on", 0, LAST_VALUE, NULL},
    {"switch-off", 0, LAST_VALUE, NULL},
    {"stop-bt", 0, LAST_VALUE, NULL},
    {"full-source-path", 0, NO_VALUE, NULL},
    {"header-only", 0, NO_VALUE, NULL},
    {"Latency", 'L', NO_VALUE, NULL},
};

enum { INPUT_OPTION = 0 };

struct translation {
    const char *const *next;
    word_list *ours;
    const char *last_values[LENGTH_OF(perf_options)];
};

/* `attached` is the value in the option's own word, or NULL. */
static bool take_option(struct translation *translation, const struct perf_option *option, const char *attached)
{
    if (option->use == NO_VALUE) {
        words_add(translation->ours, "--%s", option->name);
        return !attached;
    }
    const char *value = attached;
    if (!value && option->use != ATTACHED_VALUE && *translation->next)
        value = *translation->next++;
    if (!value || !*value || (option->takes && !option->takes(value)))
        return false;
    if (option->use == LAST_VALUE)
        translation->last_values[option - perf_options] = value;
    else
        words_add(translation->ours, "--%s=%s", option->name, value);
    return true;
}

static bool take_long_option(struct translation *translation, const char *word)
{
    const size_t length = strcspn(word, "=");
    for (const struct perf_option *option = perf_options; option < perf_options + LENGTH_OF(perf_options); option++)
        if (strlen(option->name) == length && starts_with(word, option->name))
            return take_option(translation, option, word[length] ? word + length + 1 : NULL);
    return false;
}

static const struct perf_option *option_with_letter(char letter)
{
    for (size_t at = 0; at < LENGTH_OF(perf_options); at++)
        if (perf_options[at].letter == letter)
            return &perf_options[at];
    return NULL;
}

static bool take_letters(struct translation *translation, const char *letters)
{
    for (; *letters; letters++) {
        const struct perf_option *option = option_with_letter(*letters);
        if (!option)
            return false;
        if (option->use != NO_VALUE)
            return take_option(translation, option, letters[1] ? letters + 1 : NULL);
        take_option(translation, option, NULL);
    }
    return true;
}

bool translate_perf_command(const char *const *words, bool piped, word_list *ours)
{
    words += *words && strcmp(*words, "--no-pager") == 0;
    if (!*words || strcmp(*words, "script") != 0)
        return false;
    words_add(ours, "script");
    struct translation translation = {.next = words + 1, .ours = ours};
    translation.last_values[INPUT_OPTION] = piped ? "-" : "perf.data";
    while (*translation.next) {
        const char *word = *translation.next++;
        if (word[0] != '-' || !word[1])
            return false;
        if (!(word[1] == '-' ? take_long_option(&translation, word + 2) : take_letters(&translation, word + 1)))
            return false;
    }
    for (size_t at = 0; at < LENGTH_OF(perf_options); at++)
        if (translation.last_values[at])
            words_add(ours, "--%s=%s", perf_options[at].name, translation.last_values[at]);
    return true;
}

static const char *value_of(const word_list *ours, const char *start)
{
    for (size_t at = 0; at < ours->count; at++)
        if (starts_with(ours->items[at], start))
            return ours->items[at] + strlen(start);
    return NULL;
}

/* Without --itrace, perf also prints kinds of sample that takes_itrace leaves to it. */
static bool decodes_trace(const record_header *info, bool swapped, const word_list *ours)
{
    if (!info || words_have(ours, "--no-itrace"))
        return true;
#ifdef PERFHOST_HAS_LIBIPT
    struct cursor in = cursor_over(info + 1, info->size - sizeof *info, swapped);
    return cursor_u32(&in) == PH_AUX_INTEL_PT && value_of(ours, "--itrace=");
#else
    return false;
#endif
}

/* A pipe cannot be looked at and then handed on. */
static bool takes_recording(const word_list *ours)
{
    const char *path = value_of(ours, "--input=");
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return true;
    struct recording *recording = recording_new(path);
    struct reader *reader;
    struct error *error = reader_open(recording, (struct reader_options){.descriptor = -1}, &reader);
    const bool taken = !error && decodes_trace(reader_trace_info(reader), recording->swapped, ours);
    if (!error)
        reader_close(reader);
    error_free(error);
    recording_free(recording);
    return taken;
}

/* The caller expects the text of the perf whose version it is told. */
static void follow_version(const char *real_perf, word_list *ours)
{
    static const char prefix[] = "perf version ";
    AUTO_WORDS word_list command = {0};
    words_add(&command, "%s", real_perf);
    words_add(&command, "--version");
    AUTO_FREE char *said = NULL;
    const char *line = run_program(&command, &said) == 0 ? strstr(said, prefix) : NULL;
    if (line && isdigit((unsigned char)line[strlen(prefix)]))
        words_add(ours, "--perf-version=%.*s", (int)strcspn(line + strlen(prefix), "\n"), line + strlen(prefix));
}

const char *const *answer_as_perf(char **arguments)
{
    /* They stand in for the process's arguments, and live as long. */
    static word_list ours;
    struct stat input;
    const bool piped = fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode);
    AUTO_FREE char *real_perf = NULL;
    error_free(find_real_perf("", &real_perf));
    if (!translate_perf_command((const char *const *)arguments + 1, piped, &ours) ||
        (real_perf && !takes_recording(&ours)))
        become_real_perf(arguments);
    if (real_perf)
        follow_version(real_perf, &ours);
    return (const char *const *)ours.items;
}
