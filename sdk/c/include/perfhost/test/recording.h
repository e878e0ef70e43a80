/* Building a recording in code. Zero is the empty recording. Each record is a microsecond after the one before,
 * unless it says otherwise. This only describes the records: perfhost checks them when it writes the files. */
#ifndef PERFHOST_TEST_RECORDING_H
#define PERFHOST_TEST_RECORDING_H

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdbool.h>

#include "bytes.h"

/* A field of a tracepoint. Make one with the three macros below. */
typedef struct ph_test_field {
    const char *name;
    /* A string, or else `size` bytes of integers. */
    const char *string;
    const void *integers;
    size_t size;
    size_t integer_size;
    bool is_signed;
    bool is_array;
} ph_test_field;

/* `Type` is the field's own, such as int32_t. */
#define PH_TEST_INTEGER(Type, name, value) PH_TEST_INTEGERS_(Type, name, false, value)
#define PH_TEST_ARRAY(Type, name, ...) PH_TEST_INTEGERS_(Type, name, true, __VA_ARGS__)
#define PH_TEST_STRING(field, text) ((ph_test_field){.name = (field), .string = (text)})
/* The value for a sample's `.fields`. */
#define PH_TEST_FIELDS(...) ((const ph_test_field[]){__VA_ARGS__, {0}})
#define PH_TEST_INTEGERS_(Type, name, is_array, ...)                                                               \
    ((ph_test_field){name, NULL, (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}), sizeof(Type), (Type)-1 < 1, \
                     is_array})

/* A taken branch, between two functions as a sample's `stack` names them. [since 1.2] */
typedef struct ph_test_branch {
    const char *from;
    const char *to;
    bool mispredicted;
    uint16_t cycles;
} ph_test_branch;

/* The value for a sample's `.branches`, latest first: PH_TEST_BRANCHES({"parse", "main"}, {"main", "parse"}). */
#define PH_TEST_BRANCHES(...) ((const ph_test_branch[]){__VA_ARGS__, {0}})

/* A member that is left out takes the value that its comment names, or 0. */
typedef struct ph_test_sample {
    /* "cpu-clock". A name with a colon, such as "sched:sched_switch", is a tracepoint. */
    const char *event;
    /* Each takes the other's value; without both, they are 1. */
    int32_t pid;
    int32_t tid;
    /* The sample is of the idle task, whose pid and tid are 0. */
    bool idle;
    uint32_t cpu;
    /* In nanoseconds: a microsecond after the record before. */
    uint64_t time;
    /* 1. */
    uint64_t period;
    uint64_t addr;
    /* Function names from the root to the leaf, with ';' between them. They lie in the module "program",
     * unless a mapping of the process has them. */
    const char *stack;
    /* A tracepoint's first sample gives its format, so the others must have the same fields. */
    const ph_test_field *fields;

    /* The rest is [since 1.2]. */
    /* The kernel's functions, from its entry to the leaf. They follow `stack`. */
    const char *kernel_stack;
    /* The address of a sample that has no stack. */
    uint64_t ip;
    /* A variable of 4096 bytes in the program. `addr` is then an offset in it. */
    const char *variable;
    /* An event records each of the last four if one of its samples gives it. */
    const ph_test_branch *branches;
    uint64_t weight;
    /* Such as PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L1). */
    uint64_t data_src;
    /* A path: "/". */
    const char *cgroup;
} ph_test_sample;

/* A process maps a file or memory. [since 1.2] */
typedef struct ph_test_mapping {
    /* 1. */
    int32_t pid;
    /* "//anon". */
    const char *path;
    /* A place of its own. The program lies from 0x400000 to 0x40400000. */
    uint64_t start;
    /* 1 MB. */
    uint64_t size;
    uint64_t offset;
    /* Names with ';' between them. The file is then made up, and has them for this process and its later children. */
    const char *functions;
    /* It is not executable. */
    bool data;
} ph_test_mapping;

/* A CPU goes from one thread to the next, as `perf record -a --switch-events` tells it. [since 1.2] */
typedef struct ph_test_switch {
    /* Each pid and its tid take the other's value; without both, they are the idle task. */
    int32_t pid;
    int32_t tid;
    int32_t next_pid;
    int32_t next_tid;
    /* The thread that leaves could have run on. */
    bool preempted;
    uint32_t cpu;
    uint64_t time;
} ph_test_switch;

