/* The library, as the rest of this folder sees it. */
#ifndef PERFHOST_SYMBOLS_LIBRARY_PRIVATE_H
#define PERFHOST_SYMBOLS_LIBRARY_PRIVATE_H

#include <pthread.h>

#include "symbols/background.h"
#include "symbols/debuginfod.h"
#include "symbols/elf_symbols.h"
#include "symbols/library.h"
#include "util/strings.h"

struct found_files;
struct kallsyms_file;

struct library {
    struct symbol_options options;
    /* What stands before a recorded path: "" without --symfs. */
    char *symfs;
    /* perf's build-id cache, or NULL. */
    char *build_id_folder;
    /* What stands before /proc and /sys: "" outside tests. */
    const char *system_root;
    struct debuginfod debuginfod;
    struct background *background;
    /* Set when the library is being freed, so that work in the background stops. */
    atomic_bool abandoned;

    /* It guards the rest. */
    pthread_mutex_t lock;
    /* The ids of the keys index the arrays. */
    struct strings binary_keys;
    ARRAY(struct binary *) binaries;
    struct strings kallsyms_paths;
    ARRAY(struct kallsyms_file *) kallsyms_files;
};

/* The binary made of these files, or of equal ones found earlier. It takes them over. */
struct binary *library_binary(struct library *library, struct found_files *files, enum binary_kind kind);
/* A file of kernel symbols, not yet read; with no path, the running kernel's. */
struct kallsyms_file *library_kallsyms(struct library *library, const char *path);

#endif
