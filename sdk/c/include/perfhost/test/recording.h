/* Building a recording in code. Zero is the empty recording. Each record is a microsecond after the one before,
 * unless it says otherwise. */
#ifndef PERFHOST_TEST_RECORDING_H
#define PERFHOST_TEST_RECORDING_H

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
    /* Function names from the root to the leaf, with ';' between them. They lie in the module "program". */
    const char *stack;
    /* A tracepoint's first sample gives its format, so the others must have the same fields. */
    const ph_test_field *fields;
} ph_test_sample;

typedef struct ph_test_event_ {
    ph_test_bytes_ name;
    /* A tracepoint's own fields, as tracefs describes them. */
    ph_test_bytes_ format;
} ph_test_event_;

typedef struct ph_test_recording {
    /* As `uname -m` prints it; NULL is "x86_64", on every machine. It decides the names of system calls. */
    const char *arch;
    /* The rest is private. */
    ph_test_bytes_ events_, records_, functions_, output_, errors_;
    uint64_t time_, mapped_time_;
    uint32_t last_cpu_;
    int32_t mapped_pid_;
    bool mapped_;
} ph_test_recording;

/* Adds a sample. The rest are members of ph_test_sample. */
#define PH_TEST_SAMPLE(recording, ...) ph_test_add_sample(recording, &(ph_test_sample){__VA_ARGS__})

#define PH_TEST_PROGRAM_ "program"
enum { PH_TEST_LOAD_ADDRESS_ = 0x400000, PH_TEST_TEXT_OFFSET_ = 128, PH_TEST_FUNCTION_SIZE_ = 16 };

static inline ph_test_event_ *ph_test_events_(const ph_test_recording *recording, size_t *count)
{
    *count = recording->events_.size / sizeof(ph_test_event_);
    return (ph_test_event_ *)(void *)recording->events_.data;
}

/* The id of an event, from 1 up. It is added if it is new. Frees `format`. */
static inline uint64_t ph_test_event_id_(ph_test_recording *recording, const char *name, ph_test_bytes_ format)
{
    size_t count;
    const ph_test_event_ *events = ph_test_events_(recording, &count);
    ph_test_grow_(&format, 0);
    for (size_t at = 0; at < count; at++) {
        if (strcmp(events[at].name.data, name) != 0)
            continue;
        if (strcmp(events[at].format.data, format.data) != 0)
            ph_test_fail_("each sample of %s must have the fields of the first, in their order and types", name);
        free(format.data);
        return at + 1;
    }
    ph_test_event_ event = {.format = format};
    ph_test_printf_(&event.name, "%s", name);
    ph_test_put_(&recording->events_, &event, sizeof event);
    return count + 1;
}

/* Frees `body`. */
static inline void ph_test_add_record_(ph_test_recording *recording, uint32_t type, ph_test_bytes_ *body)
{
    const size_t size = sizeof(struct perf_event_header) + body->size;
    if (size > UINT16_MAX)
        ph_test_fail_("a record has %zu bytes, and perf's limit is 65535", size);
    PH_TEST_PUT_(&recording->records_, uint32_t, type);
    PH_TEST_PUT_(&recording->records_, uint16_t, PERF_RECORD_MISC_USER, (uint16_t)size);
    ph_test_move_(&recording->records_, body);
}

/* A record that is no sample ends with its thread, its time, its CPU and the first event's id. */
static inline void ph_test_add_side_band_(ph_test_recording *recording, uint32_t type, ph_test_bytes_ *body,
                                          int32_t pid, int32_t tid)
{
    ph_test_align_(body, 8);
    PH_TEST_PUT_(body, int32_t, pid, tid);
    PH_TEST_PUT_(body, uint64_t, recording->time_, 0, 1);
    ph_test_add_record_(recording, type, body);
}

/* A thread takes a name. */
static inline void ph_test_add_comm(ph_test_recording *recording, int32_t pid, int32_t tid, const char *name)
{
    ph_test_bytes_ body = {0};
    recording->time_ += 1000;
    PH_TEST_PUT_(&body, int32_t, pid, tid);
    ph_test_put_string_(&body, name);
    ph_test_add_side_band_(recording, PERF_RECORD_COMM, &body, pid, tid);
}