/* The kernel lost records. [since 1.2] */
typedef struct ph_test_loss {
    uint64_t count;
    uint32_t cpu;
    uint64_t time;
    /* The event that reports it: the first. */
    const char *event;
} ph_test_loss;

typedef struct ph_test_recording {
    /* As `uname -m` prints it; NULL is "x86_64", on every machine. It decides the names of system calls. */
    const char *arch;
    /* The rest is private. */
    ph_test_bytes_ words_, output_, errors_;
} ph_test_recording;

/* Each adds a record. The rest are members of its struct above. */
#define PH_TEST_SAMPLE(recording, ...) ph_test_add_sample(recording, &(ph_test_sample){__VA_ARGS__})
#define PH_TEST_MAPPING(recording, ...) ph_test_add_mapping(recording, &(ph_test_mapping){__VA_ARGS__})
#define PH_TEST_SWITCH(recording, ...) ph_test_add_switch(recording, &(ph_test_switch){__VA_ARGS__})
#define PH_TEST_LOSS(recording, ...) ph_test_add_loss(recording, &(ph_test_loss){__VA_ARGS__})

/* These two leave out a member that is not set, so that the host gives it its default. */
static inline void ph_test_text_(ph_test_bytes_ *words, const char *key, const char *text)
{
    if (text)
        ph_test_word_(words, "%s=%s", key, text);
}

static inline void ph_test_number_(ph_test_bytes_ *words, const char *key, int64_t number)
{
    if (number)
        ph_test_word_(words, "%s=%" PRId64, key, number);
}

#define PH_TEST_TEXT_(words, record, member) ph_test_text_(words, #member, (record)->member)
#define PH_TEST_NUMBER_(words, record, member) ph_test_number_(words, #member, (int64_t)(record)->member)

static inline ph_test_bytes_ *ph_test_start_(ph_test_recording *recording, const char *kind)
{
    ph_test_word_(&recording->words_, "%s", kind);
    return &recording->words_;
}

static inline void ph_test_task_(ph_test_bytes_ *words, int32_t pid, int32_t tid)
{
    ph_test_word_(words, "pid=%" PRId32 "%ctid=%" PRId32, pid, 0, tid);
}

/* A thread takes a name. */
static inline void ph_test_add_comm(ph_test_recording *recording, int32_t pid, int32_t tid, const char *name)
{
    ph_test_task_(ph_test_start_(recording, "comm"), pid, tid);
    ph_test_text_(&recording->words_, "name", name);
}

/* A process calls exec: it takes a name, and loses its mappings. [since 1.2] */
static inline void ph_test_add_exec(ph_test_recording *recording, int32_t pid, const char *name)
{
    ph_test_word_(ph_test_start_(recording, "exec"), "pid=%" PRId32, pid);
    ph_test_text_(&recording->words_, "name", name);
}

/* The process `parent` starts a thread: one of its own if that is `pid`, or else a new process. */
static inline void ph_test_add_fork(ph_test_recording *recording, int32_t pid, int32_t tid, int32_t parent)
{
    ph_test_task_(ph_test_start_(recording, "fork"), pid, tid);
    ph_test_word_(&recording->words_, "parent=%" PRId32, parent);
}

static inline void ph_test_add_exit(ph_test_recording *recording, int32_t pid, int32_t tid)
{
    ph_test_task_(ph_test_start_(recording, "exit"), pid, tid);
}

static inline void ph_test_add_mapping(ph_test_recording *recording, const ph_test_mapping *mapping)
{
    ph_test_bytes_ *words = ph_test_start_(recording, "mapping");
    PH_TEST_NUMBER_(words, mapping, pid);
    PH_TEST_TEXT_(words, mapping, path);
    PH_TEST_NUMBER_(words, mapping, start);
    PH_TEST_NUMBER_(words, mapping, size);
    PH_TEST_NUMBER_(words, mapping, offset);
    PH_TEST_TEXT_(words, mapping, functions);
    PH_TEST_NUMBER_(words, mapping, data);
}

