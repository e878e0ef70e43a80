#include "probes/uprobes.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include <perfhost/abi/calls.h>

#include "binary/elf_file.h"
#include "system/messages.h"
#include "system/tracefs.h"
#include "util/os/files.h"
#include "util/os/perf_event.h"

#define TRIAL "trial"

enum { LONGEST_EVENT_STEM = 40, REMOVAL_ATTEMPTS = 600, MILLISECONDS_BETWEEN_ATTEMPTS = 50 };

enum event_kind { EVENT_ENTRY, EVENT_EXIT, EVENT_STEP, EVENT_KINDS };

static enum event_kind kind_of(const struct site *site)
{
    return site->steps & PH_PROBE_ENTRY ? EVENT_ENTRY : site->is_exit ? EVENT_EXIT : EVENT_STEP;
}

/* The fields that all sites of a function share. The kernel's constants are numbers, so its name is spelled in those.
 */
static char *fields_for(const struct uprobes *uprobes, const char *function, const struct sites *sites)
{
    const bool is_arm = sites->list.items[0].file->architecture->machine == EM_AARCH64;
    char *fields = must_format(PH_PROBE_STACK_FIELD "=$stack " PH_PROBE_CALLER_FIELD "=%s " PH_PROBE_FUNCTION_FIELD
                                                    "=\\%" PRIu32 ":u32",
                               is_arm ? "%x30" : "+0($stack)", uprobes->function_count);
    const char *goroutine = is_arm ? "%x28" : "%r14";
    /* Go's runtime keeps the bounds of a goroutine's stack in the first two words of its g. */
    if (sites->runs_on_goroutine)
        append_format(&fields, " " PH_PROBE_GOROUTINE_FIELD "=%s " PH_PROBE_STACK_TOP_FIELD "=+8(%s)", goroutine,
                      goroutine);
    const size_t length = strnlen(function, PH_PROBE_LONGEST_NAME);
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t letters = 0;
        memcpy(&letters, function + at, MIN(sizeof letters, length - at));
        append_format(&fields, " " PH_PROBE_NAME_FIELD "%zu=\\0x%" PRIx64, at / sizeof letters, letters);
    }
    return fields;
}

/* Go has a convention of its own on x86-64. An entry may be a return too, in a function of one instruction. */
static char *registers_for(const struct sites *sites, enum event_kind kind)
{
    static const char *const conventions[][PH_CALL_ARGUMENTS + 1] = {{"di", "si", "dx", "cx", "r8", "r9", "ax"},
                                                                     {"ax", "bx", "cx", "di", "si", "r8", "ax"},
                                                                     {"x0", "x1", "x2", "x3", "x4", "x5", "x0"}};
    const bool is_arm = sites->list.items[0].file->architecture->machine == EM_AARCH64;
    const char *const *registers = conventions[is_arm ? 2 : sites->runs_on_goroutine];
    char *fields = must_format(PH_PROBE_RESULT_FIELD "=%%%s", registers[PH_CALL_ARGUMENTS]);
    for (int at = 0; kind == EVENT_ENTRY && at < PH_CALL_ARGUMENTS; at++)
        append_format(&fields, " " PH_PROBE_ARGUMENT_FIELD "%d=%%%s", at, registers[at]);
    return fields;
}

static void add_site(struct uprobes *uprobes, struct uprobe_event *event, const char *name, const struct site *site,
                     const char *fields)
{
    uint64_t offset = 0;
    elf_file_offset_of(site->file->elf, site->address, &offset);
    /* The kernel's syntax cannot quote a path, so it gets that of a descriptor. */
    words_add(&event->additions, "p:%s /proc/self/fd/%d:0x%" PRIx64 " " PH_PROBE_STEPS_FIELD "=\\%" PRIu32 ":u32 %s\n",
              name, site->file->descriptor, offset, site->steps, fields);
    words_add(&uprobes->trial.additions, "p:perfhost_%d/" TRIAL " /proc/self/fd/%d:0x%" PRIx64 "\n", getpid(),
              site->file->descriptor, offset);
    for (size_t at = 0; at < uprobes->files.count; at++)
        if (uprobes->files.items[at] == site->file)
            return;
    *ARRAY_PUSH(&uprobes->files) = site->file;
}

