/* A file of kernel symbols, read once for all threads. The running kernel takes long to print its symbols, so they are
 * kept in the user's cache folder until it reboots or its modules change. */
#ifndef PERFHOST_SYMBOLS_KERNEL_KALLSYMS_FILE_H
#define PERFHOST_SYMBOLS_KERNEL_KALLSYMS_FILE_H

#include "binary/binary_cache_private.h"
#include "symbols/kernel/kallsyms.h"

struct kallsyms_file;

/* It is not read yet, and belongs to the cache. With no path, the running kernel's. */
struct kallsyms_file *kallsyms_file_of(struct binary_cache *binary_cache, const char *path);

const char *kallsyms_file_path(const struct kallsyms_file *file);
void kallsyms_file_prefetch(struct kallsyms_file *file);
/* NULL with errno set if it cannot be read. */
const struct kallsyms *kallsyms_file_symbols(struct kallsyms_file *file);
/* That of the symbols, once they have been asked for. */
struct watch *kallsyms_file_watch(const struct kallsyms_file *file);
/* Where the file named "modules" beside it says that a module lies; 0 if it does not. */
uint64_t kallsyms_file_module_address(const struct kallsyms_file *file, const char *module);

#endif
