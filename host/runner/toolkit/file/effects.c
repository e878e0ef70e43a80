#include "toolkit/file/effects.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* The architectures whose calls have names agree on all the constants that are used here. */
enum { RANGE_UNSHARES = 2, RANGE_CLOSES_AT_EXEC = 4, MEMFD_CLOSES_AT_EXEC = 1, OPENS_UNNAMED = 020000000 };

enum action {
    /* These take the lowest numbers that are free, or free some. */
    OPENS,
    /* The descriptor's name is the effect's label, or is unknown. */
    MAKES,
    MAKES_MEMFD,
    MAKES_SOCKET,
    ACCEPTS,
    MAKES_PIPE,
    MAKES_SOCKET_PAIR,
    DUPLICATES,
    CLOSES,
    CLOSES_RANGE,
    LAST_WITH_NUMBERS = CLOSES_RANGE,

    MAY_MAKE,
    RECEIVES,
    DUPLICATES_TO,
    CONTROLS,
    CONTROLS_DEVICE,
    CLONES,
    UNSHARES,
    ENTERS_NAMESPACE,
    ENTERS_PATH,
    ENTERS_DESCRIPTOR,
    /* It matters through what happens during it. */
    IS_WATCHED,
};

/* In place of the argument that may have O_CLOEXEC. */
enum { STAYS = -1, ALWAYS_CLOSES = -2, NOT_RECORDED = -3 };

struct effect {
    const char *call;
    enum action action;
    int flags;
    /* For a path: the argument that has it. The one before it, if any, is its folder. */
    uint32_t path;
    const char *label;
};

static const struct effect effects[] = {
    {"open", OPENS, 1, 0},
    {"openat", OPENS, 2, 1},
    {"openat2", OPENS, NOT_RECORDED, 1},
    {"creat", OPENS, STAYS, 0},
    {"open_by_handle_at", MAKES, 2},
    {"pidfd_getfd", MAKES, ALWAYS_CLOSES},
    {"memfd_create", MAKES_MEMFD, 1, 0},
    {"memfd_secret", MAKES, 0, .label = "/secretmem"},
    {"eventfd", MAKES, STAYS, .label = "[eventfd]"},
    {"eventfd2", MAKES, 1, .label = "[eventfd]"},
    {"epoll_create", MAKES, STAYS, .label = "[eventpoll]"},
    {"epoll_create1", MAKES, 0, .label = "[eventpoll]"},
    {"timerfd_create", MAKES, 1, .label = "[timerfd]"},
    {"signalfd", MAKES, NOT_RECORDED, .label = "[signalfd]"},
    {"signalfd4", MAKES, NOT_RECORDED, .label = "[signalfd]"},
    {"inotify_init", MAKES, STAYS, .label = "[inotify]"},
    {"inotify_init1", MAKES, 0, .label = "[inotify]"},
    {"fanotify_init", MAKES, NOT_RECORDED, .label = "[fanotify]"},
    {"userfaultfd", MAKES, 0, .label = "[userfaultfd]"},
    {"pidfd_open", MAKES, ALWAYS_CLOSES, .label = "[pidfd]"},
    {"perf_event_open", MAKES, NOT_RECORDED, .label = "[perf_event]"},
    {"mq_open", MAKES, ALWAYS_CLOSES, .label = "[message queue]"},
    {"io_uring_setup", MAKES, ALWAYS_CLOSES, .label = "[io_uring]"},
    {"socket", MAKES_SOCKET, 1},
    {"accept", ACCEPTS, STAYS},
    {"accept4", ACCEPTS, 3},
    {"pipe", MAKES_PIPE, STAYS},
    {"pipe2", MAKES_PIPE, 1},
    {"socketpair", MAKES_SOCKET_PAIR, 1},
    {"bpf", MAY_MAKE},
    {"seccomp", MAY_MAKE},
    {"landlock_create_ruleset", MAY_MAKE},
    {"open_tree", MAY_MAKE},
    {"open_tree_attr", MAY_MAKE},
    {"fsopen", MAY_MAKE},
    {"fsmount", MAY_MAKE},
    {"fspick", MAY_MAKE},
    {"socketcall", RECEIVES},
    {"recvmsg", RECEIVES},
    {"recvmmsg", RECEIVES},
    {"dup", DUPLICATES, STAYS},
    {"dup2", DUPLICATES_TO, STAYS},
    {"dup3", DUPLICATES_TO, 2},
    {"fcntl", CONTROLS},
    {"ioctl", CONTROLS_DEVICE},
    {"close", CLOSES},
    {"close_range", CLOSES_RANGE},
    {"chdir", ENTERS_PATH, STAYS, 0},
    {"fchdir", ENTERS_DESCRIPTOR},
    {"connect", IS_WATCHED},
    {"listen", IS_WATCHED},
    {"clone", CLONES},
    {"unshare", UNSHARES},
    {"setns", ENTERS_NAMESPACE},
};

