/* The lines of the --show-*-events flags, and those of a trace that cannot be decoded. */
#include <sys/mman.h>

#include "attrs.h"
#include "columns.h"
#include "reader.h"
#include "script.h"

enum {
    RECORD_NAMESPACES = 16,
    RECORD_KSYMBOL = 17,
    RECORD_BPF_EVENT = 18,
    RECORD_CGROUP = 19,
    RECORD_TEXT_POKE = 20,
    RECORD_FINISHED_ROUND = 68,
};

enum { SHOWN_FROM_RAW = SHOW_NAMESPACES | SHOW_CGROUPS | SHOW_BPF | SHOW_TEXT_POKES | SHOW_ROUNDS };

/* The thread that a record is about, which need not be the one that wrote it. */
struct subject {
    int32_t pid;
    int32_t tid;
    /* For a recording whose records have no sample id. */
    uint64_t time;
    const char *misc_letters;
};

static struct subject writer_of(const ph_sample *origin)
{
    return (struct subject){.pid = origin->pid, .tid = origin->tid};
}

static ph_status start_line(struct script *self, const ph_sample *origin, struct subject subject, ph_host *host)
{
    PH_TRY(adopt_new_events(self, host));
    if (origin->event >= self->styles.count)
        return PH_CONTINUE;
    const struct event_style *style = &self->styles.rows[origin->event];
    const bool has_sample_id = attr_has_sample_ids(style->event->attr);
    struct lead lead = {
        .flush_left = style->selection->fields & FIELD_IP && style->has_call_graph,
        .pid = has_sample_id ? origin->pid : subject.pid,
        .tid = has_sample_id ? origin->tid : subject.tid,
        .cpu = has_sample_id ? origin->cpu : 0,
        .time = has_sample_id ? printed_time(origin) : subject.time,
        .misc = origin->misc,
        .misc_letters = subject.misc_letters,
    };
    char unnamed[COLUMN_ROOM] = ":";
    ph_thread_id thread;
    if (subject.tid != -1 && host->find_thread(host, subject.tid, &thread))
        lead.comm = comm_text(&self->leads, host->thread(host, thread)->comm, host);

    else
        lead.comm = (struct name){unnamed, (size_t)(ph_format_signed(unnamed + 1, subject.tid) - unnamed)};
    lead.comm_is_fleeting = lead.comm.text == unnamed;
    print_lead(&self->leads, style->selection->fields, &lead, host);
    return PH_CONTINUE;
}

ph_status on_comm(struct script *self, const ph_comm_record *record, ph_host *host)
{
    if (!(self->shown & SHOW_TASKS))
        return PH_UNSUBSCRIBE;
    const bool is_exec = record->flags & PH_COMM_EXEC;
    PH_TRY(start_line(self, record->origin, (struct subject){record->pid, record->tid, 0, is_exec ? "E" : NULL}, host));
    ph_printf(host, "PERF_RECORD_COMM%s: %s:%d/%d\n", is_exec ? " exec" : "", host->comm_name(host, record->comm),
              record->pid, record->tid);
    return PH_CONTINUE;
}

static ph_status print_task(struct script *self, const char *name, const ph_task_record *record, ph_host *host)
{
    if (!(self->shown & SHOW_TASKS))
        return PH_UNSUBSCRIBE;
    PH_TRY(start_line(self, record->origin, (struct subject){record->pid, record->tid, record->time, NULL}, host));
    ph_printf(host, "PERF_RECORD_%s(%d:%d):(%d:%d)\n", name, record->pid, record->tid, record->parent_pid,
              record->parent_tid);
    return PH_CONTINUE;
}

ph_status on_fork(struct script *self, const ph_task_record *record, ph_host *host)
{
    return print_task(self, "FORK", record, host);
}

ph_status on_exit_record(struct script *self, const ph_task_record *record, ph_host *host)
{
    return print_task(self, "EXIT", record, host);
}

static void print_mapping_details(const ph_mmap_record *record, ph_host *host)
{
    if (record->build_id) {
        ph_print(host, " <");
        for (uint32_t i = 0; i < record->build_id_size; i++)
            ph_printf(host, "%02x", record->build_id[i]);
        ph_print(host, ">");
    } else {
        ph_printf(host, " %02x:%02x %" PRIu64 " %" PRIu64, record->device_major, record->device_minor, record->inode,
                  record->inode_generation);
    }
    ph_printf(host, "]: %c%c%c%c", record->protection & PROT_READ ? 'r' : '-',
              record->protection & PROT_WRITE ? 'w' : '-', record->protection & PROT_EXEC ? 'x' : '-',
              record->map_flags & MAP_SHARED ? 's' : 'p');
}

