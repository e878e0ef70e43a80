/* Reading what a loaded plugin declares: each struct as far as its size, and nothing that this host does not know. */
#ifndef PERFHOST_LOAD_DESCRIPTOR_H
#define PERFHOST_LOAD_DESCRIPTOR_H

#include "load/loader.h"

#define KNOWN_SAMPLE_FIELDS (2 * PH_FIELD_WEIGHT_STRUCT - 1)

/* Fills in the plugin's descriptor, script and options. Its descriptor has the members up to `name` already. */
MUST_USE struct error *descriptor_copy(struct loaded_plugin *plugin, const ph_plugin *exported);

/* Refuses a flag, kind or type from a later ABI. The text names it: "mine.so has the plugin flag 0x80". */
PRINTF_LIKE(1, 2) MUST_USE struct error *error_unknown_to_host(const char *format, ...);

#endif
