/* Calls: a system call, a probed function or two events, joined with their arguments, result and duration. [since 1.2]
 *
 * A handler gets each call once, as soon as its fate is known, and before the plugin gets that sample. A call is
 * reported if the filters kept its beginning, or its end when it has no beginning. A plugin with spans or locals also
 * gets the other calls, and its additions are then ignored. */
#ifndef PERFHOST_ABI_CALLS_H
#define PERFHOST_ABI_CALLS_H

#include "files.h"
#include "trace.h"

#define PH_EXTENSION_CALLS "calls/1"

/* How a call ended. */
#define PH_CALL_RETURNED 0
/* Only its end was seen. */
#define PH_CALL_NO_BEGINNING 1
/* Records that may have been its own were lost meanwhile, so its end may be that of another call. */
#define PH_CALL_ACROSS_LOSS 2
/* Another began in its place, or its end was not recorded. */
#define PH_CALL_NO_END 3
/* Its thread exited, or the recording ended. `end` tells when. */
#define PH_CALL_THREAD_EXITED 4
#define PH_CALL_STILL_OPEN 5
/* An exception, a panic or longjmp left the probed function. */
#define PH_CALL_UNWOUND 6
/* The probed function left by a tail jump, and no return was seen. */
#define PH_CALL_JUMPED 7

#define PH_CALL_HAS_ARGUMENTS 0x1U
#define PH_CALL_HAS_RESULT 0x2U
/* A system call whose result is a negative error number. */
#define PH_CALL_FAILED 0x4U
/* A system call that began before its thread was first recorded. */
#define PH_CALL_WAS_UNDER_WAY 0x8U

#define PH_CALL_ARGUMENTS 6
#define PH_MAX_CALL_PARAMETERS 8

/* It and all that it points to are [call]. */
typedef struct ph_call {
    uint32_t size;
    /* A PH_CALL_ value, and PH_CALL_ bits. */
    uint16_t status;
    uint16_t flags;
    /* The system call, the function or the first event; and that name as the input of a key. */
    const char *name;
    uint64_t key;
    /* Times on the recording's clock. One that is not known equals the other. */
    uint64_t begin;
    uint64_t end;
    /* Nanoseconds. PH_NO_VALUE unless it returned, or jumped under PH_CALLS_UNTIL_JUMP. */
    uint64_t duration;
    /* Who began it and where, or else who ended it. */
    ph_thread_id thread;
    ph_comm_id comm;
    int32_t pid;
    int32_t tid;
    int32_t cpu;
    /* That of its beginning. Without PH_CALLS_STACK it is no id, and a service that is given it fails the plugin. */
    ph_stack_id stack;
    /* For two events, it is the field `ret` of the second. */
    int64_t result;
    /* A system call's arguments, or the registers that hold a function's first integers and pointers. */
    uint64_t arguments[PH_CALL_ARGUMENTS];
    /* What a system call took from `file`, and gave to `target`. PH_NO_VALUE where the recording does not tell. */
    uint64_t bytes_read;
    uint64_t bytes_written;
    /* With PH_CALLS_FILES: the descriptor that a system call made or else was given, and the one that it wrote to.
     * Neither is NULL. They differ only in a call that copies from one to another. */
    const ph_file *file;
    const ph_file *target;
    /* The current sample: its end, or its entry where exits were not recorded. NULL when something else ended it. */
    const ph_sample *sample;
    /* One for each of the handler's parameters: the integer, extended to 64 bits, or the pointer. */
    const uint64_t *values;
} ph_call;

/* Flags of a handler. */
#define PH_CALLS_STACK 0x1U
/* It implies `track` of the files' table. */
#define PH_CALLS_FILES 0x2U
/* Only the results of system calls matter, so a recording need not have their entries. The handler gets no call
 * without a result, and may get each as one that has no beginning. */
#define PH_CALLS_RESULT_ONLY 0x4U
/* A recording need not have the exits of system calls. */
#define PH_CALLS_END_OPTIONAL 0x8U
/* A probed call ends at its tail jump, and the function that it jumps to gets no probes. */
#define PH_CALLS_UNTIL_JUMP 0x10U
/* The handler gets only the system calls that failed. */
#define PH_CALLS_FAILED_ONLY 0x20U

/* It has exactly one of `syscalls`, `probe` and `begin`. A live run records what it needs. */
typedef struct ph_call_handler {
    uint32_t size;
    uint32_t flags;
    /* Names and shell patterns, with commas between them. "%io" stands for every call that moves data. They come from
     * the events of raw_syscalls, or else from those of syscalls. */
    const char *syscalls;
    /* "FILE:FUNCTION", or "*" for every probe of the recording, with those of `perf probe` that have a return. */
    const char *probe;
    /* Two events, which may be the same. They are paired within a thread, unless `key` names fields of both, with
     * commas between them. */
    const char *begin;
    const char *end;
    const char *key;
    ph_status (*function)(void *state, const ph_call *call, ph_host *host);
    /* Arguments by their names or as arg0 to arg5; fields of the first event, or else of the second. A call that lacks
     * one is left out, unless that one is optional. None may be an array. */
    const ph_trace_parameter *parameters;
    uint32_t parameter_count;
    uint32_t reserved;
} ph_call_handler;

typedef struct ph_calls_api {
    uint32_t size;
    uint32_t reserved;

    /* A recording that lacks what the handler needs fails the plugin before its first sample. [configure] */
    ph_status (*add_handler)(ph_host *host, const ph_call_handler *handler);
} ph_calls_api;

#endif
