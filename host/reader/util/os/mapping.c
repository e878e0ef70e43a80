#include "util/os/mapping.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/hash.h"
#include "util/os/files.h"
#include "util/os/thread.h"

enum {
    EDGE_SIZE = 4096,
    /* As far as a record with a false size reaches. */
    ZEROS_AFTER_THE_END = 128 << 10,
    MILLISECOND = 1000 * 1000,
    MILLISECONDS_BETWEEN_CHECKS = 400,
    /* For a write that adds to a file, which sets the file's time before its size. */
    MILLISECONDS_OF_DOUBT = 200,
};

struct watch {
    LIST_ENTRY(watch) link;
    struct bytes mapping;
    /* The mapping's size in whole pages. */
    size_t extent;
    atomic_size_t intact_size;
    _Atomic(const char *) deed;

    /* The file when it was mapped. */
    size_t first_size;
    uint64_t head;
    uint64_t tail;
    /* What a quick look compares: the last bytes, and those of the identity. */
    uint64_t canary;
    size_t identity_offset;
    _Atomic int64_t last_look;

    /* The lock guards these: the file when it was last found unchanged, and since when it has been in doubt, or 0. */
    struct stat status;
    int64_t doubted_since;
    /* Absolute, so that it survives a chdir. */
    char path[];
};

/* Process-wide, because a signal handler has to reach it. A look can fault, and so enter the lock again. */
static LIST_HEAD(, watch) all_watches;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct sigaction earlier_action;

static int64_t in_nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000 * MILLISECOND + (uint64_t)time.tv_nsec);
}

static int64_t latest_tick(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return in_nanoseconds(time);
}

static void sleep_for(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * MILLISECOND}, NULL);
}

static size_t in_whole_pages(size_t size)
{
    return size + -size % (size_t)getpagesize();
}

/* Not through mmap, which a sanitizer takes for a write that races with the readers. */
static bool map_zeros(const uint8_t *start, size_t size)
{
    return syscall(SYS_mmap, start, size, (long)PROT_READ, (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED), -1L, 0L) !=
           -1;
}

/* The loss is known before anybody can read the zeros. */
static bool lose_from(struct watch *watch, size_t offset, const char *deed)
{
    if (offset < watch->intact_size) {
        watch->deed = deed;
        watch->intact_size = offset;
    }
    const size_t start = in_whole_pages(offset);
    return start >= watch->extent || map_zeros(watch->mapping.data + start, watch->extent - start);
}

static size_t edge_size(const struct watch *watch)
{
    return MIN(watch->first_size, (size_t)EDGE_SIZE);
}

static uint64_t hash_head(const struct watch *watch)
{
    return hash_bytes(watch->mapping.data, edge_size(watch), 0);
}

static uint64_t hash_tail(const struct watch *watch)
{
    return hash_bytes(watch->mapping.data + watch->first_size - edge_size(watch), edge_size(watch), 0);
}

static uint64_t read_canary(const struct watch *watch)
{
    uint64_t words[2] = {0};
    if (watch->first_size >= sizeof words) {
        memcpy(&words[0], watch->mapping.data + watch->identity_offset, sizeof *words);
        memcpy(&words[1], watch->mapping.data + watch->first_size - sizeof *words, sizeof *words);
    }
    return words[0] ^ words[1];
}

/* For a file with a new time, but the size and the edges that it had. Reading all of it twice would take too long, so
 * the times tell. touch sets both alike. A write sets the change time too, and leaves the access time behind. */
static bool was_only_touched(const struct watch *watch, const struct stat *now)
{
    const int64_t written = in_nanoseconds(now->st_mtim);
    const int64_t accessed = in_nanoseconds(now->st_atim);
    if (watch->identity_offset)
        return accessed >= written || written != in_nanoseconds(now->st_ctim);
    /* A write within the clock tick in which the file was mapped finds that access time. */
    return accessed == written && accessed != in_nanoseconds(watch->status.st_atim);
}

static void judge_cut(struct watch *watch, size_t size)
{
    const bool has_head = MIN(size, watch->intact_size) >= edge_size(watch);
    if (has_head && hash_head(watch) != watch->head)
        lose_from(watch, 0, "was overwritten");
    else
        lose_from(watch, has_head ? size : 0, "was cut short");
}

