/* Why a stack ends. These go on from the PH_END_ values, and are finer than a plugin sees, since each has its cure. */
#ifndef PERFHOST_UNWIND_ENDS_H
#define PERFHOST_UNWIND_ENDS_H

#include <perfhost/abi.h>

enum {
    /* The copy ended, and no larger one would hold the caller. */
    END_OUT_OF_REACH = PH_END_MAX_STACK + 1,
    /* The size of an arm64 frame depends on that of SVE's vectors, which the sample lacks. */
    END_NO_VECTOR_LENGTH,
    /* Go has left a goroutine's stack for the thread's. Frame pointers lead back to it, or only Go's runtime knows the
     * way, or the goroutine has stopped and the scheduler runs. */
    END_GO_SWITCHED,
    END_GO_UNLINKED,
    END_GO_SCHEDULER,
    /* The kernel was entered from code that is mapped no more, as in an exec, which has discarded the callers. */
    END_CODE_IS_GONE,

    /* Unwinding gives none of the rest. The kernel followed frame pointers, and stopped short of its limit. */
    END_OF_FRAME_POINTERS,
    /* The event asked for fewer frames than the kernel allows. */
    END_EVENT_LIMIT,
    END_KERNEL_LIMIT,
    END_COUNT,
};

#endif
