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

static bool has_same_names(const struct module *a, const struct module *b)
{
    return a->kind == b->kind && a->start == b->start && a->inherited == b->inherited &&
           build_id_equal(&a->build_id, &b->build_id) && strcmp(a->file, b->file) == 0;
}

/* Devices are not compared: each container has its own for the files of one image. */
static bool is_same_file(const struct file_identity *a, const struct file_identity *b)
{
    return a->inode == b->inode && a->generation == b->generation;
}

static void share_path(struct modules *modules, struct module *module)
{
    if (!module->shares_path && modules->before_sharing)
        modules->before_sharing(modules->sharing_context, module);
    module->shares_path = true;
    if (module->has_listed_id)
        module->view.build_id_size = 0;
}

static struct module *add_module(struct modules *modules, const struct module *wanted, uint64_t hash)
{
    struct arena *arena = &modules->arena;
    const size_t file_size = strlen(wanted->file) + 1;
    struct module *module = must_allocate(1, sizeof *module + file_size);
    *module = *wanted;
    module->table = modules;
    module->file = memcpy(module + 1, wanted->file, file_size);
    module->anchor_name = wanted->anchor_name ? arena_string(arena, wanted->anchor_name) : NULL;
    module->view = (ph_module){
        .size = sizeof(ph_module),
        .id = take_vacancy(&modules->vacant, modules->by_id.count),

        .build_id = module->build_id.bytes,
        .build_id_size = module->build_id.size,
        .flags = public_flags(module->kind),
    };
    module->view.name = short_name(arena, module);
    module->view.path = module->goes_by_name ? module->view.name : module->file;
    *ARRAY_REACH(&modules->by_id, module->view.id) = module;
    hash_index_add(&modules->index, hash, module->view.id);
    if (module->kind == MODULE_KERNEL)
        modules->kernel = module;
    return module;
}

static struct module *add_identified(struct modules *modules, const struct module *wanted, uint64_t hash,
                                     uint64_t path_hash)
{
    const uint32_t latest_id = number_map_get(&modules->latest_at_path, path_hash);
    struct module *latest = latest_id == NO_ID ? NULL : modules->by_id.items[latest_id];
    const bool has_rival = latest && has_same_names(latest, wanted);
    /* The records that perf makes up for running processes have no generation. */
    if (has_rival && latest->identity.inode == wanted->identity.inode &&
        (!latest->identity.generation || !wanted->identity.generation)) {
        if (wanted->identity.generation) {
            latest->identity.generation = wanted->identity.generation;
            hash_index_add(&modules->index, hash, latest_id);
        }
        return latest;
    }
    struct module *module = add_module(modules, wanted, hash);
    number_map_set(&modules->latest_at_path, path_hash, module->view.id);
    if (has_rival) {
        share_path(modules, latest);
        share_path(modules, module);
    }
    return module;
}

struct module *modules_intern(struct modules *modules, const struct module *wanted)
{
    const struct file_identity *identity = &wanted->identity;
    const uint64_t place = wanted->inherited ? wanted->inherited->view.id : wanted->start;
    const uint64_t seed = hash_bytes(wanted->build_id.bytes, BUILD_ID_CAPACITY, place);
    const uint64_t path_hash = hash_bytes(wanted->file, strlen(wanted->file), seed);
    const uint64_t hash = hash_pair(path_hash, hash_pair(identity->inode, identity->generation));
    EACH_CANDIDATE(id, &modules->index, hash) {
        struct module *known = modules->by_id.items[id];
        if (is_same_file(&known->identity, identity) && has_same_names(known, wanted))
            return known;
    }
    return identity->inode ? add_identified(modules, wanted, hash, path_hash) : add_module(modules, wanted, hash);
}

void modules_init(struct modules *modules)
{
    *modules = (struct modules){0};
    modules_intern(modules, &(struct module){.kind = MODULE_NONE, .file = "[unknown]"});
}

static void free_module(struct modules *modules, size_t id)
{
    if (modules->by_id.items[id]->view.id == id)
        free(modules->by_id.items[id]);
    modules->by_id.items[id] = id ? modules->by_id.items[PH_UNKNOWN] : NULL;
}

void modules_keep(struct modules *modules, const bool *marks)
{
    for (size_t id = 0; id < modules->by_id.count; id++)
        if (!marks[id])
            free_module(modules, id);
    hash_index_keep(&modules->index, marks);
    number_map_keep(&modules->latest_at_path, marks);
    vacate_unmarked(&modules->vacant, marks, modules->by_id.count);
}

void modules_free(struct modules *modules)
{
    for (size_t id = modules->by_id.count; id--;)
        free_module(modules, id);
    free(modules->vacant.items);
    free(modules->by_id.items);
    hash_index_free(&modules->index);
    number_map_free(&modules->latest_at_path);
    arena_free(&modules->arena);
}
