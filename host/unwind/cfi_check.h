/* libdw takes memory in proportion to the register numbers in call frame instructions, and to the states that they
 * remember, so one damaged byte can cost it gigabytes. A table is skimmed for both before libdw gets it. */
#ifndef PERFHOST_UNWIND_CFI_CHECK_H
#define PERFHOST_UNWIND_CFI_CHECK_H

#include <libelf.h>
#include <stdbool.h>

/* x86-64 and arm64 number about 130 registers, and compilers remember one state at a time. */
enum { MAX_CFI_REGISTER = 1023, MAX_REMEMBERED_STATES = 64 };

/* `name` is ".eh_frame" or ".debug_frame". True also when the file has no such section. */
bool cfi_within_limits(Elf *elf, const char *name);

#endif