const struct effect *effect_of(const char *call)
{
    for (size_t at = 0; at < LENGTH_OF(effects); at++)
        if (strcmp(effects[at].call, call) == 0)
            return &effects[at];
    return NULL;
}

bool effect_is_essential(const struct effect *effect)
{
    return effect->action == CLOSES || effect->action == CLOSES_RANGE || effect->action == DUPLICATES_TO ||
           effect->action == CONTROLS;
}

uint32_t effect_path_argument(const struct effect *effect)
{
    const bool has_path = effect->action == OPENS || effect->action == MAKES_MEMFD || effect->action == ENTERS_PATH;
    return has_path ? effect->path : PH_CALL_ARGUMENTS;
}

void given_files_add(struct given_files *given, struct holder holder, int32_t number)
{
    if (given->count == LENGTH_OF(given->files))
        return;
    given->numbers[given->count] = number;
    given->files[given->count++] = number < 0 ? NULL : files_take(holder, number);
}

void given_files_release(struct given_files *given)
{
    while (given->count)
        open_file_release(given->files[--given->count]);
    open_file_release(given->made);
    given->made = NULL;
    if (given->changed) {
        given->changed->changes_under_way--;
        descriptors_release(given->changed);
        given->changed = NULL;
    }
}

/* A call holds its number from its start, so the lowest free one is known only for a call that overlaps no other. */
static bool was_alone(struct holder holder, const struct given_files *given)
{
    return given->changed == holder.table && given->change == holder.table->changes_begun;
}

/* The kernel frees a number early in the call, and another thread may get it before the call returns. */
void effect_enter(const struct effect *effect, struct holder holder, const ph_call *call, struct given_files *given)
{
    if (!effect)
        return;
    const uint32_t first = (uint32_t)call->arguments[0];
    if (effect->action == CLOSES_RANGE && call->arguments[2] & RANGE_UNSHARES)
        files_unshare(&holder, true);
    struct descriptors *table = holder.table;
    if (effect->action <= LAST_WITH_NUMBERS) {
        table->references++;
        table->changes_begun++;
        given->changed = table;
        given->change = table->changes_under_way++ ? 0 : table->changes_begun;
    }
    if (effect->action == CLOSES)
        descriptors_close(table, first, first);
    else if (effect->action == CLOSES_RANGE && !(call->arguments[2] & ~(uint64_t)RANGE_UNSHARES))
        descriptors_close(table, first, (uint32_t)call->arguments[1]);
    else if (effect->action == DUPLICATES_TO)
        descriptors_cancel_look(table, (int32_t)call->arguments[1]);
    else if (effect->action == ENTERS_PATH || effect->action == ENTERS_DESCRIPTOR)
        descriptors_cancel_look(table, AT_FDCWD);
}

static enum at_exec at_exec_of(const struct effect *effect, const ph_call *call)
{
    if (effect->flags < 0)
        return effect->flags == STAYS           ? STAYS_AT_EXEC
               : effect->flags == ALWAYS_CLOSES ? CLOSES_AT_EXEC
                                                : UNKNOWN_AT_EXEC;
    const uint64_t bit = effect->action == MAKES_MEMFD ? MEMFD_CLOSES_AT_EXEC : O_CLOEXEC;
    return call->arguments[effect->flags] & bit ? CLOSES_AT_EXEC : STAYS_AT_EXEC;
}

