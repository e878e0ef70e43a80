/* Events spelled "PMU/TERMS/", from what sysfs says of the PMU. */
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "counters/set.h"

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
    else if (!counters_read_file(format, sizeof format, PMU_FOLDER "%s/format/%s", counters->sysfs, pmu, name))
        return counters_fail(counters, "the PMU %s has no event or term '%s'.\nSee " PMU_FOLDER "%s/events and format.",
                             pmu, name, counters->sysfs, pmu);
    else if (!place_value(attr, format, value))
        return counters_fail(counters, "%s does not fit the term %s of the PMU %s", term ? term : "1", name, pmu);
    return PH_CONTINUE;
}

ph_status counters_read_pmu(ph_counters *counters, const char *pmu, uint32_t *type, struct counted_event *event)
{
    char line[CPU_LIST_SIZE];
    if (!counters_read_file(line, sizeof line, PMU_FOLDER "%s/type", counters->sysfs, pmu))
        return counters_fail(counters, "this machine has no PMU '%s'.\nThose that it has are in " PMU_FOLDER ".", pmu,
                             counters->sysfs);
    *type = (uint32_t)strtoul(line, NULL, 10);
    const bool is_core = counters_read_file(line, sizeof line, PMU_FOLDER "%s/cpus", counters->sysfs, pmu);
    event->on_one_kind = is_core && counters_are_hybrid(counters);
    event->is_uncore = !is_core && counters_read_file(line, sizeof line, PMU_FOLDER "%s/cpumask", counters->sysfs, pmu);
    if (!is_core && !event->is_uncore)
        return PH_CONTINUE;
    event->cpus = strdup(line);
    return event->cpus ? PH_CONTINUE : counters_fail(counters, "out of memory");
}

static void read_unit(const ph_counters *counters, const char *pmu, const char *name, struct counted_event *event)
{
    char line[LINE_SIZE];
    counters_read_file(event->unit, sizeof event->unit, PMU_FOLDER "%s/events/%s.unit", counters->sysfs, pmu, name);
    if (!counters_read_file(line, sizeof line, PMU_FOLDER "%s/events/%s.scale", counters->sysfs, pmu, name))
        return;
    /* The program that has this library may write its fractions with a comma. */
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
    event->scale = strtod_l(line, NULL, plain);
    freelocale(plain);
}

ph_status counters_pmu_event(ph_counters *counters, const char *pmu, char *terms, struct counted_event *event)
{
    if (counters_read_pmu(counters, pmu, &event->attr.type, event) != PH_CONTINUE)
        return PH_ERROR;
    while (terms && *terms) {
        char line[LINE_SIZE];
        char *list = strsep(&terms, ",");
        list += strspn(list, " ");
        /* A named event stands for a list of terms. */
        if (counters_read_file(line, sizeof line, PMU_FOLDER "%s/events/%s", counters->sysfs, pmu, list)) {
            read_unit(counters, pmu, list, event);
            list = line;
        }
        while (list)
            if (apply_term(counters, pmu, strsep(&list, ","), &event->attr) != PH_CONTINUE)
                return PH_ERROR;
    }
    return PH_CONTINUE;
}
