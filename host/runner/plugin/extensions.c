/* The named tables of services that `extension` finds. */
#include "plugin/services.h"
#include "toolkit/aggregate/aggregates.h"
#include "toolkit/call/call_services.h"
#include "toolkit/local/locals.h"
#include "toolkit/profile_output/profile_output.h"
#include "toolkit/sources.h"
#include "toolkit/span/pairing.h"
#include "toolkit/system_names.h"

static const struct extension {
    const char *name;
    const void *table;
} extensions[] = {
    {PH_EXTENSION_AGGREGATES, &aggregate_services},
    {PH_EXTENSION_PROFILES, &profile_services},
    {PH_EXTENSION_SOURCES, &source_services},
    {PH_EXTENSION_SPANS, &span_services},
    {PH_EXTENSION_SYSTEM_NAMES, &system_name_services},
    {PH_EXTENSION_CALLS, &call_services},
    {PH_EXTENSION_FILES, &file_services},
    {PH_EXTENSION_LOCALS, &local_services},
    {NULL, NULL},
};

static const void *extension(ph_host *host, const char *name)
{
    if (!host_check_pointer(host, name, "extension"))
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