static struct open_file *new_socket(const ph_call *call)
{
    const uint64_t *given = call->arguments;
    struct open_file *socket =
        open_file_new(PH_FILE_SOCKET, socket_name((uint32_t)given[0], (uint32_t)given[1], (uint32_t)given[2]));
    socket->is_vague = true;
    return socket;
}

/* With O_TMPFILE, the path is that of a folder. */
static struct open_file *opened_file(const struct effect *effect, struct holder holder, const ph_call *call,
                                     const char *path)
{
    const bool is_unnamed = effect->flags >= 0 && call->arguments[effect->flags] & OPENS_UNNAMED && !is_cut_path(path);
    AUTO_FREE char *unnamed = is_unnamed ? must_format("%s/[unnamed]", path) : NULL;
    return files_at_path(holder, effect->path ? (int32_t)call->arguments[0] : AT_FDCWD, unnamed ?: path);
}

/* For a call whose result is a new descriptor. An accepted connection goes by the name of its listener. */
static struct open_file *made_file(const struct effect *effect, struct holder holder, const ph_call *call,
                                   const char *path, const struct given_files *given)
{
    const int32_t number = (int32_t)call->result;
    if (effect->action == MAKES_SOCKET)
        return new_socket(call);
    if (effect->action == MAKES && effect->label)
        return open_file_new(*effect->label == '/' ? PH_FILE_PATH : PH_FILE_OTHER, must_copy(effect->label));
    if (effect->action == MAKES_MEMFD && path)
        return open_file_new(PH_FILE_PATH, must_format("/memfd:%s", path));
    if (effect->action == OPENS && path && *path)
        return opened_file(effect, holder, call, path);
    /* A connection may be closed long before a look could find it. */
    if (effect->action == ACCEPTS && given->count && given->files[0])
        files_look_up(holder, given->files[0], given->numbers[0]);
    if (effect_path_argument(effect) != PH_CALL_ARGUMENTS)
        return files_unknown(holder.pid, number, GAP_UNRECORDED_PATHS);
    return effect->action != MAKES && given->count && given->files[0]
               ? open_file_hold(given->files[0])
               : files_unknown(holder.pid, number, GAP_UNKNOWN_DESCRIPTORS);
}

static void make_pair(const struct effect *effect, struct holder holder, const ph_call *call,
                      const struct given_files *given)
{
    int32_t numbers[2];
    if (!was_alone(holder, given) || !descriptors_next_pair(holder.table, numbers)) {
        descriptors_add_unseen(holder.table);
        return;
    }
    for (size_t end = 0; end < 2; end++) {
        struct open_file *file =
            effect->action == MAKES_PIPE ? open_file_new(PH_FILE_PIPE, must_copy("[pipe]")) : new_socket(call);
        file->is_vague = false;
        descriptors_add(holder.table, (struct slot){numbers[end], SLOT_OPEN, at_exec_of(effect, call), file});
    }
}

static void set_at_exec(struct holder holder, const ph_call *call, bool closes)
{
    struct slot *slot = descriptors_find(holder.table, (int32_t)call->arguments[0]);
    if (slot && slot->file)
        slot->at_exec = closes ? CLOSES_AT_EXEC : STAYS_AT_EXEC;
}

static void control(const struct effect *effect, struct holder holder, const ph_call *call, struct given_files *given)
{
    const uint64_t command = call->arguments[1];
    if (command == F_SETFD || command == F_GETFD)
        set_at_exec(holder, call, (command == F_SETFD ? call->arguments[2] : (uint64_t)call->result) & FD_CLOEXEC);
    else if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
        descriptors_set(holder.table, (struct slot){(int32_t)call->result, SLOT_OPEN,
                                                    command == F_DUPFD ? STAYS_AT_EXEC : CLOSES_AT_EXEC,
                                                    made_file(effect, holder, call, NULL, given)});
}

static void unshare_parts(struct holder holder, uint64_t flags)
{
    if (flags & CLONE_FILES)
        files_unshare(&holder, true);
    if (flags & (CLONE_FS | CLONE_NEWNS | CLONE_NEWUSER))
        files_unshare(&holder, false);
}

