/* Making and listing folders, and whole files as text. */
#ifndef PERFHOST_UTIL_OS_FOLDERS_H
#define PERFHOST_UTIL_OS_FOLDERS_H

#include <sys/types.h>

#include "util/words.h"

/* As `mkdir -p`. It adds those that it made to `made`, which may be NULL. False, with errno set, on failure. */
bool make_folders(const char *path, mode_t mode, word_list *made);
/* Adds the names in a folder, sorted, without "." and "..". False, with errno set, when it cannot be read. */
bool list_folder(const char *path, word_list *names);

/* A regular file's text, for the caller to free; or NULL, with errno set. */
char *read_text_file(const char *path);
/* Makes a file that must not exist yet. False, with errno set, on failure, which leaves no file behind. */
bool write_new_file(const char *path, const char *text, mode_t mode);

#endif