static inline void ph_test_add_task_(ph_test_recording *recording, uint32_t type, int32_t pid, int32_t tid,
                                     int32_t parent)
{
    ph_test_bytes_ body = {0};
    recording->time_ += 1000;
    recording->mapped_ = false;
    PH_TEST_PUT_(&body, int32_t, pid, parent, tid, parent);
    PH_TEST_PUT_(&body, uint64_t, recording->time_);
    ph_test_add_side_band_(recording, type, &body, pid, tid);
}

/* The process `parent` starts a thread: one of its own if that is `pid`, or else a new process. */
static inline void ph_test_add_fork(ph_test_recording *recording, int32_t pid, int32_t tid, int32_t parent)
{
    ph_test_add_task_(recording, PERF_RECORD_FORK, pid, tid, parent);
}

static inline void ph_test_add_exit(ph_test_recording *recording, int32_t pid, int32_t tid)
{
    ph_test_add_task_(recording, PERF_RECORD_EXIT, pid, tid, pid);
}

/* The kernel lost `count` records, on CPU 0. */
static inline void ph_test_add_lost(ph_test_recording *recording, uint64_t count)
{
    ph_test_bytes_ body = {0};
    recording->time_ += 1000;
    PH_TEST_PUT_(&body, uint64_t, 1, count);
    ph_test_add_side_band_(recording, PERF_RECORD_LOST, &body, 0, 0);
}

static inline void ph_test_map_program_(ph_test_recording *recording, int32_t pid)
{
    if (recording->mapped_ && recording->mapped_pid_ == pid && recording->mapped_time_ <= recording->time_)
        return;
    recording->mapped_ = true;
    recording->mapped_pid_ = pid;
    recording->mapped_time_ = recording->time_;
    ph_test_bytes_ body = {0};
    PH_TEST_PUT_(&body, int32_t, pid, pid);
    PH_TEST_PUT_(&body, uint64_t, PH_TEST_LOAD_ADDRESS_, 1 << 30, 0);
    ph_test_put_string_(&body, "/" PH_TEST_PROGRAM_);
    ph_test_add_side_band_(recording, PERF_RECORD_MMAP, &body, pid, pid);
}

/* The middle of a function, which is added if it is new. */
static inline uint64_t ph_test_address_(ph_test_bytes_ *functions, const char *name, size_t length)
{
    uint64_t address = PH_TEST_LOAD_ADDRESS_ + PH_TEST_TEXT_OFFSET_ + PH_TEST_FUNCTION_SIZE_ / 2;
    for (size_t at = 0; at < functions->size; at += strlen(functions->data + at) + 1) {
        if (strlen(functions->data + at) == length && memcmp(functions->data + at, name, length) == 0)
            return address;
        address += PH_TEST_FUNCTION_SIZE_;
    }
    memcpy(ph_test_grow_(functions, length + 1), name, length);
    return address;
}

/* The call chain, leaf first. */
static inline ph_test_bytes_ ph_test_chain_(ph_test_recording *recording, const char *stack)
{
    ph_test_bytes_ chain = {0};
    for (size_t end = strlen(stack), start; end > 0; end = start - (start > 0)) {
        for (start = end; start > 0 && stack[start - 1] != ';';)
            start--;
        if (start < end)
            PH_TEST_PUT_(&chain, uint64_t, ph_test_address_(&recording->functions_, stack + start, end - start));
    }
    return chain;
}

static inline void ph_test_describe_(const ph_test_field *field, size_t offset, ph_test_bytes_ *format)
{
    if (field->string)
        ph_test_printf_(format, "\tfield:__data_loc char[] %s", field->name);
    else
        ph_test_printf_(format, "\tfield:%c%zu %s", field->is_signed ? 's' : 'u', 8 * field->integer_size, field->name);
    if (field->is_array)
        ph_test_printf_(format, "[%zu]", field->size / field->integer_size);
    ph_test_printf_(format, ";\toffset:%zu;\tsize:%zu;\tsigned:%d;\n", offset, field->string ? 4 : field->size,
                    field->is_signed);
}

/* Integers and strings print as name=value. */
static inline void ph_test_describe_printing_(const ph_test_field *fields, ph_test_bytes_ *format)
{
    static const char *const lengths[] = {[1] = "hh", [2] = "h", [4] = "", [8] = "ll"};
    ph_test_bytes_ arguments = {0};
    ph_test_printf_(format, "\nprint fmt: \"");
    for (const ph_test_field *field = fields; field->name; field++) {
        if (field->is_array)
            continue;
        ph_test_printf_(format, "%s%s=%%%s%s", arguments.size ? " " : "", field->name,
                        field->string ? "" : lengths[field->integer_size],
                        field->string      ? "s"
                        : field->is_signed ? "d"
                                           : "u");
        ph_test_printf_(&arguments, field->string ? ", __get_str(%s)" : ", REC->%s", field->name);
    }
    ph_test_put_(format, "\"", 1);
    ph_test_move_(format, &arguments);
}