ph_status on_mmap(struct script *self, const ph_mmap_record *record, ph_host *host)
{
    places_note_mapping(&self->places, record, host);
    if (!(self->shown & SHOW_MMAPS))
        return PH_CONTINUE;
    const bool is_data = record->flags & PH_MMAP_DATA;
    const bool is_detailed = record->flags & PH_MMAP_DETAILED;
    PH_TRY(start_line(self, record->origin, (struct subject){record->pid, record->tid, 0, is_data ? "M" : NULL}, host));
    ph_printf(host, "PERF_RECORD_MMAP%s %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, is_detailed ? "2" : "",
              record->pid, record->tid, record->start, record->length, record->file_offset);
    if (is_detailed)
        print_mapping_details(record, host);
    else
        ph_print(host, is_data ? "]: r" : "]: x");
    ph_printf(host, " %s\n", record->path);
    return PH_CONTINUE;
}

/* Of the task that a switch names. It is the same in every dialect. */
enum { OTHER_ID_WIDTH = 5 };

ph_status on_switch(struct script *self, const ph_switch_record *record, ph_host *host)
{
    if (!(self->shown & SHOW_SWITCHES))
        return PH_UNSUBSCRIBE;
    const bool is_out = record->flags & PH_SWITCH_OUT;
    const bool is_preempted = is_out && record->flags & PH_SWITCH_PREEMPTED;
    const bool is_cpu_wide = record->flags & PH_SWITCH_CPU_WIDE;
    struct subject subject = writer_of(record->origin);
    subject.misc_letters = is_preempted ? "Sp" : is_out ? "S" : NULL;
    PH_TRY(start_line(self, record->origin, subject, host));
    ph_print(host, is_cpu_wide ? "PERF_RECORD_SWITCH_CPU_WIDE " : "PERF_RECORD_SWITCH ");
    ph_print(host, is_preempted ? "OUT preempt" : is_out ? "OUT        " : "IN         ");
    if (is_cpu_wide) {
        ph_print(host, is_out ? "  next pid/tid: " : "  prev pid/tid: ");
        ph_commit(host,
                  put_id_pair(ph_room(host, 2 * COLUMN_ROOM), record->other_pid, record->other_tid, OTHER_ID_WIDTH));
    }
    ph_print_char(host, '\n');
    return PH_CONTINUE;
}

ph_status on_lost(struct script *self, const ph_lost_record *record, ph_host *host)
{
    if (!(self->shown & SHOW_LOST))
        return PH_UNSUBSCRIBE;
    if (record->flags & PH_LOST_SAMPLES)
        return PH_CONTINUE;
    PH_TRY(start_line(self, record->origin, writer_of(record->origin), host));
    ph_printf(host, "PERF_RECORD_LOST lost %" PRIu64 "\n", record->count);
    return PH_CONTINUE;
}

ph_status on_decode_error(struct script *self, const ph_decode_error *error, ph_host *host)
{
    const ph_sample *origin = error->origin;
    ph_printf(host, " instruction trace error type 1 time %" PRIu64, (uint64_t)(origin->time / NANOSECONDS_PER_SECOND));
    if (origin->time)
        ph_printf(host, ".%09" PRIu64, (uint64_t)(origin->time % NANOSECONDS_PER_SECOND));
    ph_printf(host, " cpu %d pid %d tid %d ip %#" PRIx64 " code %u: %s\n", origin->cpu, origin->pid, origin->tid,
              origin->ip, error->code, error->message);
    return PH_CONTINUE;
}

static void print_namespaces(struct script *self, struct reader *in, ph_host *host)
{
    static const char *const names[] = {"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"};
    enum { PER_LINE = 4, ENTRY_SIZE = 16 };
    const int32_t pid = (int32_t)read_u32(in);
    const int32_t tid = (int32_t)read_u32(in);
    const uint64_t stated = read_u64(in);
    const uint32_t count = (uint32_t)(stated < in->left / ENTRY_SIZE ? stated : in->left / ENTRY_SIZE);
    ph_printf(host, "PERF_RECORD_NAMESPACES %d/%d - nr_namespaces: %u\n\t\t[", pid, tid, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t device = read_u64(in);
        const uint64_t inode = read_u64(in);
        ph_printf(host, "%s%u/%s: %" PRIu64 "/%#" PRIx64 "%s", i && i % PER_LINE == 0 ? "\n\t\t " : "", i,
                  i < sizeof names / sizeof *names ? names[i] : "UNKNOWN", device, inode, i + 1 < count ? ", " : "]\n");
    }
}

