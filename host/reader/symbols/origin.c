#include "symbols/origin.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "util/os/inode.h"
#include "util/os/perf_clock.h"

static enum likeness compare(const char *recorded, const char *ours)
{
    return !recorded || !*recorded ? UNTOLD : strcmp(recorded, ours) == 0 ? SAME : DIFFERENT;
}

static bool status_of(const char *path, struct statx *status)
{
    const unsigned wanted = STATX_TYPE | STATX_MTIME | STATX_BTIME;
    if (strcmp(path, "-") == 0)
        return statx(STDIN_FILENO, "", AT_EMPTY_PATH, wanted, status) == 0;
    AUTO_FREE char *inner = must_format("%s/data", path);
    return statx(AT_FDCWD, inner, 0, wanted, status) == 0 || statx(AT_FDCWD, path, 0, wanted, status) == 0;
}

struct origin origin_of(const struct recording *recording)
{
    const ph_recording *view = &recording->view;
    struct origin origin = {.is_stream = true, .ended = INT64_MAX};
    struct utsname ours;
    if (uname(&ours) == 0) {
        origin.host = compare(view->hostname, ours.nodename);
        origin.release =
            compare(view->arch, ours.machine) == DIFFERENT ? DIFFERENT : compare(view->os_release, ours.release);
    }
    struct statx status;
    if (!(view->flags & PH_RECORDING_LIVE) && status_of(view->path, &status) && S_ISREG(status.stx_mode)) {
        origin.is_stream = false;
        origin.began = status.stx_mask & STATX_BTIME ? nanoseconds_of(status.stx_btime) : 0;
        origin.ended = nanoseconds_of(status.stx_mtime);
    }
    return origin;
}

/* A recording from an earlier boot gets a time in this one, which is later still. */
int64_t latest_wall_time(const struct origin *origin, const struct recording *recording, uint64_t time)
{
    /* NTP makes the wall clock run faster or slower by at most one part in this many. */
    enum { SLEW = 2000, SLACK_NANOSECONDS = 1000 * 1000 };
    struct clock_pair known = {recording->view.clock_time_reference, recording->view.wall_time_reference};
    if (!time || origin->host == DIFFERENT)
        return origin->ended;
    if (!known.wall && recorded_clock(recording) < 0)
        known = perf_clock_reading();
    const __int128_t later = (__int128_t)time - known.clock;
    const __int128_t wall = known.wall + later + (later < 0 ? -later : later) / SLEW + SLACK_NANOSECONDS;
    return known.wall && wall > 0 && wall < origin->ended ? (int64_t)wall : origin->ended;
}

bool is_since_boot(int64_t wall_time)
{
    struct timespec now;
    struct timespec uptime;
    return clock_gettime(CLOCK_REALTIME, &now) != 0 || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0 ||
           wall_time / 1000000000 >= now.tv_sec - uptime.tv_sec - 1;
}

bool asked_for_build_ids(const struct recording *recording)
{
    enum { BUILD_ID_BIT = 34 };
    for (size_t at = 0; at < recording->events.count; at++) {
        if (recording->events.items[at]->attr.flags >> BUILD_ID_BIT & 1)
            return true;
    }
    return false;
}

struct build_id recorded_kernel_id(const struct recording *recording, const struct modules *modules)
{
    if (modules->kernel && modules->kernel->build_id.size > 0)
        return modules->kernel->build_id;
    const struct listed_file *listed =
        recording->listed_kernel ? recording_listed_file(recording, recording->listed_kernel) : NULL;
    return listed ? listed->build_id : (struct build_id){0};
}