/* Only a Unix socket can bring descriptors. */
static bool may_bring_descriptors(const struct given_files *given)
{
    const char *name = given->count && given->files[0] ? given->files[0]->view.name : "";
    return !starts_with(name, "[tcp ") && !starts_with(name, "[udp ") && !starts_with(name, "[netlink ");
}

static void apply(const struct effect *effect, struct holder holder, const ph_call *call, const char *path,
                  struct given_files *given)
{
    const uint64_t *arguments = call->arguments;
    switch (effect->action) {
    case MAKES_PIPE:
    case MAKES_SOCKET_PAIR:
        make_pair(effect, holder, call, given);
        return;
    case CONTROLS:
        control(effect, holder, call, given);
        return;
    case CONTROLS_DEVICE:
    case MAY_MAKE:
    case RECEIVES:
        if (effect->action == CONTROLS_DEVICE && (arguments[1] == FIOCLEX || arguments[1] == FIONCLEX))
            set_at_exec(holder, call, arguments[1] == FIOCLEX);
        else if (effect->action == RECEIVES ? may_bring_descriptors(given) : call->result > 0)
            descriptors_add_unseen(holder.table);
        return;
    case CLOSES_RANGE:
        if (arguments[2] & RANGE_CLOSES_AT_EXEC)
            descriptors_close_at_exec(holder.table, (uint32_t)arguments[0], (uint32_t)arguments[1]);
        return;
    case ENTERS_PATH:
        files_enter_folder(holder, path ? files_at_path(holder, AT_FDCWD, path) : NULL);
        return;
    case ENTERS_DESCRIPTOR:
        files_enter_folder(holder, given->count ? open_file_hold(given->files[0]) : NULL);
        return;
    case CLONES:
        if (arguments[0] & CLONE_PIDFD)
            descriptors_add_unseen(holder.table);
        return;
    case UNSHARES:
        unshare_parts(holder, arguments[0]);
        return;
    case ENTERS_NAMESPACE:
        if (!arguments[1] || arguments[1] & CLONE_NEWNS)
            files_enter_folder(holder, NULL);
        return;
    case CLOSES:
    case IS_WATCHED:
        return;
    default:
        break;
    }
    if (effect->action == DUPLICATES_TO && arguments[0] == arguments[1])
        return;
    given->made = made_file(effect, holder, call, path, given);
    const struct slot slot = {(int32_t)call->result, SLOT_OPEN, at_exec_of(effect, call), open_file_hold(given->made)};
    (was_alone(holder, given) ? descriptors_add : descriptors_set)(holder.table, slot);
}

/* The result shows whether a descriptor that was in doubt is open. */
static void learn_from_result(struct holder holder, const ph_call *call, const struct given_files *given)
{
    for (uint32_t at = 0; at < given->count; at++) {
        struct slot *slot = descriptors_find(holder.table, given->numbers[at]);
        if (LIKELY(!slot || slot->state != SLOT_PERHAPS_OPEN) || slot->file != given->files[at])
            continue;
        if (!(call->flags & PH_CALL_FAILED))
            slot->state = SLOT_OPEN;
        else if (call->result == -EBADF && given->count == 1)
            descriptors_close(holder.table, (uint32_t)slot->number, (uint32_t)slot->number);
    }
}

void effect_leave(const struct effect *effect, struct holder holder, const ph_call *call, const char *path,
                  struct given_files *given)
{
    learn_from_result(holder, call, given);
    /* An older kernel lacks the call, so what passed for closed is open. */
    if (effect && effect->action == CLOSES_RANGE && call->result < 0)
        descriptors_add_unseen(holder.table);
    if (!effect || call->result < 0 || call->result > INT32_MAX)
        return;
    if (call->flags & PH_CALL_HAS_ARGUMENTS)
        apply(effect, holder, call, path, given);
    else if (effect->action == RECEIVES || effect->action == CLONES)
        descriptors_add_unseen(holder.table);
    else if (effect->action != IS_WATCHED)
        descriptors_forget_all(holder.table, holder.pid);
}
