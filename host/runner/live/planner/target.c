/* Which tasks perf records, and the descriptors that it takes. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "live/planner/kernel_limits.h"
#include "live/planner/planner.h"
#include "system/messages.h"
#include "util/number_list.h"
#include "util/os/files.h"
#include "util/os/folders.h"

/* For perf's other files. */
enum { SPARE_DESCRIPTORS = 64 };

static bool list_has(const char *list, int32_t pid)
{
    for (struct number_span task; *list && number_list_next(&list, false, &task);)
        if (task.first == pid)
            return true;
    return false;
}

/* perf follows the children that a process starts later, but not those that it has. */
static void tell_of_children(int32_t pid, const char *list)
{
    AUTO_FREE char *path = must_format("/proc/%d/task/%d/children", pid, pid);
    AUTO_FREE char *children = read_text(path, NULL, NULL);
    const char *rest = children;
    for (int32_t child; rest && number_list_number(&rest, &child);) {
        if (child != getpid() && !list_has(list, child)) {
            note("the children that %d has already, such as %d, are not recorded.\n"
                 "To record them too: --pid %d,$(pgrep -d, -P %d)",
                 pid, child, pid, pid);
            return;
        }
    }
}

static size_t count_threads(int32_t pid)
{
    AUTO_FREE char *path = must_format("/proc/%d/task", pid);
    AUTO_WORDS word_list threads = {0};
    list_folder(path, &threads);
    return threads.count;
}

static struct error *add_tasks(struct planner *planner, const char *option, const char *list)
{
    word_list *words = &planner->options->words;
    planner->threads = 0;
    AUTO_FREE char *tidy = NULL;
    struct number_span task;
    for (const char *rest = list; !tidy || *rest; append_format(&tidy, "%s%d", tidy ? "," : "", task.first)) {
        if (!number_list_next(&rest, false, &task) || task.first <= 0)
            return error_usage("%s '%s' is not a list of ids.\nExample: %s 1200,1234", option, list, option);
        if (kill(task.first, 0) != 0 && errno == ESRCH)
            return error_failed("cannot attach to %s %d, which is not running.\nFind its id with ps or pgrep.", option,
                                task.first);
        const bool is_process = strcmp(option, "--pid") == 0;
        planner->threads += is_process ? count_threads(task.first) : 1;
        if (is_process)
            tell_of_children(task.first, list);
    }
    words_add(words, "%s", option);
    words_add(words, "%s", tidy);
    return NULL;
}

struct error *planner_add_target(struct planner *planner)
{
    const struct filter_options *filters = &planner->settings->reading.filters;
    word_list *words = &planner->options->words;
    const bool has_target = filters->pids || filters->tids || record_arguments_have(&planner->given, "aCptu");
    /* As in perf, no target means the whole system. */
    const bool all_cpus = planner->settings->all_cpus || !(has_target || *planner->settings->command);
    if (all_cpus)
        words_add(words, "-a");
    if (filters->cpus)
        planner->fields |= PH_FIELD_CPU;
    planner->options->is_whole_system = all_cpus || record_arguments_have(&planner->given, "aCu");
    /* Where more is recorded, --pid and --tid stay filters. */
    if (all_cpus || record_arguments_have(&planner->given, "aCptu") || !(filters->pids || filters->tids))
        return NULL;
    planner->options->attaches = !(filters->pids && filters->tids);
    return filters->tids ? add_tasks(planner, "--tid", filters->tids) : add_tasks(planner, "--pid", filters->pids);
}

/* A newer perf leaves out the events that it has no descriptors for. */
struct error *planner_check_descriptors(const struct planner *planner)
{
    if (record_arguments_have(&planner->given, "C") || words_have(&planner->given, "--per-thread"))
        return NULL;
    const size_t events = MAX(planner->plan.events.count, 1);
    const uint64_t cpus = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    const uint64_t least = events * cpus * planner->threads;
    /* perf adds two events of its own, at most. */
    const uint64_t enough = least + 2 * cpus * planner->threads + SPARE_DESCRIPTORS;
    const uint64_t limit = allow_descriptors(enough);
    if (limit > least)
        return NULL;
    return error_failed("perf needs a descriptor for each event (%zu), CPU (%" PRIu64 ") and thread (%" PRIu64 "), and "
                        "may open only %" PRIu64
                        ".\nRaise the hard limit, as with: sudo prlimit --pid $$ --nofile=%" PRIu64 "%s",
                        events, cpus, planner->threads, limit, enough,
                        planner->threads > 1 ? "\nOr add -a, which takes one for each event and CPU." : "");
}