/* False if it is too early to tell. The caller has the lock. */
static bool judge(struct watch *watch)
{
    const struct stat *then = &watch->status;
    struct stat now;
    if (stat(watch->path, &now) != 0 || now.st_dev != then->st_dev || now.st_ino != then->st_ino)
        now = *then;
    if (now.st_size < then->st_size) {
        judge_cut(watch, (size_t)now.st_size);
        return true;
    }
    /* What was cut has been written again, unless the storage failed. */
    bool is_overwritten = watch->intact_size != SIZE_MAX || hash_head(watch) != watch->head;
    is_overwritten = is_overwritten || hash_tail(watch) != watch->tail;
    if (!is_overwritten && now.st_size == then->st_size &&
        in_nanoseconds(now.st_mtim) != in_nanoseconds(then->st_mtim) && !was_only_touched(watch, &now)) {
        watch->doubted_since = watch->doubted_since ?: latest_tick();
        if (latest_tick() - watch->doubted_since < (int64_t)MILLISECONDS_OF_DOUBT * MILLISECOND)
            return false;
        is_overwritten = true;
    }
    if (is_overwritten) {
        const bool is_explained = watch->deed && in_nanoseconds(now.st_mtim) == in_nanoseconds(then->st_mtim);
        lose_from(watch, 0, is_explained ? watch->deed : "was overwritten");
    }
    watch->status = now;
    watch->doubted_since = 0;
    return true;
}

static bool look_once(struct watch *watch)
{
    pthread_mutex_lock(&lock);
    const bool is_sure = watch->intact_size == 0 || judge(watch);
    pthread_mutex_unlock(&lock);
    return is_sure;
}

static __attribute__((noinline)) void look_until_sure(struct watch *watch)
{
    const int cause = errno;
    while (!look_once(watch))
        sleep_for(1);
    errno = cause;
}

static __attribute__((noinline)) bool has_same_status(struct watch *watch)
{
    const int cause = errno;
    struct stat now;
    const bool is_there = stat(watch->path, &now) == 0;
    pthread_mutex_lock(&lock);
    const bool is_same = is_there && now.st_size == watch->status.st_size &&
                         in_nanoseconds(now.st_mtim) == in_nanoseconds(watch->status.st_mtim);
    pthread_mutex_unlock(&lock);
    errno = cause;
    return is_same;
}

/* The status comes first, since reading the canary of a file that was cut is a fault. */
static bool seems_unchanged(struct watch *watch)
{
    const int64_t tick = latest_tick();
    if (tick != watch->last_look) {
        watch->last_look = tick;
        if (!has_same_status(watch))
            return false;
    }
    return read_canary(watch) == watch->canary;
}

bool watch_sees_change(struct watch *watch, enum look look)
{
    if (!watch)
        return false;
    if (look == LOOK_CLOSELY || (look == LOOK_QUICKLY && watch->intact_size == SIZE_MAX && !seems_unchanged(watch)))
        look_until_sure(watch);
    return watch->intact_size != SIZE_MAX;
}

const atomic_size_t *watch_intact_size(const struct watch *watch)
{
    static const atomic_size_t all = SIZE_MAX;
    return watch ? &watch->intact_size : &all;
}

const char *watch_path(const struct watch *watch)
{
    return *watch->path ? watch->path : "a file";
}

const char *watch_deed(const struct watch *watch)
{
    return watch->deed;
}

void watch_identify(struct watch *watch, struct bytes identity)
{
    if (!watch || identity.size < sizeof watch->canary)
        return;
    const uint8_t *found = memmem(watch->mapping.data, edge_size(watch), identity.data, identity.size);
    pthread_mutex_lock(&lock);
    watch->identity_offset = found ? (size_t)(found - watch->mapping.data) : 0;
    watch->canary = read_canary(watch);
    pthread_mutex_unlock(&lock);
}

static struct watch *watch_at(const void *address)
{
    pthread_mutex_lock(&lock);
    struct watch *watch = LIST_FIRST(&all_watches);
    while (watch && (uintptr_t)address - (uintptr_t)watch->mapping.data >= watch->extent)
        watch = LIST_NEXT(watch, link);
    pthread_mutex_unlock(&lock);
    return watch;
}

struct watch *watch_of(struct bytes file)
{
    return file.data ? watch_at(file.data) : NULL;
}

const struct watch *find_changed_mapping(void)
{
    struct watch *changed = NULL;
    pthread_mutex_lock(&lock);
    for (struct watch *watch = LIST_FIRST(&all_watches); watch; watch = LIST_NEXT(watch, link))
        if (look_once(watch) && watch->deed)
            changed = watch;
    pthread_mutex_unlock(&lock);
    return changed;
}

static void *keep_checking(void *unused)
{
    for (;;) {
        sleep_for(MILLISECONDS_BETWEEN_CHECKS);
        find_changed_mapping();
    }
    return NULL;
}

