/* What mapping records, forks and execs do to the address space of a process. */
#include <ctype.h>
#include <sys/mman.h>

#include "machine/maps.h"
#include "util/os/files.h"

/* The value of MAP_HUGETLB on the architectures that perf records most. */
enum { HUGE_PAGES_FLAG = 0x40000, HUGE_PAGE_SIZE = 2 << 20 };

/* Whether a file's name is `prefix`, then a digit and anything, then `suffix`. */
static bool is_numbered(const char *name, const char *prefix, const char *suffix)
{
    return starts_with(name, prefix) && isdigit((unsigned char)name[strlen(prefix)]) && ends_with(name, suffix);
}

static bool is_anonymous(const ph_mmap_record *record)
{
    static const char *const without_file[] = {"//anon", "/dev/zero", "/anon_hugepage", "[stack",
                                               "/SYSV",  "[heap]",    "[anon:",         "[anon_shmem:"};
    /* `perf inject -B` gives anonymous code the path of its perf map. */
    bool anonymous = record->map_flags & HUGE_PAGES_FLAG || is_numbered(record->path, "/tmp/perf-", ".map");
    for (size_t at = 0; at < LENGTH_OF(without_file); at++)
        anonymous |= starts_with(record->path, without_file[at]);
    return anonymous;
}

static enum module_kind kind_of(const ph_mmap_record *record, const char *name)
{
    if (is_anonymous(record))
        return record->protection & PROT_EXEC ? MODULE_PERF_MAP : MODULE_ANONYMOUS;
    /* `perf inject` gives it the path of a copy that perf has since removed. */
    if (strcmp(record->path, "[vdso]") == 0 || starts_with(record->path, "/tmp/perf-vdso.so-"))
        return MODULE_VDSO;
    return is_numbered(name, "jit-", ".dump") ? MODULE_JITDUMP : MODULE_FILE;
}

/* A runtime that may not have memory both writable and executable maps one file twice, as shared memory. Programs and
 * libraries are mapped privately. */
static bool is_double_mapping(const ph_mmap_record *record, const struct module *wanted, const char *name)
{
    return wanted->kind == MODULE_FILE && record->protection & PROT_EXEC && record->map_flags & MAP_SHARED &&
           wanted->build_id.size == 0 && !strstr(name, ".so");
}

static const struct module *perf_map_of(struct machine *machine, int32_t pid, const struct module *inherited)
{
    AUTO_FREE char *path = must_format("/tmp/perf-%d.map", pid);
    return modules_intern(
        &machine->modules,
        &(struct module){
            .kind = MODULE_PERF_MAP, .file = path, .pid = pid, .may_hold_jit_code = true, .inherited = inherited});
}

/* A 32-bit process has its vdso above a sixth of its address space. `perf inject --aslr` packs the mappings of any
 * process below that, and then only its dynamic linker, which is mapped first, can tell. */
static void learn_word_size(struct machine *machine, struct process *process, const ph_mmap_record *record,
                            enum module_kind kind, const char *name)
{
    enum { LOWEST_32_BIT_VDSO = 0x2a000000 };
    static const char *const linkers[] = {"ld-linux.so.2", "ld-linux.so.3", "ld-linux-armhf.so.3", "ld-musl-i386.so.1",
                                          "ld-musl-armhf.so.1"};
    if (record->start > UINT32_MAX) {
        process->is_32_bit = false;
        return;
    }
    bool is_sign = kind == MODULE_VDSO && record->start >= LOWEST_32_BIT_VDSO;
    for (size_t at = 0; at < LENGTH_OF(linkers); at++)
        is_sign |= strcmp(name, linkers[at]) == 0;
    process->is_32_bit |= is_sign && strstr(machine->recording->view.arch, "64");
    machine->has_32_bit_process |= process->is_32_bit;
}

/* The file's code that new anonymous memory may be a copy of. No record tells of an unmapping, so a library may be long
 * gone: it counts only if the memory has the shape of its code, or of huge pages inside that. */
static struct mapping code_under(const struct process *process, struct mapping memory, bool is_huge)
{
    struct mapping code = process->program;
    if (!code.module || code.end <= memory.start || code.start >= memory.end) {
        const struct mapping *under = space_find(&process->space, memory.start);
        if (!under || under->module->kind != MODULE_FILE || !under->module->first_code.end || under->end < memory.end ||
            !(is_huge || (under->start == memory.start && under->end == memory.end)))
            return (struct mapping){0};
        code = *under;
    }
    code.start = MAX(code.start, memory.start);
    code.end = MIN(code.end, memory.end);
    return code;
}

static const struct module *map_jit_memory(struct machine *machine, struct process *process,
                                           const ph_mmap_record *record, struct mapping *covered)
{
    if (!process->perf_map)
        process->perf_map = perf_map_of(machine, record->pid, NULL);
    const struct mapping memory = {record->start, end_of(record->start, record->length), 0, process->perf_map};
    const bool is_huge = (memory.start | memory.end) % HUGE_PAGE_SIZE == 0;
    const struct mapping code = code_under(process, memory, is_huge);
    maps_change(machine, &process->space, memory);
    if (code.module && is_huge)
        maps_change(machine, &process->space, code);
    else
        *covered = code;
    return memory.module;
}

