#include "symbols/jit/jit_provider.h"

#include <errno.h>

#include "symbols/jit/perf_map.h"
#include "util/os/files.h"
#include "util/os/growing_file.h"

#define AFTERWARDS "Record to a file with -k mono, and analyse that."

struct jit_names {
    struct provider provider;
    bool searched;
    /* The errno of the last place that was tried. */
    int failure;
    struct growing_file file;
    struct perf_map map;
    struct jit_records records;
    /* Whether an address went without a name. */
    bool missed;
    /* Samples before this time have met the code that was known then. */
    uint64_t passed;
    /* Whether code was written to the jitdump after samples that it may have had. */
    bool lagged;
};

static bool try_path(struct jit_names *names, const char *folder, const char *separator, const char *name)
{
    AUTO_FREE char *path = must_format("%s%s%s", folder, separator, name);
    names->failure = growing_file_open(&names->file, path) ? 0 : errno;
    return names->failure == 0;
}

static void search(struct jit_names *names)
{
    struct provider *provider = &names->provider;
    const struct surroundings *around = provider->around;
    const struct binary_cache *binary_cache = around->binary_cache;
    const char *path = provider->module->file;
    if ((binary_cache->options.jit_folder && try_path(names, binary_cache->options.jit_folder, "/", base_name(path))) ||
        (*binary_cache->symfs && try_path(names, binary_cache->symfs, "/", path)))
        return;
    const struct container container = provider_container(provider);
    AUTO_FREE char *inner_map = must_format("/tmp/perf-%d.map", container.inner_pid);
    if (*container.root &&
        try_path(names, container.root, "", provider->module->kind == MODULE_PERF_MAP ? inner_map : path))
        return;
    if (try_path(names, "", "", path) && around->origin.host == DIFFERENT)
        provider_complain(provider,
                          DOUBTFUL_NAMES ": the recording is from the machine %s. Copy the file from there, and "
                                         "give its folder with --jit-dir.",
                          around->recording->view.hostname);
}

/* Whether the file has contents that have not been read. While a recording goes on, it may appear late, and grows. */
static bool has_news(struct jit_names *names)
{
    if (names->searched && !names->provider.around->origin.is_stream)
        return false;
    names->searched = true;
    if (names->file.path)
        return growing_file_refresh(&names->file);
    search(names);
    return names->file.path != NULL;
}

static void complain_of_absence(struct jit_names *names, const char *cure)
{
    if (names->failure)
        provider_complain(&names->provider, "no symbols: %s cannot be read (%s). %s", names->provider.module->file,
                          names->failure == EINVAL ? "not a regular file" : strerror(names->failure), cure);
}

static void release(struct provider *provider)
{
    struct jit_names *names = (struct jit_names *)provider;
    perf_map_free(&names->map);
    jit_records_free(&names->records);
    growing_file_close(&names->file);
}

/* The next jitdump, from `*at` on, of the process that a perf map belongs to. */
static struct jit_names *next_dump(const struct provider *map, size_t *at)
{
    while (*at < map->around->jitdumps.count) {
        struct provider *dump = map->around->jitdumps.items[(*at)++];
        if (dump->module->pid == map->module->pid)
            return (struct jit_names *)dump;
    }
    return NULL;
}

/* Runtimes buffer their jitdump, so a live run meets code before its record and leaves it in anonymous memory. */
static bool find_late_code(const struct provider *map, uint64_t address, struct symbol_match *match)
{
    struct jit_names *dump;
    for (size_t at = 0; (dump = next_dump(map, &at));) {
        jitdump_records(&dump->provider);
        if (jit_records_find_late(&dump->records, address, map->around->binary_cache->options.demangle, match))
            return true;
    }
    return false;
}

static bool find_in_map(struct provider *provider, uint64_t address, struct symbol_match *match)
{
    struct jit_names *names = (struct jit_names *)provider;
    if (has_news(names))
        perf_map_read(&names->map, names->file.contents);
    const bool found = perf_map_find(&names->map, address, match) || find_late_code(provider, address, match);
    names->missed |= !found;
    return found;
}

