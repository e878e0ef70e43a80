/* A binary, as the files of this folder share it. Each part has a lock of its own, so that none waits for another. */
#ifndef PERFHOST_BINARY_BINARY_PARTS_H
#define PERFHOST_BINARY_BINARY_PARTS_H

#include <sys/queue.h>

#include "binary/binary_private.h"
#include "binary/plt.h"

struct binary_names {
    atomic_bool queued;
    pthread_mutex_t lock;
    struct table *symbols;
    bool is_stripped;
    /* From .gnu_debugdata. */
    struct elf_file *embedded;
    struct plt_span plt_span;
    struct table *plt;
    /* Why symbols could not be read, and the cure; or NULL. */
    char *failure;
};

/* The debug file from debuginfod. */
struct binary_download {
    pthread_mutex_t lock;
    atomic_bool tried;
    struct elf_file *file;
    char *failure;
    /* That failure lies with the servers, and not with this binary. */
    bool servers_failed;
};

/* What binary_lock guards. */
struct binary_unwinding {
    pthread_mutex_t lock;
    char *failure;
    struct attachment attachments[ATTACHMENT_KINDS];
};

/* The watches of the files that it has mapped. */
struct binary_watches {
    /* Those that each look-up asks, up to a NULL. There is room for all but .dwo files, which may be thousands. */
    _Atomic(struct watch *) first[8];
    /* What a close look at all of them found. */
    _Atomic(struct watch *) changed;
    pthread_mutex_t lock;
    ARRAY(struct watch *) all;
};

/* The places that are to be looked up early. */
struct prefetch_queue {
    pthread_mutex_t lock;
    ARRAY(struct queued_place) places;
    size_t taken;
    size_t workers;
    bool is_opening;
};

struct binary {
    struct binary_cache *binary_cache;
    enum binary_kind kind;
    struct found_files files;
    struct binary_watches watches;
    struct go_table go;
    struct binary_names names;
    struct binary_download download;
    struct binary_unwinding unwinding;
    /* The index of its debug data. */
    struct attachment source;
    struct background_once finding_source;
    atomic_bool source_was_found;
    struct prefetch_queue prefetch;

    /* The cache's lock guards the rest. A binary without users or jobs is idle. */
    uint32_t key;
    size_t users;
    size_t jobs;
    size_t weight;
    TAILQ_ENTRY(binary) idle_link;
};

/* It takes the files, and leaves `files` empty. */
struct binary *binary_new(struct binary_cache *binary_cache, struct found_files *files, enum binary_kind kind);
void binary_free(struct binary *binary);
void binary_names_free(struct binary_names *names);

/* The debug file that debuginfod has, or NULL. `*failure` is then why asking failed, or NULL. */
const struct elf_file *binary_download(struct binary *binary, const char **failure);

/* Reports why a part of the binary could not be read. Returns false if that is the servers' failure, which is one gap
 * for all binaries. */
bool binary_report_failure(struct binary *binary, struct account *account, enum gap_cause cause, const char *failure);

/* For a file that stays mapped until the binary is freed. `watch` may be NULL. */
void binary_watch(struct binary *binary, struct watch *watch);
/* Work that nobody has asked for must not download: that would show, and hold up the exit. */
static inline bool symbols_need_download(const struct binary *binary)
{
    return binary->binary_cache->debuginfod.enabled && !binary->files.symbols && !atomic_load(&binary->download.tried);
}

/* Counts memory that the binary holds until it is freed. */
void binary_add_weight(struct binary *binary, size_t bytes);
/* Runs a job on another thread, which keeps the binary until it calls binary_end_job. False if no thread takes it. */
bool binary_start_job(struct binary *binary, void (*run)(void *argument), void *argument);
/* Whether a recording may still ask for what a job works out. */
bool binary_is_wanted(struct binary *binary);
void binary_end_job(struct binary *binary);

#endif
