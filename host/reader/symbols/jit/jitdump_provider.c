#include "symbols/jit/jitdump_provider.h"

#include <errno.h>
#include <time.h>

#include "input/clock.h"
#include "symbols/jit/jit_file.h"
#include "symbols/jit/range_log.h"
#include "util/os/growing_file.h"

struct dump_names {
    struct provider provider;
    /* Another jitdump of the same process. */
    struct dump_names *earlier;
    struct jit_file file;
    struct growing_file mapped;
    struct jit_records records;
    /* Samples before this time have met the code that was known then. */
    uint64_t passed;
    /* The placements that could not be made at their time: they were written late, or there is no common clock. Where
     * two of them differ, nobody knows which one a sample met. */
    struct range_log first_untimely;
    struct range_log last_untimely;
    bool lagged;
    bool withheld;
};

uint64_t jitdump_time_of(const struct provider *provider, const struct jit_placement *placement)
{
    const struct recording *recording = provider->around->recording;
    uint64_t time = placement->time;
    const bool is_comparable =
        ((const struct dump_names *)provider)->records.counts_cycles
            ? recorded_clock(recording) < 0 && cycle_clock_time(&recording->cycle_clock, time, &time)
            : recorded_clock(recording) == CLOCK_MONOTONIC;
    return is_comparable ? MAX(time, 1) : 0;
}

static void note_untimely(struct dump_names *names, size_t first)
{
    const struct jit_records *records = &names->records;
    names->first_untimely.earliest_wins = true;
    for (size_t id = first; id < records->placements.count; id++) {
        const struct jit_placement *placement = &records->placements.items[id];
        if (jitdump_time_of(&names->provider, placement) > names->passed)
            continue;
        const uint32_t size = records->functions.items[placement->function].size;
        range_log_add(&names->first_untimely, placement->address, size, (uint32_t)id);
        range_log_add(&names->last_untimely, placement->address, size, (uint32_t)id);
        names->lagged |= names->passed != 0;
    }
}

static struct dump_names *latest_dump(const struct surroundings *around, int32_t pid)
{
    const uint32_t at = number_map_get(&around->latest_jitdump, (uint32_t)pid);
    return at == NO_ID ? NULL : (struct dump_names *)around->jitdumps.items[at];
}

static void enlist(struct dump_names *names)
{
    struct surroundings *around = names->provider.around;
    const int32_t pid = names->provider.module->pid;
    names->earlier = latest_dump(around, pid);
    number_map_set(&around->latest_jitdump, (uint32_t)pid, (uint32_t)around->jitdumps.count);
    *ARRAY_PUSH(&around->jitdumps) = &names->provider;
}

void jitdumps_keep(struct surroundings *around, const bool *module_marks)
{
    const size_t count = around->jitdumps.count;
    around->jitdumps.count = 0;
    number_map_free(&around->latest_jitdump);
    for (size_t at = 0; at < count; at++)
        if (module_marks[around->jitdumps.items[at]->module->view.id])
            enlist((struct dump_names *)around->jitdumps.items[at]);
}

const struct jit_records *jitdump_records(struct provider *provider)
{
    struct dump_names *names = (struct dump_names *)provider;
    if (!names->file.searched)
        enlist(names);
    if (!jit_file_is_due(&names->file, provider))
        return &names->records;
    if (!growing_file_update(&names->mapped, names->file.path)) {
        names->file.failure = errno;
        return &names->records;
    }
    provider->watch = names->mapped.watch;
    if (provider_changed_file(provider, LOOK_QUICKLY))
        return &names->records;
    const size_t known = names->records.placements.count;
    jit_records_read(&names->records, names->mapped.contents);
    note_untimely(names, known);
    return &names->records;
}

void jitdump_pass(struct provider *provider, uint64_t time)
{
    ((struct dump_names *)provider)->passed = time;
}

static struct jit_function *placed_function(const struct dump_names *names, uint32_t placement)
{
    return &names->records.functions.items[names->records.placements.items[placement].function];
}

static bool has_name_of(const struct dump_names *names, uint32_t placement, const struct jit_function *function)
{
    return strcmp(placed_function(names, placement)->linkage_name, function->linkage_name) == 0;
}

/* Whether other code may have been at a function's address when it was sampled. */
static bool is_in_doubt(const struct dump_names *names, const struct jit_function *function, uint64_t into)
{
    const struct jit_placement *own = &names->records.placements.items[function->placement];
    const uint32_t last = range_log_find(&names->last_untimely, own->address + into);
    if (last == NO_ID)
        return false;
    if (jitdump_time_of(&names->provider, own))
        return last > function->placement && !has_name_of(names, last, function);
    return !has_name_of(names, last, function) ||
           !has_name_of(names, range_log_find(&names->first_untimely, own->address + into), function);
}

static struct jit_function *function_at(struct provider *provider, uint64_t offset)
{
    struct dump_names *names = (struct dump_names *)provider;
    jitdump_records(provider);
    if (provider_changed_file(provider, LOOK_QUICKLY))
        return NULL;
    struct jit_function *function = jit_records_function_at(&names->records, offset);
    if (!function || function->placement == NO_ID || !is_in_doubt(names, function, offset - function->offset))
        return function;
    names->withheld = true;
    return NULL;
}

