/* Where the perf map or the jitdump of a module is. Zero is the state before the search. */
#ifndef PERFHOST_SYMBOLS_JIT_JIT_FILE_H
#define PERFHOST_SYMBOLS_JIT_JIT_FILE_H

#include "symbols/provider.h"

struct jit_file {
    bool searched;
    /* NULL while nothing has been found. */
    char *path;
    /* Why it could not be read, as an errno, or 0. */
    int failure;
    /* Whether the file at the recorded path was passed over, as the recording is another machine's. */
    bool is_foreign;
};

/* Whether to look at the file now: the first time, and while a recording goes on, since it may appear late and grow. */
bool jit_file_is_due(struct jit_file *file, const struct provider *provider);
/* Reports a file that is missing or unreadable. */
void jit_file_review(const struct jit_file *file, struct provider *provider);
/* Whether the module's process may still write to it. */
bool jit_writer_is_alive(const struct provider *provider);

#endif
