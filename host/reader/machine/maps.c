/* What mapping records do to the kernel's address space, and finding what is mapped at an address. */
#include "machine/maps.h"

static const char kernel_name[] = "[kernel.kallsyms]";

void maps_change(struct machine *machine, struct space *space, struct mapping mapping)
{
    space_map(space, mapping);
    space->generation = ++machine->generation;
}

void maps_identify(const struct machine *machine, const ph_mmap_record *record, struct module *wanted)
{
    if (record->build_id_size) {
        wanted->build_id.size = (uint8_t)record->build_id_size;
        memcpy(wanted->build_id.bytes, record->build_id, record->build_id_size);
        return;
    }
    const struct listed_file *listed = recording_listed_file(machine->recording, wanted->file);
    if (listed)
        wanted->build_id = listed->build_id;
    wanted->has_listed_id = listed;
    if (wanted->kind == MODULE_FILE || wanted->kind == MODULE_JITDUMP)
        wanted->identity =
            (struct file_identity){record->device_major, record->device_minor, record->inode, record->inode_generation};
}

static const struct module *map_kernel(struct machine *machine, const ph_mmap_record *record)
{
    struct module wanted = {.file = record->path, .start = record->start, .end = end_of(record->start, record->length)};
    struct mapping mapping = {wanted.start, wanted.end, 0, NULL};
    if (starts_with(record->path, kernel_name)) {
        /* The name goes on with that of a symbol, whose address stands in place of the file offset. */
        wanted.kind = MODULE_KERNEL;
        wanted.file = machine->recording->listed_kernel ?: kernel_name;
        if (record->file_offset && record->path[strlen(kernel_name)]) {
            wanted.anchor_name = record->path + strlen(kernel_name);
            wanted.anchor_address = record->file_offset;
        }
        /* perf could not read the kernel's addresses. */
        if (!wanted.start && !wanted.end)
            mapping.end = wanted.end = UINT64_MAX;
    } else if (record->path[0] == '/' || record->path[0] == '[') {
        wanted.kind = MODULE_KERNEL_MODULE;
        /* perf prints a module's path only if it first met the module in the table of build ids. */
        wanted.goes_by_name = !recording_listed_file(machine->recording, record->path);
    } else {
        /* Another view of the kernel's own code, such as x86's entry trampoline. */
        const struct mapping *text = space_find(&machine->kernel, record->file_offset);
        if (!text)
            return machine->modules.by_id.items[PH_UNKNOWN];
        mapping.module = text->module;
        mapping.bias = record->file_offset - record->start;
    }
    if (!mapping.module) {
        maps_identify(machine, record, &wanted);
        mapping.module = modules_intern(&machine->modules, &wanted);
    }
    maps_change(machine, &machine->kernel, mapping);
    return mapping.module;
}

/* perf leaves out the rest of a process's mappings when reading them takes too long. */
static void report_timeout(const struct machine *machine)
{
    account_report(machine->recording->account, &(struct gap){GAP_MAPS_TIMED_OUT});
}

struct mapping machine_mmap(struct machine *machine, ph_mmap_record *record)
{
    enum { MISC_PROC_MAP_TIMEOUT = 1 << 12 };
    const unsigned mode = record->origin->mode;
    struct mapping covered = {0};
    if (record->origin->misc & MISC_PROC_MAP_TIMEOUT)
        report_timeout(machine);
    /* `perf inject -B` calls a mapping a guest's if it first meets it below a sample in the kernel. */
    machine->has_guest |= mode == PH_MODE_GUEST_KERNEL;
    if (mode == PH_MODE_KERNEL)
        record->module = map_kernel(machine, record)->view.id;
    else if (!machine->has_guest || (mode != PH_MODE_GUEST_KERNEL && mode != PH_MODE_GUEST_USER))
        record->module = maps_add_user(machine, record, &covered)->view.id;
    return covered;
}

void machine_kernel_symbol(struct machine *machine, uint64_t start, uint64_t length, const char *name)
{
    const struct mapping *there = space_find(&machine->kernel, start);
    /* Code inside the kernel or a module keeps the names that it has. */
    if (there && there->module->kind != MODULE_KERNEL_SYMBOL && there->end != UINT64_MAX)
        return;
    struct mapping mapping = {start, end_of(start, length), 0, NULL};
    if (name)
        mapping.module = modules_intern(
            &machine->modules,
            &(struct module){.kind = MODULE_KERNEL_SYMBOL, .file = name, .start = start, .end = mapping.end});
    maps_change(machine, &machine->kernel, mapping);
}

/* perf records the kernel from address 0 when it cannot read where it starts. That does not make a stray user address
 * the kernel's. */
static const struct mapping *find_in_upper_half(const struct space *kernel, uint64_t address)
{
    const struct mapping *mapping = space_find(kernel, address);
    return mapping && address <= INT64_MAX && mapping->end > INT64_MAX ? NULL : mapping;
}

const struct mapping *machine_find_mapping(const struct machine *machine, const struct thread *thread, unsigned mode,
                                           uint64_t address)
{
    switch (mode) {
    case PH_MODE_KERNEL:
        return space_find(&machine->kernel, address);
    case PH_MODE_USER:
        return space_find(&thread->process->space, address);
    case PH_MODE_UNKNOWN:
        return space_find(&thread->process->space, address) ?: find_in_upper_half(&machine->kernel, address);
    default:
        return NULL;
    }
}