void uprobes_define(struct uprobes *uprobes, const char *function, const struct sites *sites)
{
    static const char *const suffixes[EVENT_KINDS] = {"", "__return", "__step"};
    /* The kernel takes only letters, digits and '_' in the name of an event. */
    AUTO_FREE char *stem = must_format("f%" PRIu32 "_%.*s", uprobes->function_count, LONGEST_EVENT_STEM, function);
    for (char *letter = stem; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) ? *letter : '_';
    AUTO_FREE char *shared = fields_for(uprobes, function, sites);
    for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++) {
        AUTO_FREE char *name = must_format("perfhost_%d/%s%s", getpid(), stem, suffixes[kind]);
        AUTO_FREE char *fields = registers_for(sites, kind);
        append_format(&fields, " %s", shared);
        struct uprobe_event event = {0};
        for (size_t at = 0; at < sites->list.count; at++)
            if (kind_of(&sites->list.items[at]) == kind)
                add_site(uprobes, &event, name, &sites->list.items[at], fields);
        if (!event.additions.count)
            continue;
        event.name = must_format("perfhost_%d:%s%s", getpid(), stem, suffixes[kind]);
        event.function = must_copy(function);
        event.removal = must_format("-:%s\n", name);
        *ARRAY_PUSH(&uprobes->events) = event;
    }
    uprobes->function_count++;
}

/* Without O_APPEND, opening it may remove the probes of others. */
static int open_control(const struct uprobes *uprobes)
{
    const int folder = open(uprobes->tracing_folder, O_PATH | O_CLOEXEC);
    const int control = folder < 0 ? -1 : openat(folder, "uprobe_events", O_WRONLY | O_APPEND | O_CLOEXEC);
    const int cause = errno;
    close(folder);
    errno = cause;
    return control;
}

/* The kernel refuses while perf still has the event open. */
static void remove_all(const void *argument)
{
    const struct uprobes *uprobes = argument;
    const int control = open_control(uprobes);
    int attempts = 0;
    for (size_t at = 0; at <= uprobes->events.count; at++) {
        const char *removal = (at < uprobes->events.count ? &uprobes->events.items[at] : &uprobes->trial)->removal;
        while (write(control, removal, strlen(removal)) < 0 && errno == EBUSY && attempts++ < REMOVAL_ATTEMPTS)
            poll(NULL, 0, MILLISECONDS_BETWEEN_ATTEMPTS);
    }
}

/* Two functions may share a site, which the trial then has already. */
static struct error *add_event(int control, const struct uprobe_event *event)
{
    for (size_t at = 0; at < event->additions.count; at++)
        if (!write_all(control, event->additions.items[at], strlen(event->additions.items[at])) && errno != EEXIST)
            return error_failed("the kernel refused a probe on %s: %s.\n"
                                "Probes need Linux 5.4 or later. The reason is in /sys/kernel/tracing/error_log.",
                                event->function, strerror(errno));
    return NULL;
}

static struct error *add_all(struct uprobes *uprobes)
{
    uprobes->tracing_folder = tracefs_folder();
    const int control = open_control(uprobes);
    if (control < 0)
        return error_failed("cannot place probes: %s.\n%s", strerror(errno),
                            errno == ENOENT
                                ? "Mount the kernel's tracing with: sudo mount -t tracefs nodev /sys/kernel/tracing"
                                : "Run as root.");
    struct error *error = janitor_start(&uprobes->janitor, remove_all, uprobes)
                              ? NULL
                              : error_failed("cannot place probes: %s.", strerror(errno));
    for (size_t at = 0; !error && at < uprobes->events.count; at++)
        error = add_event(control, &uprobes->events.items[at]);
    error = error ?: add_event(control, &uprobes->trial);
    close(control);
    return error;
}

/* 0, which no tracepoint has, if it cannot be read. */
static uint64_t id_of(const struct uprobes *uprobes, const struct uprobe_event *event)
{
    AUTO_FREE char *path = must_format("%s/events/%s/id", uprobes->tracing_folder, event->name);
    *strrchr(path, ':') = '/';
    AUTO_FREE char *id = read_text(path, NULL, NULL);
    return id ? strtoull(id, NULL, 10) : 0;
}

static struct error *try_event(const struct uprobes *uprobes, const struct uprobe_event *event)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_TRACEPOINT, .size = sizeof attr, .config = id_of(uprobes, event), .disabled = true};
    const int descriptor = attr.config ? open_perf_event(&attr, 0, -1, -1) : -1;
    if (descriptor >= 0) {
        close(descriptor);
        return NULL;
    }
    /* The kernel's own code for an instruction that it cannot step, which has no name outside it. */
    enum { KERNEL_ENOTSUPP = 524 };
    return errno == KERNEL_ENOTSUPP || errno == ENOEXEC || errno == EINVAL
               ? error_failed("cannot probe %s: this kernel takes no probe on its first or last instructions.\n"
                              "Probe a function that calls it, or profile it with: perfhost report",
                              event->function)
               : error_failed("cannot probe %s: %s.", event->function, strerror(errno));
}

