/* Fetches files by build id from the servers in DEBUGINFOD_URLS. The client library, which brings curl and TLS with
 * it, is loaded only then. Any thread may call these. */
#ifndef PERFHOST_BINARY_DEBUGINFOD_H
#define PERFHOST_BINARY_DEBUGINFOD_H

#include <stdatomic.h>

#include "binary/binary_cache.h"
#include "binary/elf_file.h"

struct debuginfod {
    bool enabled;
    bool has_one_server;
    /* How many seconds a silence may last, and how many have lasted longer. */
    unsigned patience;
    atomic_uint timeouts;
    const struct download_watcher *watcher;
};

enum fetched_file { FETCH_EXECUTABLE, FETCH_DEBUG_FILE };

struct fetch {
    struct build_id id;
    enum fetched_file which;
    /* What to call the file in messages. */
    const char *label;
};

void debuginfod_init(struct debuginfod *servers, const struct download_watcher *watcher);
/* NULL if no server gives a file with that id. If one might have but failed, `*failure` gets the cause and the cure,
 * which the caller frees. */
struct elf_file *debuginfod_fetch(struct debuginfod *servers, const struct fetch *fetch, char **failure);

#endif
