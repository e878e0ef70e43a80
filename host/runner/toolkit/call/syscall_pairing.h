/* Joins each thread's entries into system calls with its exits, for the handlers and for the descriptors. */
#ifndef PERFHOST_TOOLKIT_CALL_SYSCALL_PAIRING_H
#define PERFHOST_TOOLKIT_CALL_SYSCALL_PAIRING_H

#include "toolkit/call/syscall_events.h"

struct syscall_pairing {
    struct follower follower;
    struct pairing *pairing;
    struct syscalls syscalls;
    /* By event. */
    ARRAY(struct syscall_event) events;
    /* By task. Each is NULL until it is used. */
    ARRAY(struct caller *) callers;
    bool has_begun;
    bool has_socket_bytes;
    /* No other exit matters, not even to a pairing. */
    bool takes_only_failures;
    /* The descriptors of the call that a handler is being given, or NULL. */
    const struct given_files *current_files;
};

/* In `configure`. The pairing owns the result. */
struct syscall_pairing *syscall_pairing_new(struct toolkit *toolkit);

#endif
