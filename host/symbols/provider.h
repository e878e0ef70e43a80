/* What gives one module of one recording its names and its code. There is a kind for each kind of module. */
#ifndef PERFHOST_SYMBOLS_PROVIDER_H
#define PERFHOST_SYMBOLS_PROVIDER_H

#include "binary/binary_private.h"
#include "symbols/origin.h"
#include "symbols/symbolizer.h"

/* What the providers of a recording share. */
struct surroundings {
    struct binary_cache *binary_cache;
    const struct recording *recording;
    struct origin origin;
    /* The copy of the kernel's memory that `perf record --kcore` made, opened on first use. */
    struct elf_file *kernel_memory;
    bool tried_kernel_memory;
    ARRAY(struct provider *) jitdumps;
};

/* Each kind's struct begins with this. */
struct provider {
    const struct provider_calls *calls;
    struct surroundings *around;
    const struct module *module;
    /* Why there are no names, or why they are doubtful; or NULL. */
    char *complaint;
};

/* They are those of symbolizer.h. All but `size` and `find` may be absent. */
struct provider_calls {
    size_t size;
    void (*prefetch)(struct provider *provider);
    bool (*find)(struct provider *provider, uint64_t address, struct symbol_match *match);
    struct binary *(*binary)(struct provider *provider);
    bool (*link_address)(struct provider *provider, uint64_t address, uint64_t *link_address);
    struct bytes (*code)(struct provider *provider, uint64_t address);
    /* Called before the complaint is read. */
    void (*review)(struct provider *provider);
    void (*release)(struct provider *provider);
};

extern const struct provider_calls file_provider;
extern const struct provider_calls kernel_provider;
extern const struct provider_calls kernel_module_provider;
extern const struct provider_calls kernel_symbol_provider;
extern const struct provider_calls perf_map_provider;
extern const struct provider_calls jitdump_provider;

/* NULL for a module that can have no names. */
struct provider *symbolizer_provider(struct symbolizer *symbolizer, const struct module *module);

/* The first complaint stands. */
PRINTF_LIKE(2, 3) void provider_complain(struct provider *provider, const char *format, ...);
/* For a file that was taken by its path alone: complains if there is reason to think that it is not the recorded one.
 */
void provider_judge_file(struct provider *provider, const struct elf_file *file);
/* The container that the module's process still runs in, if any. */
struct container provider_container(const struct provider *provider);
/* Bytes at a run-time address in the recording's copy of the kernel's memory. */
struct bytes provider_kernel_memory(struct provider *provider, uint64_t address);

#endif
