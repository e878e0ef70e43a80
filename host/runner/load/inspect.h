/* What can be learned about a shared object without running any of its code. */
#ifndef PERFHOST_LOAD_INSPECT_H
#define PERFHOST_LOAD_INSPECT_H

#include <perfhost/abi.h>

#include "util/error.h"
#include "util/memory.h"

#define LEGACY_ENTRY_NAME "initialize_new_script"

/* Refuses a file that is no plugin for this host. `*head` gets the members up to `name`; for a new_script plugin,
 * `abi_major` is 0 and the name is the file's. */
MUST_USE struct error *inspect_plugin(const char *path, ph_plugin *head);

/* Refuses a file that is not a whole ELF shared object for this machine. `*exports` tells whether it defines one of
 * `names`, which ends with NULL. */
MUST_USE struct error *inspect_shared_object(const char *path, const char *const *names, bool *exports);

/* When run as root, refuses code that another user can change, through its file or a folder above it. */
MUST_USE struct error *inspect_ownership(const char *path);

#endif
