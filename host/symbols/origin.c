#include "symbols/origin.h"

#include <limits.h>
#include <sys/utsname.h>
#include <unistd.h>

static enum likeness compare(const char *recorded, const char *ours)
{
    return !recorded || !*recorded ? UNTOLD : strcmp(recorded, ours) == 0 ? SAME : DIFFERENT;
}

static bool status_of(const char *path, struct stat *status)
{
    if (strcmp(path, "-") == 0)
        return fstat(STDIN_FILENO, status) == 0;
    AUTO_FREE char *inner = must_format("%s/data", path);
    return stat(inner, status) == 0 || stat(path, status) == 0;
}

struct origin origin_of(const struct recording *recording)
{
    const ph_recording *view = &recording->view;
    struct origin origin = {.is_stream = true, .ended = {.tv_sec = LONG_MAX}};
    struct utsname ours;
    if (uname(&ours) == 0) {
        origin.host = compare(view->hostname, ours.nodename);
        origin.release =
            compare(view->arch, ours.machine) == DIFFERENT ? DIFFERENT : compare(view->os_release, ours.release);
    }
    struct stat status;
    if (!(view->flags & PH_RECORDING_LIVE) && status_of(view->path, &status) && S_ISREG(status.st_mode)) {
        origin.is_stream = false;
        origin.ended = status.st_mtim;
    }
    return origin;
}

struct build_id recorded_kernel_id(const struct recording *recording)
{
    const uint32_t id =
        recording->listed_kernel ? strings_find(&recording->listed_paths, recording->listed_kernel) : NO_ID;
    return id == NO_ID ? (struct build_id){0} : recording->listed_files.items[id].build_id;
}
