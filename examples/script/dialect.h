/* What differs between the texts of perf's versions. */
#ifndef SCRIPT_DIALECT_H
#define SCRIPT_DIALECT_H

#include <perfhost/plugin.h>

struct dialect {
    unsigned major, minor;
    /* Of a pid or a tid. */
    unsigned id_width;
    /* A call graph has run-time addresses, not offsets in files. */
    bool run_time_frames;
    /* Inlined functions show in a chain of frame pointers too, not only among unwound frames. */
    bool inlines_in_chains;
    /* Between an address of a branch stack and its module. */
    const char *gap_in_branch;
    /* A branch ends with how it was speculated. */
    bool branch_speculation;
    /* "N" marks a branch that was not taken. */
    bool branches_not_taken;
    /* "tr strt jmp" for "tr strt". */
    bool trace_edges_are_jumps;
    /* A data source's numbered level replaces its named ones. */
    bool numbered_levels;
    /* Raw events print retire_lat by default. */
    bool retire_latency;
};

/* The newest dialect that is not newer than `version`, which starts as "6.12" does. */
ph_status choose_dialect(const char *version, const struct dialect **dialect, ph_host *host);

#endif
