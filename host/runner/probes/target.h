/* The files of the program that is observed: those that running processes have mapped, or that a command will load. */
#ifndef PERFHOST_PROBES_TARGET_H
#define PERFHOST_PROBES_TARGET_H

#include "probes/code_file.h"

typedef ARRAY(struct code_file *) code_file_list;

/* Set the first four, and leave the rest zero. */
struct target {
    struct binary_cache *binary_cache;
    struct account *account;
    /* The list of --pid or --tid, or NULL. */
    const char *tasks;
    /* What the command runs, or NULL. */
    const char *program;

    bool is_listed;
    ARRAY(struct location) loaded;
    code_file_list opened;
};

/* Adds the files that a user's word stands for: a path, a program on PATH, or a library such as "libc". Processes may
 * have several such files. They belong to the target. */
MUST_USE struct error *target_find(struct target *target, const char *word, code_file_list *files);
/* Adds the files in which the loader may find what `importer` imports. */
void target_libraries(struct target *target, const struct code_file *importer, code_file_list *files);
void target_free(struct target *target);

#endif
