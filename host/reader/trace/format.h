/* One tracepoint's format: its fields, and how to print them. */
#ifndef PERFHOST_TRACE_FORMAT_H
#define PERFHOST_TRACE_FORMAT_H

#include "trace/c_types.h"
#include "util/strings.h"

enum {
    MAX_FORMAT_SIZE = 256 << 10,
    MAX_FORMAT_FIELDS = 512,
    /* A record's size has 16 bits. */
    MAX_PAYLOAD_SIZE = 1 << 16,
};

/* What all the formats of a recording share. */
struct trace_layout {
    bool big_endian;
    /* The size of the kernel's `long`: 4 or 8. */
    uint8_t long_size;
};

enum field_place {
    FIELD_FIXED,
    /* Its size is 0, and it takes the rest of the payload. */
    FIELD_REST,
    /* A word with the data's length and offset: from the payload's start, or from the word's end. */
    FIELD_DATA_LOC,
    FIELD_REL_LOC,
};

struct field {
    const char *name;
    const char *declaration;
    uint32_t offset;
    uint32_t size;
    enum field_place place;
    /* The integer, string or array PH_TYPE_ that fits it exactly. */
    uint32_t type;
    /* 1, 2, 4 or 8. */
    uint32_t element_size;
    /* For a system call's argument, which is the part of a register that its type covers: that whole register. */
    uint32_t register_offset;
    uint8_t register_size;
    bool is_signed;
    bool is_common;
};

struct format {
    /* "system:name". */
    const char *name;
    struct trace_layout layout;
    /* Whether a payload has the other byte order. */
    bool swapped;
    /* Indexed by the ids of `field_names`. */
    struct field *fields;
    uint32_t field_count;
    struct strings field_names;
    struct program *program;
    struct arena arena;
};

/* `name` is borrowed. What cannot be understood is left out: a field, or the print format. */
struct format *format_parse(const char *name, struct bytes source, struct trace_layout layout);
void format_free(struct format *format);

/* NULL when there is none. */
const struct field *format_find_field(const struct format *format, const char *name);

/* The size in bytes of an integer PH_TYPE_; 0 for any other. */
uint32_t integer_type_size(uint32_t type);
bool integer_type_is_signed(uint32_t type);

#endif
