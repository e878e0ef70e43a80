/* The names of system calls, errors and signals, as text keys. */
#ifndef PERFHOST_TOOLKIT_SYSTEM_NAMES_H
#define PERFHOST_TOOLKIT_SYSTEM_NAMES_H

#include "toolkit/toolkit.h"

extern const ph_system_names_api system_name_services;

/* As the process of the current sample numbers them. */
uint64_t syscall_key(struct toolkit *toolkit, int64_t number);
uint64_t native_syscall_key(struct toolkit *toolkit, int64_t number);
uint64_t numbered_call_key(struct toolkit *toolkit, int64_t number, bool is_32_bit);
/* The recording's, or the plugin's choice. */
const char *architecture_of(struct toolkit *toolkit);
/* Whether its calls have the numbers of the architecture's 32-bit kin. */
bool thread_is_32_bit(struct toolkit *toolkit, ph_thread_id thread);
uint64_t error_key(struct toolkit *toolkit, int64_t number);
uint64_t signal_key(struct toolkit *toolkit, int64_t number);
/* `names` may be NULL. */
/* Before texts are forgotten. `names` may be NULL. */
void system_names_forget_keys(struct system_names *names);
void system_names_free(struct system_names *names);

#endif
