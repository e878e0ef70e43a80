/* syscalls: the count, errors and times of each system call, from its entries and exits. */
#include "common/losses.h"
#include "common/table.h"
#include "names.h"
#include "summary.h"

enum {
    LARGEST_ERRNO = 4095,
    /* sigreturn leaves with this number, and with the result of the code that the signal interrupted. */
    NO_NUMBER = -1,
};

/* The call that a thread is in. */
struct pending {
    bool inside;
    uint32_t row;
    int64_t number;
    uint64_t since;
    uint64_t losses_before;
};

struct syscalls {
    bool by_process;
    bool by_comm;
    const struct syscall_names *names;
    PH_TABLE(struct pending) by_thread;
    /* The summary's row for each `struct caller`. */
    ph_dictionary callers;
    PH_TABLE(uint32_t) rows;
    /* How often events have been lost so far. An entry and an exit with a loss between them may not be a pair. */
    uint64_t losses;
    struct summary summary;
};

struct caller {
    int64_t number;
    int32_t pid;
    ph_comm_id comm;
};

static uint32_t row_of(struct syscalls *self, const ph_sample *sample, ph_host *host, int64_t number)
{
    struct caller caller = {number, self->by_process ? sample->pid : 0, self->by_comm ? sample->comm : 0};
    if (self->by_process)
        caller.comm = host->thread(host, host->thread(host, sample->thread)->process)->comm;
    const uint32_t id = ph_dictionary_id(host, &self->callers, &caller, sizeof caller);
    if (id < self->rows.count)
        return self->rows.rows[id];

    char unnamed[sizeof "syscall_" + PH_NUMBER_SIZE];
    snprintf(unnamed, sizeof unnamed, "syscall_%" PRId64, number);
    const char *name = syscall_name(self->names, number);
    const char *comm = self->by_process || self->by_comm ? host->comm_name(host, caller.comm) : "";
    return *PH_APPEND(host, &self->rows) = summary_row(host, &self->summary, *name ? name : unnamed, caller.pid, comm);
}

PH_HANDLER(on_enter, struct syscalls *self, const ph_sample *sample, ph_host *host, int64_t id)
{
    const uint32_t row = row_of(self, sample, host, id);
    self->summary.figures.rows[row].count++;
    *PH_ROW(host, &self->by_thread, sample->thread) = (struct pending){true, row, id, sample->time, self->losses};
    return PH_CONTINUE;
}

PH_HANDLER(on_leave, struct syscalls *self, const ph_sample *sample, ph_host *host, int64_t id, int64_t ret)
{
    struct pending *call = PH_ROW(host, &self->by_thread, sample->thread);
    if (call->inside && (id == call->number || id == NO_NUMBER) && call->losses_before == self->losses &&
        sample->time >= call->since) {
        self->summary.figures.rows[call->row].errors += id == call->number && ret < 0 && ret >= -LARGEST_ERRNO;
        summary_add_duration(host, &self->summary, call->row, sample->time - call->since);
    }
    call->inside = false;
    return PH_CONTINUE;
}

static ph_status on_lost(struct syscalls *self, const ph_lost_record *record, ph_host *host)
{
    self->losses++;
    return PH_CONTINUE;
}

static ph_status configure(struct syscalls *self, ph_host *host)
{
    self->by_process = ph_option_is(host, "by", "process");
    self->by_comm = ph_option_is(host, "by", "comm");
    PH_TRY(PH_ADD_HANDLER(host, "raw_syscalls:sys_enter", on_enter));
    return PH_ADD_OPTIONAL_HANDLER(host, "raw_syscalls:sys_exit", on_leave);
}

static ph_status begin(struct syscalls *self, ph_host *host)
{
    const char *arch = ph_option_text(host, "arch");
    arch = arch ? arch : host->recording(host)->arch;
    self->names = syscall_names_for(arch);
    if (!self->names)
        ph_note(host, "the calls of the architecture '%s' are shown by number. Choose their names with --arch.", arch);
    return PH_CONTINUE;
}

static ph_status save(struct syscalls *self, ph_host *host)
{
    self->summary.lost += events_lost(host);
    summary_save(host, &self->summary);
    return PH_CONTINUE;
}

static ph_status merge(struct syscalls *self, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host)
{
    ph_reader reader = ph_reader_of(data, size);
    summary_merge(host, &self->summary, &reader);
    return ph_reader_finish(host, &reader);
}

static ph_status end(struct syscalls *self, ph_host *host)
{
    summary_print(host, &self->summary, self->by_process, self->by_process || self->by_comm);
    note_losses(host, self->summary.lost + events_lost(host));
    return PH_CONTINUE;
}

PH_PLUGIN(struct syscalls, .name = "syscalls", .summary = "The count, errors and times of each system call",
          .description = "Record with: perf record -e raw_syscalls:sys_enter,raw_syscalls:sys_exit",
          .options = PH_OPTIONS(
              PH_CHOICE("by", "call|process|comm", "Split each call's row by process, or by thread name",
                        .default_value = "call", .flags = PH_OPTION_SHAPES_STATE),
              PH_CHOICE("arch", "x86_64|i386|arm64|arm", "Name the calls as here, such as for a 32-bit program"),
              TABLE_FORMAT_OPTION),
          .needs = PH_FIELD_TID, .wants = PH_FIELD_TIME, .state_version = 1, .configure = configure, .begin = begin,
          .lost = on_lost, .save = save, .merge = merge, .end = end);