static void print_cgroup(struct script *self, struct reader *in, ph_host *host)
{
    const uint64_t id = read_u64(in);
    const struct word path = word_in(*in);
    ph_printf(host, "PERF_RECORD_CGROUP cgroup: %" PRIu64 " %.*s\n", id, path.length, path.text);
}

static void print_kernel_symbol(struct script *self, struct reader *in, ph_host *host)
{
    const uint64_t address = read_u64(in);
    const uint32_t length = read_u32(in);
    const unsigned type = read_u16(in);
    const unsigned flags = read_u16(in);
    const struct word name = word_in(*in);
    ph_printf(host, "PERF_RECORD_KSYMBOL addr %" PRIx64 " len %u type %u flags 0x%x name %.*s\n", address, length, type,
              flags, name.length, name.text);
}

static void print_bpf_event(struct script *self, struct reader *in, ph_host *host)
{
    const unsigned type = read_u16(in);
    const unsigned flags = read_u16(in);
    ph_printf(host, "PERF_RECORD_BPF_EVENT type %u, flags %u, id %u\n", type, flags, read_u32(in));
}

static void print_poked_bytes(const char *label, struct reader bytes, ph_host *host)
{
    enum { PER_LINE = 16 };
    for (size_t i = 0; i < bytes.left; i++) {
        if (i % PER_LINE == 0)
            ph_printf(host, "            %s bytes:", label);
        ph_printf(host, " %02x%s", bytes.at[i], (i + 1) % PER_LINE == 0 || i + 1 == bytes.left ? "\n" : "");
    }
}

static void print_text_poke(struct script *self, struct reader *in, ph_host *host)
{
    const uint64_t address = read_u64(in);
    const unsigned old_size = read_u16(in);
    const unsigned new_size = read_u16(in);
    const ph_frame_id frame = host->address_frame(host, host->record_origin(host), address);
    ph_printf(host, "PERF_RECORD_TEXT_POKE %" PRIx64 " ", address);
    if (host->frame_perf_symbol(host, frame) != PH_UNKNOWN)
        print_place(&self->places, FORM_IN_BRANCH, FIELD_SYM | FIELD_SYMOFF, frame, host);
    ph_printf(host, " old len %u new len %u\n", old_size, new_size);
    print_poked_bytes("Old", read_part(in, old_size), host);
    print_poked_bytes("New", read_part(in, new_size), host);
}

/* The records that have no typed slot. */
static const struct {
    unsigned shown_by;
    void (*print)(struct script *self, struct reader *in, ph_host *host);
} raw_records[] = {
    [RECORD_NAMESPACES] = {SHOW_NAMESPACES, print_namespaces},
    [RECORD_KSYMBOL] = {SHOW_BPF | SHOW_TEXT_POKES, print_kernel_symbol},
    [RECORD_BPF_EVENT] = {SHOW_BPF, print_bpf_event},
    [RECORD_CGROUP] = {SHOW_CGROUPS, print_cgroup},
    [RECORD_TEXT_POKE] = {SHOW_TEXT_POKES, print_text_poke},
};

ph_status on_raw_record(struct script *self, const uint8_t *data, uint32_t size, ph_host *host)
{
    if (!(self->shown & SHOWN_FROM_RAW))
        return PH_UNSUBSCRIBE;
    struct reader in = {.at = data, .left = size};
    const uint32_t type = read_u32(&in);
    read_part(&in, sizeof(ph_processed_event_header) - sizeof type);
    if (type == RECORD_FINISHED_ROUND && self->shown & SHOW_ROUNDS)
        ph_print(host, "PERF_RECORD_FINISHED_ROUND\n");
    if (type >= sizeof raw_records / sizeof *raw_records || !(self->shown & raw_records[type].shown_by))
        return PH_CONTINUE;
    const ph_sample *origin = host->record_origin(host);
    if (!origin || !host->record_is_kept(host))
        return PH_CONTINUE;
    struct subject subject = writer_of(origin);
    if (type == RECORD_NAMESPACES) {
        struct reader ids = in;
        subject.pid = (int32_t)read_u32(&ids);
        subject.tid = (int32_t)read_u32(&ids);
    }
    PH_TRY(start_line(self, origin, subject, host));
    raw_records[type].print(self, &in, host);
    return PH_CONTINUE;
}
