/* From an address in a module to its symbol, for one recording. Only the reader's own thread uses it. */
#ifndef PERFHOST_SYMBOLS_SYMBOLIZER_H
#define PERFHOST_SYMBOLS_SYMBOLIZER_H

#include "binary/binary_cache.h"
#include "binary/symbol_match.h"
#include "machine/module.h"

struct binary;
struct symbolizer;

struct symbolizer *symbolizer_new(struct binary_cache *binary_cache, const struct recording *recording);
void symbolizer_free(struct symbolizer *symbolizer);

/* Starts loading a module's symbols on another thread. It may be called often. */
void symbolizer_prefetch(struct symbolizer *symbolizer, const struct module *module);

bool symbolizer_find(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                     struct symbol_match *match);

/* The module's ELF file, or NULL when none that matches the recording is found. It does not load symbols. */
struct binary *symbolizer_binary(struct symbolizer *symbolizer, const struct module *module);
/* The same, but NULL where finding it would take a download. */
struct binary *symbolizer_binary_at_hand(struct symbolizer *symbolizer, const struct module *module);
/* False when the module has no ELF file, or the address lies outside it. */
bool symbolizer_link_address(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                             uint64_t *link_address);
/* The module's bytes from `address` to the end of what is contiguous; empty when there are none. They last as long as
 * the symbolizer. */
struct bytes symbolizer_code(struct symbolizer *symbolizer, const struct module *module, uint64_t address);

/* A module's ELF file, as it was found. Any thread may use it, for as long as the symbolizer lasts. */
struct module_file {
    /* NULL when there is none. */
    struct binary *binary;
    /* Added to an address in the module, it gives the offset in the binary. */
    uint64_t shift;
};

/* For a MODULE_FILE or a MODULE_VDSO. */
struct module_file symbolizer_file(struct symbolizer *symbolizer, const struct module *module);
/* As symbolizer_link_address and symbolizer_code. */
bool module_file_link_address(struct module_file file, uint64_t address, uint64_t *link_address);
struct bytes module_file_code(struct module_file file, uint64_t address);

/* For a module in which names were looked up: why some or all are missing. A name that may
 * be wrong is never given. NULL when all is well. It lasts as long as the symbolizer. */
const struct gap *symbolizer_gap(struct symbolizer *symbolizer, const struct module *module);
/* Adds a gap for each module of which a file has been cut or overwritten. symbolizer_gap has none for it. */
void symbolizer_report_changes(struct symbolizer *symbolizer);

enum names_news {
    /* Names that were given for the module may have changed, or have come for addresses that had none. */
    NAMES_CHANGED = 1 << 0,
    /* That may happen again. */
    NAMES_MAY_CHANGE = 1 << 1,
};

/* What has happened since this was last asked. Only the perf map of a running process has news. */
enum names_news symbolizer_look_for_news(struct symbolizer *symbolizer, const struct module *module);
/* How much it holds that symbolizer_keep may free, besides the modules' files. */
size_t symbolizer_entries(const struct symbolizer *symbolizer);
/* Once the gaps have been taken: lets go of the modules without a mark. Earlier matches are no longer valid. */
void symbolizer_keep(struct symbolizer *symbolizer, const bool *module_marks);

#endif
