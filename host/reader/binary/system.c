#include "binary/system.h"

#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#include "util/hash.h"
#include "util/os/files.h"

static struct build_id build_id_in_file(const char *root, const char *path)
{
    size_t size = 0;
    AUTO_FREE char *notes = read_under(root, path, &size);
    return build_id_in_notes(cursor_over(notes, size, false));
}

struct build_id running_kernel_id(const char *root)
{
    return build_id_in_file(root, "/sys/kernel/notes");
}

struct build_id running_module_id(const char *root, const char *name)
{
    AUTO_FREE char *path = must_format("/sys/module/%s/notes/.note.gnu.build-id", name);
    return build_id_in_file(root, path);
}

static const char *next_line(const char *line)
{
    const char *end = strchr(line, '\n');
    return end && end[1] ? end + 1 : NULL;
}

/* A line is like "ext4 987136 1 - Live 0xffffffffc0a00000 (E)". */
static uint64_t address_in_line(const char *line)
{
    const char *address = memmem(line, strcspn(line, "\n"), " 0x", strlen(" 0x"));
    return address ? strtoull(address, NULL, 16) : 0;
}

uint64_t module_address_in(const char *modules, const char *name)
{
    for (const char *line = modules; line; line = next_line(line)) {
        if (starts_with(line, name) && line[strlen(name)] == ' ')
            return address_in_line(line);
    }
    return 0;
}

uint64_t running_kernel_stamp(const char *root)
{
    static const char *const paths[] = {"/proc/sys/kernel/random/boot_id", "/proc/sys/kernel/kptr_restrict",
                                        "/proc/sys/kernel/perf_event_paranoid"};
    uint64_t stamp = 0;
    for (size_t at = 0; at < LENGTH_OF(paths); at++) {
        size_t size = 0;
        AUTO_FREE char *text = read_under(root, paths[at], &size);
        if (at == 0 && size == 0)
            return 0;
        stamp = text ? hash_bytes(text, size, stamp) : stamp;
    }
    /* A module may be rebuilt and loaded again at the same address, but /sys then has a new folder for it. */
    AUTO_FREE char *modules = read_under(root, "/proc/modules", NULL);
    for (const char *line = modules; line && *line; line = next_line(line)) {
        AUTO_FREE char *folder = must_format("%s/sys/module/%.*s", root, (int)strcspn(line, " \n"), line);
        struct stat status;
        const uint64_t life = stat(folder, &status) == 0 ? status.st_ino : 0;
        stamp = hash_bytes(folder, strlen(folder), hash_pair(stamp, hash_pair(address_in_line(line), life)));
    }
    return stamp;
}

struct elf_file *running_vdso(void)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    /* The section headers come last. */
    const size_t size = MAX(header->e_shoff + (size_t)header->e_shnum * header->e_shentsize, sizeof *header);
    return elf_file_in_memory("the running kernel's vdso", memcpy(must_allocate(size, 1), header, size), size);
}

static bool started_by(const char *process, time_t time)
{
    /* The start time is the 20th field after the name, which may itself hold spaces and brackets. */
    enum { START_FIELD = 20 };
    AUTO_FREE char *text = read_under(process, "/stat", NULL);
    const char *field = text ? strrchr(text, ')') : NULL;
    for (int skipped = 0; field && skipped < START_FIELD; skipped++)
        field = strchr(field + 1, ' ');
    struct timespec now;
    struct timespec uptime;
    if (!field || clock_gettime(CLOCK_REALTIME, &now) != 0 || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0)
        return false;
    return now.tv_sec - uptime.tv_sec + strtoll(field, NULL, 10) / sysconf(_SC_CLK_TCK) - 1 <= time;
}

/* The last number of a line like "NSpid:\t4711\t1". */
static int32_t innermost_pid(const char *process, int32_t pid)
{
    AUTO_FREE char *text = read_under(process, "/status", NULL);
    char *at = text ? strstr(text, "\nNSpid:") : NULL;
    for (at = at ? at + strlen("\nNSpid:") : NULL; at && *at == '\t';)
        pid = (int32_t)strtol(at + 1, &at, 10);
    return pid;
}

static bool is_another_file(const char *process, const char *self, const char *name)
{
    AUTO_FREE char *their_path = must_format("%s/%s", process, name);
    AUTO_FREE char *our_path = must_format("%s/%s", self, name);
    struct stat theirs;
    struct stat ours;
    return stat(their_path, &theirs) == 0 && stat(our_path, &ours) == 0 &&
           (theirs.st_ino != ours.st_ino || theirs.st_dev != ours.st_dev);
}

static bool is_contained(const char *process, const char *self)
{
    /* Some of the kernel's threads have namespaces of their own, but no program. */
    AUTO_FREE char *program = must_format("%s/exe", process);
    return access(program, F_OK) == 0 &&
           (is_another_file(process, self, "ns/mnt") || is_another_file(process, self, "ns/pid") ||
            is_another_file(process, self, "root"));
}

struct container container_of(const char *root, int32_t pid, time_t existed_at)
{
    struct container container = {.inner_pid = pid};
    AUTO_FREE char *process = must_format("%s/proc/%d", root, pid);
    AUTO_FREE char *self = must_format("%s/proc/self", root);
    if (pid > 0 && is_contained(process, self) && started_by(process, existed_at)) {
        snprintf(container.root, sizeof container.root, "%s/root", process);
        container.inner_pid = innermost_pid(process, pid);
    }
    return container;
}
