/* What /proc and /sys say about the machine that we run on. `root` stands before their paths, and is "" outside tests.
 */
#ifndef PERFHOST_BINARY_SYSTEM_H
#define PERFHOST_BINARY_SYSTEM_H

#include "binary/elf_file.h"

struct build_id running_kernel_id(const char *root);
struct build_id running_module_id(const char *root, const char *name);
/* Where a file in the format of /proc/modules says that a module lies; 0 if it does not. */
uint64_t module_address_in(const char *modules, const char *name);
/* A number that changes when /proc/kallsyms may have; 0 if that cannot be known. */
uint64_t running_kernel_stamp(const char *root);

/* A copy of this process's vdso, or NULL. */
struct elf_file *running_vdso(void);

/* A process that sees other files than we do. */
struct container {
    /* Its root folder, or "" if there is no such process. */
    char root[256];
    /* Its pid, as it knows it. */
    int32_t inner_pid;
};

/* A process that started after the wall time `existed_at` merely has the same pid. */
struct container container_of(const char *root, int32_t pid, time_t existed_at);

#endif
