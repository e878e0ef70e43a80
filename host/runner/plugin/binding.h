/* A typed handler, bound by name to the fields of one format. */
#ifndef PERFHOST_PLUGIN_BINDING_H
#define PERFHOST_PLUGIN_BINDING_H

#include <ffi.h>

#include "trace/values.h"
#include "util/error.h"

enum { MAX_HANDLER_PARAMETERS = 128 };

/* The usual kinds of parameter are read without a look at their field. */
enum short_cut { SHORT_CUT_INTEGER, SHORT_CUT_STRING, NO_SHORT_CUT };

struct bound_parameter {
    /* NULL for an optional one that the format lacks. */
    const struct field *field;
    bool is_swapped;
    uint32_t type;
    /* For an integer, where the word that ends with it starts; for a string, where it starts. */
    uint32_t offset;
    /* For an integer, how many bits of that word are not its own; for a string, where its field's last byte is. */
    uint32_t rest;
    enum short_cut short_cut;
    /* The bits that an integer keeps once its sign is extended. */
    uint64_t mask;
};

struct binding;

/* The sample's payload has the needed size. */
typedef ph_status binding_caller(void *state, const ph_sample *sample, ph_host *host, struct binding *binding);

struct binding {
    binding_caller *call;
    void (*function)(void);
    struct bound_parameter *parameters;
    uint32_t parameter_count;
    /* A payload shorter than this lacks one of the fields. */
    uint32_t needed_size;
    ffi_cif signature;
};

/* What a PH_TYPE_ is called in C, or NULL when there is no such type. */
const char *trace_type_name(uint32_t type);

/* The handler's types must be valid. The error's message follows the plugin's name. */
MUST_USE struct error *binding_make(struct binding *binding, const ph_trace_handler *handler,
                                    const struct format *format, struct arena *arena);

/* What `call` is for a handler with many parameters. */
binding_caller call_through_libffi;

#endif
