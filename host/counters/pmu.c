/* Events spelled "PMU/TERMS/", from what sysfs says of the PMU. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "counters/set.h"

#define DEVICES "%s/bus/event_source/devices/"

enum { LINE_SIZE = 256, CONFIG_BITS = 64 };

static __u64 *config_word(struct perf_event_attr *attr, const char *name)
{
    if (strcmp(name, "config") == 0)
        return &attr->config;
    if (strcmp(name, "config1") == 0)
        return &attr->config1;
    return strcmp(name, "config2") == 0 ? &attr->config2 : NULL;
}

/* Spreads a value over the bits that a format such as "config:0-7,32-35" names. False if it does not fit. */
static bool place_value(struct perf_event_attr *attr, char *format, uint64_t value)
{
    __u64 *word = config_word(attr, strsep(&format, ":"));
    for (char *range; word && (range = strsep(&format, ","));) {
        const unsigned long first = strtoul(range, &range, 10);
        const unsigned long last = *range == '-' ? strtoul(range + 1, NULL, 10) : first;
        for (unsigned long bit = first; bit <= last && bit < CONFIG_BITS; bit++, value >>= 1)
            *word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
    }
    return word && value == 0;
}

/* A term is "NAME=VALUE", or a NAME whose value is 1. */
static ph_status apply_term(ph_counters *counters, const char *pmu, char *term, struct perf_event_attr *attr)
{
    const char *name = strsep(&term, "=");
    char *end = NULL;
    errno = 0;
    const uint64_t value = term ? strtoull(term, &end, 0) : 1;
    if (term && (errno || end == term || *end))
        return counters_fail(counters, "the value of %s, '%s', is not a number", name, term);

    char format[LINE_SIZE];
    __u64 *word = config_word(attr, name);
    if (word)
        *word = value;
    else if (!counters_read_file(format, sizeof format, DEVICES "%s/format/%s", counters->sysfs, pmu, name))
        return counters_fail(counters, "the PMU %s has no event or term '%s'.\nSee " DEVICES "%s/events and format.",
                             pmu, name, counters->sysfs, pmu);
    else if (!place_value(attr, format, value))
        return counters_fail(counters, "%s does not fit the term %s of the PMU %s", term ? term : "1", name, pmu);
    return PH_CONTINUE;
}

ph_status counters_pmu_event(ph_counters *counters, const char *pmu, char *terms, struct perf_event_attr *attr)
{
    char line[LINE_SIZE];
    if (!counters_read_file(line, sizeof line, DEVICES "%s/type", counters->sysfs, pmu))
        return counters_fail(counters, "this machine has no PMU '%s'.\nThose that it has are in " DEVICES ".", pmu,
                             counters->sysfs);
    attr->type = (uint32_t)strtoul(line, NULL, 10);

    while (terms && *terms) {
        char *term = strsep(&terms, ",");
        /* A named event stands for a list of terms. */
        char *list =
            counters_read_file(line, sizeof line, DEVICES "%s/events/%s", counters->sysfs, pmu, term) ? line : term;
        while (list)
            if (apply_term(counters, pmu, strsep(&list, ","), attr) != PH_CONTINUE)
                return PH_ERROR;
    }
    return PH_CONTINUE;
}
