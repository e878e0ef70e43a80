/* Whether a source file still has the text that the recorded code was compiled from. [since 1.2] */
#ifndef PERFHOST_ABI_SOURCES_H
#define PERFHOST_ABI_SOURCES_H

#include "base.h"

#define PH_EXTENSION_SOURCES "sources/1"

/* The file cannot be read, or nothing is known to hold it against. */
#define PH_SOURCE_UNKNOWN 0
/* It has the checksum in the debug data. Where there is none, it is older than the program and the recording. */
#define PH_SOURCE_FITS 1
/* There is no checksum, and it was written after the program or the recording. */
#define PH_SOURCE_NEWER 2
/* It has another checksum. */
#define PH_SOURCE_DIFFERS 3

typedef struct ph_sources_api {
    uint32_t size;
    uint32_t reserved;

    /* For a plugin with toolkit results: its states hold what `check` needs, so that works after merging. [configure]
     */
    void (*keep_in_states)(ph_host *host);
    /* A PH_SOURCE_ value for the file at `path`, as the source that the frames of a module call `file`. `module` is
     * the module's path, or its name in a profile. No output of the run replaces a file that was checked. Each call
     * reads the file. */
    uint32_t (*check)(ph_host *host, const char *module, const char *file, const char *path);
} ph_sources_api;

#endif
