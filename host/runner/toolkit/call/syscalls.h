/* The system calls that one plugin follows: which they are, who wants each, and which events tell of them. */
#ifndef PERFHOST_TOOLKIT_CALL_SYSCALLS_H
#define PERFHOST_TOOLKIT_CALL_SYSCALLS_H

#include "toolkit/call/handler.h"
#include "toolkit/file/effects.h"
#include "toolkit/syscall_signatures.h"

/* Every call of the known architectures has a number below this, but for a few of arm's own. */
enum { USUAL_SYSCALLS = 512 };

enum { NEITHER = -1 };

/* How a call moves data. */
struct transfer {
    const char *call;
    /* Which of its descriptors it reads and writes, counting only descriptors; or NEITHER. */
    int source;
    int target;
    enum { AMOUNT_IS_RESULT, AMOUNT_IS_ARGUMENT, AMOUNT_OF_MESSAGES, AMOUNT_IS_UNKNOWN } amount;
    /* The argument that has the amount, or else MSG_PEEK; 0 for none. */
    uint32_t argument;
};

struct syscall_handler {
    struct call_handler *handler;
    struct strings patterns;
    bool selects_transfers;
};

struct syscall_listener {
    struct call_handler *handler;
    bool selects_transfers;
    /* Which argument each parameter is, or PH_CALL_ARGUMENTS. */
    uint8_t arguments[PH_MAX_CALL_PARAMETERS];
};

/* One call, in programs of one width. Its address never changes. */
struct syscall {
    char *name;
    /* 0 until this life of the plugin needs it. */
    uint64_t key;
    ARRAY(struct syscall_listener) listeners;
    /* Each is NULL unless it has one, and the first unless files are followed. */
    const struct effect *effect;
    const struct transfer *transfer;
    bool is_followed;
    /* Otherwise its exits alone are taken, whatever the recording has. */
    bool needs_entries;
    /* Its entry has a stack, texts or descriptors to take. */
    bool has_details;
    /* It has none of those, and one listener, which has no parameters. */
    bool is_simple;
    bool wants_stack;
    bool takes_descriptors;
    /* The new task returns from it too. */
    bool forks;
    /* A bit for each argument whose text is wanted. */
    uint32_t wanted_texts;
    /* Whether the recording has its entries, and its exits. */
    bool has_entries;
    bool has_exits;
    /* Its texts come in an event of their own, beside its entry. */
    bool has_text_event;
    /* Reported calls of this life whose bytes are unknown. */
    uint64_t unmeasured;
    struct signature signature;
};

struct syscalls {
    struct toolkit *toolkit;
    ARRAY(struct syscall_handler) handlers;
    /* NULL unless descriptors are followed. */
    struct files *files;
    /* Each is for programs of the machine's width, and for 32-bit ones. */
    struct strings names[2];
    ARRAY(struct syscall *) by_name[2];
    struct syscall *by_number[2][USUAL_SYSCALLS];
    /* Whether the recording has raw_syscalls:sys_enter and sys_exit; and its events of syscalls, without the system. */
    bool has_raw_entries;
    bool has_raw_exits;
    struct strings own_events;
    /* Whether any handler may need entries, and any wants calls that did not fail. */
    bool needs_entries;
    bool needs_successes;
    /* Whether a live run had the kernel leave out some numbers of raw_syscalls, and which. */
    bool is_filtered;
    bool lacks_entries[USUAL_SYSCALLS];
    bool lacks_exits[USUAL_SYSCALLS];
    /* Which calls the options of perf record have left out otherwise, in words for a gap; or NULL. */
    const char *left_out;
};

/* In `configure`. It refuses an unknown call, and a parameter that fits none. */
MUST_USE struct error *syscalls_add_handler(struct syscalls *syscalls, struct call_handler *handler);
void syscalls_free(struct syscalls *syscalls);

/* As the architecture `arch` has it, whatever the recording holds. The caller frees its name and listeners. */
struct syscall syscalls_describe(const struct syscalls *syscalls, const char *name, const char *arch, bool is_32_bit);
void syscall_free(struct syscall *call);
/* Whether a handler names it, rather than matching it with a pattern. */
bool syscall_is_named(const struct syscall_handler *handler, const struct syscall *call);

/* These are for a recording that is open. */
struct syscall *syscalls_named(struct syscalls *syscalls, const char *name, bool is_32_bit);
struct syscall *syscalls_look_up(struct syscalls *syscalls, int64_t number, bool is_32_bit);

static inline struct syscall *syscalls_numbered(struct syscalls *syscalls, int64_t number, bool is_32_bit)
{
    struct syscall *known = (uint64_t)number < USUAL_SYSCALLS ? syscalls->by_number[is_32_bit][number] : NULL;
    return LIKELY(known) ? known : syscalls_look_up(syscalls, number, is_32_bit);
}

#endif
