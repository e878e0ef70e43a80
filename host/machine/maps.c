/* What mapping records do to the machine, and finding what is mapped at an address. */
#include <ctype.h>
#include <sys/mman.h>

#include "machine/machine.h"
#include "util/os/files.h"

/* The value of MAP_HUGETLB on the architectures that perf records most. */
enum { HUGE_PAGES_FLAG = 0x40000 };

static const char kernel_name[] = "[kernel.kallsyms]";

static uint64_t end_of(uint64_t start, uint64_t length)
{
    return length > UINT64_MAX - start ? UINT64_MAX : start + length;
}

static void change_space(struct machine *machine, struct space *space, struct mapping mapping)
{
    space_map(space, mapping);
    space->generation = ++machine->generation;
}

static struct build_id build_id_of(const struct machine *machine, const ph_mmap_record *record, const char *path)
{
    struct build_id id = {.size = (uint8_t)record->build_id_size};
    if (id.size) {
        memcpy(id.bytes, record->build_id, id.size);
        return id;
    }
    const struct listed_file *listed = recording_listed_file(machine->recording, path);
    return listed ? listed->build_id : id;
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
        wanted.build_id = build_id_of(machine, record, wanted.file);
        mapping.module = modules_intern(&machine->modules, &wanted);
    }
    change_space(machine, &machine->kernel, mapping);
    return mapping.module;
}

/* Whether a file's name is `prefix`, then a digit and anything, then `suffix`. */
static bool is_numbered(const char *path, const char *prefix, const char *suffix)
{
    const char *name = base_name(path);
    return starts_with(name, prefix) && isdigit((unsigned char)name[strlen(prefix)]) && ends_with(name, suffix);
}

static enum module_kind user_module_kind(const ph_mmap_record *record)
{
    static const char *const without_file[] = {"//anon", "/dev/zero", "/anon_hugepage", "[stack",
                                               "/SYSV",  "[heap]",    "[anon:"};
    bool anonymous = record->map_flags & HUGE_PAGES_FLAG;
    for (size_t at = 0; at < LENGTH_OF(without_file); at++)
        anonymous |= starts_with(record->path, without_file[at]);
    if (anonymous)
        return record->protection & PROT_EXEC ? MODULE_PERF_MAP : MODULE_ANONYMOUS;
    if (strcmp(record->path, "[vdso]") == 0)
        return MODULE_VDSO;
    return is_numbered(record->path, "jit-", ".dump") ? MODULE_JITDUMP : MODULE_FILE;
}

static const struct module *map_user(struct machine *machine, const ph_mmap_record *record)
{
    const struct thread *thread = machine_thread(machine, record->pid, record->tid);
    struct module wanted = {.kind = user_module_kind(record), .file = record->path, .pid = record->pid};
    AUTO_FREE char *perf_map = wanted.kind == MODULE_PERF_MAP ? must_format("/tmp/perf-%d.map", record->pid) : NULL;
    if (perf_map)
        wanted.file = perf_map;
    /* perf tells the vdso of a 32-bit process on a 64-bit machine by its name. */
    if (wanted.kind == MODULE_VDSO && record->start <= UINT32_MAX && strstr(machine->recording->view.arch, "64"))
        wanted.file = "[vdso32]";
    if (!perf_map)
        wanted.build_id = build_id_of(machine, record, wanted.file);

    struct mapping mapping = {record->start, end_of(record->start, record->length), 0,
                              modules_intern(&machine->modules, &wanted)};
    if (module_has_file_offsets(mapping.module))
        mapping.bias = (wanted.kind == MODULE_VDSO ? 0 : record->file_offset) - record->start;
    change_space(machine, &thread->process->space, mapping);
    /* What `perf inject --jit` made must outlast a later mapping of the memory around it. */
    if (is_numbered(record->path, "jitted-", ".so"))
        machine_jit_code(machine, record->pid, mapping);
    return mapping.module;
}

void machine_mmap(struct machine *machine, ph_mmap_record *record)
{
    const unsigned mode = record->origin->mode;
    if (mode != PH_MODE_GUEST_KERNEL && mode != PH_MODE_GUEST_USER)
        record->module = (mode == PH_MODE_KERNEL ? map_kernel : map_user)(machine, record)->view.id;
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
    change_space(machine, &machine->kernel, mapping);
}

void machine_jit_code(struct machine *machine, int32_t pid, struct mapping mapping)
{
    struct space *space = &machine_thread(machine, pid, pid)->process->space;
    space_map_jit_code(space, mapping);
    space->generation = ++machine->generation;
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
