/* The installed cookbook: short plugins in source form, to run by name or to start a project from. */
#ifndef PERFHOST_LOAD_COOKBOOK_H
#define PERFHOST_LOAD_COOKBOOK_H

#include "util/words.h"

#define COOKBOOK_FOLDER "share/perfhost/examples/cookbook"

/* Adds the name of each recipe once, sorted. */
void cookbook_names(word_list *names);
/* The file of a recipe in the language of `extension`, ".c" or ".rs"; with NULL, in either, and C if it has both.
 * NULL when there is none. The caller frees it. */
char *cookbook_path(const char *name, const char *extension);
/* The first sentence of the comment that the file starts with. The caller frees it. */
char *cookbook_summary(const char *path);

#endif
