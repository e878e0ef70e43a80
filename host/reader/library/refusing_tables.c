/* What the SDK's toolkit helpers reach in a program: each service fails the reader, and answers something harmless. */
#include <perfhost/abi/toolkit.h>

#include "library/guest.h"

#define REFUSING(Result, name, what, answer, ...)    \
    static Result name(ph_host *host, ##__VA_ARGS__) \
    {                                                \
        guest_refuse(host, "a helper for " what);    \
        return answer;                               \
    }

static const ph_cell no_cell = {sizeof no_cell, .text = ""};
REFUSING(ph_aggregate_id, create_aggregate, "aggregates", 0, const char *name, const ph_column *columns, uint32_t count)
REFUSING(void, set_sort, "aggregates", , ph_aggregate_id id, const char *columns)
REFUSING(void, set_top, "aggregates", , ph_aggregate_id id, uint64_t rows)
REFUSING(void, set_hidden, "aggregates", , ph_aggregate_id id, uint32_t hidden)
REFUSING(uint64_t, text_key, "aggregates", PH_NO_VALUE, const char *text)
REFUSING(void, add_inputs, "aggregates", , ph_aggregate_id id, const uint64_t *inputs, uint32_t count, uint64_t times)
REFUSING(uint64_t, count_rows, "aggregates", 0, ph_aggregate_id id)
REFUSING(const ph_cell *, cell, "aggregates", &no_cell, ph_aggregate_id id, uint64_t row, const char *column)
REFUSING(void, set_cell, "aggregates", , ph_aggregate_id id, uint64_t row, const char *column, double value)
REFUSING(void, print, "aggregates", )
REFUSING(void, add_exact, "aggregates", , ph_aggregate_id id, const uint64_t *inputs, uint32_t count, uint64_t times,
         uint64_t missing)
REFUSING(void, set_buckets, "aggregates", , ph_aggregate_id id, const char *column, const uint64_t *bounds,
         uint32_t count)
REFUSING(const char *, key_name, "aggregates", "", uint32_t kind, uint64_t input)

static const ph_task no_task = {sizeof no_task};
REFUSING(ph_spans_id, create_spans, "spans", 0, uint32_t flags, uint32_t payload_size)
REFUSING(void, begin, "spans", , ph_spans_id id, const ph_sample *sample, uint64_t key, const void *payload,
         uint32_t size)
REFUSING(const ph_span *, find, "spans", NULL, ph_spans_id id, const ph_sample *sample, uint64_t key)
REFUSING(void, cancel, "spans", , ph_spans_id id, const ph_sample *sample, uint64_t key)
REFUSING(const ph_span *, unfinished, "spans", NULL, ph_spans_id id)
REFUSING(const ph_task *, select_task, "spans", &no_task, int32_t tid, const char *comm)
REFUSING(uint32_t, is_reported, "spans", false)

REFUSING(void, set_span_handler, "spans", , ph_spans_id id, ph_status (*function)(void *, const ph_span *, ph_host *))

static const ph_file no_file = {sizeof no_file, PH_FILE_NONE, PH_NO_VALUE, ""};
REFUSING(ph_status, add_call_handler, "calls", PH_ERROR, const ph_call_handler *handler)
REFUSING(void, track, "files", )
REFUSING(const ph_file *, find_file, "files", &no_file, int32_t descriptor)

REFUSING(ph_locals_id, create_locals, "locals", 0, uint32_t owner, uint32_t flags, uint32_t size)
REFUSING(void *, get_local, "locals", host->resize(host, NULL, size + 1ULL), ph_locals_id id, uint32_t size)
REFUSING(void, set_local_handler, "locals", , ph_locals_id id,
         ph_status (*function)(void *, const ph_ended_local *, ph_host *))

static const ph_profile_summary no_summary = {sizeof no_summary, .event = ""};
static const ph_profile_stack no_stack = {sizeof no_stack, .comm = ""};
static const ph_profile_frame no_frame = {sizeof no_frame, .function = "", .label = "", .module = "", .file = ""};
static const ph_profile_tables no_tables = {sizeof no_tables};
REFUSING(ph_measure_id, create_measure, "profiles", 0, const char *name, uint32_t unit)
REFUSING(void, add_weight, "profiles", , ph_measure_id id, ph_thread_id thread, ph_comm_id comm, ph_stack_id stack,
         uint64_t weight)
REFUSING(void, choose, "profiles", , uint32_t choice)
REFUSING(void, set_step, "profiles", , uint64_t nanoseconds)
REFUSING(void, write_profile, "profiles", , uint32_t format, uint32_t style)
REFUSING(const ph_profile_summary *, summary, "profiles", &no_summary)
REFUSING(const ph_profile_stack *, stack, "profiles", &no_stack, uint64_t index)
REFUSING(const ph_profile_frame *, frame, "profiles", &no_frame, uint64_t index)
REFUSING(const ph_profile_tables *, tables, "profiles", &no_tables, uint32_t flags, uint64_t shortest_step)
REFUSING(void, keep_main_event, "profiles", , uint64_t *samples, uint32_t count, uint32_t flags)

REFUSING(void, keep_in_states, "source files", )
REFUSING(uint32_t, check, "source files", PH_SOURCE_UNKNOWN, const char *module, const char *file, const char *path)

REFUSING(const char *, name_number, "system names", "", int64_t number)
REFUSING(void, set_architecture, "system names", , const char *architecture)

static const ph_aggregates_api aggregates = {
    sizeof aggregates, 0,    create_aggregate, set_sort, set_top,   set_hidden,  text_key, add_inputs, count_rows,
    count_rows,        cell, set_cell,         print,    add_exact, set_buckets, key_name};
static const ph_spans_api spans = {sizeof spans, 0,           create_spans,     begin,
                                   find,         find,        cancel,           unfinished,
                                   select_task,  is_reported, set_span_handler, select_task};
static const ph_calls_api calls = {sizeof calls, 0, add_call_handler};
static const ph_files_api files = {sizeof files, 0, track, find_file};
static const ph_locals_api locals = {sizeof locals, 0, create_locals, get_local, set_local_handler};
static const ph_profiles_api profiles = {sizeof profiles, 0,      create_measure, add_weight, choose,
                                         set_step,        choose, write_profile,  summary,    stack,
                                         frame,           tables, keep_main_event};
static const ph_sources_api sources = {sizeof sources, 0, keep_in_states, check};
static const ph_system_names_api system_names = {sizeof system_names, 0,           name_number,
                                                 name_number,         name_number, set_architecture};

/* A service that is appended to a table needs its refusal. */
#define ENDS_WITH(Table, last) (offsetof(Table, last) + sizeof(void *) == sizeof(Table))
_Static_assert(ENDS_WITH(ph_aggregates_api, key_name) && ENDS_WITH(ph_spans_api, find_task) &&
                   ENDS_WITH(ph_calls_api, add_handler) && ENDS_WITH(ph_files_api, find) &&
                   ENDS_WITH(ph_locals_api, set_end_handler) && ENDS_WITH(ph_profiles_api, keep_main_event) &&
                   ENDS_WITH(ph_sources_api, check) && ENDS_WITH(ph_system_names_api, set_architecture),
               "a table has grown");

const void *guest_extension(ph_host *host, const char *name)
{
    static const struct {
        const char *name;
        const void *table;
    } known[] = {
        {PH_REFUSING_PREFIX PH_EXTENSION_AGGREGATES, &aggregates},
        {PH_REFUSING_PREFIX PH_EXTENSION_SPANS, &spans},
        {PH_REFUSING_PREFIX PH_EXTENSION_CALLS, &calls},
        {PH_REFUSING_PREFIX PH_EXTENSION_FILES, &files},
        {PH_REFUSING_PREFIX PH_EXTENSION_LOCALS, &locals},
        {PH_REFUSING_PREFIX PH_EXTENSION_PROFILES, &profiles},
        {PH_REFUSING_PREFIX PH_EXTENSION_SOURCES, &sources},
        {PH_REFUSING_PREFIX PH_EXTENSION_SYSTEM_NAMES, &system_names},
    };
    if (!host_check_pointer(host, name, "extension"))
        return NULL;
    for (size_t at = 0; at < LENGTH_OF(known); at++)
        if (strcmp(known[at].name, name) == 0)
            return known[at].table;
    return NULL;
}
