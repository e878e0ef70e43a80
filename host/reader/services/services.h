/* The services of a ph_host that answer from a recording, for a plugin and for a program alike. */
#ifndef PERFHOST_SERVICES_SERVICES_H
#define PERFHOST_SERVICES_SERVICES_H

#include "session/session.h"

enum misuse {
    MISUSE_BAD_ARGUMENT,
    /* A flag or a kind that may come from a later ABI, where it changes the answer. */
    MISUSE_UNKNOWN_VALUE,
};

struct services {
    /* First, so that a service finds the rest. */
    ph_host host;
    struct session *session;
    /* Fails whoever called the service. `deed` follows their name: "passed NULL to find_field". */
    void (*blame)(ph_host *host, enum misuse misuse, const char *deed);
    /* The aspects of a result, in the sense of gap.h, that it has asked for. */
    uint32_t aspects;
    /* NULL until a tracepoint is read. */
    struct traced *traced;
    struct allocation *allocations;
};

static inline struct services *services_of(ph_host *host)
{
    return (struct services *)host;
}

/* It leaves `trace`, and the slots that need no recording but for `resize`, to the caller. */
void services_init(struct services *services, struct session *session,
                   void (*blame)(ph_host *host, enum misuse misuse, const char *deed));
void services_free(struct services *services);

/* The table of tracepoint services, with the caller's own `add_handler`. */
#define TRACE_SERVICES(add)                                                                                       \
    {                                                                                                             \
        sizeof(ph_trace_api), .add_handler = (add), .field_count = trace_field_count, .field_at = trace_field_at, \
                              .find_field = trace_find_field, .read_integer = trace_read_integer,                 \
                              .read_string = trace_read_string, .read_array = trace_read_array,                   \
                              .value_name = trace_value_name, .format = trace_format_payload                      \
    }
uint32_t trace_field_count(ph_host *host, ph_event_id event);
const ph_trace_field *trace_field_at(ph_host *host, ph_event_id event, uint32_t index);
const ph_trace_field *trace_find_field(ph_host *host, ph_event_id event, const char *name);
uint64_t trace_read_integer(ph_host *host, const ph_trace_field *handle, const ph_sample *sample);
const char *trace_read_string(ph_host *host, const ph_trace_field *handle, const ph_sample *sample);
const ph_trace_array *trace_read_array(ph_host *host, const ph_trace_field *handle, const ph_sample *sample);
const char *trace_value_name(ph_host *host, const ph_trace_field *handle, uint64_t value);
const char *trace_format_payload(ph_host *host, const ph_sample *sample, uint32_t *length);

PRINTF_LIKE(2, 3) void host_misuse(ph_host *host, const char *format, ...);
PRINTF_LIKE(2, 3) void host_refuse_unknown(ph_host *host, const char *format, ...);
/* These report the misuse when they return false. */
bool host_check_sample(ph_host *host, const ph_sample *sample, const char *service);
bool host_check_id(ph_host *host, uint32_t id, size_t count, const char *service);
bool host_check_pointer(ph_host *host, const void *pointer, const char *service);
bool host_check_flags(ph_host *host, uint64_t flags, uint64_t known, const char *service);

/* Frees all that `resize` has given out. */
void allocations_free(struct services *services);

/* Between the files of this folder. */
void offer_lookups(ph_host *host);
void *allocation_resize(ph_host *host, void *memory, uint64_t bytes);

#endif
