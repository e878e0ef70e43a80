/* Aggregates, for a plugin with `.flags = PH_PLUGIN_AGGREGATES`. The host sorts, prints, saves and merges them.
 * [since 1.1]
 *
 *   self->reads = PH_AGGREGATE(host, "reads", PH_BY_COMM("comm"), PH_COUNT("count"), PH_SUM("bytes"));
 *   PH_ADD(host, self->reads, sample->comm, size); */
#ifndef PERFHOST_SDK_AGGREGATES_H
#define PERFHOST_SDK_AGGREGATES_H

#include <stdbool.h>
#ifdef __cplusplus
#include <type_traits>
#endif

#include "declare.h"
#include "extension.h"

/* A handle, to be copied freely. */
typedef struct ph_aggregate {
    const ph_aggregates_api *api;
    ph_aggregate_id id;
} ph_aggregate;

/* After its name, each column takes more members of ph_column, such as `.unit = PH_UNIT_BYTES` or `.of = "total"`. */
#define PH_COLUMN_(kind_, ...) PH_MAKE_(ph_column, .kind = (kind_), .name = __VA_ARGS__)

#define PH_BY_INTEGER(...) PH_COLUMN_(PH_COLUMN_INTEGER, __VA_ARGS__)
#define PH_BY_UNSIGNED(...) PH_COLUMN_(PH_COLUMN_UNSIGNED, __VA_ARGS__)
#define PH_BY_ADDRESS(...) PH_COLUMN_(PH_COLUMN_ADDRESS, __VA_ARGS__)
/* Its input comes from ph_text_key. */
#define PH_BY_TEXT(...) PH_COLUMN_(PH_COLUMN_TEXT, __VA_ARGS__)
#define PH_BY_EVENT(...) PH_COLUMN_(PH_COLUMN_EVENT, __VA_ARGS__)
#define PH_BY_COMM(...) PH_COLUMN_(PH_COLUMN_COMM, __VA_ARGS__)
#define PH_BY_THREAD(...) PH_COLUMN_(PH_COLUMN_THREAD, __VA_ARGS__)
#define PH_BY_PROCESS(...) PH_COLUMN_(PH_COLUMN_PROCESS, __VA_ARGS__)
#define PH_BY_MODULE(...) PH_COLUMN_(PH_COLUMN_MODULE, __VA_ARGS__)
#define PH_BY_SYMBOL(...) PH_COLUMN_(PH_COLUMN_SYMBOL, __VA_ARGS__)
#define PH_BY_STACK(...) PH_COLUMN_(PH_COLUMN_STACK, __VA_ARGS__)
#define PH_BY_SYSCALL(...) PH_COLUMN_(PH_COLUMN_SYSCALL, __VA_ARGS__)
#define PH_BY_ERRNO(...) PH_COLUMN_(PH_COLUMN_ERRNO, __VA_ARGS__)
#define PH_BY_SIGNAL(...) PH_COLUMN_(PH_COLUMN_SIGNAL, __VA_ARGS__)
/* [since 1.2] */
#define PH_BY_FRAME(...) PH_COLUMN_(PH_COLUMN_FRAME, __VA_ARGS__)
#define PH_BY_LINE(...) PH_COLUMN_(PH_COLUMN_LINE, __VA_ARGS__)
#define PH_BY_CGROUP(...) PH_COLUMN_(PH_COLUMN_CGROUP, __VA_ARGS__)
#define PH_BY_DATA_SYMBOL(...) PH_COLUMN_(PH_COLUMN_DATA_SYMBOL, __VA_ARGS__)
#define PH_BY_DATA_OPERATION(...) PH_COLUMN_(PH_COLUMN_DATA_OPERATION, __VA_ARGS__)
#define PH_BY_DATA_LEVEL(...) PH_COLUMN_(PH_COLUMN_DATA_LEVEL, __VA_ARGS__)
#define PH_BY_DATA_HIT(...) PH_COLUMN_(PH_COLUMN_DATA_HIT, __VA_ARGS__)
#define PH_BY_DATA_SNOOP(...) PH_COLUMN_(PH_COLUMN_DATA_SNOOP, __VA_ARGS__)
#define PH_BY_DATA_TLB(...) PH_COLUMN_(PH_COLUMN_DATA_TLB, __VA_ARGS__)
#define PH_BY_DATA_LOCK(...) PH_COLUMN_(PH_COLUMN_DATA_LOCK, __VA_ARGS__)

