/* Temporary files that do not outlive the process, even when a signal ends it. */
#ifndef PERFHOST_UTIL_TEMPORARY_H
#define PERFHOST_UTIL_TEMPORARY_H

#include <stdbool.h>

#define TEMPORARY_PREFIX ".perfhost-"

/* $TMPDIR, or /tmp. */
const char *temporary_folder(void);

/* Makes an empty private file in `folder`. Returns its descriptor and sets `*path`, or returns -1 and sets errno. */
int temporary_create(const char *folder, char **path);
/* The same in the temporary folder, for a file that is gone once it is closed. */
int temporary_create_nameless(void);
/* Makes a private file without a name, which temporary_link can give it. -1 where the system cannot. */
int temporary_create_linkable(const char *folder);
/* Gives such a file a temporary name, and sets `*path`; or sets errno. */
bool temporary_link(int descriptor, const char *folder, char **path);
/* Renames the file to `target`. On success it frees `path`; otherwise it sets errno. */
bool temporary_keep(char *path, const char *target);
/* Removes the file and frees `path`, which may be NULL. */
void temporary_remove(char *path);

/* Has temporary_remove_all call `save` first, which must be safe in a signal handler. */
void temporary_before_sudden_end(void (*save)(void));
/* For a process that is about to end. Safe in a signal handler. */
void temporary_remove_all(void);

#endif
