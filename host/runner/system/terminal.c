#include "system/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/messages.h"
#include "util/memory.h"
#include "util/os/files.h"
#include "util/os/files_read.h"
#include "util/os/thread.h"

enum { MAX_GUARDED = 64, CHUNK_SIZE = 16 << 10 };

/* One for each terminal, so that standard output and standard error keep their order. */
struct passage {
    dev_t device;
    int pipe[2];
    int terminal;
    int failure;
    /* It starts with `held` bytes that may be the start of a character. */
    char chunk[CHUNK_SIZE];
    size_t held;
};

struct guarded {
    /* -1 once it is forgotten. */
    atomic_int descriptor;
    /* What it was before. */
    int original;
    struct passage *passage;
};

/* Process-wide, as descriptors are. A signal handler may enter the lock again. */
static struct guarded all_guarded[MAX_GUARDED];
static atomic_size_t guarded_count;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static struct guarded *find_guarded(int descriptor)
{
    for (size_t at = 0; at < guarded_count; at++)
        if (all_guarded[at].descriptor == descriptor)
            return &all_guarded[at];
    return NULL;
}

static void pass_on(struct passage *passage, size_t size, bool is_last)
{
    const size_t held = is_last ? 0 : unfinished_length(passage->chunk, size);
    const size_t length = make_lines_printable(passage->chunk, size - held);
    if (!passage->failure && !write_all(passage->terminal, passage->chunk, length))
        passage->failure = errno;
    memmove(passage->chunk, passage->chunk + size - held, held);
    passage->held = held;
}

/* False once nothing more can come. */
static bool drain(struct passage *passage, int *failure)
{
    const int cause = errno;
    pthread_mutex_lock(&lock);
    ssize_t size;
    while ((size = read(passage->pipe[0], passage->chunk + passage->held, CHUNK_SIZE - passage->held)) > 0)
        pass_on(passage, passage->held + (size_t)size, false);
    const bool is_open = size < 0 && (errno == EAGAIN || errno == EINTR);
    *failure = passage->failure;
    pthread_mutex_unlock(&lock);
    errno = cause;
    return is_open;
}

static void drain_all(void)
{
    int failure;
    for (size_t at = 0; at < guarded_count; at++)
        drain(all_guarded[at].passage, &failure);
}

static void *keep_draining(void *argument)
{
    struct passage *passage = argument;
    int failure;
    do
        poll(&(struct pollfd){passage->pipe[0], POLLIN, 0}, 1, -1);
    while (drain(passage, &failure));
    return NULL;
}

static struct passage *passage_to(int terminal)
{
    struct stat status;
    if (fstat(terminal, &status) != 0)
        return NULL;
    for (size_t at = 0; at < guarded_count; at++)
        if (all_guarded[at].passage->device == status.st_rdev)
            return all_guarded[at].passage;
    struct passage *passage = NEW(struct passage);
    passage->device = status.st_rdev;
    passage->terminal = terminal;
    pthread_t thread;
    if (pipe2(passage->pipe, O_CLOEXEC) == 0) {
        fcntl(passage->pipe[0], F_SETFL, O_NONBLOCK);
        if (thread_start(&thread, HELPER_STACK_SIZE, keep_draining, passage)) {
            pthread_detach(thread);
            return passage;
        }
        close(passage->pipe[0]);
        close(passage->pipe[1]);
        errno = EAGAIN;
    }
    free(passage);
    return NULL;
}

/* Opening /dev/stdout gives the pipe that has taken the terminal's place. */
static struct passage *passage_behind(int descriptor)
{
    struct stat opened;
    struct stat pipe;
    for (size_t at = 0; at < guarded_count; at++)
        if (fstat(descriptor, &opened) == 0 && fstat(all_guarded[at].passage->pipe[1], &pipe) == 0 &&
            is_same_inode(&opened, &pipe))
            return all_guarded[at].passage;
    return NULL;
}

static bool replace_descriptor(int descriptor, int with)
{
    return dup3(with, descriptor, descriptor > STDERR_FILENO ? O_CLOEXEC : 0) >= 0;
}

/* A command that is recorded must find the terminal as it was. */
static void give_back_in_child(void)
{
    for (size_t at = 0; at < guarded_count; at++)
        if (all_guarded[at].descriptor >= 0)
            replace_descriptor(all_guarded[at].descriptor, all_guarded[at].original);
    guarded_count = 0;
    divert_messages(STDERR_FILENO, NULL);
}

bool terminal_guard(int descriptor)
{
    struct passage *passage = passage_behind(descriptor);
    if (!passage && !isatty(descriptor))
        return true;
    const int terminal = passage ? passage->terminal : descriptor;
    errno = EMFILE;
    const int original = guarded_count < MAX_GUARDED ? fcntl(terminal, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    if (original >= 0 && !passage)
        passage = passage_to(original);
    if (original < 0 || !passage) {
        if (original >= 0)
            close(original);
        return false;
    }
    if (!guarded_count)
        pthread_atfork(NULL, NULL, give_back_in_child);
    if (descriptor == STDOUT_FILENO)
        setlinebuf(stdout);
    all_guarded[guarded_count] = (struct guarded){descriptor, original, passage};
    guarded_count++;
    /* The host's messages are printable already, and its progress line needs the controls. */
    const struct guarded *errors = find_guarded(STDERR_FILENO);
    divert_messages(errors ? errors->original : STDERR_FILENO, drain_all);
    return replace_descriptor(descriptor, passage->pipe[1]);
}

void terminal_forget(int descriptor)
{
    struct guarded *guarded = find_guarded(descriptor);
    if (guarded)
        guarded->descriptor = -1;
}

bool is_terminal(int descriptor)
{
    return isatty(descriptor) || find_guarded(descriptor);
}

int terminal_flush(int descriptor)
{
    const struct guarded *guarded = find_guarded(descriptor);
    int failure = 0;
    if (guarded)
        drain(guarded->passage, &failure);
    return failure;
}

static int terminal_behind(int descriptor)
{
    const struct guarded *guarded = find_guarded(descriptor);
    return guarded ? guarded->original : descriptor;
}

int terminal_write(int descriptor, const char *text)
{
    return terminal_flush(descriptor) ?: write_all(terminal_behind(descriptor), text, strlen(text)) ? 0 : errno;
}

struct terminal_size terminal_size(int descriptor)
{
    enum { USUAL_ROWS = 24, USUAL_COLUMNS = 80 };
    struct winsize size = {0};
    ioctl(terminal_behind(descriptor), TIOCGWINSZ, &size);
    return (struct terminal_size){size.ws_row ?: USUAL_ROWS, size.ws_col ?: USUAL_COLUMNS};
}

void terminal_flush_all(void)
{
    for (size_t at = 0; at < guarded_count; at++) {
        struct passage *passage = all_guarded[at].passage;
        int failure;
        pthread_mutex_lock(&lock);
        drain(passage, &failure);
        pass_on(passage, passage->held, true);
        pthread_mutex_unlock(&lock);
    }
}
