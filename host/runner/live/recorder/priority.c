#include "live/recorder/priority.h"

#include <sys/resource.h>

enum { RAISED_NICE = -10 };

bool raise_priority(pid_t thread)
{
    return getpriority(PRIO_PROCESS, (id_t)thread) == 0 && setpriority(PRIO_PROCESS, (id_t)thread, RAISED_NICE) == 0;
}

void restore_priority(void)
{
    setpriority(PRIO_PROCESS, 0, 0);
}
