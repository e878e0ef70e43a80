/* Writing the output as gzip. */
#ifndef PERFHOST_PPROF_GZIP_H
#define PERFHOST_PPROF_GZIP_H

#include <perfhost/plugin.h>

ph_status write_gzipped(ph_host *host, const ph_text *text);

#endif
