/* The table of all that a result can lack: each cause's public code, its sentence and its cures. */
#ifndef PERFHOST_GAPS_CAUSES_H
#define PERFHOST_GAPS_CAUSES_H

#include "gaps/gap.h"

enum { MOST_CURES = 4 };

struct cure {
    const char *text;
    /* It is given under all of the circumstances `when`, and none of `unless`. */
    uint32_t when;
    uint32_t unless;
};

/* Its texts have marks, which wording.c lists. */
struct cause {
    /* States store it, so it never changes. */
    const char *name;
    /* A PH_GAP_ code and a PH_OWNER_ kind. */
    uint32_t code;
    uint32_t owner_kind;
    /* It ends with the punctuation that leads to the cure. */
    const char *sentence;
    /* The first that applies is the one. */
    struct cure cures[MOST_CURES];
    /* It spoils only a result with one of these; with 0, any. */
    uint32_t aspects;
    /* The user is told when it is found, so the summary of that recording does not repeat it. */
    bool is_told;
};

const struct cause *cause_of(const struct gap *gap);
/* GAP_NONE for an unknown name. */
enum gap_cause cause_named(const char *name);
const char *gap_code_name(const struct gap *gap);

#endif
