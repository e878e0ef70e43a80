/* The binary interface between perf and a dlfilter, in this project's words. Version 2 only appends to version 0:
 * `private_data` to a location, and `release_location` in what was a reserved slot. */
#ifndef PERFHOST_DLFILTER_DLFILTER_ABI_H
#define PERFHOST_DLFILTER_DLFILTER_ABI_H

#include <perfhost/abi.h>

struct dlfilter_sample {
    uint32_t size;
    uint16_t weight2;
    uint16_t weight3;
    uint64_t ip;
    int32_t pid;
    int32_t tid;
    uint64_t time;
    uint64_t addr;
    uint64_t id;
    uint64_t stream_id;
    uint64_t period;
    uint64_t weight;
    uint64_t transaction;
    uint64_t instruction_count;
    uint64_t cycle_count;
    int32_t cpu;
    uint32_t branch_flags;
    uint64_t data_src;
    uint64_t phys_addr;
    uint64_t data_page_size;
    uint64_t code_page_size;
    uint64_t cgroup;
    uint8_t mode;
    uint8_t addr_has_symbol;
    uint16_t misc;
    uint32_t raw_size;
    const void *raw;
    uint64_t branch_count;
    const ph_branch *branches;
    uint64_t callchain_count;
    const uint64_t *callchain;
    const char *event_name;
    int32_t guest_machine;
    int32_t guest_cpu;
};

struct dlfilter_location {
    uint32_t size;
    uint32_t symbol_offset;
    const char *symbol;
    uint64_t address;
    uint64_t symbol_start;
    uint64_t symbol_end;
    const char *module;
    uint8_t binding;
    uint8_t is_64_bit;
    uint8_t is_kernel;
    uint32_t build_id_size;
    const uint8_t *build_id;
    uint8_t will_be_dropped;
    const char *comm;
    void *private_data;
};

/* The filter exports a table of this many pointers, which starts with the services. */
#define DLFILTER_TABLE_NAME "perf_dlfilter_fns"
enum { DLFILTER_TABLE_SLOTS = 128 };

struct dlfilter_services {
    const struct dlfilter_location *(*locate_ip)(void *context);
    const struct dlfilter_location *(*locate_addr)(void *context);
    char **(*arguments)(void *context, int *count);
    int32_t (*locate)(void *context, uint64_t address, struct dlfilter_location *location);
    const uint8_t *(*instruction)(void *context, uint32_t *size);
    const char *(*source_line)(void *context, uint32_t *line);
    const void *(*attr)(void *context);
    int32_t (*read_code)(void *context, uint64_t address, void *bytes, uint32_t count);
    void (*release_location)(void *context, struct dlfilter_location *location);
};

/* Each answers a negative number for an error. A filter function answers 0 to keep the sample, and 1 to drop it. */
typedef int dlfilter_start_function(void **data, void *context);
typedef int dlfilter_stop_function(void *data, void *context);
typedef int dlfilter_filter_function(void *data, const struct dlfilter_sample *sample, void *context);

#endif
