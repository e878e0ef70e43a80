#include "machine/module.h"

#include "util/os/files.h"

static uint32_t public_flags(enum module_kind kind)
{
    static const uint32_t flags[] = {
        [MODULE_VDSO] = PH_MODULE_VDSO,
        [MODULE_JITDUMP] = PH_MODULE_JIT,
        [MODULE_ANONYMOUS] = PH_MODULE_ANONYMOUS,
        [MODULE_PERF_MAP] = PH_MODULE_JIT | PH_MODULE_ANONYMOUS,
        [MODULE_KERNEL] = PH_MODULE_KERNEL,
        [MODULE_KERNEL_MODULE] = PH_MODULE_KERNEL,
        [MODULE_KERNEL_SYMBOL] = PH_MODULE_KERNEL,
    };
    return flags[kind];
}

/* perf calls a kernel module by the name that the kernel does: snd-pcm.ko.xz is [snd_pcm]. */
static const char *short_name(struct arena *arena, const struct module *module)
{
    const char *name = base_name(module->file);
    const char *suffix = module->kind == MODULE_KERNEL_MODULE ? strstr(name, ".ko") : NULL;
    if (!suffix)
        return name;
    AUTO_FREE char *bracketed = must_format("[%.*s]", (int)(suffix - name), name);
    for (char *dash = bracketed; (dash = strchr(dash, '-'));)
        *dash = '_';
    return arena_string(arena, bracketed);
}

struct module *modules_intern(struct modules *modules, const struct module *wanted)
{
    const uint64_t seed = hash_bytes(wanted->build_id.bytes, BUILD_ID_CAPACITY, wanted->start);
    const uint64_t hash = hash_bytes(wanted->file, strlen(wanted->file), seed);
    EACH_CANDIDATE(id, &modules->index, hash) {
        struct module *known = modules->by_id.items[id];
        if (known->kind == wanted->kind && known->start == wanted->start &&
            build_id_equal(&known->build_id, &wanted->build_id) && strcmp(known->file, wanted->file) == 0)
            return known;
    }

    struct arena *arena = &modules->arena;
    struct module *module = ARENA_NEW(arena, struct module);
    *module = *wanted;
    module->file = arena_string(arena, wanted->file);
    module->anchor_name = wanted->anchor_name ? arena_string(arena, wanted->anchor_name) : NULL;
    module->view = (ph_module){
        .size = sizeof(ph_module),
        .id = (ph_module_id)modules->by_id.count,

        .build_id = module->build_id.bytes,
        .build_id_size = module->build_id.size,
        .flags = public_flags(module->kind),
    };
    module->view.name = short_name(arena, module);
    module->view.path = module->goes_by_name ? module->view.name : module->file;
    *ARRAY_PUSH(&modules->by_id) = module;
    hash_index_add(&modules->index, hash, module->view.id);
    return module;
}

void modules_init(struct modules *modules)
{
    *modules = (struct modules){0};
    modules_intern(modules, &(struct module){.kind = MODULE_NONE, .file = "[unknown]"});
}

void modules_free(struct modules *modules)
{
    free(modules->by_id.items);
    hash_index_free(&modules->index);
    arena_free(&modules->arena);
}
