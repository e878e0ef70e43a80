/* For a plugin that shows source: whether a file is still what the recorded code was compiled from. [since 1.2]
 *
 * <perfhost/abi/sources.h> has the constants, and what each function promises. */
#ifndef PERFHOST_SDK_SOURCES_H
#define PERFHOST_SDK_SOURCES_H

#include "extension.h"

static inline const ph_sources_api *ph_sources_api_(ph_host *host)
{
    return (const ph_sources_api *)PH_TABLE_OR_REFUSAL_(host, PH_EXTENSION_SOURCES);
}

/* For `configure`. */
static inline void ph_keep_sources_in_states(ph_host *host)
{
    ph_sources_api_(host)->keep_in_states(host);
}

/* Show the file's text only for PH_SOURCE_FITS. */
static inline uint32_t ph_check_source(ph_host *host, const char *module, const char *file, const char *path)
{
    return ph_sources_api_(host)->check(host, module, file, path);
}

#endif
