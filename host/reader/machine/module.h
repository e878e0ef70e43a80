/* The things that were mapped, each with a dense id. */
#ifndef PERFHOST_MACHINE_MODULE_H
#define PERFHOST_MACHINE_MODULE_H

#include "input/recording.h"

/* The kind decides what an address in the module is, and where its names come from. */
enum module_kind {
    /* Module 0. Run-time addresses, and no names. */
    MODULE_NONE,
    /* Addresses are offsets in the file. */
    MODULE_FILE,
    MODULE_VDSO,
    /* A jitdump file: addresses are the offsets at which it holds the code. */
    MODULE_JITDUMP,
    /* The rest have run-time addresses. */
    MODULE_ANONYMOUS,
    /* The memory of one process into which a runtime may compile; its path is /tmp/perf-PID.map. */
    MODULE_PERF_MAP,
    MODULE_KERNEL,
    MODULE_KERNEL_MODULE,
    /* One function that the kernel made, such as a BPF program; the module's name is the function's. */
    MODULE_KERNEL_SYMBOL,
};

/* Which file a mapping record meant, where it has no build id. A part that is unknown is 0. */
struct file_identity {
    uint32_t device_major;
    uint32_t device_minor;
    uint64_t inode;
    /* It tells apart the files that had one inode number in turn. */
    uint64_t generation;
};

/* Its address never changes. */
struct module {
    ph_module view;
    enum module_kind kind;
    /* The path that the recording gives.  */
    const char *file;
    /* Whether `view.path` is the short name. */
    bool goes_by_name;
    /* What the recording says. `view.build_id` points here. */
    struct build_id build_id;
    /* Whether that comes from the table which perf makes at the end, by reading whatever then lies at each path. */
    bool has_listed_id;
    struct file_identity identity;
    /* Whether another file has had this path, so that the table's one build id may be that file's. */
    bool shares_path;
    /* The first process that mapped it: its root folder may hold the file. */
    int32_t pid;
    /* Its first executable mapping. The time is 0 for one that was there before the recording began. */
    struct {
        uint64_t start;
        uint64_t end;
        uint64_t offset;
        uint64_t time;
    } first_code;
    /* The lowest and the highest file offset at which it was mapped executable; 0 until then. */
    uint64_t code_offset;
    uint64_t last_code_offset;
    /* Whether a jitdump may describe code in it, as it may in anonymous memory. */
    bool may_hold_jit_code;
    /* Whether `perf inject --jit` made the file. */
    bool is_injected;
    /* Whether a part of the recording's gaps has counted samples that it has no name for. */
    bool had_nameless_samples;
    /* For a perf map: that of the parent process, which names the code that was compiled before the fork. */
    const struct module *inherited;
    /* For the three kernel kinds: where it was loaded. For a file: what sets it apart from other code of that file. */
    uint64_t start;
    uint64_t end;
    /* For the kernel: a symbol such as "_text" and its address during the recording; NULL and 0 when unknown. */
    const char *anchor_name;
    uint64_t anchor_address;
    const struct modules *table;
};

/* Zero is not a valid table: use modules_init. */
struct modules {
    /* Module 0 stands at the id of one that has been forgotten. */
    ARRAY(struct module *) by_id;
    vacancies vacant;
    struct hash_index index;
    /* From the hash of a path to the latest module there that has an identity. */
    struct number_map latest_at_path;
    /* If set, it is called before a module comes to share its path, which may cost it its file. */
    void (*before_sharing)(void *context, const struct module *module);
    void *sharing_context;
    /* The kernel itself, once it has been mapped. */
    const struct module *kernel;
    struct arena arena;
};

void modules_init(struct modules *modules);
void modules_free(struct modules *modules);

/* The module that has the kind, file, build id, identity, start and inheritance of `wanted`; if it is new, a copy of
 * `wanted`. `wanted->view` is not read. */
struct module *modules_intern(struct modules *modules, const struct module *wanted);

/* Forgets those without a mark, to which nothing may point any more. */
void modules_keep(struct modules *modules, const bool *marks);

/* Marks a module, which may be NULL, and those that it inherits from. */
static inline void module_mark(const struct module *module, bool *marks)
{
    for (; module && !marks[module->view.id]; module = module->inherited)
        marks[module->view.id] = true;
}

static inline bool module_has_file_offsets(const struct module *module)
{
    return module->kind == MODULE_FILE || module->kind == MODULE_VDSO || module->kind == MODULE_JITDUMP;
}

#endif
