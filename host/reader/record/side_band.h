/* Parsing the records that are not samples. `body` comes from origin_parse. Each function fills in all but the ids,
 * and returns false when the record is shorter than its fields. */
#ifndef PERFHOST_RECORD_SIDE_BAND_H
#define PERFHOST_RECORD_SIDE_BAND_H

#include "input/format.h"

bool parse_comm(struct cursor body, const ph_sample *origin, ph_comm_record *record, const char **name);
bool parse_task(struct cursor body, const ph_sample *origin, ph_task_record *record);
bool parse_mmap(uint32_t type, struct cursor body, const ph_sample *origin, ph_mmap_record *record);
bool parse_switch(uint32_t type, struct cursor body, const ph_sample *origin, ph_switch_record *record);
bool parse_lost(uint32_t type, struct cursor body, const ph_sample *origin, ph_lost_record *record);
bool parse_throttle(uint32_t type, struct cursor body, const ph_sample *origin, ph_throttle_record *record);

struct kernel_symbol_record {
    uint64_t start;
    uint32_t length;
    /* NULL when the function was removed. */
    const char *name;
};

bool parse_kernel_symbol(struct cursor body, struct kernel_symbol_record *record);

/* An AUXTRACE record, which is perf's own and so in the writer's byte order. It leaves `kind` unknown. */
bool parse_aux(struct cursor body, struct bytes payload, ph_aux_record *record);

#endif
