/* Mapping files that others may cut or overwrite. Either ends the run with an error that names the file, as a lack of
 * memory does: a reader never has to expect its bytes to change. Adding to a file, or replacing it by a rename, is
 * harmless. No descriptor is kept open. */
#ifndef PERFHOST_UTIL_OS_MAPPING_H
#define PERFHOST_UTIL_OS_MAPPING_H

#include "util/cursor.h"

/* These return false and set errno on failure. An empty file gives no data. */
bool map_descriptor(int descriptor, struct bytes *file);
bool map_regular_file(const char *path, struct bytes *file);
void unmap_file(struct bytes *file);

/* The same care for a read-only mapping of the start of a file that was made elsewhere, such as by libelf. It may reach
 * past the file's end. Unwatch it before it is unmapped; `unmap_file` does both. */
void watch_mapping(int descriptor, struct bytes mapping);
void unwatch_mapping(const void *start);

/* Ends the run if a mapped file has changed. Call it before trusting a result, or blaming anything else for bytes
 * that cannot be. A signal handler passes the address of a SIGBUS; others pass NULL. */
void check_mappings(const void *fault);
/* From now on they are also checked a few times a second, which ends any loop that changed bytes have caused. */
void check_mappings_regularly(void);

#endif
