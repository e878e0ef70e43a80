/* The events that tell of system calls: asking a live run for them, and checking that a recording has them. */
#ifndef PERFHOST_TOOLKIT_CALL_SYSCALL_EVENTS_H
#define PERFHOST_TOOLKIT_CALL_SYSCALL_EVENTS_H

#include "toolkit/call/syscalls.h"
#include "trace/format.h"

enum event_role {
    ROLE_UNDECIDED,
    ROLE_NONE,
    ROLE_RAW_ENTRY,
    ROLE_RAW_EXIT,
    ROLE_ENTRY,
    ROLE_EXIT,
    /* An entry of syscalls beside those of raw_syscalls, which gives only its texts. */
    ROLE_TEXTS,
    /* The probe that perf's manual puts where the kernel has copied a path. */
    ROLE_PATH,
    ROLE_SOCKET_STATE,
    ROLE_SOCKET_BYTES,
};

/* The fields of a change of a socket's state. */
enum { SOCKET_STATE, SOCKET_FAMILY, SOCKET_OWN_PORT, SOCKET_PEER_PORT, SOCKET_ADDRESSES, SOCKET_FIELDS = 8 };

struct syscall_event {
    enum event_role role;
    const struct format *format;
    /* A payload shorter than this lacks the number or the result. */
    uint32_t needed_size;
    /* The number, the result and the arguments are words of this machine. */
    bool is_plain;
    /* For an event of one call. */
    struct syscall *call;
    /* Each is NULL where the event lacks it. `result` is also the amount or the path of the last roles. */
    const struct field *number, *result, *registers;
    const struct field *arguments[SOCKET_FIELDS];
    const struct field *texts[PH_CALL_ARGUMENTS];
};

/* At the end of `configure`. */
void request_syscall_events(const struct syscalls *syscalls);
/* Learns which events the recording has, and refuses one that has none for a handler. */
MUST_USE struct error *check_syscall_events(struct syscalls *syscalls);
/* Adds the calls that the recording lacks to the plugin's gaps. */
void report_missing_syscalls(struct syscalls *syscalls);
MUST_USE struct error *bind_syscall_event(struct syscalls *syscalls, const ph_event *event,
                                          struct syscall_event *bound);
/* Whether the recording has the amounts that go through sockets. */
bool has_socket_bytes(const struct syscalls *syscalls);

#endif
