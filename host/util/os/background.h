/* Threads that do work early which would otherwise be done on demand. So work that has not begun may be dropped. */
#ifndef PERFHOST_UTIL_OS_BACKGROUND_H
#define PERFHOST_UTIL_OS_BACKGROUND_H

struct background;

/* Threads start with the first jobs. */
struct background *background_new(void);
/* Drops the jobs that wait, and waits for those that run. */
void background_free(struct background *background);
void background_add(struct background *background, void (*run)(void *argument), void *argument);

#endif
