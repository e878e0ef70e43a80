#include "live/real_perf.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/messages.h"
#include "system/process.h"
#include "util/os/files.h"

/* A process id, then each program that the process has tried, a line each. It is how a copy of perfhost, or a
 * script that starts perfhost, is found out: the same process arrives here again. */
static const char tried_variable[] = "PERFHOST_TRIED_AS_PERF";

static char *programs_tried(void)
{
    char *none = must_format("%d\n", getpid());
    const char *tried = getenv(tried_variable);
    if (!tried || !starts_with(tried, none))
        return none;
    free(none);
    return must_copy(tried);
}

static bool is_perfhost(const char *path)
{
    struct stat own, other;
    if (stat("/proc/self/exe", &own) == 0 && stat(path, &other) == 0 && own.st_dev == other.st_dev &&
        own.st_ino == other.st_ino)
        return true;
    AUTO_FREE char *target = realpath(path, NULL);
    AUTO_FREE char *tried = programs_tried();
    AUTO_FREE char *line = must_format("\n%s\n", path);
    return (target && strcmp(base_name(target), "perfhost") == 0) || strstr(tried, line);
}

struct error *find_real_perf(const char *purpose, char **path)
{
    const char *chosen = getenv("PERFHOST_PERF");
    AUTO_WORDS word_list candidates = {0};
    find_programs(chosen && *chosen ? chosen : "perf", &candidates);
    for (size_t at = 0; at < candidates.count; at++) {
        if (!is_perfhost(candidates.items[at])) {
            *path = must_copy(candidates.items[at]);
            return NULL;
        }
    }
    if (chosen && *chosen)
        return error_failed("perf is needed %s, and PERFHOST_PERF names %s, which is %s.\n"
                            "Set it to the path of the real perf, or unset it.",
                            purpose, chosen, candidates.count ? "perfhost itself" : "not a program");
    return error_failed("perf is needed %s, and %s.\n"
                        "Install it (Debian: linux-perf; Ubuntu: linux-tools-generic; Fedora: perf), or name it in "
                        "PERFHOST_PERF.",
                        purpose, candidates.count ? "the only perf on PATH is perfhost itself" : "it is not on PATH");
}

static struct error *try_real_perf(char **arguments)
{
    AUTO_FREE char *path = NULL;
    struct error *missing = find_real_perf("for this command line", &path);
    if (!path)
        return missing;
    AUTO_FREE char *tried = programs_tried();
    append_format(&tried, "%s\n", path);
    setenv(tried_variable, tried, true);
    arguments[0] = path;
    execv(path, arguments);
    return error_failed("cannot run %s: %s.", path, strerror(errno));
}

void become_real_perf(char **arguments)
{
    exit(error_report(try_real_perf(arguments)));
}
