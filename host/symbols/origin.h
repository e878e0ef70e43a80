/* Where and when a recording was made, for judging files that no build id vouches for. */
#ifndef PERFHOST_SYMBOLS_ORIGIN_H
#define PERFHOST_SYMBOLS_ORIGIN_H

#include <time.h>

#include "binary/system.h"
#include "input/recording.h"

enum likeness { UNTOLD, SAME, DIFFERENT };

/* How what the recording says compares with this machine. */
struct origin {
    enum likeness host;
    /* By release and architecture. */
    enum likeness release;
    /* Whether it comes through a pipe, and so may still be going on. */
    bool is_stream;
    /* When its file was last written, or the end of time. */
    struct timespec ended;
};

struct origin origin_of(const struct recording *recording);
/* The kernel's build id in the recording's table; its size is 0 if there is none. */
struct build_id recorded_kernel_id(const struct recording *recording);

#endif
