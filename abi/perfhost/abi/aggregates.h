/* Aggregates: tables with a row for each distinct key, and statistics of the values added under it. [since 1.1] */
#ifndef PERFHOST_ABI_AGGREGATES_H
#define PERFHOST_ABI_AGGREGATES_H

#include "base.h"

#define PH_EXTENSION_AGGREGATES "aggregates/1"

/* An input that is missing. As a value it is left out of the statistics, and as a key it prints as a blank.
 * `add_exact` takes it as the number that it is. */
#define PH_NO_VALUE 0x8000000000000000ULL

#define PH_MAX_COLUMNS 64

/* Kinds of column. The first are the parts of the key, and each takes one input. */
#define PH_COLUMN_INTEGER 1
#define PH_COLUMN_UNSIGNED 2
/* It prints in hexadecimal. */
#define PH_COLUMN_ADDRESS 3
/* It takes what `text_key` gives. So does every key after it, in place of its id or number. Rows whose keys have the
 * same names are one row in the result. */
#define PH_COLUMN_TEXT 4
#define PH_COLUMN_EVENT 5
#define PH_COLUMN_COMM 6
/* Both take a thread's id, and print "comm:tid" of the thread or of its process. */
#define PH_COLUMN_THREAD 7
#define PH_COLUMN_PROCESS 8
#define PH_COLUMN_MODULE 9
#define PH_COLUMN_SYMBOL 10
#define PH_COLUMN_STACK 11
/* The number of a system call, as `syscall_name` takes it. */
#define PH_COLUMN_SYSCALL 12
/* An error number, with or without the minus that a system call gives it. */
#define PH_COLUMN_ERRNO 13
#define PH_COLUMN_SIGNAL 14
/* The rest of the keys are [since 1.2]. These two take a frame's id. They print "parse+0x1c", or without a function
 * "libc.so.6+0x2a1c"; and "src/parse.c:12", or without a line the function. */
#define PH_COLUMN_FRAME 15
#define PH_COLUMN_LINE 16
/* It takes a sample's `cgroup`, and prints its path. The plugin then needs PH_FIELD_CGROUP. */
#define PH_COLUMN_CGROUP 17
/* It takes an address in the process of the current sample, and prints the variable there; without one, the memory
 * that the address lies in, such as "[heap]" or "[libc.so.6]". The plugin then needs PH_FIELD_ADDR. */
#define PH_COLUMN_DATA_SYMBOL 18
/* These take a sample's `data_src`, and print one part of it, as <perfhost/sdk/data_sources.h> names it. A part that
 * the CPU did not tell is blank. The plugin then needs PH_FIELD_DATA_SRC. */
#define PH_COLUMN_DATA_OPERATION 19
#define PH_COLUMN_DATA_LEVEL 20
#define PH_COLUMN_DATA_HIT 21
#define PH_COLUMN_DATA_SNOOP 22
#define PH_COLUMN_DATA_TLB 23
#define PH_COLUMN_DATA_LOCK 24

/* The number of additions; with `of`, of those that had a value. It takes no input. */
#define PH_COLUMN_COUNT 32
/* Statistics. Each takes one input, or with `of` none. They are blank in a row that got no value. */
/* It stops at the limits of 64 bits. */
#define PH_COLUMN_SUM 33
#define PH_COLUMN_MINIMUM 34
#define PH_COLUMN_MAXIMUM 35
#define PH_COLUMN_MEAN 36
/* A value that occurred, never below the exact percentile by nearest rank and at most 0.4% above it. */
#define PH_COLUMN_PERCENTILE 37
/* Counts by powers of two: drawn in text, an array in JSON, and absent from CSV. */
#define PH_COLUMN_HISTOGRAM 38
/* It has both an input and `of`: the input that came with the largest value, such as the time of the longest wait. */
#define PH_COLUMN_AT_MAXIMUM 39
/* The percentage that the count or sum `of` has of its total over all rows. It takes no input. */
#define PH_COLUMN_SHARE 40
/* What the plugin gives `set_cell`. It takes no input, and is not saved. */
#define PH_COLUMN_COMPUTED 41
/* The rest are [since 1.2]. One column divided by another: `of` has their names, as "instructions:cycles". With
 * PH_UNIT_PERCENT it is a percentage. It is blank where either is, or the second is 0. It takes no input. */
#define PH_COLUMN_RATIO 42
/* The count or sum `of` for each second that the result covers: an interval, or a recording from its first sample to
 * its last, as far as that lies inside --time. Merging adds up those times. It takes no input. An aggregate that `end`
 * makes can have one only if an aggregate of `configure` has. */
#define PH_COLUMN_RATE 43
/* A sum for one event. It takes no input: each addition during a sample of that event adds the sample's period. `of`
 * names the event as --event does, and is by default the column's name. A live run records that event. */
#define PH_COLUMN_EVENT_SUM 44
/* As PH_COLUMN_HISTOGRAM, with the bounds that `set_buckets` gives. Its values may be signed. No column can be of it.
 */
#define PH_COLUMN_BUCKETS 45

#define PH_MAX_BUCKET_BOUNDS 500

