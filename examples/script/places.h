/* The text of places in code and of whole stacks. Each distinct one is formatted once, and then copied. */
#ifndef SCRIPT_PLACES_H
#define SCRIPT_PLACES_H

#include "fields.h"

enum place_form {
    /* After an address on a sample's own line: " main+0x10 (/bin/app)". */
    FORM_AFTER_ADDRESS,
    /* In a branch stack: "main+0x10(/bin/app)". */
    FORM_IN_BRANCH,
    /* A line of a call graph. */
    FORM_FRAME_LINE,
    /* The lines of a call graph after its first. Stacks that differ in their leaf alone share them. */
    FORM_CALLERS,
    FORM_COUNT,
};

/* Text in the pool. */
struct piece {
    /* For callers that are not there yet, how often they were seen. */
    uint32_t start;
    /* One past the end, plus one: 0 marks a piece that is not there. */
    uint32_t limit;
};

typedef PH_TABLE(struct piece) piece_table;

struct stack_pieces {
    struct piece leaf;
    struct piece callers;
};

typedef PH_TABLE(struct stack_pieces) stack_table;

struct places {
    const struct dialect *dialect;
    bool full_source_paths;
    /* The functions after which a call graph is cut. */
    ph_dictionary last_functions;
    /* For each kernel module, what turns an address into an offset in its file. */
    PH_TABLE(uint64_t) module_biases;
    /* Where the kernel was mapped. */
    ph_module_id kernel;
    uint64_t kernel_start;
    uint64_t kernel_end;

    /* By form and set of PLACE_FIELDS, then by frame, or by an id from `callers`. All are forgotten when the pool is
     * full. */
    piece_table pieces[FORM_COUNT][PLACE_FIELDS + 1];
    stack_table stacks[PLACE_FIELDS + 1];
    ph_dictionary callers;
    ph_text pool;
    ph_text frame_text;
    ph_text callers_text;
};

/* perf looks nothing up for a sample that is neither the kernel's nor the user's. */
static inline bool has_address_space(const ph_sample *sample)
{
    return sample->mode == PH_MODE_KERNEL || sample->mode == PH_MODE_USER;
}

static inline ph_frame_id ip_frame(const ph_sample *sample, ph_host *host)
{
    return has_address_space(sample) ? host->sample_frame(host, sample) : PH_UNKNOWN;
}

static inline ph_frame_id address_frame(const ph_sample *sample, uint64_t address, ph_host *host)
{
    return has_address_space(sample) ? host->address_frame(host, sample, address) : PH_UNKNOWN;
}

/* `form` is one of the first two. The address itself is the caller's to print, as it differs between processes. */
void print_place(struct places *places, enum place_form form, field_set fields, ph_frame_id frame, ph_host *host);
/* For an address other than the sample's ip, which may lie in the other half of memory. */
void print_address_place(struct places *places, enum place_form form, field_set fields, const ph_sample *sample,
                         uint64_t address, ph_host *host);
void print_stack(struct places *places, field_set fields, ph_stack_id stack, ph_host *host);
/* With the addresses that the frames have in the sample's process. */
void print_stack_at_run_time(struct places *places, field_set fields, const ph_sample *sample, ph_host *host);

void places_note_mapping(struct places *places, const ph_mmap_record *record, ph_host *host);
/* Whether perf takes a user address, whose frame is given, for the kernel's. For a sample in the kernel it asks the
 * kernel's mapping first, and in some recordings that covers all of memory. */
bool kernel_claims(const struct places *places, const ph_sample *sample, uint64_t address, ph_frame_id frame,
                   ph_host *host);
/* perf's "mapped address": the offset in the file, also for a kernel module. */
uint64_t place_offset(const struct places *places, const ph_frame *frame);

#endif