/* In a process that moved its code before the recording began, that is a gap between two parts of the file. */
static void close_gap_before(const struct process *process, struct mapping *mapping)
{
    const struct mapping *gap = space_find(&process->space, mapping->start - 1);
    if (!gap || gap->module != process->perf_map || gap->end != mapping->start)
        return;
    const struct mapping *before = space_find(&process->space, gap->start - 1);
    if (before && before->module == mapping->module && before->bias == mapping->bias)
        mapping->start = before->start;
}

static void note_code(struct process *process, struct module *module, const ph_mmap_record *record,
                      struct mapping *mapping)
{
    if (!module->first_code.end) {
        module->first_code.start = mapping->start;
        module->first_code.end = mapping->end;
        module->first_code.offset = record->file_offset;
        module->first_code.time = record->origin->time;
        module->code_offset = record->file_offset;
    }
    module->code_offset = MIN(module->code_offset, record->file_offset);
    module->last_code_offset = MAX(module->last_code_offset, record->file_offset);
    if (module->kind != MODULE_FILE)
        return;
    if (process->perf_map)
        close_gap_before(process, mapping);
    if (!process->program.module)
        process->program = *mapping;
}

/* A module has one layout. Code from elsewhere in its file is another module if that is a further library in a zip
 * file, or a program that was patched between two runs and kept its build id. */
static bool has_other_layout(const struct process *process, const struct module *module, const ph_mmap_record *record)
{
    const uint64_t offset = record->file_offset - module->first_code.offset;
    if (module->kind != MODULE_FILE || !(record->protection & PROT_EXEC) || !module->first_code.end || !offset ||
        module->may_hold_jit_code)
        return false;
    if (!process->program.module)
        return true;
    const char *name = module->view.name;
    const bool is_elf = module->build_id.size > 0 || strstr(name, ".so") || module == process->program.module;
    return offset >= module->first_code.end - module->first_code.start &&
           (!is_elf || ends_with(name, ".apk") || ends_with(name, ".zip"));
}

const struct module *maps_add_user(struct machine *machine, const ph_mmap_record *record, struct mapping *covered)
{
    struct process *process = machine_thread(machine, record->pid, record->tid)->process;
    const char *name = base_name(record->path);
    struct module wanted = {.kind = kind_of(record, name), .file = record->path, .pid = record->pid};
    learn_word_size(machine, process, record, wanted.kind, name);
    /* perf's name for it. */
    if (wanted.kind == MODULE_VDSO)
        wanted.file = process->is_32_bit ? "[vdso32]" : "[vdso]";
    maps_identify(machine, record, &wanted);
    if (wanted.kind == MODULE_PERF_MAP || is_double_mapping(record, &wanted, name))
        return map_jit_memory(machine, process, record, covered);

    /* .NET describes the code that it compiled ahead of time as it does the rest. */
    wanted.may_hold_jit_code =
        wanted.kind == MODULE_ANONYMOUS || starts_with(name, "memfd:") || ends_with(name, ".dll");
    wanted.is_injected = is_numbered(name, "jitted-", ".so");
    struct module *module = modules_intern(&machine->modules, &wanted);
    if (has_other_layout(process, module, record)) {
        wanted.start = record->file_offset + 1;
        module = modules_intern(&machine->modules, &wanted);
    }
    struct mapping mapping = {record->start, end_of(record->start, record->length), 0, module};
    if (module_has_file_offsets(module))
        mapping.bias = (wanted.kind == MODULE_VDSO ? 0 : record->file_offset) - record->start;
    if (record->protection & PROT_EXEC)
        note_code(process, module, record, &mapping);
    maps_change(machine, &process->space, mapping);
    /* What `perf inject --jit` made must outlast a later mapping of the memory around it. */
    if (module->is_injected)
        machine_jit_code(machine, record->pid, mapping);
    return module;
}

void machine_restore_code(struct machine *machine, const struct thread *thread, struct mapping covered)
{
    maps_change(machine, &thread->process->space, covered);
}

void machine_jit_code(struct machine *machine, int32_t pid, struct mapping mapping)
{
    struct space *space = &machine_thread(machine, pid, pid)->process->space;
    space_map_jit_code(space, mapping);
    space->generation = ++machine->generation;
}

void maps_inherit(struct machine *machine, const struct thread *child, const struct process *parent)
{
    struct process *process = child->process;
    space_copy(&process->space, &parent->space);
    process->program = parent->program;
    process->is_32_bit = parent->is_32_bit;
    if (!parent->perf_map)
        return;
    /* From here on each compiles its own code at the same addresses, and lists it in its own map. */
    process->perf_map = perf_map_of(machine, child->view.pid, parent->perf_map);
    space_replace_module(&process->space, parent->perf_map, process->perf_map);
    process->space.generation = ++machine->generation;
}

/* The old mappings stay until they are covered: samples inside the exec still have the old program's addresses. */
void maps_start_program(struct machine *machine, struct process *process)
{
    process->program = (struct mapping){0};
    process->perf_map = NULL;
    process->is_32_bit = false;
    if (process->space.jit_code) {
        space_forget_jit_code(&process->space);
        process->space.generation = ++machine->generation;
    }
}
