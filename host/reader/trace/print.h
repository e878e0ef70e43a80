/* Printing a payload by its print format, without reading outside it. */
#ifndef PERFHOST_TRACE_PRINT_H
#define PERFHOST_TRACE_PRINT_H

#include "trace/program.h"

/* Printing stops soon after this many characters. */
enum { MAX_PRINTED_SIZE = 1 << 20 };

/* What addresses in the recorded kernel stand for. Both functions return NULL for one that they do not know. */
struct kernel_names {
    const char *(*function)(void *context, uint64_t address, uint64_t *offset);
    const char *(*string)(void *context, uint64_t address);
    void *context;
};

struct printing {
    const struct format *format;
    struct payload payload;
    const struct kernel_names *kernel;
    /* Where the characters are added. */
    text_buffer *text;
};

void print_payload(const struct printing *printing);

/* Adds the names that the format prints for a field's value, taking any other field from the payload. False when it
 * has none. */
bool print_value_name(const struct printing *printing, const struct field *field, uint64_t value);

/* For the files that print. */
void print_string(const struct printing *printing, const struct expression *expression, const struct padding *padding);
void print_hex_bytes(text_buffer *text, struct bytes bytes, const char *separator);
/* As "1 10", or braced as "{0x1,0xa}". */
void print_integers(const struct printing *printing, struct bytes data, uint32_t element_size, bool is_braced);
void print_padded(text_buffer *text, struct bytes string, const struct padding *padding);
void print_fields(const struct printing *printing);

#endif