/* Units: how a column prints. Times are always added in nanoseconds. */
#define PH_UNIT_NONE 0
/* Text chooses a unit for each value, such as "1.25ms" or "4K". CSV and JSON have the plain number. */
#define PH_UNIT_NANOSECONDS 1
#define PH_UNIT_BYTES 2
/* With three decimals. */
#define PH_UNIT_MICROSECONDS 3
#define PH_UNIT_MILLISECONDS 4
/* With six decimals, as perf prints the time of a sample. */
#define PH_UNIT_SECONDS 5
#define PH_UNIT_PERCENT 6

/* The column is not printed. It still tells rows apart, and can be sorted by and read. */
#define PH_COLUMN_HIDDEN 0x1U
/* For a statistic with an input of its own: that is an int64_t. It cannot have a percentile or a histogram. */
#define PH_COLUMN_SIGNED 0x2U

/* It never grows. */
typedef struct ph_column {
    uint32_t kind;
    uint32_t reserved;
    /* Its heading, its key in JSON, and what --sort calls it. */
    const char *name;
    /* NULL, or the name of another column: this one then describes the values of that one. */
    const char *of;
    uint32_t unit;
    uint32_t flags;
    /* For PH_COLUMN_PERCENTILE: above 0, and at most 100. */
    double percentile;
} ph_column;

#define PH_CELL_BLANK 0
#define PH_CELL_UNSIGNED 1
#define PH_CELL_SIGNED 2
#define PH_CELL_REAL 3
#define PH_CELL_TEXT 4

/* What a row has in a column. A histogram reads as blank. */
typedef struct ph_cell {
    uint32_t size;
    /* A PH_CELL_ value. */
    uint32_t type;
    /* The bits of an integer; otherwise 0. */
    uint64_t integer;
    /* Any number, to compute with; otherwise 0. */
    double real;
    /* A key's name; otherwise "". A stack has a line for each frame, leaf first. [run] */
    const char *text;
} ph_cell;

typedef uint32_t ph_aggregate_id;

typedef struct ph_aggregates_api {
    uint32_t size;
    uint32_t reserved;

    /* The plugin must have PH_PLUGIN_AGGREGATES. An aggregate that `configure` made is saved, and merged into the one
     * of the same name. One that `end` or `run` makes is only printed. No other callback may. Ids count from 1.
     * They may also make anew one of `configure` that has no rows, which keeps only its id. So a plugin that learns
     * its units late can still have a wrong --sort refused at the start. [since 1.2] */
    ph_aggregate_id (*create)(ph_host *host, const char *name, const ph_column *columns, uint32_t count);
    /* The order of the rows, after what --sort asks for: names of columns with commas between them. Keys ascend and
     * the rest descend, unless ":asc" or ":desc" follows. By default, the first column that is no key. */
    void (*set_sort)(ph_host *host, ph_aggregate_id aggregate, const char *columns);
    /* How many rows to print without --top. The default is 0, for all. */
    void (*set_top)(ph_host *host, ph_aggregate_id aggregate, uint64_t rows);
    /* A hidden aggregate is not printed: the plugin reads its rows. */
    void (*set_hidden)(ph_host *host, ph_aggregate_id aggregate, uint32_t hidden);

    /* Stands for a copy of any text, as the input of a key. It keeps its meaning throughout the plugin's run. */
    uint64_t (*text_key)(ph_host *host, const char *text);
    /* Adds `times` times. There is one input for each column that takes one, in the order of the columns. */
    void (*add)(ph_host *host, ph_aggregate_id aggregate, const uint64_t *inputs, uint32_t count, uint64_t times);

    /* Names the keys and sorts the rows, which keep their indexes until the next `add`. Returns their number. */
    uint64_t (*row_count)(ph_host *host, ph_aggregate_id aggregate);
    /* As `row_count`, but no more than --top lets be printed. */
    uint64_t (*top_count)(ph_host *host, ph_aggregate_id aggregate);
    /* Valid until the next call of this service. */
    const ph_cell *(*cell)(ph_host *host, ph_aggregate_id aggregate, uint64_t row, const char *column);
    /* For a PH_COLUMN_COMPUTED, until the next `add`. What is not finite is blank. The rows are sorted again when they
     * are printed. */
    void (*set_cell)(ph_host *host, ph_aggregate_id aggregate, uint64_t row, const char *column, double value);
    /* Prints the aggregates now, and not after `end`, so that the plugin can write more below them. Nothing may be
     * added afterwards. */
    void (*print)(ph_host *host);

    /* The rest are [since 1.2]. As `add`, but every input is a value, also one that equals PH_NO_VALUE, unless
     * `missing` has its bit. Bit 0 is for the first input. */
    void (*add_exact)(ph_host *host, ph_aggregate_id aggregate, const uint64_t *inputs, uint32_t count, uint64_t times,
                      uint64_t missing);
    /* For each PH_COLUMN_BUCKETS, before the aggregate has rows: 1 to PH_MAX_BUCKET_BOUNDS values that ascend. Each
     * starts a bucket, and one more bucket has the values below the first. */
    void (*set_buckets)(ph_host *host, ph_aggregate_id aggregate, const char *column, const uint64_t *bounds,
                        uint32_t count);
    /* What a key of this kind, from PH_COLUMN_TEXT up, prints for an input; "" for a blank. Equal names have one
     * address. The plugin needs no aggregate for this, and declares the fields that it needs by itself. [run] */
    const char *(*key_name)(ph_host *host, uint32_t kind, uint64_t input);
} ph_aggregates_api;

#endif