static struct symbol_match match_of(struct dump_names *names, struct jit_function *function, uint64_t start)
{
    const bool demangled = names->provider.around->binary_cache->options.demangle;
    const char *name = demangled ? jit_records_name_of(&names->records, function) : function->linkage_name;
    return (struct symbol_match){name, function->linkage_name, start, function->size, STB_GLOBAL};
}

static bool find(struct provider *provider, uint64_t address, struct symbol_match *match)
{
    struct jit_function *function = function_at(provider, address);
    if (function)
        *match = match_of((struct dump_names *)provider, function, function->offset);
    return function;
}

static struct bytes code(struct provider *provider, uint64_t address)
{
    const struct jit_function *function = function_at(provider, address);
    const struct bytes file = ((struct dump_names *)provider)->mapped.contents;
    return function ? (struct bytes){file.data + address, function->offset + function->size - address}
                    : (struct bytes){0};
}

bool jitdump_line_at(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                     struct jit_line *line)
{
    if (module->kind != MODULE_JITDUMP)
        return false;
    struct dump_names *names = (struct dump_names *)symbolizer_provider(symbolizer, module);
    const struct jit_function *function = function_at(&names->provider, address);
    return function && jit_line_at(&names->records, names->mapped.contents, function, address, line);
}

bool jitdump_unwind_data_at(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                            struct jit_unwind_data *data)
{
    if (module->kind != MODULE_JITDUMP)
        return false;
    struct dump_names *names = (struct dump_names *)symbolizer_provider(symbolizer, module);
    const struct jit_function *function = function_at(&names->provider, address);
    return function && jit_unwind_data_of(&names->records, names->mapped.contents, function, data);
}

bool jitdump_is_written(const struct provider *map)
{
    return latest_dump(map->around, map->module->pid);
}

bool jitdump_find_late(const struct provider *map, uint64_t address, struct symbol_match *match)
{
    for (struct dump_names *names = latest_dump(map->around, map->module->pid); names; names = names->earlier) {
        jitdump_records(&names->provider);
        if (provider_changed_file(&names->provider, LOOK_QUICKLY))
            return false;
        const uint32_t first = range_log_find(&names->first_untimely, address);
        if (first == NO_ID)
            continue;
        struct jit_function *function = placed_function(names, first);
        if (!has_name_of(names, range_log_find(&names->last_untimely, address), function)) {
            names->withheld = true;
            return false;
        }
        *match = match_of(names, function, names->records.placements.items[first].address);
        return true;
    }
    return false;
}

size_t jitdump_count_placements(const struct provider *map)
{
    size_t count = 0;
    for (struct dump_names *names = latest_dump(map->around, map->module->pid); names; names = names->earlier)
        count += jitdump_records(&names->provider)->placements.count;
    return count;
}

static void explain_doubt(struct dump_names *names)
{
    struct provider *provider = &names->provider;
    if (jitdump_time_of(provider, &names->records.placements.items[0]))
        provider_report(provider, (struct gap){GAP_REPLACED_LATE, .subject = names->file.path});
    else if (names->records.counts_cycles)
        provider_report(provider, (struct gap){GAP_JITDUMP_IN_CYCLES, .subject = names->file.path});
    else
        provider_report(provider, (struct gap){GAP_OTHER_CLOCK, .subject = names->file.path});
}

static void review(struct provider *provider)
{
    struct dump_names *names = (struct dump_names *)provider;
    const struct jit_records *records = jitdump_records(provider);
    if (provider_changed_file(provider, LOOK_QUICKLY))
        return;
    AUTO_FREE char *offset = must_format("%zu", records->read);
    jit_file_review(&names->file, provider);
    if (records->state == JIT_NOT_A_DUMP || records->state == JIT_AWAITS_HEADER)
        provider_report(provider, (struct gap){GAP_NOT_A_JITDUMP, .subject = provider->module->file});
    else if (records->state == JIT_DAMAGED)
        provider_report(provider, (struct gap){GAP_DAMAGED_JITDUMP, .subject = names->file.path, .detail = offset});
    else if (names->withheld)
        explain_doubt(names);
}

void jitdump_explain_misses(struct provider *map)
{
    struct dump_names *latest = latest_dump(map->around, map->module->pid);
    for (struct dump_names *names = latest; names; names = names->earlier) {
        review(&names->provider);
        if (names->provider.missing.list.count)
            provider_report(map, names->provider.missing.list.items[0]);
        else if (names->lagged)
            provider_report(map, (struct gap){GAP_LATE_JITDUMP, .subject = names->file.path});
    }
    if (latest)
        provider_report(map, (struct gap){GAP_PARTIAL_JITDUMP, .subject = latest->file.path});
}

static void release(struct provider *provider)
{
    struct dump_names *names = (struct dump_names *)provider;
    jit_records_free(&names->records);
    range_log_free(&names->first_untimely);
    range_log_free(&names->last_untimely);
    growing_file_close(&names->mapped);
    free(names->file.path);
}

const struct provider_calls jitdump_provider = {
    .size = sizeof(struct dump_names),
    .find = find,
    .code = code,
    .review = review,
    .release = release,
};
