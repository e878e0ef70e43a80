/* Something that follows a plugin's tasks whatever the filters say, and outlives an interval: calls, files, locals. */
#ifndef PERFHOST_TOOLKIT_SPAN_FOLLOWER_H
#define PERFHOST_TOOLKIT_SPAN_FOLLOWER_H

#include <perfhost/abi/reader.h>

#include "util/error.h"
#include "util/number_map.h"

/* What has happened to a task. */
struct turn {
    enum {
        TURN_FORK,
        TURN_EXEC,
        TURN_THREAD_END,
        /* After the end of its last thread. `task` is its main thread's. */
        TURN_PROCESS_END,
    } kind;
    uint32_t task;
    /* For a fork, the parent. For an exec, who called it: a second thread goes on as `task`. */
    uint32_t from;
    /* NO_TIME for an end that was not recorded. Such an end may also be told again. */
    uint64_t time;
};

/* It is the first member of its owner. Each function may be NULL. Those that call the plugin return its answer. */
struct follower {
    /* Followers are called in this order: handlers of calls use locals, and both may name files. */
    enum { STAGE_CALLS, STAGE_LOCALS, STAGE_FILES } stage;

    /* After the plugin's callback of the same name. */
    void (*configure)(struct follower *follower);
    struct error *(*begin)(struct follower *follower);

    /* These come before the plugin's. */
    ph_status (*see_sample)(struct follower *follower, const ph_sample *sample);
    ph_status (*see_turn)(struct follower *follower, const struct turn *turn);
    /* `is_last` is false for an interval that another follows. */
    ph_status (*finish)(struct follower *follower, bool is_last);

    /* As the pairing's functions of the same names. */
    void (*start_life)(struct follower *follower);
    void (*list_kept)(const struct follower *follower, struct number_map *kept);
    void (*forget)(struct follower *follower, const struct number_map *kept);
    void (*free)(struct follower *follower);
};

#endif
