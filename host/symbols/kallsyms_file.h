/* A file of kernel symbols, read once for all threads. The running kernel takes long to print its symbols, so they are
 * kept in the user's cache folder until it reboots or its modules change. */
#ifndef PERFHOST_SYMBOLS_KALLSYMS_FILE_H
#define PERFHOST_SYMBOLS_KALLSYMS_FILE_H

#include "symbols/kallsyms.h"
#include "symbols/library_private.h"

struct kallsyms_file;

/* With no path, the running kernel's. */
struct kallsyms_file *kallsyms_file_new(struct library *library, const char *path);
void kallsyms_file_free(struct kallsyms_file *file);

const char *kallsyms_file_path(const struct kallsyms_file *file);
void kallsyms_file_prefetch(struct kallsyms_file *file);
/* NULL with errno set if it cannot be read. */
const struct kallsyms *kallsyms_file_symbols(struct kallsyms_file *file);
/* Where the file named "modules" beside it says that a module lies; 0 if it does not. */
uint64_t kallsyms_file_module_address(const struct kallsyms_file *file, const char *module);

#endif