#define PH_COUNT(...) PH_COLUMN_(PH_COLUMN_COUNT, __VA_ARGS__)
#define PH_SUM(...) PH_COLUMN_(PH_COLUMN_SUM, __VA_ARGS__)
#define PH_MINIMUM(...) PH_COLUMN_(PH_COLUMN_MINIMUM, __VA_ARGS__)
#define PH_MAXIMUM(...) PH_COLUMN_(PH_COLUMN_MAXIMUM, __VA_ARGS__)
#define PH_MEAN(...) PH_COLUMN_(PH_COLUMN_MEAN, __VA_ARGS__)
/* Such as PH_PERCENTILE(99.9, "p99.9", .of = "total"). */
#define PH_PERCENTILE(percent, ...) \
    PH_MAKE_(ph_column, .kind = PH_COLUMN_PERCENTILE, .percentile = (percent), .name = __VA_ARGS__)
#define PH_HISTOGRAM(...) PH_COLUMN_(PH_COLUMN_HISTOGRAM, __VA_ARGS__)
#define PH_AT_MAXIMUM(...) PH_COLUMN_(PH_COLUMN_AT_MAXIMUM, __VA_ARGS__)
#define PH_SHARE(...) PH_COLUMN_(PH_COLUMN_SHARE, __VA_ARGS__)
#define PH_COMPUTED(...) PH_COLUMN_(PH_COLUMN_COMPUTED, __VA_ARGS__)
/* The rest are [since 1.2]. Such as PH_RATIO("ipc", .of = "instructions:cycles"). */
#define PH_RATIO(...) PH_COLUMN_(PH_COLUMN_RATIO, __VA_ARGS__)
#define PH_RATE(...) PH_COLUMN_(PH_COLUMN_RATE, __VA_ARGS__)
/* Such as PH_EVENT_SUM("cycles"), or PH_EVENT_SUM("faults", .of = "page-faults"). */
#define PH_EVENT_SUM(...) PH_COLUMN_(PH_COLUMN_EVENT_SUM, __VA_ARGS__)
/* PH_SET_BUCKETS gives it its bounds. */
#define PH_BUCKETS(...) PH_COLUMN_(PH_COLUMN_BUCKETS, __VA_ARGS__)

/* The usual columns for one input of nanoseconds: a count, and their statistics. */
#define PH_DURATIONS                                                                                           \
    PH_COUNT("count"), PH_SUM("total_ms", .unit = PH_UNIT_MILLISECONDS), PH_MEAN("mean_us", PH_OF_DURATIONS_), \
        PH_PERCENTILE(50, "p50_us", PH_OF_DURATIONS_), PH_PERCENTILE(99, "p99_us", PH_OF_DURATIONS_),          \
        PH_MAXIMUM("max_us", PH_OF_DURATIONS_), PH_HISTOGRAM("histogram_us", PH_OF_DURATIONS_)
#define PH_OF_DURATIONS_ .of = "total_ms", .unit = PH_UNIT_MICROSECONDS

/* The search compares names, so its answer is kept. All plugins' hosts have one table, and a reader's host lacks it. */
static inline const ph_aggregates_api *ph_find_aggregates_api_(ph_host *host)
{
    static const ph_aggregates_api *table;
    static const void *(*found_by)(ph_host *, const char *);
    if (__builtin_expect(PH_HAS(host, extension) && host->extension == __atomic_load_n(&found_by, __ATOMIC_ACQUIRE), 1))
        return __atomic_load_n(&table, __ATOMIC_RELAXED);
    const ph_aggregates_api *found = (const ph_aggregates_api *)ph_extension(host, PH_EXTENSION_AGGREGATES);
    if (!found)
        return (const ph_aggregates_api *)ph_extension(host, PH_REFUSING_PREFIX PH_EXTENSION_AGGREGATES);
    __atomic_store_n(&table, found, __ATOMIC_RELAXED);
    __atomic_store_n(&found_by, host->extension, __ATOMIC_RELEASE);
    return found;
}

