/* Whether a file has its code where a recording mapped it. Tools that change a program after its link, such as
 * patchelf, keep its build id and may move its code. */
#ifndef PERFHOST_SYMBOLS_LAYOUT_H
#define PERFHOST_SYMBOLS_LAYOUT_H

#include "binary/elf_file.h"
#include "machine/module.h"

/* Gives what to add to an offset in the file that was mapped to get the offset of the same byte in this file. False if
 * the module's mappings do not fit the file, or leave that in doubt. */
bool layout_shift(const struct module *module, const struct elf_file *file, uint64_t *shift);

#endif
