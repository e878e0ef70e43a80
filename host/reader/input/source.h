/* Opening a recording, be it a file, a pipe or a directory. */
#ifndef PERFHOST_INPUT_SOURCE_H
#define PERFHOST_INPUT_SOURCE_H

#include "input/recording.h"
#include "input/stream.h"
#include "util/os/mapping.h"
#include "util/words.h"

enum { MAX_DIRECTORY_FILES = 1 << 14 };

struct source {
    /* The records: one stream, or one for each file of a directory. */
    ARRAY(struct stream) streams;
    /* Their size in all, or 0 when that is unknown. */
    uint64_t size;
    /* Why the file is not whole, to follow its name in a sentence; or NULL. */
    const char *damage;
    /* A directory's files have the numbers from 0 on, so a larger number shows that one is missing. */
    bool lacks_file;
    ARRAY(struct bytes) mapped;
    ARRAY(struct watch *) watches;
    /* A descriptor to close, or -1. */
    int descriptor;
};

/* Opens the recording's path, or reads `descriptor` when that is not -1, and fills in what the header says.
 * Close the source whatever the result, and only when the recording is no longer used. */
MUST_USE struct error *source_open(struct source *source, struct recording *recording, int descriptor);
void source_close(struct source *source);

/* Adds a path for the recording at `path`, which may be "-", and one for each file that is part of it. */
void source_list_files(const char *path, word_list *files);
/* Whether a path is a file that starts like a recording, or a folder that is one recording. */
bool source_is_recording(const char *path);

#endif
