/* A print format, compiled to a list of steps. */
#ifndef PERFHOST_TRACE_PROGRAM_H
#define PERFHOST_TRACE_PROGRAM_H

#include "trace/expression.h"

/* A literal is padded to at least SHORT_LITERAL bytes, so that a short one is copied without a call. */
enum { SHORT_LITERAL = 16, MAX_PRINT_WIDTH = 4096, NO_PRECISION = -1 };

enum step_kind {
    /* Only its literal. */
    STEP_LITERAL,
    STEP_NUMBER,
    STEP_CHARACTER,
    STEP_STRING,
    /* %p */
    STEP_POINTER,
    /* %ps and %pS */
    STEP_FUNCTION,
    STEP_FUNCTION_AND_OFFSET,
    /* %ph */
    STEP_BYTES,
    /* %pI4, %pM, %pU and their like. */
    STEP_ADDRESS,
};

/* The part of a conversion between its '%' and its letter. */
struct padding {
    int width;
    int precision;
    bool left_aligned;
    bool zeros;
    bool alternate;
    /* NULL for none. */
    const char *positive_sign;
};

/* A literal, then a conversion. */
struct step {
    const char *literal;
    size_t literal_length;
    enum step_kind kind;
    const struct expression *argument;
    /* The argument of a '*', or NULL. */
    const struct expression *star;
    bool star_is_precision;
    struct padding padding;

    /* For a number: its letter, the type that it is read as, and whether it has no padding at all. */
    char letter;
    struct integer_type type;
    bool is_plain;
    /* For bytes: what stands between them. */
    const char *separator;
    struct address_printer *address;
};

struct program {
    /* None when the print format cannot be computed; otherwise at least one. */
    ARRAY(struct step) steps;
};

/* `source` starts with "print fmt:". */
struct program *program_compile(struct format *format, struct bytes source);
void program_free(struct program *program);

#endif
