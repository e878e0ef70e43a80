/* Naming an event from its attr alone, with the words that perf uses. */
#include <inttypes.h>

#include "input/attr.h"

static const char *const hardware_names[] = {
    "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
    "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
};

static const char *const software_names[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
};

static char *cache_name(uint64_t config)
{
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
    static const char *const accesses[] = {"loads", "stores", "prefetches"};
    static const char *const misses[] = {"load-misses", "store-misses", "prefetch-misses"};
    const uint8_t cache = (uint8_t)config;
    const uint8_t operation = (uint8_t)(config >> 8);
    const uint8_t result = (uint8_t)(config >> 16);
    if (cache >= LENGTH_OF(caches) || operation >= LENGTH_OF(accesses) || result > 1)
        return must_copy("invalid-cache");
    return must_format("%s-%s", caches[cache], (result ? misses : accesses)[operation]);
}

static char *plain_name(const struct attr *attr)
{
    /* On a hybrid CPU the high half of a hardware event's config names the PMU. */
    const uint32_t config = (uint32_t)attr->config;
    const uint32_t access = attr->breakpoint_type;
    switch (attr->type) {
    case PH_EVENT_TYPE_HARDWARE:
        return must_copy(config < LENGTH_OF(hardware_names) ? hardware_names[config] : "unknown-hardware");
    case PH_EVENT_TYPE_SOFTWARE:
        return must_copy(config < LENGTH_OF(software_names) ? software_names[config] : "unknown-software");
    case PH_EVENT_TYPE_CACHE:
        return cache_name(config);
    case PH_EVENT_TYPE_RAW:
        return must_format("raw 0x%" PRIx64, attr->config);
    case PH_EVENT_TYPE_BREAKPOINT:
        return must_format("mem:0x%" PRIx64 ":%s%s%s", attr->config1, access & 1 ? "r" : "", access & 2 ? "w" : "",
                           access & 4 ? "x" : "");
    default:
        return NULL;
    }
}

char *attr_name(const struct attr *attr)
{
    if (attr->type == PH_EVENT_TYPE_TRACEPOINT)
        return must_format("tracepoint:%" PRIu64, attr->config);
    AUTO_FREE char *name = plain_name(attr);
    if (!name)
        return must_format("unknown attr type: %" PRIu32, attr->type);

    const uint64_t flags = attr->flags;
    const bool some_levels = flags & (ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_USER | ATTR_EXCLUDE_HYPERVISOR);
    const unsigned precision = flags >> ATTR_PRECISE_SHIFT & 3;
    /* perf spells out host and guest whenever they differ from what its other modifiers imply. */
    const bool guests_by_default = some_levels || precision;
    const bool name_guests = (flags & ATTR_EXCLUDE_HOST) || !!(flags & ATTR_EXCLUDE_GUEST) == guests_by_default;
    AUTO_FREE char *modifiers =
        must_format("%s%s%s%.*s%s%s", some_levels && !(flags & ATTR_EXCLUDE_KERNEL) ? "k" : "",
                    some_levels && !(flags & ATTR_EXCLUDE_USER) ? "u" : "",
                    some_levels && !(flags & ATTR_EXCLUDE_HYPERVISOR) ? "h" : "", (int)precision, "ppp",
                    name_guests && !(flags & ATTR_EXCLUDE_HOST) ? "H" : "",
                    name_guests && !(flags & ATTR_EXCLUDE_GUEST) ? "G" : "");
    return must_format("%s%s%s", name, *modifiers ? ":" : "", modifiers);
}
