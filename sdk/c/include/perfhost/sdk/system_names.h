/* The names of system calls, errors and signals, as the recording's architecture numbers them. An aggregate's key takes
 * the number, which is faster. [since 1.1] */
#ifndef PERFHOST_SDK_SYSTEM_NAMES_H
#define PERFHOST_SDK_SYSTEM_NAMES_H

#include <stdbool.h>

#include "extension.h"

static inline const ph_system_names_api *ph_system_names_api_(ph_host *host)
{
    return (const ph_system_names_api *)PH_TABLE_OR_REFUSAL_(host, PH_EXTENSION_SYSTEM_NAMES);
}

/* Whether the result of a system call is an error. */
static inline bool ph_is_errno(int64_t result)
{
    return result < 0 && result >= -4095;
}

/* As the process of the current sample or unfinished span numbers them. */
static inline const char *ph_syscall_name(ph_host *host, int64_t number)
{
    return ph_system_names_api_(host)->syscall_name(host, number);
}

static inline const char *ph_errno_name(ph_host *host, int64_t number)
{
    return ph_system_names_api_(host)->errno_name(host, number);
}

static inline const char *ph_signal_name(ph_host *host, int64_t number)
{
    return ph_system_names_api_(host)->signal_name(host, number);
}

/* For `configure`: names everything as this architecture does, whatever the recording says. */
static inline void ph_set_architecture(ph_host *host, const char *architecture)
{
    ph_system_names_api_(host)->set_architecture(host, architecture);
}

#endif
