/* Adding a kept recording's programs and libraries to perf's build-id cache, which perf does only for a file. */
#ifndef PERFHOST_LIVE_BUILD_ID_CACHE_H
#define PERFHOST_LIVE_BUILD_ID_CACHE_H

#include "session/session.h"

/* Of the whole system, it leaves out the distribution's files in which no frame was seen. A failure is only a note. */
void build_id_cache_fill(struct session *session, struct binary_cache *binary_cache, bool is_whole_system);

#endif
