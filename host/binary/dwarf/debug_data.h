/* A binary's DWARF, opened for libdw with only the sections that a job needs. Hold the binary's lock throughout. */
#ifndef PERFHOST_BINARY_DWARF_DEBUG_DATA_H
#define PERFHOST_BINARY_DWARF_DEBUG_DATA_H

#include <elfutils/libdw.h>

#include "binary/binary.h"

enum debug_job {
    /* .debug_frame alone. */
    DEBUG_FRAMES,
    /* Functions, inlines and lines. */
    DEBUG_SOURCE,
};

struct debug_data;

/* NULL when the binary has nothing for the job. */
struct debug_data *debug_data_open(struct binary *binary, enum debug_job job);
void debug_data_close(struct debug_data *data);

Dwarf *debug_data_dwarf(const struct debug_data *data);
/* Call it before asking libdw for lines or files: compressed line tables are blank until then. */
void debug_data_load_lines(struct debug_data *data);
/* The entry that holds a unit's functions: for split data that of its .dwo file, if that is found; else its own. */
Dwarf_Die debug_data_full_unit(const struct debug_data *data, Dwarf_Die *unit);

#endif
