/* Spans: pairing a beginning with its end. [since 1.1]
 *
 * Filters choose what is reported, never what is paired. So a plugin that has spans also gets the samples and records
 * that the user's filters drop. While it handles one, additions to aggregates and profiles are ignored, unless
 * `end` has returned a span. A span is reported if the filters kept its beginning. */
#ifndef PERFHOST_ABI_SPANS_H
#define PERFHOST_ABI_SPANS_H

#include "sample.h"

#define PH_EXTENSION_SPANS "spans/1"

/* Flags of `create`. */
/* Any thread may end a span, as with a request to a disk. Without this flag, the thread is part of the key. */
#define PH_SPANS_ANY_THREAD 0x1U
/* A key can have several open spans, and the last to begin ends first. Without this flag, a beginning replaces the
 * open span, which is then unfinished. */
#define PH_SPANS_NESTED 0x2U
/* Keep the stack of each beginning. */
#define PH_SPANS_STACK 0x4U
/* The plugin does not ask for `unfinished` spans. Without this flag, those that it leaves are a gap in the result. */
#define PH_SPANS_DROP_UNFINISHED 0x8U
/* The filters judge the end of a span, where it has one, and not its beginning. */
#define PH_SPANS_FILTER_AT_END 0x10U
/* Measure across lost records too. */
#define PH_SPANS_IGNORE_LOSSES 0x20U
/* Any thread of the process may end a span, as with a mapping. It can last until the last thread ends. */
#define PH_SPANS_PER_PROCESS 0x40U

#define PH_MAX_SPAN_PAYLOAD 65536

/* How a span ended. */
#define PH_SPAN_PAIRED 0
/* Only its end was seen. It has no duration, and its payload is zero. */
#define PH_SPAN_NO_BEGINNING 1
/* Records that may have been its own were lost while it was open, so its end may be that of another. It has no
 * duration. */
#define PH_SPAN_ACROSS_LOSS 2
/* Another began in its place. It has no duration. */
#define PH_SPAN_NO_END 3
/* Its thread exited, or the recording ended. Its duration runs until then. */
#define PH_SPAN_THREAD_EXITED 4
#define PH_SPAN_STILL_OPEN 5

/* It and its payload are valid until the next call for the same spans. */
typedef struct ph_span {
    uint32_t size;
    /* A PH_SPAN_ value. */
    uint32_t status;
    uint64_t key;
    /* Times on the recording's clock. One that is not known equals the other. */
    uint64_t begin;
    uint64_t end;
    /* Nanoseconds, or PH_NO_VALUE. */
    uint64_t duration;
    /* Who began it, or else who ended it. */
    ph_thread_id thread;
    ph_comm_id comm;
    int32_t tid;
    /* Only with PH_SPANS_STACK. Otherwise it is no id, and a service that is given it fails the plugin. */
    ph_stack_id stack;
    /* Aligned to 8 bytes. */
    void *payload;
} ph_span;

/* One life of a tid that a payload names. It need not have samples, so it need not be a ph_thread. */
typedef struct ph_task {
    uint32_t size;
    /* Dense, from 0. */
    uint32_t index;
    int32_t tid;
    /* Its latest name. */
    ph_comm_id comm;
    /* For a key by thread or by process. A task without samples gets a thread that stands in for it. [since 1.2] */
    ph_thread_id thread;
} ph_task;

/* No two in a process are equal, and none is 0. */
typedef uint64_t ph_spans_id;

/* `sample` is the current sample, or the origin of the current record. A tracepoint that was recorded at a frequency
 * or a period above 1 cannot be paired, and fails the plugin. */
typedef struct ph_spans_api {
    uint32_t size;
    uint32_t reserved;

    /* [configure] */
    ph_spans_id (*create)(ph_host *host, uint32_t flags, uint32_t payload_size);
    /* Copies the payload, whose size must be that of `create`. */
    void (*begin)(ph_host *host, ph_spans_id spans, const ph_sample *sample, uint64_t key, const void *payload,
                  uint32_t payload_size);
    /* NULL when the filters leave the span out. */
    const ph_span *(*end)(ph_host *host, ph_spans_id spans, const ph_sample *sample, uint64_t key);
    /* The span that `end` would close, as it stands now and whatever the filters say; NULL when none is open. */
    const ph_span *(*find)(ph_host *host, ph_spans_id spans, const ph_sample *sample, uint64_t key);
    /* Forgets that span. */
    void (*cancel)(ph_host *host, ph_spans_id spans, const ph_sample *sample, uint64_t key);
    /* Takes the next reported span that got no end, or gives NULL. In `finish`, those that are still open come too.
     * Until the next call, system calls are named as its process numbers them. */
    const ph_span *(*unfinished)(ph_host *host, ph_spans_id spans);

    /* Makes the current sample one about the task with this tid from its payload, until the callback returns or selects
     * another: spans are that task's, and --pid, --tid and --comms judge it. `comm` is its name, or NULL. The result is
     * valid until the next call. */
    const ph_task *(*select_task)(ph_host *host, int32_t tid, const char *comm);
    /* Whether additions count at this point of the callback. A plugin asks before it prints or counts by itself. */
    uint32_t (*is_reported)(ph_host *host);

    /* Has each span that `unfinished` would give go to a function as soon as it is known, so that none piles up. Those
     * that are still open at the end come just before `finish`. [configure] [since 1.2] */
    void (*set_unfinished_handler)(ph_host *host, ph_spans_id spans,
                                   ph_status (*function)(void *state, const ph_span *span, ph_host *host));
    /* As `select_task`, but it selects nothing and needs no spans. [since 1.2] */
    const ph_task *(*find_task)(ph_host *host, int32_t tid, const char *comm);
} ph_spans_api;

#endif
