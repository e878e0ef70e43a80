/* The names of system calls, by architecture. */
#ifndef PERFHOST_EXAMPLES_SYSCALLS_NAMES_H
#define PERFHOST_EXAMPLES_SYSCALLS_NAMES_H

#include <stdint.h>

struct syscall_names;

/* `arch` is as `uname -m` prints it. NULL for one that is not known. */
const struct syscall_names *syscall_names_for(const char *arch);
/* "" for a number without a name, and when `names` is NULL. */
const char *syscall_name(const struct syscall_names *names, int64_t number);

#endif
