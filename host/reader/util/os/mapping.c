#include "util/os/mapping.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.h"
#include "util/hash.h"
#include "util/os/files.h"
#include "util/os/thread.h"

enum { EDGE_SIZE = 1024, NANOSECONDS_BETWEEN_CHECKS = 400 * 1000 * 1000 };

struct watched {
    LIST_ENTRY(watched) link;
    struct bytes mapping;
    struct stat status;
    uint64_t edges;
    /* Absolute, so that it survives a chdir. */
    char path[];
};

/* Process-wide, because a signal handler has to reach it. A check can fault, and so enter the lock again. */
static LIST_HEAD(, watched) all_watched;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* The first and last bytes tell a file that was added to from one that was overwritten with more. */
static uint64_t hash_edges(const struct watched *file)
{
    const size_t size = MIN(file->mapping.size, (size_t)file->status.st_size);
    const size_t edge = MIN(size, (size_t)EDGE_SIZE);
    return hash_bytes(file->mapping.data + size - edge, edge, hash_bytes(file->mapping.data, edge, 0));
}

static void wait_a_moment(void)
{
    nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_BETWEEN_CHECKS}, NULL);
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* NULL when nothing did. */
static const char *what_happened(const struct watched *file)
{
    const struct stat *then = &file->status;
    struct stat now;
    for (int look = 0; stat(file->path, &now) == 0 && now.st_dev == then->st_dev && now.st_ino == then->st_ino;
         look++) {
        if (now.st_size < then->st_size)
            return " was cut short";
        if (now.st_size > then->st_size || same_time(now.st_mtim, then->st_mtim))
            break;
        if (look)
            return " was overwritten";
        /* A write that adds to a file sets its time before its size. */
        wait_a_moment();
    }
    return hash_edges(file) == file->edges ? NULL : " was overwritten";
}

static _Noreturn void give_up(struct watched *file, const char *deed)
{
    error_fatal((const char *[]){*file->path ? file->path : "a file", deed,
                                 " while it was being read, so what came from it cannot be trusted.\n"
                                 "          Run again when nothing writes to it, or on a copy.",
                                 NULL});
}

static void check(struct watched *file)
{
    const char *deed = what_happened(file);
    if (deed)
        give_up(file, deed);
}

void check_mappings(const void *fault)
{
    const int cause = errno;
    struct watched *file;
    pthread_mutex_lock(&lock);
    for (file = LIST_FIRST(&all_watched); file; file = LIST_NEXT(file, link))
        if (fault && (uintptr_t)fault - (uintptr_t)file->mapping.data < file->mapping.size)
            give_up(file, " was cut short, or its storage failed,");
    for (file = LIST_FIRST(&all_watched); file; file = LIST_NEXT(file, link))
        check(file);
    pthread_mutex_unlock(&lock);
    errno = cause;
}

static void *keep_checking(void *unused)
{
    for (;;) {
        wait_a_moment();
        check_mappings(NULL);
    }
    return NULL;
}

void check_mappings_regularly(void)
{
    pthread_t thread;
    if (thread_start(&thread, HELPER_STACK_SIZE, keep_checking, NULL))
        pthread_detach(thread);
}

static void watch(int descriptor, const struct stat *status, struct bytes mapping)
{
    AUTO_FREE char *link = must_format("/proc/self/fd/%d", descriptor);
    char path[PATH_MAX];
    const ssize_t found = readlink(link, path, sizeof path);
    const size_t length = (size_t)MAX(found, 0);
    struct watched *file = must_allocate(sizeof *file + length + 1, 1);
    memcpy(file->path, path, length);
    file->mapping = mapping;
    file->status = *status;
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&all_watched, file, link);
    file->edges = hash_edges(file);
    pthread_mutex_unlock(&lock);
}

void watch_mapping(int descriptor, struct bytes mapping)
{
    struct stat status;
    if (mapping.data && fstat(descriptor, &status) == 0)
        watch(descriptor, &status, mapping);
}

void unwatch_mapping(const void *start)
{
    const int cause = errno;
    struct watched *file;
    pthread_mutex_lock(&lock);
    for (file = LIST_FIRST(&all_watched); file; file = LIST_NEXT(file, link)) {
        if (file->mapping.data == start) {
            check(file);
            LIST_REMOVE(file, link);
            break;
        }
    }
    pthread_mutex_unlock(&lock);
    free(file);
    errno = cause;
}

bool map_descriptor(int descriptor, struct bytes *file)
{
    struct stat status;
    *file = (struct bytes){0};
    if (fstat(descriptor, &status) != 0)
        return false;
    if (status.st_size == 0)
        return true;
    const void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return false;
    *file = (struct bytes){data, (size_t)status.st_size};
    watch(descriptor, &status, *file);
    return true;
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

void unmap_file(struct bytes *file)
{
    if (file->data) {
        unwatch_mapping(file->data);
        munmap((void *)file->data, file->size);
    }
    *file = (struct bytes){0};
}
