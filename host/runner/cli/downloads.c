#include "cli/downloads.h"

#include "system/messages.h"
#include "system/progress.h"
#include "util/memory.h"

static void *begin(const char *label)
{
    note("waiting for debuginfod to send %s.", label);
    struct progress *progress = NEW(struct progress);
    *progress = progress_start(true);
    return progress;
}

static void advance(void *progress, uint64_t done, uint64_t total)
{
    progress_show(progress, done >> 10, total >> 10, "kB");
}

static void end(void *progress)
{
    progress_end(progress);
    free(progress);
}

const struct download_watcher download_notes = {begin, advance, end};