static inline void ph_test_add_switch(ph_test_recording *recording, const ph_test_switch *change)
{
    ph_test_bytes_ *words = ph_test_start_(recording, "switch");
    PH_TEST_NUMBER_(words, change, pid);
    PH_TEST_NUMBER_(words, change, tid);
    PH_TEST_NUMBER_(words, change, next_pid);
    PH_TEST_NUMBER_(words, change, next_tid);
    PH_TEST_NUMBER_(words, change, preempted);
    PH_TEST_NUMBER_(words, change, cpu);
    PH_TEST_NUMBER_(words, change, time);
}

static inline void ph_test_add_loss(ph_test_recording *recording, const ph_test_loss *loss)
{
    ph_test_bytes_ *words = ph_test_start_(recording, "loss");
    PH_TEST_NUMBER_(words, loss, count);
    PH_TEST_NUMBER_(words, loss, cpu);
    PH_TEST_NUMBER_(words, loss, time);
    PH_TEST_TEXT_(words, loss, event);
}

/* The kernel lost `count` records, on CPU 0. */
static inline void ph_test_add_lost(ph_test_recording *recording, uint64_t count)
{
    PH_TEST_LOSS(recording, .count = count);
}

static inline void ph_test_add_field_(ph_test_recording *recording, const ph_test_field *field)
{
    ph_test_bytes_ *words = ph_test_start_(recording, "field");
    PH_TEST_TEXT_(words, field, name);
    PH_TEST_TEXT_(words, field, string);
    if (field->string)
        return;
    PH_TEST_NUMBER_(words, field, integer_size);
    ph_test_number_(words, "signed", field->is_signed);
    ph_test_number_(words, "array", field->is_array);
    ph_test_put_(words, "bytes=", strlen("bytes="));
    char *digits = ph_test_grow_(words, 2 * field->size + 1);
    for (size_t at = 0; at < field->size; at++) {
        uint8_t byte;
        memcpy(&byte, (const char *)field->integers + at, 1);
        snprintf(digits + 2 * at, 3, "%02x", byte);
    }
}

static inline void ph_test_add_branch_(ph_test_recording *recording, const ph_test_branch *branch)
{
    ph_test_bytes_ *words = ph_test_start_(recording, "branch");
    PH_TEST_TEXT_(words, branch, from);
    PH_TEST_TEXT_(words, branch, to);
    PH_TEST_NUMBER_(words, branch, mispredicted);
    PH_TEST_NUMBER_(words, branch, cycles);
}

static inline void ph_test_add_sample(ph_test_recording *recording, const ph_test_sample *sample)
{
    ph_test_bytes_ *words = ph_test_start_(recording, "sample");
    if (sample->idle) {
        ph_test_task_(words, 0, 0);
    } else {
        PH_TEST_NUMBER_(words, sample, pid);
        PH_TEST_NUMBER_(words, sample, tid);
    }
    PH_TEST_NUMBER_(words, sample, cpu);
    PH_TEST_NUMBER_(words, sample, time);
    PH_TEST_NUMBER_(words, sample, period);
    PH_TEST_NUMBER_(words, sample, ip);
    PH_TEST_NUMBER_(words, sample, addr);
    PH_TEST_NUMBER_(words, sample, weight);
    PH_TEST_NUMBER_(words, sample, data_src);
    PH_TEST_TEXT_(words, sample, event);
    PH_TEST_TEXT_(words, sample, stack);
    PH_TEST_TEXT_(words, sample, kernel_stack);
    PH_TEST_TEXT_(words, sample, variable);
    PH_TEST_TEXT_(words, sample, cgroup);
    for (const ph_test_field *field = sample->fields; field && field->name; field++)
        ph_test_add_field_(recording, field);
    for (const ph_test_branch *branch = sample->branches; branch && branch->from; branch++)
        ph_test_add_branch_(recording, branch);
}

/* All that the host needs to write the files. Free its data. */
static inline ph_test_bytes_ ph_test_describe_(const ph_test_recording *recording)
{
    ph_test_bytes_ words = {0};
    ph_test_word_(&words, "recording");
    PH_TEST_TEXT_(&words, recording, arch);
    ph_test_put_(&words, recording->words_.data, recording->words_.size);
    return words;
}

/* Leaves it empty. */
static inline void ph_test_free(ph_test_recording *recording)
{
    free(recording->words_.data);
    free(recording->output_.data);
    free(recording->errors_.data);
    *recording = (ph_test_recording){0};
}

#endif
