/* Tracepoints: typed handlers, and fields by name. Formats come from the recording, never from the running kernel. */
#ifndef PERFHOST_ABI_TRACE_H
#define PERFHOST_ABI_TRACE_H

#include "sample.h"

/* The C type of a handler's parameter. An integer type fits a field when it holds every value of it. A string fits
 * an array of bytes too, and an array fits any field. */
#define PH_TYPE_INT8 1
#define PH_TYPE_UINT8 2
#define PH_TYPE_INT16 3
#define PH_TYPE_UINT16 4
#define PH_TYPE_INT32 5
#define PH_TYPE_UINT32 6
#define PH_TYPE_INT64 7
#define PH_TYPE_UINT64 8
/* const char *, ending with a NUL. [call] */
#define PH_TYPE_STRING 9
/* const ph_trace_array *. [call] */
#define PH_TYPE_ARRAY 10
/* const int64_t * and const uint64_t *: for an optional integer whose absence the handler must see. [call] */
#define PH_TYPE_INT64_POINTER 11
#define PH_TYPE_UINT64_POINTER 12

/* An array field. The elements are aligned, and in this machine's byte order. */
typedef struct ph_trace_array {
    uint32_t size;
    uint32_t count;
    const void *elements;
    uint32_t element_size;
    uint32_t is_signed;
} ph_trace_array;

/* On a parameter: where the format lacks the field, pass 0 or NULL. On a handler: the recording may lack the event. */
#define PH_TRACE_OPTIONAL 0x1U

/* It never grows. */
typedef struct ph_trace_parameter {
    /* The name of the field. */
    const char *name;
    uint32_t type;
    uint32_t flags;
} ph_trace_parameter;

typedef struct ph_trace_handler {
    uint32_t size;
    uint32_t flags;
    /* "system:name". From 1.2, also a shell pattern such as "syscalls:sys_exit_*", or a list of those with commas.
     * Letter case then counts only for a probe. */
    const char *event;
    /* Really ph_status (*)(void *state, const ph_sample *sample, ph_host *host, then the parameters). */
    void (*function)(void);
    const ph_trace_parameter *parameters;
    uint32_t parameter_count;
    uint32_t reserved;
} ph_trace_handler;

/* A field of one event's format, and the handle to read it by. It and its strings are [run]. */
typedef struct ph_trace_field {
    uint32_t size;
    ph_event_id event;
    const char *name;
    /* As the format declares it, such as "char[16]". */
    const char *declaration;
    /* The integer, string or array PH_TYPE_ that fits it exactly. */
    uint32_t type;
    /* Whether it is one of the common_ fields that every tracepoint has. */
    uint32_t is_common;
} ph_trace_field;

typedef struct ph_trace_api {
    uint32_t size;
    uint32_t reserved;

    /* Calls the handler once for each sample of its events, after the `sample` slot, and has a live run record those
     * events; optional ones, if the kernel has them. Unless it is optional, each item of its list must match an event.
     * A missing event or field, or a type that does not fit, fails the plugin before `begin`. A handler has at most 128
     * parameters. [configure] */
    ph_status (*add_handler)(ph_host *host, const ph_trace_handler *handler);

    /* 0 for an event that has no format. */
    uint32_t (*field_count)(ph_host *host, ph_event_id event);
    const ph_trace_field *(*field_at)(ph_host *host, ph_event_id event, uint32_t index);
    /* NULL when the event has no such field. */
    const ph_trace_field *(*find_field)(ph_host *host, ph_event_id event, const char *name);

    /* The sample must be of the field's event. Whatever a short payload lacks is 0 or empty. */
    /* For an integer field. A signed one is extended with its sign. */
    uint64_t (*read_integer)(ph_host *host, const ph_trace_field *field, const ph_sample *sample);
    /* For a string, or an array of bytes. [call] */
    const char *(*read_string)(ph_host *host, const ph_trace_field *field, const ph_sample *sample);
    /* Any field can be read as an array. [call] */
    const ph_trace_array *(*read_array)(ph_host *host, const ph_trace_field *field, const ph_sample *sample);
    /* The flag or symbol names that the format prints for a value of the field, or NULL when it has none. Where
     * they depend on another field too, that is read from the current sample. [call] */
    const char *(*value_name)(ph_host *host, const ph_trace_field *field, uint64_t value);

    /* The payload as perf prints it; `*length` gets its length. "" for an event that has no format. [call] */
    const char *(*format)(ph_host *host, const ph_sample *sample, uint32_t *length);
} ph_trace_api;

#endif
