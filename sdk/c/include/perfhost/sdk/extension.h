/* Finding the host's named tables of services. */
#ifndef PERFHOST_SDK_EXTENSION_H
#define PERFHOST_SDK_EXTENSION_H

#include <perfhost/abi.h>

/* The table with a PH_EXTENSION_ name. NULL only in a host that is older than the table, which runs a plugin only if
 * its author has lowered `required_minor`. */
static inline const void *ph_extension(ph_host *host, const char *name)
{
    return PH_HAS(host, extension) ? host->extension(host, name) : NULL;
}

#endif
