/* What a skeleton will declare, in words that are safe in both languages. */
#ifndef PERFHOST_SCAFFOLD_SKELETON_PLAN_H
#define PERFHOST_SCAFFOLD_SKELETON_PLAN_H

#include <stdio.h>

#include "trace/format.h"

/* As many as PH_HANDLER takes. An event with more gets several handlers, which print one line together. */
enum { MAX_PLANNED_FIELDS = 32 };

struct planned_field {
    /* Letters, digits and '_'. */
    const char *name;
    /* Like the name, but a valid identifier that clashes with nothing. */
    const char *parameter;
    uint32_t type;
};

struct planned_handler {
    /* It needs no escapes in a string. */
    const char *event;
    const char *function;
    struct planned_field fields[MAX_PLANNED_FIELDS];
    size_t field_count;
    bool starts_line;
    bool ends_line;
};

/* Zero is the empty plan. */
struct skeleton_plan {
    ARRAY(struct planned_handler) handlers;
    struct strings events;
    struct strings functions;
    struct arena arena;
};

/* Does nothing for a format that it has already. */
void skeleton_plan_add(struct skeleton_plan *plan, const struct format *format);
void skeleton_plan_free(struct skeleton_plan *plan);

/* The source of a test of the planned plugin, in C or Rust. */
void skeleton_write_test(FILE *out, const struct skeleton_plan *plan, bool rust);

#endif
