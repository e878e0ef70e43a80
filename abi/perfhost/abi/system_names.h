/* The names of system calls, errors and signals, as the recording's architecture numbers them. [since 1.1] */
#ifndef PERFHOST_ABI_SYSTEM_NAMES_H
#define PERFHOST_ABI_SYSTEM_NAMES_H

#include "sample.h"

#define PH_EXTENSION_SYSTEM_NAMES "system-names/1"

/* A number without a name gives one such as "syscall_999", "errno_999" or "signal_99". Names are [run]. */
typedef struct ph_system_names_api {
    uint32_t size;
    uint32_t reserved;

    /* As the process of the current sample or unfinished span numbers them: a 32-bit program has its own. Without
     * either, the plugin fails if the recording has such a program. */
    const char *(*syscall_name)(ph_host *host, int64_t number);
    /* Such as "ENOENT", for 2 and for -2. */
    const char *(*errno_name)(ph_host *host, int64_t number);
    /* Such as "SIGSEGV". */
    const char *(*signal_name)(ph_host *host, int64_t number);
    /* Names everything as this architecture does, spelled as `uname -m` prints it, in every process. [configure] */
    void (*set_architecture)(ph_host *host, const char *architecture);
} ph_system_names_api;

#endif
