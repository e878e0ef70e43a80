/* The formats of a profile. They use only what any plugin has, and are for its `end`. */
#ifndef PERFHOST_FORMATS_FORMATS_H
#define PERFHOST_FORMATS_FORMATS_H

#include <perfhost/plugin.h>

/* No format shows CPUs or recordings, and equal profiles give equal bytes. */
#define FOR_WRITING (PH_TABLES_SORTED | PH_TABLES_JOIN_CPUS | PH_TABLES_JOIN_RECORDINGS)

struct graph_style {
    const char *title;
    bool inverted;
    /* Of the SVG, in pixels. */
    int64_t width;
};

/* `style` has PH_FOLDED_ bits. */
void write_folded(ph_host *host, uint32_t style);
void write_svg(ph_host *host, const struct graph_style *style);
void write_page(ph_host *host, const struct graph_style *style);
/* Returns NULL, or why it wrote nothing. */
const char *write_pprof(ph_host *host);

#endif
