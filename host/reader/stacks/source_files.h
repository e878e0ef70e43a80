/* The source files that frames have been placed in. */
#ifndef PERFHOST_STACKS_SOURCE_FILES_H
#define PERFHOST_STACKS_SOURCE_FILES_H

#include "binary/dwarf/source_version.h"
#include "stacks/frames.h"

struct source_file {
    /* The path of the module. */
    const char *module;
    const char *path;
    struct source_version version;
};

typedef ARRAY(struct source_file) source_file_list;

/* Adds those of the frames that frames_source_of was asked about. One that several units use comes once for each. The
 * strings last as long as the frames. */
void frames_list_source_files(struct frames *frames, source_file_list *files);

#endif
