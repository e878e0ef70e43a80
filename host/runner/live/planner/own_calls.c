#include "live/planner/own_calls.h"

#include <sys/prctl.h>
#include <sys/stat.h>

#include "live/recorder/relay.h"

/* A tracepoint's filter sees the pids of the first namespace, which the kernel gives a fixed inode. */
static bool has_the_kernels_pids(void)
{
    const ino_t first_namespace = 0xEFFFFFFC;
    struct stat status;
    return stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == first_namespace;
}

/* The filter is set before perfhost has started its threads, so it knows them by the name that they inherit. */
void exclude_own_calls(word_list *arguments)
{
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    const bool knows_pids = has_the_kernels_pids();
    words_add(arguments, "--filter");
    words_add(arguments, "COMM != \"%s\" && COMM != \"" RELAY_NAME "\" && COMM != \"" SUPERVISOR_NAME "\"%s", name,
              knows_pids ? "" : " && COMM != \"perf\"");
    if (knows_pids)
        words_add(arguments, "--exclude-perf");
}