/* For a handle that is still zero, the host gets to say what is wrong. */
static inline const ph_aggregates_api *ph_aggregates_api_(ph_host *host, const ph_aggregates_api *known)
{
    return __builtin_expect(known != NULL, 1) ? known : ph_find_aggregates_api_(host);
}

/* For columns that are chosen at run time. A mistake in them fails the plugin when its callback returns. */
static inline ph_aggregate ph_aggregate_new(ph_host *host, const char *name, const ph_column *columns, uint32_t count)
{
    const ph_aggregates_api *api = ph_aggregates_api_(host, NULL);
    const ph_aggregate aggregate = {api, api->create(host, name, columns, count)};
    return aggregate;
}

/* Makes an aggregate of the columns that follow its name. One that `configure` makes is saved and merged. */
#define PH_AGGREGATE(host, name, ...)                                                      \
    __extension__({                                                                        \
        const ph_column ph_columns_[] = {__VA_ARGS__};                                     \
        ph_aggregate_new(host, name, ph_columns_, sizeof ph_columns_ / sizeof(ph_column)); \
    })

/* Like "comm,count:asc". --sort goes before it. */
static inline void ph_aggregate_set_sort(ph_host *host, ph_aggregate aggregate, const char *columns)
{
    ph_aggregates_api_(host, aggregate.api)->set_sort(host, aggregate.id, columns);
}

/* How many rows to print without --top. */
static inline void ph_aggregate_set_top(ph_host *host, ph_aggregate aggregate, uint64_t rows)
{
    ph_aggregates_api_(host, aggregate.api)->set_top(host, aggregate.id, rows);
}

/* Keeps it from being printed. */
static inline void ph_aggregate_hide(ph_host *host, ph_aggregate aggregate)
{
    ph_aggregates_api_(host, aggregate.api)->set_hidden(host, aggregate.id, true);
}

/* For a PH_BUCKETS column. Signed bounds are cast to uint64_t. [since 1.2] */
static inline void ph_aggregate_set_buckets(ph_host *host, ph_aggregate aggregate, const char *column,
                                            const uint64_t *bounds, uint32_t count)
{
    ph_aggregates_api_(host, aggregate.api)->set_buckets(host, aggregate.id, column, bounds, count);
}

/* The same, with the bounds as arguments: PH_SET_BUCKETS(host, reads, "sizes", 512, 4096, 65536). [since 1.2] */
#define PH_SET_BUCKETS(host, aggregate, column, ...)                                    \
    __extension__({                                                                     \
        const int64_t ph_bounds_[] = {__VA_ARGS__};                                     \
        ph_aggregate_set_buckets(host, aggregate, column, (const uint64_t *)ph_bounds_, \
                                 sizeof ph_bounds_ / sizeof(int64_t));                  \
    })

/* What a key prints for an input, such as ph_key_name(host, PH_COLUMN_CGROUP, sample->cgroup). [since 1.2] */
static inline const char *ph_key_name(ph_host *host, uint32_t kind, uint64_t input)
{
    return ph_aggregates_api_(host, NULL)->key_name(host, kind, input);
}

/* Any text as the input of a key. NULL gives PH_NO_VALUE. */
static inline uint64_t ph_text_key(ph_host *host, const char *text)
{
    return ph_aggregates_api_(host, NULL)->text_key(host, text);
}

/* For a number that could be anything, where ph_aggregate_add_exact is not used: the one that reads as PH_NO_VALUE
 * becomes the next. */
static inline uint64_t ph_clamp_value(uint64_t value)
{
    return value + (value == PH_NO_VALUE);
}

