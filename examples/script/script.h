/* The state of the `script` plugin, and what its files offer each other. */
#ifndef SCRIPT_SCRIPT_H
#define SCRIPT_SCRIPT_H

#include "lead.h"
#include "places.h"

/* The records, besides samples, that get a line. */
enum {
    SHOW_TASKS = 1 << 0,
    SHOW_MMAPS = 1 << 1,
    SHOW_SWITCHES = 1 << 2,
    SHOW_LOST = 1 << 3,
    SHOW_NAMESPACES = 1 << 4,
    SHOW_CGROUPS = 1 << 5,
    SHOW_BPF = 1 << 6,
    SHOW_TEXT_POKES = 1 << 7,
    SHOW_ROUNDS = 1 << 8,
};

/* What is worked out once for each event. */
struct event_style {
    const ph_event *event;
    const struct selection *selection;
    /* The name that was last printed. */
    const char *name;
    size_t name_length;
    bool has_call_graph;
    /* Its samples are branches from `ip` to `addr`. */
    bool is_branch;
    bool addr_has_symbol;
};

/* --switch-on and --switch-off. */
struct gate {
    const ph_event *opener;
    const ph_event *closer;
    bool shows_them;
    bool closed;
};

enum { DATA_SOURCE_SLOTS = 256, LONGEST_DATA_SOURCE = 99 };

struct data_source {
    uint64_t value;
    /* Empty in a free slot. */
    ph_text text;
};

struct data_sources {
    struct data_source recent[DATA_SOURCE_SLOTS];
    /* perf pads each text to the longest so far. */
    size_t width;
};

enum { REGISTER_COUNT = 64, REGISTER_LABEL_SIZE = 16 };

/* Such as "   AX:0x". */
struct register_label {
    size_t length;
    char text[REGISTER_LABEL_SIZE];
};

struct script {
    const struct dialect *dialect;
    struct fields fields;
    struct lead_printer leads;
    PH_TABLE(struct event_style) styles;
    /* The longest event name; 0 until the first is printed. */
    size_t event_width;
    unsigned shown;
    struct gate gate;
    /* For brstackoff: whether perf would have read each module's symbols by now. */
    PH_TABLE(bool) modules_read;
    struct register_label register_labels[REGISTER_COUNT];
    struct data_sources data_sources;
    struct places places;
};

/* samples.c */
/* Makes a style for each event that has none yet. */
ph_status adopt_new_events(struct script *self, ph_host *host);
ph_status on_sample(struct script *self, const ph_sample *sample, ph_host *host);

/* branches.c */
void print_branch_flags(const struct dialect *dialect, uint32_t flags, ph_host *host);
void print_branch_stack(struct script *self, const struct event_style *style, const ph_sample *sample, ph_host *host);

/* memory.c */
void print_data_source(struct data_sources *sources, const struct dialect *dialect, uint64_t value, ph_host *host);
void print_page_size(uint64_t size, ph_host *host);

/* registers.c */
void label_registers(struct register_label labels[REGISTER_COUNT], const char *arch);
void print_registers(const struct register_label labels[REGISTER_COUNT], const ph_registers *registers, ph_host *host);

/* payloads.c */
void print_synthesized(const ph_event *event, const ph_sample *sample, ph_host *host);
void print_bpf_output(const ph_sample *sample, ph_host *host);

/* records.c */
ph_status on_comm(struct script *self, const ph_comm_record *record, ph_host *host);
ph_status on_fork(struct script *self, const ph_task_record *record, ph_host *host);
ph_status on_exit_record(struct script *self, const ph_task_record *record, ph_host *host);
ph_status on_mmap(struct script *self, const ph_mmap_record *record, ph_host *host);
ph_status on_switch(struct script *self, const ph_switch_record *record, ph_host *host);
ph_status on_lost(struct script *self, const ph_lost_record *record, ph_host *host);
ph_status on_raw_record(struct script *self, const uint8_t *data, uint32_t size, ph_host *host);
ph_status on_decode_error(struct script *self, const ph_decode_error *error, ph_host *host);

#endif
