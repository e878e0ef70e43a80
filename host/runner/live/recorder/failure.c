#include "live/recorder/failure.h"

#include "util/memory.h"

static const char no_permission[] =
    "this user has no permission to record that.\n"
    "Run as root, or allow it with: sudo sysctl kernel.perf_event_paranoid=N\n"
    "N is 2 for user space, 1 for the kernel too, 0 for whole CPUs, -1 for everything.\n"
    "A container also needs --cap-add PERFMON.";
static const char unknown_option[] = "this perf lacks one of the options.\n"
                                     "Check --record-args. A live run needs perf 5.12 or later.";
static const char no_call_stack_register[] = "this CPU or event cannot record stacks with LBR.\n"
                                             "Use --call-graph dwarf or fp.";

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
        {"Too many events are opened", "each event takes a descriptor for each CPU and thread, and there are too few.\n"
                                       "Raise ulimit -n, or record fewer events."},
        {"LBR callstack", no_call_stack_register},
        {"branch stack sampling", "this CPU or event cannot sample branch stacks; most virtual machines cannot.\n"
                                  "Record on hardware that can, and read the file with -i."},
        {"event syntax error", "perf does not know one of the events.\nSee those it knows with: perf list"},
        {"is not supported", "this machine cannot record one of the events.\n"
                             "Choose another, such as: -e cpu-clock"},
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
