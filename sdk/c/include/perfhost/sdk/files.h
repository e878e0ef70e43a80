/* The file, socket or pipe behind a descriptor. A handler of calls needs only PH_CALLS_FILES and `call->file`.
 * [since 1.2] */
#ifndef PERFHOST_SDK_FILES_H
#define PERFHOST_SDK_FILES_H

#include "extension.h"

static inline const ph_files_api *ph_files_api_(ph_host *host)
{
    return (const ph_files_api *)PH_TABLE_OR_REFUSAL_(host, PH_EXTENSION_FILES);
}

/* For `configure`. */
static inline void ph_track_files(ph_host *host)
{
    ph_files_api_(host)->track(host);
}

/* For the process of the current sample, record or call. Its `key` goes into a PH_BY_TEXT column. */
static inline const ph_file *ph_file_of(ph_host *host, int32_t descriptor)
{
    return ph_files_api_(host)->find(host, descriptor);
}

#endif
