#include "live/record_options.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "session/fields.h"

/* The event that the first of the words chooses, or NULL. */
static const char *event_at(char *const *words)
{
    const char *word = words[0];
    if (strcmp(word, "-e") == 0 || strcmp(word, "--event") == 0)
        return words[1];
    if (starts_with(word, "--event="))
        return word + strlen("--event=");
    return starts_with(word, "-e") ? word + strlen("-e") : NULL;
}

/* An event that is recorded twice would be counted twice. */
static void add_event(word_list *options, word_list *chosen, const char *event)
{
    if (words_have(chosen, event))
        return;
    words_add(chosen, "%s", event);
    words_add(options, "-e");
    words_add(options, "%s", event);
}

static void add_events(word_list *options, struct instance *const *instances, size_t count, const word_list *user)
{
    AUTO_WORDS word_list chosen = {0};
    for (char *const *words = user->items; words && *words; words++) {
        const char *list = event_at(words);
        AUTO_FREE char *events = list ? must_copy(list) : NULL;
        for (char *rest = events; rest;)
            words_add(&chosen, "%s", strsep(&rest, ","));
    }
    bool named = false, profiler = false;
    for (size_t at = 0; at < count; at++) {
        const struct requests *asked = &instances[at]->requests;
        named |= asked->events.count > 0;
        profiler |= !asked->events.count && (asked->needs | asked->wants);
    }
    /* One plugin's events must not cost another the default, which perf turns into cpu-clock where it has to. */
    if (named && profiler && !chosen.count)
        add_event(options, &chosen, "cycles");
    for (size_t at = 0; at < count; at++)
        for (size_t event = 0; event < instances[at]->requests.events.count; event++)
            add_event(options, &chosen, instances[at]->requests.events.items[event]);
}

static bool may_sample_kernel(void)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE, .size = sizeof attr, .config = PERF_COUNT_SW_DUMMY, .disabled = 1};
    const long descriptor = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return descriptor < 0 ? errno != EACCES : close((int)descriptor) == 0;
}

static void add_fields(word_list *options, struct instance *const *instances, size_t count)
{
    uint64_t fields = 0;
    for (size_t at = 0; at < count; at++)
        fields |= instances[at]->requests.needs | instances[at]->requests.wants;
    AUTO_WORDS word_list added = {0};
    for (const struct field_description *field = field_descriptions; field->bit; field++) {
        if ((fields & field->bit) && !words_have(&added, field->record_arguments)) {
            words_add(&added, "%s", field->record_arguments);
            words_split(options, field->record_arguments);
        }
    }
    /* Newer kernels refuse such a user any call chain that could have a kernel part, and perf does not fall back. */
    if (fields & (PH_FIELD_CALLCHAIN | PH_FIELD_STACK_USER) && !may_sample_kernel())
        words_add(options, "--user-callchains");
}

static struct error *split_user_options(const char *text, word_list *user)
{
    static const char *const elsewhere[] = {"-o", "--output", "--threads", "--switch-output", "--timestamp-filename"};
    if (text && !words_split(user, text))
        return error_usage("--record-args has a quote that is not closed.");
    for (size_t at = 0; at < user->count; at++) {
        if (strcmp(user->items[at], "--") == 0)
            return error_usage("--record-args takes options alone.\nPut the command at the end, after --.");
        for (size_t kind = 0; kind < LENGTH_OF(elsewhere); kind++)
            if (starts_with(user->items[at], elsewhere[kind]))
                return error_usage("--record-args cannot have %s, since a live run reads the recording from a pipe.\n"
                                   "To keep a recording, run perf record first and then perfhost -i FILE.",
                                   elsewhere[kind]);
    }
    return NULL;
}

struct error *add_record_options(word_list *options, struct instance *const *instances, size_t count,
                                 const char *user_text)
{
    AUTO_WORDS word_list user = {0};
    TRY(split_user_options(user_text, &user));
    add_events(options, instances, count, &user);
    add_fields(options, instances, count);
    for (size_t at = 0; at < count; at++)
        for (size_t word = 0; word < instances[at]->requests.record_arguments.count; word++)
            words_add(options, "%s", instances[at]->requests.record_arguments.items[word]);
    for (size_t at = 0; at < user.count; at++)
        words_add(options, "%s", user.items[at]);
    return NULL;
}

static const char no_permission[] =
    "this user has no permission to record that.\n"
    "Run as root, or allow it with: sudo sysctl kernel.perf_event_paranoid=N\n"
    "N is 2 for user space, 1 for the kernel too, 0 for whole CPUs, -1 for everything.\n"
    "A container also needs --cap-add PERFMON.";
static const char unknown_option[] = "this perf lacks one of the options.\n"
                                     "Check --record-args, or install a newer perf.";

const char *explain_record_failure(const char *said)
{
    /* The first whose sign is in perf's words applies. */
    static const struct {
        const char *sign;
        const char *explanation;
    } known[] = {
        {"page size isn't supported", "this kernel cannot sample page sizes.\nRecord on Linux 5.11 or later."},
        {"-page-size'", "this perf is too old to ask for page sizes.\nInstall perf 5.12 or later."},
        {"can't access trace events", "this user has no permission to read the kernel's tracepoints.\nRun as root."},
        {"Unable to find debugfs/tracefs", "the kernel's tracepoints are not mounted.\n"
                                           "Mount them with: sudo mount -t tracefs nodev /sys/kernel/tracing"},
        {"unknown tracepoint", "this kernel lacks one of the tracepoints.\n"
                               "See those it has with: sudo perf list tracepoint"},
        {"perf_event_paranoid", no_permission},
        {"No permission to enable", no_permission},
        {"Operation not permitted", no_permission},
        {"Permission error mapping pages", "this user may not lock that much memory for perf's buffers.\n"
                                           "Ask for less with --record-args '-m 16', or raise ulimit -l."},
        {"branch stack sampling", "this CPU or event cannot sample branch stacks; most virtual machines cannot.\n"
                                  "Record on hardware that can, and read the file with -i."},
        {"event syntax error", "perf does not know one of the events.\nSee those it knows with: perf list"},
        {"is not supported", "this machine cannot record one of the events.\n"
                             "Choose another, such as: --record-args '-e cpu-clock'"},
        {"unknown option", unknown_option},
        {"unknown switch", unknown_option},
        {"not found for kernel",
         "the perf on PATH is a stub.\nInstall it with: sudo apt install linux-tools-$(uname -r)"},
        {"sys_perf_event_open", "the kernel refused one of the events or fields.\n"
                                "It may be too old for it, or built without CONFIG_PERF_EVENTS."},
    };
    for (size_t at = 0; at < LENGTH_OF(known); at++)
        if (strstr(said, known[at].sign))
            return known[at].explanation;
    return NULL;
}
