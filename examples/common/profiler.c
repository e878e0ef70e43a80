/* The slots that the profile plugins share. */
#include "profiler.h"

ph_status profiler_configure(struct profiler *self, ph_host *host, unsigned details)
{
    self->weight = ph_option_is(host, "weight", "wall")     ? WEIGHT_WALL
                   : ph_option_is(host, "weight", "period") ? WEIGHT_PERIOD
                                                            : WEIGHT_SAMPLES;
    self->tally.by_thread = details & DETAIL_THREADS;
    self->naming.lines = details & DETAIL_LINES;
    self->naming.mark_cut = ph_option_flag(host, "mark-truncated");
    self->wall.with_preempted = ph_option_flag(host, "include-preempted");
    if (self->weight == WEIGHT_WALL)
        wall_request(host);
    else if (self->wall.with_preempted)
        return ph_fail_as(host, PH_USAGE_ERROR, "--include-preempted adds to wall time. Pass --weight wall too.");
    return PH_CONTINUE;
}

ph_status profiler_begin(struct profiler *self, ph_host *host)
{
    self->reads_recording = true;
    self->first_time = UINT64_MAX;
    return self->weight == WEIGHT_WALL ? wall_begin(host) : PH_CONTINUE;
}

static void see_time(struct profiler *self, uint64_t time)
{
    self->first_time = time < self->first_time ? time : self->first_time;
    self->last_time = time > self->last_time ? time : self->last_time;
}

ph_status profiler_sample(struct profiler *self, const ph_sample *sample, ph_host *host)
{
    see_time(self, sample->time);
    if (self->weight == WEIGHT_WALL)
        wall_sample(host, &self->wall, &self->tally, sample);
    else
        tally_sample(host, &self->tally, sample, sample->event, sample->period);
    return PH_CONTINUE;
}

ph_status profiler_switch(struct profiler *self, const ph_switch_record *record, ph_host *host)
{
    if (self->weight != WEIGHT_WALL)
        return PH_UNSUBSCRIBE;
    if (record->origin->fields & PH_FIELD_TIME) {
        see_time(self, record->origin->time);
        wall_switch(host, &self->wall, &self->tally, record);
    }
    return PH_CONTINUE;
}

ph_status profiler_exit(struct profiler *self, const ph_task_record *record, ph_host *host)
{
    if (self->weight != WEIGHT_WALL)
        return PH_UNSUBSCRIBE;
    wall_exit(host, &self->wall, &self->tally, record);
    return PH_CONTINUE;
}

static void finish_recording(struct profiler *self, ph_host *host)
{
    if (!self->reads_recording)
        return;
    wall_finish(host, &self->wall, &self->tally, self->last_time);
    tally_finish(host, &self->tally, &self->naming, &self->profile);
    self->profile.recordings++;
    if (self->last_time > self->first_time)
        self->profile.duration = saturating_sum(self->profile.duration, self->last_time - self->first_time);
}

ph_status profiler_save(struct profiler *self, ph_host *host)
{
    finish_recording(self, host);
    profile_save(host, &self->profile);
    return PH_CONTINUE;
}

ph_status profiler_merge(struct profiler *self, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host)
{
    return profile_merge(host, &self->profile, data, size);
}

struct profile *profiler_finish(struct profiler *self, ph_host *host)
{
    finish_recording(self, host);
    if (self->profile.costs.list.count == 0)
        host->note(host, 0, NO_SAMPLES_NOTE);
    return &self->profile;
}
