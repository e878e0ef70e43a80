/* Tells a return address that a call left from one that was planted, by the code before it. */
#ifndef PERFHOST_UNWIND_CALL_SITE_H
#define PERFHOST_UNWIND_CALL_SITE_H

#include "symbols/symbolizer.h"

/* True only when the module's code is at hand, and no call instruction can end at `address`. */
bool follows_no_call(struct symbolizer *symbolizer, const struct module *module, uint64_t address);
bool follows_no_call_in_file(struct module_file file, uint64_t address);

#endif
