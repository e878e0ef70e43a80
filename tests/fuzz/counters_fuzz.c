/* Lists of events and of CPUs. Nothing is opened, and sysfs is not read. */
#include "fuzz.h"

#include "counters/set.h"
#include "util/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const ph_counter_api *api = perfhost_counter_api();
    AUTO_FREE char *list = must_format("%.*s", (int)size, size ? (const char *)data : "");
    ph_counters *counters = api->create();
    counters->sysfs = "/dev/null";
    if (list[0] >= '0' && list[0] <= '9')
        api->set_cpus(counters, list);
    else if (api->add_events(counters, list) != PH_CONTINUE && api->event_count(counters))
        abort();
    api->destroy(counters);
    return 0;
}
