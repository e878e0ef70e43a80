/* Where and when a recording was made, for judging files that no build id vouches for. */
#ifndef PERFHOST_SYMBOLS_ORIGIN_H
#define PERFHOST_SYMBOLS_ORIGIN_H

#include "binary/system.h"
#include "machine/module.h"

enum likeness { UNTOLD, SAME, DIFFERENT };

/* How what the recording says compares with this machine. Times are nanoseconds of the wall clock. */
struct origin {
    enum likeness host;
    /* By release and architecture. */
    enum likeness release;
    /* Whether it comes through a pipe, and so may still be going on. */
    bool is_stream;
    /* When its file was made, or 0; and when it was last written, or INT64_MAX. Both are later for a copy. */
    int64_t began;
    int64_t ended;
};

struct origin origin_of(const struct recording *recording);
/* The latest that the wall clock can have shown at a time of the recording; for the time 0, at its end. */
int64_t latest_wall_time(const struct origin *origin, const struct recording *recording, uint64_t time);
bool is_since_boot(int64_t wall_time);

/* Whether it was made with --buildid-mmap, as newer perfs do by default. */
bool asked_for_build_ids(const struct recording *recording);
/* From the kernel's mapping or from the recording's table; its size is 0 if there is none. */
struct build_id recorded_kernel_id(const struct recording *recording, const struct modules *modules);

#endif
