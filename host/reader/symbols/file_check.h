/* Whether a file on this machine is the one that a recording mapped, where no build id settles that. */
#ifndef PERFHOST_SYMBOLS_FILE_CHECK_H
#define PERFHOST_SYMBOLS_FILE_CHECK_H

#include "symbols/provider.h"

/* Offers the search the file at `path` under `root`, as search_at does, unless there is reason to think that it is not
 * the module's. That reason becomes the search's failure, and the result is false. */
bool search_recorded_file(struct provider *provider, struct search *search, const char *root, const char *path);
/* Whether the file at a path has the inode that the module's mapping gave. */
bool is_recorded_inode(const struct provider *provider, const char *path);
/* Whether it also has not been written to since. */
bool is_unchanged_file(const struct provider *provider, const char *path);
/* Whether the module's build id is sure to be its own. perf's table has one for each path. */
bool has_own_build_id(const struct module *module);

#endif
