#include "toolkit/system_names.h"

#include "toolkit/syscall_tables.h"

enum {
    /* Nearly every call has a number below this. */
    CACHED_CALLS = 512,
    /* Up to here, all architectures agree on the errors. */
    LAST_COMMON_ERROR = 34,
    FIRST_KERNEL_ERROR = 512,
    FIRST_REALTIME_SIGNAL = 32,
    LAST_SIGNAL = 64,
};

struct system_names {
    /* The plugin's choice, or NULL for the recording's. */
    char *architecture;
    bool noted;
    /* For 64-bit and 32-bit processes; 0 until it is first asked for. */
    uint64_t call_keys[2][CACHED_CALLS];
};

/* No program sees these, but tracepoints do. */
static const char *const kernel_errors[] = {
    "ERESTARTSYS",
    "ERESTARTNOINTR",
    "ERESTARTNOHAND",
    "ENOIOCTLCMD",
    "ERESTART_RESTARTBLOCK",
    "EPROBE_DEFER",
    "EOPENSTALE",
    "ENOPARAM",
    NULL,
    "EBADHANDLE",
    "ENOTSYNC",
    "EBADCOOKIE",
    "ENOTSUPP",
    "ETOOSMALL",
    "ESERVERFAULT",
    "EBADTYPE",
    "EJUKEBOX",
    "EIOCBQUEUED",
    "ERECALLCONFLICT",
    "ENOGRACE",
};

static struct system_names *names_of(struct toolkit *toolkit)
{
    if (UNLIKELY(!toolkit->system_names))
        toolkit->system_names = NEW(struct system_names);
    return toolkit->system_names;
}

void system_names_free(struct system_names *names)
{
    if (names)
        free(names->architecture);
    free(names);
}

void system_names_forget_keys(struct system_names *names)
{
    if (names)
        memset(names->call_keys, 0, sizeof names->call_keys);
}

const char *architecture_of(struct toolkit *toolkit)
{
    return names_of(toolkit)->architecture ?: toolkit->session->recording->view.arch;
}

static uint64_t numbered_key(struct toolkit *toolkit, const char *kind, int64_t number)
{
    AUTO_FREE char *name = must_format("%s_%" PRId64, kind, number);
    return text_key(toolkit, name);
}

static NEVER_INLINE uint64_t look_up_call(struct toolkit *toolkit, int64_t number, bool is_32_bit)
{
    const char *architecture = architecture_of(toolkit);
    const struct syscall_names *table = syscall_names_for(architecture, is_32_bit);
    if (!table && toolkit->session->recording->events.count && !toolkit->system_names->noted) {
        ph_note(toolkit->host, "the system calls of the architecture '%s' are shown by number.", architecture);
        toolkit->system_names->noted = true;
    }
    const char *name = syscall_name(table, number);
    return *name ? text_key(toolkit, name) : numbered_key(toolkit, "syscall", number);
}

uint64_t numbered_call_key(struct toolkit *toolkit, int64_t number, bool is_32_bit)
{
    struct system_names *names = names_of(toolkit);
    if (UNLIKELY((uint64_t)number >= CACHED_CALLS))
        return look_up_call(toolkit, number, is_32_bit);
    uint64_t *key = &names->call_keys[is_32_bit][number];
    return LIKELY(*key) ? *key : (*key = look_up_call(toolkit, number, is_32_bit));
}

uint64_t native_syscall_key(struct toolkit *toolkit, int64_t number)
{
    return numbered_call_key(toolkit, number, false);
}

bool thread_is_32_bit(struct toolkit *toolkit, ph_thread_id thread)
{
    return !names_of(toolkit)->architecture && toolkit->session->machine->threads.items[thread]->process->is_32_bit;
}

uint64_t syscall_key(struct toolkit *toolkit, int64_t number)
{
    const struct session *session = toolkit->session;
    if (!session->machine->has_32_bit_process || names_of(toolkit)->architecture)
        return native_syscall_key(toolkit, number);
    const ph_thread_id of_span = toolkit->pairing ? toolkit->thread_of_unfinished : NO_ID;
    if (of_span == NO_ID && !session->current)
        toolkit_misuse(
            toolkit,
            "named a system call without a sample or an unfinished span to say whose it is, and 32-bit programs have "
            "numbers of their own. Keep its name from the sample");
    const ph_thread_id thread = of_span != NO_ID ? of_span : session->current ? session->current->thread : PH_UNKNOWN;
    return numbered_call_key(toolkit, number, thread_is_32_bit(toolkit, thread));
}

/* Whether it numbers errors and signals as x86-64 and arm64 do, and so as this machine's C library does. */
static bool has_generic_numbers(struct toolkit *toolkit)
{
    static const char *const others[] = {"alpha", "mips", "parisc", "sparc"};
    for (size_t at = 0; at < LENGTH_OF(others); at++)
        if (starts_with(architecture_of(toolkit), others[at]))
            return false;
    return true;
}

uint64_t error_key(struct toolkit *toolkit, int64_t number)
{
    const int64_t error = number < 0 && number > INT64_MIN ? -number : number;
    const char *name = NULL;
    if (error >= FIRST_KERNEL_ERROR && error < FIRST_KERNEL_ERROR + (int64_t)LENGTH_OF(kernel_errors))
        name = kernel_errors[error - FIRST_KERNEL_ERROR];
    else if (error > 0 && error < FIRST_KERNEL_ERROR && (error <= LAST_COMMON_ERROR || has_generic_numbers(toolkit)))
        name = strerrorname_np((int)error);
    return name ? text_key(toolkit, name) : numbered_key(toolkit, "errno", error);
}

/* Real-time signals count from the kernel's first, as a C library keeps some for itself. */
uint64_t signal_key(struct toolkit *toolkit, int64_t number)
{
    if (number <= 0 || number > LAST_SIGNAL || !has_generic_numbers(toolkit))
        return numbered_key(toolkit, "signal", number);
    if (number >= FIRST_REALTIME_SIGNAL)
        return numbered_key(toolkit, "SIGRT", number - FIRST_REALTIME_SIGNAL);
    AUTO_FREE char *name = must_format("SIG%s", sigabbrev_np((int)number));
    return text_key(toolkit, name);
}

static const char *name_call(ph_host *host, int64_t number)
{
    return text_of_key(toolkit_of(host), syscall_key(toolkit_of(host), number));
}

static const char *name_error(ph_host *host, int64_t number)
{
    return text_of_key(toolkit_of(host), error_key(toolkit_of(host), number));
}

static const char *name_signal(ph_host *host, int64_t number)
{
    return text_of_key(toolkit_of(host), signal_key(toolkit_of(host), number));
}

static void set_architecture(ph_host *host, const char *architecture)
{
    struct toolkit *toolkit = toolkit_of(host);
    if (toolkit->configured || !architecture) {
        toolkit_misuse(toolkit, "called set_architecture %s", architecture ? "outside configure" : "with NULL");
        return;
    }
    system_names_free(toolkit->system_names);
    toolkit->system_names = NULL;
    names_of(toolkit)->architecture = must_copy(architecture);
}

const ph_system_names_api system_name_services = {
    .size = sizeof system_name_services,
    .syscall_name = name_call,
    .errno_name = name_error,
    .signal_name = name_signal,
    .set_architecture = set_architecture,
};
