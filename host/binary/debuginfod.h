/* Fetches files by build id from the servers in DEBUGINFOD_URLS. The client library, which brings curl and TLS with
 * it, is loaded only then. Any thread may call these. */
#ifndef PERFHOST_BINARY_DEBUGINFOD_H
#define PERFHOST_BINARY_DEBUGINFOD_H

#include <stdatomic.h>

#include "binary/elf_file.h"

struct debuginfod {
    bool enabled;
    /* Once the servers have failed to answer, each further question would cost another timeout. */
    atomic_bool given_up;
};

enum fetched_file { FETCH_EXECUTABLE, FETCH_DEBUG_FILE };

void debuginfod_init(struct debuginfod *servers);
/* NULL if no server has a file with that id. */
struct elf_file *debuginfod_fetch(struct debuginfod *servers, const struct build_id *id, enum fetched_file which);

#endif
