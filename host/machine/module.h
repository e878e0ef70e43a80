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
    /* Executable anonymous memory; its path is /tmp/perf-PID.map. */
    MODULE_PERF_MAP,
    MODULE_KERNEL,
    MODULE_KERNEL_MODULE,
    /* One function that the kernel made, such as a BPF program; the module's name is the function's. */
    MODULE_KERNEL_SYMBOL,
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
    /* The first process that mapped it: its root folder may hold the file. */
    int32_t pid;
    /* For the three kernel kinds: where it was loaded. */
    uint64_t start;
    uint64_t end;
    /* For the kernel: a symbol such as "_text" and its address during the recording; NULL and 0 when unknown. */
    const char *anchor_name;
    uint64_t anchor_address;
};

/* Zero is not a valid table: use modules_init. */
struct modules {
    ARRAY(struct module *) by_id;
    struct hash_index index;
    struct arena arena;
};

void modules_init(struct modules *modules);
void modules_free(struct modules *modules);

/* The module that has the kind, file, build id and start of `wanted`; if it is new, a copy of `wanted`.
 * `wanted->view` is not read. */
struct module *modules_intern(struct modules *modules, const struct module *wanted);

static inline bool module_has_file_offsets(const struct module *module)
{
    return module->kind == MODULE_FILE || module->kind == MODULE_VDSO || module->kind == MODULE_JITDUMP;
}

#endif