/* Code that a jitdump fails to name is left in anonymous memory, so the complaint is due here. */
static void review_map(struct provider *provider)
{
    struct jit_names *names = (struct jit_names *)provider;
    struct jit_names *dump;
    for (size_t at = 0; names->failure && (dump = next_dump(provider, &at));) {
        dump->provider.calls->review(&dump->provider);
        if (dump->provider.complaint)
            provider_complain(provider, "%s", dump->provider.complaint);
        else if (names->missed && dump->lagged)
            provider_complain(provider, "names are missing: the runtime had not yet written them to %s. " AFTERWARDS,
                              dump->provider.module->file);
    }
    if (names->missed)
        complain_of_absence(names, "Have the runtime write it (node --perf-basic-prof, java -XX:+DumpPerfMapAtExit, "
                                   "python -X perf), or give its folder with --jit-dir.");
}

const struct provider_calls perf_map_provider = {
    .size = sizeof(struct jit_names),
    .find = find_in_map,
    .review = review_map,
    .release = release,
};

const struct jit_records *jitdump_records(struct provider *provider)
{
    struct jit_names *names = (struct jit_names *)provider;
    struct jit_records *records = &names->records;
    const bool is_first = !names->searched;
    if (is_first)
        *ARRAY_PUSH(&provider->around->jitdumps) = provider;
    const size_t known = records->placements.count;
    if (has_news(names))
        jit_records_read(records, names->file.contents);
    if (is_first)
        records->next_late = records->placements.count;
    else if (known < records->placements.count)
        names->lagged |= !jitdump_is_timed(provider) || records->placements.items[known].time <= names->passed;
    return records;
}

void jitdump_pass(struct provider *provider, uint64_t time)
{
    ((struct jit_names *)provider)->passed = time;
}

bool jitdump_is_timed(struct provider *provider)
{
    const struct recording *recording = provider->around->recording;
    if (((struct jit_names *)provider)->records.counts_cycles)
        return false;
    for (size_t at = 0; at < recording->events.count; at++) {
        const struct attr *attr = &recording->events.items[at]->attr;
        if (attr->flags & ATTR_USE_CLOCK_ID)
            return attr->clock_id == CLOCK_MONOTONIC;
    }
    return false;
}

static bool find_in_dump(struct provider *provider, uint64_t address, struct symbol_match *match)
{
    struct jit_names *names = (struct jit_names *)provider;
    if (!names->searched)
        jitdump_records(provider);
    return jit_records_find(&names->records, address, provider->around->binary_cache->options.demangle, match);
}

static struct bytes code_in_dump(struct provider *provider, uint64_t address)
{
    struct symbol_match match;
    if (!find_in_dump(provider, address, &match))
        return (struct bytes){0};
    const struct bytes file = ((struct jit_names *)provider)->file.contents;
    return (struct bytes){file.data + address, match.start + match.length - address};
}

static void review_dump(struct provider *provider)
{
    struct jit_names *names = (struct jit_names *)provider;
    const struct jit_records *records = jitdump_records(provider);
    complain_of_absence(names, "Give its folder with --jit-dir.");
    if (records->state == JIT_NOT_A_DUMP || records->state == JIT_AWAITS_HEADER)
        provider_complain(provider, "no symbols: %s is not a jitdump file. Record again.", provider->module->file);
    else if (records->state == JIT_DAMAGED)
        provider_complain(provider, "names are missing: %s is damaged at offset %zu. Record again.",
                          provider->module->file, records->read);
    else if (!jitdump_is_timed(provider) && jit_records_overlap(records))
        provider_complain(provider, DOUBTFUL_NAMES ": code was replaced, and the recording has another clock than "
                                                   "the runtime. Record with -k mono.");
    else if (names->lagged && jit_records_overlap(records))
        provider_complain(provider, DOUBTFUL_NAMES ": code was replaced, and the runtime wrote %s late. " AFTERWARDS,
                          provider->module->file);
}

const struct provider_calls jitdump_provider = {
    .size = sizeof(struct jit_names),
    .find = find_in_dump,
    .code = code_in_dump,
    .review = review_dump,
    .release = release,
};