/* Always PH_CONTINUE, so that a callback can end with it. */
static inline ph_status ph_aggregate_add(ph_host *host, ph_aggregate aggregate, const uint64_t *inputs, uint32_t count,
                                         uint64_t times)
{
    ph_aggregates_api_(host, aggregate.api)->add(host, aggregate.id, inputs, count, times);
    return PH_CONTINUE;
}

/* Every input is a value, also 2^63, unless `missing` has its bit. Bit 0 is for the first. [since 1.2] */
static inline ph_status ph_aggregate_add_exact(ph_host *host, ph_aggregate aggregate, const uint64_t *inputs,
                                               uint32_t count, uint64_t times, uint64_t missing)
{
    ph_aggregates_api_(host, aggregate.api)->add_exact(host, aggregate.id, inputs, count, times, missing);
    return PH_CONTINUE;
}

static inline ph_status ph_add_none_missing_(ph_host *host, ph_aggregate aggregate, const uint64_t *inputs,
                                             uint32_t count, uint64_t times)
{
    return ph_aggregate_add_exact(host, aggregate, inputs, count, times, 0);
}

/* The arguments after the aggregate are integers: one for each column that takes an input, in their order. */
#define PH_ADD(host, aggregate, ...) PH_ADD_TIMES(host, aggregate, 1, __VA_ARGS__)
#define PH_ADD_TIMES(host, aggregate, times, ...) PH_ADD_WITH_(ph_aggregate_add, host, aggregate, times, __VA_ARGS__)
/* For numbers that could be anything, such as a register: none is missing, and 2^63 is a value. [since 1.2] */
#define PH_ADD_EXACT(host, aggregate, ...) PH_ADD_WITH_(ph_add_none_missing_, host, aggregate, 1, __VA_ARGS__)
#ifdef __cplusplus
#define PH_ADD_WITH_(...) ph_add_with_(__VA_ARGS__)
template <typename Add, typename... Inputs>
ph_status ph_add_with_(Add add, ph_host *host, ph_aggregate to, uint64_t times, Inputs... each)
{
    static_assert(!std::is_floating_point<typename std::common_type<decltype(+each)...>::type>::value,
                  "inputs are integers");
    const uint64_t inputs[] = {static_cast<uint64_t>(each)...};
    return add(host, to, inputs, sizeof...(each), times);
}
#else
#define PH_ADD_WITH_(add, host, aggregate, times, ...)                                                                 \
    __extension__({                                                                                                    \
        _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic error \"-Wfloat-conversion\"")                          \
            const uint64_t ph_inputs_[] = {__VA_ARGS__};                                                               \
        _Pragma("GCC diagnostic pop") add(host, aggregate, ph_inputs_, sizeof ph_inputs_ / sizeof(uint64_t), (times)); \
    })
#endif

/* Reading the rows back, in `end`. They are sorted, and have their keys as names. */
static inline uint64_t ph_aggregate_row_count(ph_host *host, ph_aggregate aggregate)
{
    return ph_aggregates_api_(host, aggregate.api)->row_count(host, aggregate.id);
}

/* No more than --top allows. */
static inline uint64_t ph_aggregate_top_count(ph_host *host, ph_aggregate aggregate)
{
    return ph_aggregates_api_(host, aggregate.api)->top_count(host, aggregate.id);
}

static inline ph_cell ph_aggregate_cell(ph_host *host, ph_aggregate aggregate, uint64_t row, const char *column)
{
    return *ph_aggregates_api_(host, aggregate.api)->cell(host, aggregate.id, row, column);
}

/* For a PH_COMPUTED column. */
static inline void ph_aggregate_set_cell(ph_host *host, ph_aggregate aggregate, uint64_t row, const char *column,
                                         double value)
{
    ph_aggregates_api_(host, aggregate.api)->set_cell(host, aggregate.id, row, column, value);
}

/* Prints the aggregates now, and not after `end`. */
static inline void ph_print_aggregates(ph_host *host)
{
    ph_aggregates_api_(host, NULL)->print(host);
}

#endif
