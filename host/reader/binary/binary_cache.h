/* The symbol files that have been found and loaded. One cache serves all the recordings of a run, from any thread. */
#ifndef PERFHOST_BINARY_BINARY_CACHE_H
#define PERFHOST_BINARY_BINARY_CACHE_H

#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

/* Hears about a download that takes long, on any thread: when it is first noticed, as it advances, and at its end. */
struct download_watcher {
    /* What it returns goes to the other two. `label` names the file. */
    void *(*begin)(const char *label);
    /* In bytes. `total` is 0 when unknown. */
    void (*advance)(void *watch, uint64_t done, uint64_t total);
    void (*end)(void *watch);
};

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
    /* How many CPUs to keep busy, or 0 for all that are usable. */
    uint32_t threads;
    /* NULL for none. */
    const struct download_watcher *download_watcher;
};

struct binary_cache;

/* It reads no file until asked. The options' strings must outlive it. */
struct binary_cache *binary_cache_new(const struct symbol_options *options);
/* Stops the workers, and saves what later runs can use. Only binary_cache_free may follow. */
void binary_cache_close(struct binary_cache *binary_cache);
void binary_cache_free(struct binary_cache *binary_cache);
/* For a run that goes on and on: closes idle binaries down to the least allowance, and forgets the closed ones. */
void binary_cache_trim(struct binary_cache *binary_cache);
/* The workers of the run. */
struct background *binary_cache_background(const struct binary_cache *binary_cache);
/* Refuses a PERFHOST_CACHE_MB that is no number. */
MUST_USE struct error *binary_cache_check_limit(void);

#endif
