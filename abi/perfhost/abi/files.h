/* Files: what a descriptor stands for, through dup, fork, exec and close, whatever the filters say. [since 1.2] */
#ifndef PERFHOST_ABI_FILES_H
#define PERFHOST_ABI_FILES_H

#include "base.h"

#define PH_EXTENSION_FILES "files/1"

/* Kinds of file. Only the name of a PH_FILE_PATH does not stand in square brackets. */
/* There is no descriptor. The name is "", and the key is PH_NO_VALUE. */
#define PH_FILE_NONE 0
/* The recording does not tell: "[unknown: fd 3 of 1234]". */
#define PH_FILE_UNKNOWN 1
/* Whatever was opened by a path. */
#define PH_FILE_PATH 2
/* Such as "[tcp to 10.0.0.5:443]", "[tcp on 0.0.0.0:80]" or "[unix socket]". */
#define PH_FILE_SOCKET 3
#define PH_FILE_PIPE 4
/* Such as "[eventfd]". */
#define PH_FILE_OTHER 5

/* The kernel recorded only the start of the path, or of its folder. The name has "..." there. */
#define PH_FILE_CUT 0x1U
/* The path starts from a folder that is not known. The name starts with "./", or with a name in square brackets. */
#define PH_FILE_RELATIVE 0x2U

/* It and its name are [call]. */
typedef struct ph_file {
    uint32_t size;
    uint32_t kind;
    /* The input for a PH_COLUMN_TEXT. In a live run the row may get a better name than `name`, once that is certain. */
    uint64_t key;
    const char *name;
    uint32_t flags;
    uint32_t reserved;
} ph_file;

typedef struct ph_files_api {
    uint32_t size;
    uint32_t reserved;

    /* Has the host follow descriptors, and a live run record the calls that this takes. [configure] */
    void (*track)(ph_host *host);
    /* For the process of the current sample, record or call. A descriptor that the current call was given is as it was
     * when that call began. */
    const ph_file *(*find)(ph_host *host, int32_t descriptor);
} ph_files_api;

#endif
