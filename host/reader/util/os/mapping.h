/* Mapping files that others may cut or overwrite. Each mapping has a watch, which whoever reads the bytes asks before
 * trusting what came of them. Bytes that are known to be lost read as zeros, and so do some past the end, so that a
 * parser which is under way ends harmlessly. Adding to a file, replacing it by a rename, or changing only its times,
 * mode or links is no change. No descriptor is kept open. Any thread may call these. */
#ifndef PERFHOST_UTIL_OS_MAPPING_H
#define PERFHOST_UTIL_OS_MAPPING_H

#include <stdatomic.h>

#include "util/cursor.h"

/* These return false and set errno on failure. An empty file gives no data. */
bool map_descriptor(int descriptor, struct bytes *file);
bool map_regular_file(const char *path, struct bytes *file);
/* `room` reaches past the end of the file, and shows what is written there later. */
bool map_with_room(int descriptor, size_t room, struct bytes *file);
/* False if the file changed while it was mapped. */
bool unmap_file(struct bytes *file);

/* madvise, from the page that holds the first byte up to the last that ends within the bytes. */
void advise_pages(struct bytes bytes, int advice);

#define CHANGED_FILE_CURE "Run again when nothing writes to it, or on a copy."

/* It lasts until its file is unmapped. NULL stands for bytes that cannot change. */
struct watch;

struct watch *watch_of(struct bytes file);
/* Tells of a hash of the contents, such as a build id. It counts if it is near the start of the file. */
void watch_identify(struct watch *watch, struct bytes identity);

enum look {
    /* What a fault or an earlier look has shown. */
    LOOK_BACK,
    /* Cheap enough for each look-up. It may miss a change of the last few milliseconds. */
    LOOK_QUICKLY,
    LOOK_CLOSELY,
};

bool watch_sees_change(struct watch *watch, enum look look);
/* How many bytes at the start are still those that were mapped, as far as is known. SIZE_MAX while all are. */
const atomic_size_t *watch_intact_size(const struct watch *watch);
/* For a file that changed: its absolute path, and what happened to it, such as "was overwritten". */
const char *watch_path(const struct watch *watch);
const char *watch_deed(const struct watch *watch);

/* From now on, reading what was cut off a mapped file is a change to that file, and does not kill the process. Any
 * other SIGBUS goes where it went before. */
void catch_mapping_faults(void);
/* From now on all are also looked at a few times a second, by a thread that never ends. */
void check_mappings_regularly(void);
/* One that has changed, or NULL. For the handler of a crash. */
const struct watch *find_changed_mapping(void);

#endif
