/* The user's private cache of builds. Each has a folder with its product and a list of the files that it was made
 * from, and is fresh while the compiler and the contents of all those are the same. */
#ifndef PERFHOST_LOAD_BUILD_CACHE_H
#define PERFHOST_LOAD_BUILD_CACHE_H

#include <time.h>

#include "util/words.h"

struct build_cache {
    char *folder;
    /* The user's cache is turned off or cannot be written, so the folder is removed when it is closed. */
    bool temporary;
    /* It is used even if another user can write it. */
    bool force;
};

/* Close it whatever the result. */
MUST_USE struct error *build_cache_open(struct build_cache *cache, bool force);
void build_cache_close(struct build_cache *cache);

struct cached_build {
    const char *compiler;
    char *folder;
    char *product;
    /* An empty folder for the compiler to write in, once cached_build_start has made it. */
    char *work;
    word_list inputs;
    struct timespec started;
    int lock;
};

/* Finds or makes the folder for `recipe`, which says all that shapes the product besides the compiler and the inputs'
 * contents. `compiler` is borrowed; it is NULL where there is none, and then any compiler's product is fresh.
 * Other processes that want the folder wait until it is closed. Close it whatever the result. */
MUST_USE struct error *cached_build_open(struct cached_build *build, const struct build_cache *cache,
                                         const char *product_name, const char *recipe, const char *compiler);
void cached_build_close(struct cached_build *build);

/* If so, `inputs` has what it was made from. */
bool cached_build_is_fresh(struct cached_build *build);
MUST_USE struct error *cached_build_start(struct cached_build *build);
/* Keeps the file `made` as the product, and adds the inputs that the file `rule` names. Both are in `work`. */
MUST_USE struct error *cached_build_keep(struct cached_build *build, const char *made, const char *rule);

/* Adds what the first rule of a makefile depends on, as compilers write it. */
void read_prerequisites(const char *makefile, word_list *paths);

#endif