/* Adds the fields to a payload that has the common ones. Strings come last, and a word in their place points there. */
static inline void ph_test_lay_out_(const ph_test_field *fields, ph_test_bytes_ *payload, ph_test_bytes_ *format)
{
    ph_test_bytes_ places = {0};
    for (const ph_test_field *field = fields; field->name; field++) {
        ph_test_align_(payload, field->string ? 4 : field->integer_size);
        ph_test_describe_(field, payload->size, format);
        PH_TEST_PUT_(&places, size_t, payload->size);
        ph_test_put_(payload, field->string ? "\0\0\0" : field->integers, field->string ? 4 : field->size);
    }
    for (size_t at = 0; fields[at].name; at++) {
        if (!fields[at].string)
            continue;
        const uint32_t location = (uint32_t)((strlen(fields[at].string) + 1) << 16 | payload->size);
        memcpy(payload->data + ((const size_t *)(void *)places.data)[at], &location, sizeof location);
        ph_test_put_string_(payload, fields[at].string);
    }
    free(places.data);
    ph_test_describe_printing_(fields, format);
}

static inline void ph_test_add_sample(ph_test_recording *recording, const ph_test_sample *sample)
{
    const char *event = sample->event ? sample->event : "cpu-clock";
    const int32_t pid = sample->idle ? 0 : sample->pid ? sample->pid : sample->tid ? sample->tid : 1;
    const int32_t tid = sample->tid && !sample->idle ? sample->tid : pid;
    recording->time_ = sample->time ? sample->time : recording->time_ + 1000;
    recording->last_cpu_ = sample->cpu > recording->last_cpu_ ? sample->cpu : recording->last_cpu_;

    ph_test_bytes_ body = {0}, payload = {0}, format = {0};
    if (strchr(event, ':')) {
        PH_TEST_PUT_(&payload, int32_t, 0, tid);
        ph_test_lay_out_(sample->fields ? sample->fields : &(const ph_test_field){0}, &payload, &format);
    } else if (sample->fields) {
        ph_test_fail_("%s has fields, so name it as a tracepoint: system:name", event);
    }
    const uint64_t id = ph_test_event_id_(recording, event, format);
    ph_test_bytes_ chain = ph_test_chain_(recording, sample->stack ? sample->stack : "");
    if (chain.size)
        ph_test_map_program_(recording, pid);

    PH_TEST_PUT_(&body, uint64_t, id, chain.size ? *(const uint64_t *)(void *)chain.data : 0);
    PH_TEST_PUT_(&body, int32_t, pid, tid);
    PH_TEST_PUT_(&body, uint64_t, recording->time_, sample->addr);
    PH_TEST_PUT_(&body, uint32_t, sample->cpu, 0);
    PH_TEST_PUT_(&body, uint64_t, sample->period ? sample->period : 1, chain.size ? chain.size / 8 + 1 : 0);
    if (chain.size)
        PH_TEST_PUT_(&body, uint64_t, PERF_CONTEXT_USER);
    ph_test_move_(&body, &chain);
    if (payload.size) {
        memcpy(payload.data, &(uint16_t){(uint16_t)id}, sizeof(uint16_t));
        PH_TEST_PUT_(&body, uint32_t, (uint32_t)((payload.size + 4 + 7) / 8 * 8 - 4));
        ph_test_move_(&body, &payload);
        ph_test_align_(&body, 8);
    }
    ph_test_add_record_(recording, PERF_RECORD_SAMPLE, &body);
}

/* Leaves it empty. */
static inline void ph_test_free(ph_test_recording *recording)
{
    size_t count;
    ph_test_event_ *events = ph_test_events_(recording, &count);
    for (size_t at = 0; at < count; at++) {
        free(events[at].name.data);
        free(events[at].format.data);
    }
    free(events);
    free(recording->records_.data);
    free(recording->functions_.data);
    free(recording->output_.data);
    free(recording->errors_.data);
    *recording = (ph_test_recording){0};
}

#endif
