/* The version, the answers of a callback, and the ids. */
#ifndef PERFHOST_ABI_BASE_H
#define PERFHOST_ABI_BASE_H

#include <stddef.h>
#include <stdint.h>

#define PH_ABI_MAJOR 1
#define PH_ABI_MINOR 2

/* Whether a struct from the other side reaches as far as `member`. Ask before using what a later minor added. */
#define PH_HAS(pointer, member) \
    ((size_t)((const char *)(&(pointer)->member + 1) - (const char *)(pointer)) <= (pointer)->size)

/* What a callback answers. The host treats any other value as PH_ERROR. */
typedef int32_t ph_status;
#define PH_CONTINUE 0
/* A clean early end: no more records come, and `end` is still called. */
#define PH_STOP 1
/* Continue, but do not call this slot again. */
#define PH_UNSUBSCRIBE 2
/* The plugin failed: only `destroy` follows, its output file is left as it was, and the exit code is 1. */
#define PH_ERROR (-1)
/* As PH_ERROR, for options that make no sense: the exit code is 2. */
#define PH_USAGE_ERROR (-2)
/* From `end`, `interval` or `run`: the output is whole and is kept, but its verdict is negative, so the exit code is 1.
 */
#define PH_CHECK_FAILED (-3)

/* Ids are dense, count from 0 and keep their meaning throughout one recording, so they can index an array.
 * They mean nothing in another run: `save` must write names. With --interval they last for one interval. */
typedef uint32_t ph_event_id;
typedef uint32_t ph_thread_id;
typedef uint32_t ph_comm_id;
typedef uint32_t ph_module_id;
typedef uint32_t ph_symbol_id;
typedef uint32_t ph_frame_id;
typedef uint32_t ph_stack_id;

/* The module and the symbol with this id are named "[unknown]"; the frame lies in neither; the stack is empty. */
#define PH_UNKNOWN 0

typedef struct ph_host ph_host;

/* Put before the name of a table that libperfhost lacks, it has `extension` find one whose services only report the
 * misuse, and answer something harmless. [since 1.2] */
#define PH_REFUSING_PREFIX "refusing-"

#endif
