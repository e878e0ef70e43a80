/* Which fields are printed for each kind of event: perf's defaults, changed by -F, and fitted to the recording. */
#ifndef SCRIPT_FIELDS_H
#define SCRIPT_FIELDS_H

#include "dialect.h"

typedef uint32_t field_set;

enum {
    /* These six describe a place in code. They come first, so that a set of them is a small number. */
    FIELD_IP = 1 << 0,
    FIELD_SYM = 1 << 1,
    FIELD_SYMOFF = 1 << 2,
    FIELD_DSO = 1 << 3,
    FIELD_DSOFF = 1 << 4,
    FIELD_SRCLINE = 1 << 5,
    PLACE_FIELDS = (1 << 6) - 1,

    FIELD_COMM = 1 << 6,
    FIELD_PID = 1 << 7,
    FIELD_TID = 1 << 8,
    FIELD_CPU = 1 << 9,
    FIELD_MISC = 1 << 10,
    FIELD_TOD = 1 << 11,
    FIELD_TIME = 1 << 12,
    FIELD_PERIOD = 1 << 13,
    FIELD_EVENT = 1 << 14,
    FIELD_TRACE = 1 << 15,
    FIELD_SYNTH = 1 << 16,
    FIELD_ADDR = 1 << 17,
    FIELD_DATA_SRC = 1 << 18,
    FIELD_WEIGHT = 1 << 19,
    FIELD_INS_LAT = 1 << 20,
    FIELD_IREGS = 1 << 21,
    FIELD_UREGS = 1 << 22,
    FIELD_BRSTACK = 1 << 23,
    FIELD_BRSTACKSYM = 1 << 24,
    FIELD_BRSTACKOFF = 1 << 25,
    FIELD_BPF_OUTPUT = 1 << 26,
    FIELD_PHYS_ADDR = 1 << 27,
    FIELD_DATA_PAGE_SIZE = 1 << 28,
    FIELD_CODE_PAGE_SIZE = 1 << 29,
    FIELD_RETIRE_LAT = 1 << 30,
};

/* The first six are the PH_EVENT_ types. */
enum kind { KIND_SYNTH = PH_EVENT_TYPE_BREAKPOINT + 1, KIND_OTHER, KIND_COUNT };

/* The type of the events that perf makes up for a processor trace's packets. */
#define EVENT_TYPE_SYNTH 0x80000000U

struct selection {
    field_set fields;
    /* The fields of the place of `ip`. perf fixes them when it first meets the kind, and for some never does. */
    field_set ip_fields;
    /* Named in a -F without a kind: a recording that lacks one is an error. */
    field_set demanded;
    /* Removed by a -F without a kind. */
    field_set declined;
    bool chosen_by_user;
    /* The user wrote "KIND:" with no fields, so the recording must have that kind. */
    bool must_exist;
    /* Whether an event of this kind has been met. */
    bool met;
};

struct fields {
    struct selection by_kind[KIND_COUNT];
    /* The field `flags`, which perf turns on for all kinds at once. */
    bool branch_flags;
    bool call_graphs;
    /* The PH_FIELD_ bits of all the events met. */
    uint64_t recorded;
};

static inline enum kind kind_of(const ph_event *event)
{
    if (event->type == EVENT_TYPE_SYNTH)
        return KIND_SYNTH;
    return event->type <= PH_EVENT_TYPE_BREAKPOINT ? (enum kind)event->type : KIND_OTHER;
}

void fields_init(struct fields *fields, const struct dialect *dialect, bool call_graphs);
/* Applies one value of -F. */
ph_status fields_choose(struct fields *fields, const char *text, ph_host *host);
/* "" for a set that is not one field. */
const char *field_name(field_set field);
const char *kind_name(enum kind kind);

/* The PH_FIELD_ bits that a live run must record for the fields that the user named. */
uint64_t fields_to_record(const struct fields *fields);
/* Fits the fields to the events in a file's header. */
ph_status fields_fit_header(struct fields *fields, ph_host *host);
/* Fits them to an event that came as a record, from a pipe or a trace's decoder: perf has other rules for those. */
ph_status fields_fit_announced(struct fields *fields, const ph_event *event, ph_host *host);
bool event_is_announced(const ph_event *event, ph_host *host);

#endif
