/* What a binary tells of the text that it was compiled from. */
#ifndef PERFHOST_BINARY_DWARF_SOURCE_VERSION_H
#define PERFHOST_BINARY_DWARF_SOURCE_VERSION_H

#include "binary/binary.h"
#include "binary/dwarf/lines.h"

struct source_version {
    bool has_md5;
    uint8_t md5[MD5_SIZE];
    /* The text was written no later than this, in nanoseconds of the wall clock. */
    int64_t latest;
};

/* `file` is one that source_lookup gave for this address. */
struct source_version source_version_in(struct binary *binary, uint64_t link_address, const char *file);
/* Brings `latest` forward to the time at which a file that was made from the text was written. */
void source_version_precede(struct source_version *version, const struct stat *later);

#endif
