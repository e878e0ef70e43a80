/* One-file plugins: compiling a C, C++ or Rust file, and caching the result. */
#ifndef PERFHOST_LOAD_COMPILE_H
#define PERFHOST_LOAD_COMPILE_H

#include "load/build_cache.h"

/* Whether the path ends as a source file of one of the languages does. */
bool is_plugin_source(const char *path);

/* `*built` gets the path of the shared object, for the caller to free. It lasts while the cache is open. */
MUST_USE struct error *compile_plugin(const char *source, const struct build_cache *cache, char **built);

/* `text` made fit to be a plugin's name, but for its length. The caller frees it. */
char *plugin_name_from(const char *text);
/* The same name as Rust spells it in a crate's or a library's. The caller frees it. */
char *crate_name_from(const char *text);

/* Where the SDKs lie in the installed tree. */
#define C_SDK_FOLDER "include"
#define RUST_SDK_FOLDER "share/perfhost/rust"

#endif
