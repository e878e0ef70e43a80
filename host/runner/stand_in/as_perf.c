#include "stand_in/as_perf.h"

#include <ctype.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "itrace/options.h"
#include "live/real_perf.h"
#include "order/order.h"
#include "settings/option_reader.h"
#include "system/messages.h"
#include "system/process.h"

/* Each use counts. Of any other option with a value, perf takes the last. */
#define OPTION_REPEATS 0x4000U

/* The text of the other kinds of sample is left to perf. */
static bool takes_itrace(const char *value)
{
    struct itrace_options options;
    struct error *error = itrace_options_parse(value, &options);
    const bool taken = !error && !options.transactions && !options.ptwrites && !options.power;
    error_free(error);
    return taken;
}

static bool takes_value(const char *name, const char *value)
{
    if (!*value)
        return false;
    if (strcmp(name, "itrace") == 0)
        return takes_itrace(value);
    /* perf also finds a filter by its bare name, in a folder of its own. */
    if (strcmp(name, "dlfilter") == 0)
        return access(value, R_OK) == 0;
    /* Newer perfs read a layout after a comma. */
    return strcmp(name, "symfs") != 0 || !strchr(value, ',');
}

/* What both programs have, with the same meaning. An option that is absent sends the whole command to perf. */
static const ph_option perf_options[] = {
    {.name = "input", .kind = PH_OPTION_TEXT, .value_name = "", .letter = 'i'},
    {.name = "force", .letter = 'f'},
    {.name = "fields", .kind = PH_OPTION_TEXT, .value_name = "", .letter = 'F', .flags = OPTION_REPEATS},
    {.name = "hide-call-graph", .letter = 'G'},
    {.name = "comms", .kind = PH_OPTION_TEXT, .value_name = "", .letter = 'c'},
    {.name = "cpu", .kind = PH_OPTION_TEXT, .value_name = "", .letter = 'C'},
    {.name = "symbols", .kind = PH_OPTION_TEXT, .value_name = "", .letter = 'S'},
    {.name = "vmlinux", .kind = PH_OPTION_TEXT, .value_name = "", .letter = 'k'},
    {.name = "dsos", .kind = PH_OPTION_TEXT, .value_name = ""},
    {.name = "pid", .kind = PH_OPTION_TEXT, .value_name = ""},
    {.name = "tid", .kind = PH_OPTION_TEXT, .value_name = ""},
    {.name = "time", .kind = PH_OPTION_TEXT, .value_name = ""},
    {.name = "symfs", .kind = PH_OPTION_TEXT, .value_name = ""},
    {.name = "kallsyms", .kind = PH_OPTION_TEXT, .value_name = ""},
    {.name = "max-stack", .kind = PH_OPTION_TEXT, .value_name = ""},
    {.name = "dlfilter", .kind = PH_OPTION_TEXT, .value_name = ""},
    {.name = "dlarg", .kind = PH_OPTION_TEXT, .value_name = "", .flags = OPTION_REPEATS},
    {.name = "itrace", .kind = PH_OPTION_TEXT, .value_name = "", .flags = OPTION_VALUE_IS_OPTIONAL},
    {.name = "no-itrace"},
    {.name = "inline"},
    {.name = "no-inline"},
    {.name = "no-demangle"},
    {.name = "ns"},
    {.name = "reltime"},
    {.name = "deltatime"},
    {.name = "header"},
    {.name = "show-task-events"},
    {.name = "show-mmap-events"},
    {.name = "show-switch-events"},
    {.name = "show-lost-events"},
    {.name = "show-round-events"},
    {.name = "show-namespace-events"},
    {.name = "show-cgroup-events"},
    {.name = "show-bpf-events"},
    {.name = "show-text-poke-events"},
    {.name = "show-on-off-events"},
    {.name = "switch-on", .kind = PH_OPTION_TEXT, .value_name = ""},
    {.name = "switch-off", .kind = PH_OPTION_TEXT, .value_name = ""},
    {.name = "stop-bt", .kind = PH_OPTION_TEXT, .value_name = ""},
    {.name = "full-source-path"},
    {.name = "header-only"},
    {.name = "Latency", .letter = 'L'},
    {0},
};

enum { INPUT_OPTION = 0 };

bool translate_perf_command(const char *const *words, bool piped, word_list *ours)
{
    words += *words && strcmp(*words, "--no-pager") == 0;
    if (!*words || strcmp(*words, "script") != 0)
        return false;
    words_add(ours, "script");
    const char *last_values[LENGTH_OF(perf_options)] = {[INPUT_OPTION] = piped ? "-" : "perf.data"};
    struct option_reader reader = {.next = words + 1, .first = perf_options};
    for (;;) {
        struct argument argument;
        struct error *error = option_reader_next(&reader, &argument);
        if (error || (argument.kind != ARGUMENT_OPTION && argument.kind != ARGUMENT_END)) {
            error_free(error);
            return false;
        }
        if (argument.kind == ARGUMENT_END)
            break;
        const ph_option *option = argument.option;
        if (option->kind == PH_OPTION_FLAG)
            words_add(ours, "--%s", option->name);
        else if (!takes_value(option->name, argument.text))
            return false;
        else if (option->flags)
            words_add(ours, "--%s=%s", option->name, argument.text);
        else
            last_values[option - perf_options] = argument.text;
    }
    for (size_t at = 0; at < LENGTH_OF(perf_options); at++)
        if (last_values[at])
            words_add(ours, "--%s=%s", perf_options[at].name, last_values[at]);
    return true;
}

/* Only the plugin knows its fields, so it is run on an empty input to judge them. */
static bool takes_fields(const word_list *ours)
{
    AUTO_WORDS word_list command = {0};
    words_add(&command, "/proc/self/exe");
    words_add(&command, "script");
    words_add(&command, "--input=/dev/null");
    const size_t without_fields = command.count;
    for (size_t at = 0; at < ours->count; at++)
        if (starts_with(ours->items[at], "--fields="))
            words_add(&command, "%s", ours->items[at]);
    if (command.count == without_fields)
        return true;
    AUTO_FREE char *said = NULL;
    const int status = run_program(&command, &said);
    return status != -1 && WIFEXITED(status) && WEXITSTATUS(status) != EXIT_USAGE;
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
    struct order *order;
    struct error *error = order_open(recording, (struct order_options){.descriptor = -1}, &order);
    const bool taken = !error && decodes_trace(order_trace_info(order), recording->swapped, ours);
    if (!error)
        order_close(order);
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
        (real_perf && !(takes_fields(&ours) && takes_recording(&ours))))
        become_real_perf(arguments);
    if (real_perf)
        follow_version(real_perf, &ours);
    return (const char *const *)ours.items;
}
