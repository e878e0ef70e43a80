#include "record/side_band.h"

#include <sys/mman.h>

enum { KSYMBOL_UNREGISTER = 1 };

bool parse_comm(struct cursor body, const ph_sample *origin, ph_comm_record *record, const char **name)
{
    *record = (ph_comm_record){sizeof *record, origin->misc & MISC_COMM_EXEC ? PH_COMM_EXEC : 0, .origin = origin};
    record->pid = cursor_i32(&body);
    record->tid = cursor_i32(&body);
    *name = cursor_string(&body);
    return !body.overran;
}

bool parse_task(struct cursor body, const ph_sample *origin, ph_task_record *record)
{
    *record = (ph_task_record){.size = sizeof *record, .origin = origin};
    record->pid = cursor_i32(&body);
    record->parent_pid = cursor_i32(&body);
    record->tid = cursor_i32(&body);
    record->parent_tid = cursor_i32(&body);
    record->time = cursor_u64(&body);
    return !body.overran;
}

static void parse_file_identity(struct cursor *body, uint16_t misc, ph_mmap_record *record)
{
    if (misc & MISC_MMAP_BUILD_ID) {
        const uint8_t size = cursor_u8(body);
        cursor_bytes(body, 3);
        record->build_id = cursor_bytes(body, BUILD_ID_CAPACITY);
        record->build_id_size = MIN(size, BUILD_ID_CAPACITY);
    } else {
        record->device_major = cursor_u32(body);
        record->device_minor = cursor_u32(body);
        record->inode = cursor_u64(body);
        record->inode_generation = cursor_u64(body);
    }
}

bool parse_mmap(uint32_t type, struct cursor body, const ph_sample *origin, ph_mmap_record *record)
{
    const bool is_data = origin->misc & MISC_MMAP_DATA;
    *record = (ph_mmap_record){sizeof *record, is_data ? PH_MMAP_DATA : 0, .origin = origin};
    record->pid = cursor_i32(&body);
    record->tid = cursor_i32(&body);
    record->start = cursor_u64(&body);
    record->length = cursor_u64(&body);
    record->file_offset = cursor_u64(&body);
    record->protection = is_data ? 0 : PROT_EXEC;
    if (type == RECORD_MMAP2) {
        record->flags |= PH_MMAP_DETAILED;
        parse_file_identity(&body, origin->misc, record);
        record->protection = cursor_u32(&body);
        record->map_flags = cursor_u32(&body);
    }
    record->path = cursor_string(&body);
    return !body.overran;
}

bool parse_switch(uint32_t type, struct cursor body, const ph_sample *origin, ph_switch_record *record)
{
    const uint32_t flags = (origin->misc & MISC_SWITCH_OUT ? PH_SWITCH_OUT : 0) |
                           (origin->misc & MISC_SWITCH_PREEMPTED ? PH_SWITCH_PREEMPTED : 0);
    *record = (ph_switch_record){sizeof *record, flags, origin, -1, -1};
    if (type == RECORD_SWITCH_CPU_WIDE) {
        record->flags |= PH_SWITCH_CPU_WIDE;
        record->other_pid = cursor_i32(&body);
        record->other_tid = cursor_i32(&body);
    }
    return !body.overran;
}

bool parse_lost(uint32_t type, struct cursor body, const ph_sample *origin, ph_lost_record *record)
{
    *record = (ph_lost_record){sizeof *record, type == RECORD_LOST_SAMPLES ? PH_LOST_SAMPLES : 0, .origin = origin};
    record->id = type == RECORD_LOST ? cursor_u64(&body) : origin->id;
    record->count = cursor_u64(&body);
    return !body.overran;
}

bool parse_throttle(uint32_t type, struct cursor body, const ph_sample *origin, ph_throttle_record *record)
{
    *record = (ph_throttle_record){sizeof *record, type == RECORD_UNTHROTTLE ? PH_THROTTLE_ENDED : 0, .origin = origin};
    record->time = cursor_u64(&body);
    record->id = cursor_u64(&body);
    record->stream_id = cursor_u64(&body);
    return !body.overran;
}

bool parse_kernel_symbol(struct cursor body, struct kernel_symbol_record *record)
{
    record->start = cursor_u64(&body);
    record->length = cursor_u32(&body);
    cursor_u16(&body);
    const uint16_t flags = cursor_u16(&body);
    const char *name = cursor_string(&body);
    record->name = flags & KSYMBOL_UNREGISTER ? NULL : name;
    return !body.overran;
}

bool parse_aux(struct cursor body, struct bytes payload, ph_aux_record *record)
{
    *record = (ph_aux_record){.size = sizeof *record, .data = payload.data, .data_size = payload.size};
    cursor_u64(&body);
    record->offset = cursor_u64(&body);
    record->reference = cursor_u64(&body);
    record->buffer = cursor_u32(&body);
    record->tid = cursor_i32(&body);
    record->cpu = cursor_i32(&body);
    return !body.overran;
}
