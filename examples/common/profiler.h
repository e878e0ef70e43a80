/* All of a profile plugin but its output: the state, the options and the slots that gather, save and merge a profile.
 * The plugin adds `configure`, which calls profiler_configure, and `end`, which writes what profiler_finish gives. */
#ifndef PERFHOST_EXAMPLES_PROFILER_H
#define PERFHOST_EXAMPLES_PROFILER_H

#include "events.h"
#include "wall.h"

enum weight { WEIGHT_SAMPLES, WEIGHT_PERIOD, WEIGHT_WALL };

/* What a plugin wants told apart, beyond the name of the thread and the functions in the stack. */
enum detail { DETAIL_THREADS = 0x1, DETAIL_LINES = 0x2 };

struct profiler {
    enum weight weight;
    bool reads_recording;
    uint64_t first_time;
    uint64_t last_time;
    struct tally tally;
    struct wall wall;
    struct naming naming;
    struct profile profile;
};

#define PROFILER_OPTIONS(default_weight)                                                                         \
    PH_CHOICE("weight", "samples|period|wall",                                                                   \
              "Count samples, sum their periods, or sum the nanoseconds on the CPU and asleep",                  \
              .default_value = (default_weight), .flags = PH_OPTION_SHAPES_STATE),                               \
        PH_FLAG("include-preempted", "With --weight wall, add the time that preempted threads waited for a CPU", \
                .flags = PH_OPTION_SHAPES_STATE),                                                                \
        MARK_TRUNCATED_OPTION

#define PROFILER_SLOTS                                                                                          \
    .wants = PH_FIELD_CALLCHAIN, .state_version = PROFILE_STATE_VERSION, .begin = profiler_begin,               \
    .sample = profiler_sample, .context_switch = profiler_switch, .exit = profiler_exit, .save = profiler_save, \
    .merge = profiler_merge

/* `details` are DETAIL_ bits. An option that changes them must have PH_OPTION_SHAPES_STATE. */
ph_status profiler_configure(struct profiler *self, ph_host *host, unsigned details);

ph_status profiler_begin(struct profiler *self, ph_host *host);
ph_status profiler_sample(struct profiler *self, const ph_sample *sample, ph_host *host);
ph_status profiler_switch(struct profiler *self, const ph_switch_record *record, ph_host *host);
ph_status profiler_exit(struct profiler *self, const ph_task_record *record, ph_host *host);
ph_status profiler_save(struct profiler *self, ph_host *host);
ph_status profiler_merge(struct profiler *self, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host);

/* All that was read or merged. The user is told when that is nothing. */
struct profile *profiler_finish(struct profiler *self, ph_host *host);

static inline uint64_t profiler_weigh(const struct profiler *self, const struct cost *cost)
{
    return self->weight == WEIGHT_SAMPLES ? cost->samples : cost->period;
}

#endif
