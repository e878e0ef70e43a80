/* Finding the host's named tables of services. */
#ifndef PERFHOST_SDK_EXTENSION_H
#define PERFHOST_SDK_EXTENSION_H

#include <perfhost/abi.h>

/* The table with a PH_EXTENSION_ name. NULL in libperfhost, and in a host that is older than the table, which runs a
 * plugin only if its author has lowered `required_minor`. */
static inline const void *ph_extension(ph_host *host, const char *name)
{
    return PH_HAS(host, extension) ? host->extension(host, name) : NULL;
}

/* For the helpers, which do not check for NULL. */
#define PH_TABLE_OR_REFUSAL_(host, name) ph_either_extension_(host, name, PH_REFUSING_PREFIX name)
static inline const void *ph_either_extension_(ph_host *host, const char *first, const char *second)
{
    const void *table = ph_extension(host, first);
    return table ? table : ph_extension(host, second);
}

#endif