void check_mappings_regularly(void)
{
    pthread_t thread;
    if (thread_start(&thread, HELPER_STACK_SIZE, keep_checking, NULL))
        pthread_detach(thread);
}

static bool mend_fault(const void *address)
{
    pthread_mutex_lock(&lock);
    struct watch *watch = watch_at(address);
    const size_t offset = watch ? (size_t)((const uint8_t *)address - watch->mapping.data) : 0;
    const bool is_mended =
        watch && lose_from(watch, offset - offset % (size_t)getpagesize(), "was cut short, or its storage failed,");
    /* The cut may lie in an earlier page. */
    if (is_mended)
        look_once(watch);
    pthread_mutex_unlock(&lock);
    return is_mended;
}

static void pass_on(int number, siginfo_t *info, void *context)
{
    const struct sigaction action = earlier_action;
    if (action.sa_handler == SIG_IGN && info->si_code <= 0)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        earlier_action.sa_handler = SIG_DFL;
    /* Returning from the signal restores the mask. */
    sigset_t blocked = action.sa_mask;
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&blocked, number);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    const int cause = errno;
    const bool is_mended = info->si_code > 0 && mend_fault(info->si_addr);
    errno = cause;
    if (!is_mended)
        pass_on(number, info, context);
}

static void install_handler(void)
{
    const int flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    sigaction(SIGBUS, NULL, &earlier_action);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = flags}, NULL);
}

void catch_mapping_faults(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
}

static void start_watch(int descriptor, const struct stat *status, struct bytes mapping)
{
    AUTO_FREE char *link = must_format("/proc/self/fd/%d", descriptor);
    char path[PATH_MAX];
    const ssize_t found = readlink(link, path, sizeof path);
    const size_t length = (size_t)MAX(found, 0);
    struct watch *watch = must_allocate(sizeof *watch + length + 1, 1);
    memcpy(watch->path, path, length);
    watch->mapping = mapping;
    watch->extent = in_whole_pages(mapping.size);
    watch->intact_size = SIZE_MAX;
    watch->first_size = MIN(mapping.size, (size_t)status->st_size);
    watch->status = *status;
    watch->last_look = latest_tick();
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&all_watches, watch, link);
    watch->head = hash_head(watch);
    watch->tail = hash_tail(watch);
    watch->canary = read_canary(watch);
    pthread_mutex_unlock(&lock);
}

bool map_with_room(int descriptor, size_t room, struct bytes *file)
{
    struct stat status;
    *file = (struct bytes){0};
    if (fstat(descriptor, &status) != 0)
        return false;
    const size_t size = room ?: (size_t)status.st_size;
    if (size == 0)
        return true;
    const size_t extent = in_whole_pages(size);
    const uint8_t *data = mmap(NULL, extent + ZEROS_AFTER_THE_END, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return false;
    /* It fails only at the limit on the number of mappings, and a file that stays as it is needs none. */
    map_zeros(data + extent, ZEROS_AFTER_THE_END);
    *file = (struct bytes){data, size};
    struct stat mapped;
    if (fstat(descriptor, &mapped) == 0)
        status.st_atim = mapped.st_atim;
    start_watch(descriptor, &status, *file);
    return true;
}

bool map_descriptor(int descriptor, struct bytes *file)
{
    return map_with_room(descriptor, 0, file);
}

bool map_regular_file(const char *path, struct bytes *file)
{
    *file = (struct bytes){0};
    const int descriptor = open_regular_file(path);
    if (descriptor < 0)
        return false;
    const bool mapped = map_descriptor(descriptor, file);
    const int cause = errno;
    close(descriptor);
    errno = cause;
    return mapped;
}

void advise_pages(struct bytes bytes, int advice)
{
    const uintptr_t page_mask = (uintptr_t)getpagesize() - 1;
    const uintptr_t start = (uintptr_t)bytes.data & ~page_mask;
    madvise((void *)start, (((uintptr_t)bytes.data + bytes.size) & ~page_mask) - start, advice);
}

bool unmap_file(struct bytes *file)
{
    struct watch *watch = watch_of(*file);
    const bool has_changed = watch_sees_change(watch, LOOK_CLOSELY);
    if (watch) {
        pthread_mutex_lock(&lock);
        LIST_REMOVE(watch, link);
        pthread_mutex_unlock(&lock);
    }
    if (file->data)
        munmap((void *)file->data, watch ? watch->extent + ZEROS_AFTER_THE_END : file->size);
    free(watch);
    *file = (struct bytes){0};
    return !has_changed;
}
