/* The symbols of a kernel and its modules, from text in the format of /proc/kallsyms. They are kept in one block
 * without pointers, so that it can be saved and mapped again. */
#ifndef PERFHOST_SYMBOLS_KERNEL_KALLSYMS_H
#define PERFHOST_SYMBOLS_KERNEL_KALLSYMS_H

#include "symbols/symbolizer.h"

struct kallsyms;

/* Lines that make no sense are passed over. The caller frees the result. */
struct kallsyms *kallsyms_parse(struct bytes text);

/* `stamp` says which kernel they are from. */
struct bytes kallsyms_to_block(struct kallsyms *symbols, uint64_t stamp);
/* The symbols in an aligned block, in place; NULL if it is cut or damaged, or has another stamp. */
const struct kallsyms *kallsyms_in_block(struct bytes block, uint64_t stamp);

/* Whether it has no symbols. A kernel that hides addresses prints zeros, and those do not count. */
bool kallsyms_is_empty(const struct kallsyms *symbols);
/* The address of "_text", "_stext", "_etext" or "_edata"; 0 for one that is absent, and for other names. */
uint64_t kallsyms_landmark(const struct kallsyms *symbols, const char *name);

/* `module` is "" for the kernel itself. */
bool kallsyms_find(const struct kallsyms *symbols, const char *module, uint64_t address, struct symbol_match *match);
/* Whether a module's first function lies in the `room` bytes from `start`. */
bool kallsyms_module_starts_in(const struct kallsyms *symbols, const char *module, uint64_t start, uint64_t room);

#endif
