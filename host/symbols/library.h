/* The symbol files that have been found and loaded. One library serves all the recordings of a run, from any thread. */
#ifndef PERFHOST_SYMBOLS_LIBRARY_H
#define PERFHOST_SYMBOLS_LIBRARY_H

#include <stdbool.h>

/* A path that was not given is NULL. */
struct symbol_options {
    const char *symfs;
    const char *kallsyms;
    const char *vmlinux;
    /* In place of ~/.debug. */
    const char *build_id_folder;
    /* Where to look for perf-PID.map and jit-PID.dump before the recorded path. */
    const char *jit_folder;
    bool demangle;
};

struct library;

/* It reads no file until asked. The options' strings must outlive it. */
struct library *library_new(const struct symbol_options *options);
void library_free(struct library *library);

#endif
