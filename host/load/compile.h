/* One-file plugins: compiling a .c or .rs file, and caching the result. */
#ifndef PERFHOST_LOAD_COMPILE_H
#define PERFHOST_LOAD_COMPILE_H

#include <stdbool.h>

#include "util/error.h"

/* `*built` gets the path of the shared object, for the caller to free. `force` skips the check of who can write the
 * cache. */
MUST_USE struct error *compile_plugin(const char *source, bool force, char **built);

/* `text` made fit to be a plugin's name, but for its length. The caller frees it. */
char *plugin_name_from(const char *text);
/* The same name as Rust spells it in a crate's or a library's. The caller frees it. */
char *crate_name_from(const char *text);

/* Where the SDKs lie in the installed tree. */
#define C_SDK_FOLDER "include"
#define RUST_SDK_FOLDER "share/perfhost/rust"

#endif
