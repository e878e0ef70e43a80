/* What is left of a name without the parts that differ from one build or run to the next. */
#ifndef PERFHOST_TOOLKIT_PROFILE_STEMS_H
#define PERFHOST_TOOLKIT_PROFILE_STEMS_H

/* Folded functions are named by a list, such as "a|b". Like strsep, this ends and returns the first function of
 * `*rest`, and leaves the others there, or NULL. */
char *next_folded(char **rest);

typedef void name_shortener(char *name);
/* Shortens each function of such a list, and drops the count of those that are not listed, as in "a|b|+292". */
void shorten_functions(char *name, name_shortener *shorten);

/* Each of these shortens a name in place. */

/* What never tells two functions apart: the numbered suffixes of clones, symbol versions, Rust's hashes and the tiers
 * of a JIT. */
void drop_decorations(char *name);
/* A suffix without a number, such as ".cold". In Go, that is also how a function is called. */
void drop_bare_suffixes(char *name);
/* Counters, addresses and line numbers, which may be all that tells two closures apart. */
void drop_counters(char *name);
/* The folder of a script whose path is in the name. */
void drop_folder(char *name);
/* Its whole path. */
void drop_script(char *name);
/* Of a module's path: the folder, the version, and the pid or hash. */
void drop_from_module(char *path);

#endif
