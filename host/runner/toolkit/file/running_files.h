/* What the running system says of descriptors, for a live run. */
#ifndef PERFHOST_TOOLKIT_FILE_RUNNING_FILES_H
#define PERFHOST_TOOLKIT_FILE_RUNNING_FILES_H

#include "toolkit/file/descriptors.h"
#include "toolkit/file/sockets.h"

/* What a process has under a number or AT_FDCWD at this moment, or NULL. */
struct open_file *running_file(struct running_sockets *sockets, int32_t pid, int32_t number, uint64_t now);

/* The table that the command of a live run starts with. `shares_input` says that it reads this program's input. */
struct descriptors *descriptors_of_command(struct running_sockets *sockets, int32_t pid, bool shares_input,
                                           uint64_t now);

#endif
