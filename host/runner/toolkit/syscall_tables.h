/* The names of system calls, by architecture. */
#ifndef PERFHOST_TOOLKIT_SYSCALL_TABLES_H
#define PERFHOST_TOOLKIT_SYSCALL_TABLES_H

#include "util/strings.h"

struct syscall_names;

/* `arch` is as `uname -m` prints it, and `is_32_bit` is for a program. NULL for one that is not known. */
const struct syscall_names *syscall_names_for(const char *arch, bool is_32_bit);
/* "" for a number without a name, and when `names` is NULL. */
const char *syscall_name(const struct syscall_names *names, int64_t number);
bool architecture_is_32_bit(const char *arch);
/* Those of all the known architectures. */
void add_every_syscall_name(struct strings *names);

#endif
