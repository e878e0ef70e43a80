/* The named tables of services that `extension` finds. */
#include "plugin/services.h"

static const struct extension {
    const char *name;
    const void *table;
} extensions[] = {
    {NULL, NULL},
};

static const void *extension(ph_host *host, const char *name)
{
    if (!instance_check_pointer(instance_of(host), name, "extension"))
        return NULL;
    const struct extension *found = extensions;
    while (found->name && strcmp(found->name, name) != 0)
        found++;
    return found->table;
}

void offer_extensions(ph_host *host)
{
    host->extension = extension;
}