static struct error *try_sites(const struct uprobes *uprobes)
{
    struct error *error = try_event(uprobes, &uprobes->trial);
    for (size_t at = 0; error && at < uprobes->events.count; at++) {
        struct error *precise = try_event(uprobes, &uprobes->events.items[at]);
        if (precise) {
            error_free(error);
            return precise;
        }
    }
    return error;
}

/* The kernel looks at an instruction only when a process that is observed maps it, and then drops a probe that it does
 * not like without a word. It does object if the file is mapped already, so this process maps it and observes itself.
 */
static struct error *try_all(const struct uprobes *uprobes)
{
    AUTO_FREE void **mappings = must_allocate(uprobes->files.count, sizeof *mappings);
    struct error *error = NULL;
    for (size_t at = 0; at < uprobes->files.count; at++) {
        const struct code_file *file = uprobes->files.items[at];
        mappings[at] = mmap(NULL, (size_t)file->status.st_size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);
        if (mappings[at] == MAP_FAILED && !error)
            error = error_failed("cannot probe %s: %s.", file->name, strerror(errno));
    }
    error = error ?: try_sites(uprobes);
    for (size_t at = 0; at < uprobes->files.count; at++)
        if (mappings[at] != MAP_FAILED)
            munmap(mappings[at], (size_t)uprobes->files.items[at]->status.st_size);
    return error;
}

/* A probe stays at its offset when `cp` overwrites the file, and would corrupt the new code. A lease makes the writer
 * wait, and ends the run. */
static struct error *lease(struct uprobes *uprobes, const struct code_file *file)
{
    if (fcntl(file->descriptor, F_SETSIG, SIGTERM) == 0 && fcntl(file->descriptor, F_SETLEASE, F_RDLCK) == 0)
        *ARRAY_PUSH(&uprobes->leased) = file;
    else if (errno == EAGAIN)
        return error_failed("cannot probe %s: a program has it open for writing.\nWait until it is written.",
                            file->name);
    struct stat status;
    if (fstat(file->descriptor, &status) != 0 || status.st_mtim.tv_sec != file->status.st_mtim.tv_sec ||
        status.st_mtim.tv_nsec != file->status.st_mtim.tv_nsec)
        return error_failed("cannot probe %s: it changed while it was decoded.\nRun again.", file->name);
    return NULL;
}

static struct error *pin(struct uprobes *uprobes, const char *tasks)
{
    if (pin_tasks(&uprobes->pins, tasks))
        return NULL;
    bool is_pinned = errno == EINVAL;
    for (size_t at = 0; is_pinned && at < uprobes->events.count; at++)
        is_pinned = pin_everywhere(&uprobes->pins, id_of(uprobes, &uprobes->events.items[at]));
    if (!is_pinned)
        return error_failed("cannot place probes: %s.%s", strerror(errno),
                            errno == EMFILE ? "\nRaise the limit on open files (ulimit -n)." : "");
    note("before Linux 6.12, the probes slow every process that runs the probed code.");
    return NULL;
}

struct error *uprobes_place(struct uprobes *uprobes, const char *tasks)
{
    if (!uprobes->events.count)
        return NULL;
    uprobes->trial.name = must_format("perfhost_%d:" TRIAL, getpid());
    uprobes->trial.function = must_copy("these functions");
    uprobes->trial.removal = must_format("-:perfhost_%d/" TRIAL "\n", getpid());
    TRY(add_all(uprobes));
    TRY(try_all(uprobes));
    for (size_t at = 0; at < uprobes->files.count; at++)
        TRY(lease(uprobes, uprobes->files.items[at]));
    return pin(uprobes, tasks);
}

const char *uprobes_threatened_file(const struct uprobes *uprobes)
{
    for (size_t at = 0; at < uprobes->leased.count; at++)
        if (fcntl(uprobes->leased.items[at]->descriptor, F_GETLEASE) == F_UNLCK)
            return uprobes->leased.items[at]->name;
    return NULL;
}

static void free_event(struct uprobe_event *event)
{
    free(event->name);
    free(event->function);
    free(event->removal);
    words_free(&event->additions);
}

void uprobes_remove(struct uprobes *uprobes)
{
    pins_free(&uprobes->pins);
    janitor_finish(&uprobes->janitor);
    for (size_t at = 0; at < uprobes->leased.count; at++)
        fcntl(uprobes->leased.items[at]->descriptor, F_SETLEASE, F_UNLCK);
    for (size_t at = 0; at < uprobes->events.count; at++)
        free_event(&uprobes->events.items[at]);
    free_event(&uprobes->trial);
    free(uprobes->events.items);
    free(uprobes->files.items);
    free(uprobes->leased.items);
}
