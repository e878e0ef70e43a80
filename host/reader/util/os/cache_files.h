/* Private files in the user's cache folder. A file gets its name only once it is whole, and is never changed after
 * that. Whatever fails here costs only time, so nothing is reported. */
#ifndef PERFHOST_UTIL_OS_CACHE_FILES_H
#define PERFHOST_UTIL_OS_CACHE_FILES_H

#include <stdbool.h>
#include <stdint.h>

/* perfhost's part of that folder, or NULL if the user has none. The caller frees it. */
char *cache_folder_of_user(void);
/* A descriptor to read, or -1. A file that another user owns or may write counts as absent. */
int cache_file_open(const char *path, uint64_t *size);

struct cache_draft {
    int descriptor;
    /* NULL while the file has no name. */
    char *temporary;
};

/* Starts a file that will have `size` bytes, in the cache folder `top` or in one just below. False if there is no
 * folder of the user's own, or too little room. */
bool cache_draft_begin(struct cache_draft *draft, const char *top, const char *path, uint64_t size);
/* Gives it its path if it `is_whole`, and otherwise removes it. The descriptor stays open. */
void cache_draft_end(struct cache_draft *draft, const char *path, bool is_whole);

#endif
