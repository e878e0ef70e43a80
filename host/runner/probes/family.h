/* All the code that a function's name stands for: overloads, versions, the copies and parts that a compiler made of it,
 * and whatever an indirect function may choose. */
#ifndef PERFHOST_PROBES_FAMILY_H
#define PERFHOST_PROBES_FAMILY_H

#include "probes/code_file.h"

enum member_kind {
    MEMBER_WHOLE,
    /* What an indirect function may choose. */
    MEMBER_CHOICE,
    /* The rest of a function whose beginning callers may have inlined. */
    MEMBER_PART,
    /* Code that seldom runs, and is never called. */
    MEMBER_COLD,
};

struct member {
    uint64_t address;
    enum member_kind kind;
};

/* Zero is empty. Free its `items`. */
typedef ARRAY(struct member) family;

/* By any name that `report` or the symbol table has for it. */
MUST_USE struct error *family_of_name(const struct code_file *file, const char *name, family *members);
/* What another file gets by a linkage name. It adds nothing if the file has no such function. */
MUST_USE struct error *family_of_export(const struct code_file *file, const char *name, family *members);
/* The functions that a resolver refers to. */
MUST_USE struct error *family_of_resolver(const struct code_file *file, uint64_t resolver, family *members);

#endif
