/* The two forms of a flame graph. */
#ifndef PERFHOST_FLAMEGRAPH_PICTURE_H
#define PERFHOST_FLAMEGRAPH_PICTURE_H

#include "common/profiler.h"

struct picture {
    const struct profiler *profiler;
    /* Sorted. */
    const struct profile *profile;
    event_list events;
    const char *title;
    bool inverted;
    /* Of the SVG, in pixels. */
    int64_t width;
};

void write_page(ph_host *host, const struct picture *picture);
void write_svg(ph_host *host, const struct picture *picture);

#endif
