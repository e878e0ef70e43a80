/* What gives one module of one recording its names and its code. There is a kind for each kind of module. */
#ifndef PERFHOST_SYMBOLS_PROVIDER_H
#define PERFHOST_SYMBOLS_PROVIDER_H

#include "binary/binary_private.h"
#include "symbols/origin.h"
#include "symbols/symbolizer.h"

/* What the recording's build ids have shown of the sets of files that are installed together on this machine. */
struct installations {
    struct strings names;
    ARRAY(enum likeness) likenesses;
    /* How many of each have been compared. Above those modules, the ones that have been are marked. */
    size_t listed_files;
    size_t modules;
    ARRAY(bool) compared_modules;
};

/* What the providers of a recording share. */
struct surroundings {
    struct symbolizer *symbolizer;
    struct binary_cache *binary_cache;
    const struct recording *recording;
    struct origin origin;
    struct installations installations;
    /* The copy of the kernel's memory that `perf record --kcore` made, opened on first use. */
    struct elf_file *kernel_memory;
    bool tried_kernel_memory;
    ARRAY(struct provider *) jitdumps;
    /* From a pid to the index of its latest jitdump. */
    struct number_map latest_jitdump;
    /* How many lines and nameless addresses the perf maps hold. */
    size_t perf_map_entries;
};

/* Each kind's struct begins with this. */
struct provider {
    const struct provider_calls *calls;
    struct surroundings *around;
    const struct module *module;
    /* Why names are missing: at most one gap. */
    struct gaps missing;
    /* What its names come from, once that is found: a binary, another mapped file, or both. */
    struct binary *binary_in_use;
    struct watch *watch;
};

/* They are those of symbolizer.h. All but `size` and `find` may be absent. */
struct provider_calls {
    size_t size;
    void (*prefetch)(struct provider *provider);
    bool (*find)(struct provider *provider, uint64_t address, struct symbol_match *match);
    struct binary *(*binary)(struct provider *provider);
    bool (*link_address)(struct provider *provider, uint64_t address, uint64_t *link_address);
    struct bytes (*code)(struct provider *provider, uint64_t address);
    /* Called before `missing` is read. */
    void (*review)(struct provider *provider);
    void (*release)(struct provider *provider);
    /* Frees what it no longer needs once its gap has been taken. The names that it has given may move. */
    void (*trim)(struct provider *provider);
    enum names_news (*look_for_news)(struct provider *provider);
};

extern const struct provider_calls file_provider;
extern const struct provider_calls kernel_provider;
extern const struct provider_calls kernel_module_provider;
extern const struct provider_calls kernel_symbol_provider;
extern const struct provider_calls perf_map_provider;
extern const struct provider_calls jitdump_provider;

/* NULL for a module that can have no names. */
struct provider *symbolizer_provider(struct symbolizer *symbolizer, const struct module *module);

/* Whether the file of a MODULE_PERF_MAP names any code. */
bool perf_map_is_written(struct provider *provider);

/* Takes the jitdumps without a mark off the lists, before their providers go. */
void jitdumps_keep(struct surroundings *around, const bool *module_marks);

/* One of its files that has been cut or overwritten, or NULL. It must then be asked nothing more. */
const struct watch *provider_changed_file(const struct provider *provider, enum look look);
/* The start of a search for the file with a build id, which may have the size 0. */
struct search provider_search(const struct provider *provider, struct build_id build_id);
/* Says why names are missing. The first gap stands. */
void provider_report(struct provider *provider, struct gap gap);
/* The same for the module's file, which was at `path` and cannot be had because of `failure`. */
void provider_report_no_file(struct provider *provider, const char *path, bool has_build_id, const char *failure);
/* The container that the module's process still runs in, if any. */
struct container provider_container(const struct provider *provider);
/* Bytes at a run-time address in the recording's copy of the kernel's memory. */
struct bytes provider_kernel_memory(struct provider *provider, uint64_t address);

#endif
