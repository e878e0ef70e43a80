/* A typed handler, bound by name to the fields of one format. */
#ifndef PERFHOST_PLUGIN_BINDING_H
#define PERFHOST_PLUGIN_BINDING_H

#include <ffi.h>

#include "trace/values.h"
#include "util/error.h"

enum { MAX_HANDLER_PARAMETERS = 128 };

struct bound_parameter {
    /* NULL for an optional one that the format lacks. */
    const struct field *field;
    uint32_t type;
    /* For a short cut: where the word that ends with the field starts, and how many bits of it are not the field's. */
    uint32_t word_offset;
    uint8_t other_bits;
    bool is_signed;
};

struct binding {
    void (*function)(void);
    struct bound_parameter *parameters;
    uint32_t parameter_count;
    /* A payload shorter than this lacks one of the fields. */
    uint32_t needed_size;
    /* Whether the call can do without libffi. */
    bool direct;
    /* Whether it takes a few integers, and all can be read by the short cut. */
    bool takes_few_integers;
    ffi_cif signature;
};

/* What a PH_TYPE_ is called in C, or NULL when there is no such type. */
const char *trace_type_name(uint32_t type);

/* The handler's types must be valid. The error's message follows the plugin's name. */
MUST_USE struct error *binding_make(struct binding *binding, const ph_trace_handler *handler,
                                    const struct format *format, struct arena *arena);

ph_status binding_call(struct binding *binding, void *state, const ph_sample *sample, ph_host *host,
                       const struct payload *payload, struct scratch *scratch);

#endif
