/* counting: counts events in a command, in running processes or on whole CPUs, with no recording and no perf. */
#include <sys/resource.h>
#include <sys/wait.h>

#include "child.h"

enum { EVERY_THREAD = -1 };

struct counting {
    const ph_counter_api *api;
    ph_counters *counters;
    /* Its id is 0 when the counts are printed one by one. */
    ph_aggregate summary;
    /* What --pid and --tid named. */
    PH_TABLE(int32_t) targets;
    /* Whether the command is what is counted, rather than only the measure of how long. */
    bool counts_command;
    bool interrupted;
    struct child child;
};

/* Turns the failure of a call on the counters into the plugin's. */
static ph_status checked(struct counting *self, ph_host *host, ph_status status, ph_status failure)
{
    return status == PH_CONTINUE ? status : host->fail(host, failure, self->api->error(self->counters));
}

static ph_status add_targets(struct counting *self, ph_host *host, const char *option,
                             ph_status (*add)(ph_counters *, int32_t))
{
    const char *list;
    for (uint32_t use = 0; (list = host->option(host, option, use)); use++) {
        char *end;
        for (const char *at = list; at; at = *end ? end + 1 : NULL) {
            const long id = strtol(at, &end, 10);
            if (id <= 0 || id > INT32_MAX || (*end && *end != ','))
                return ph_fail_as(host, PH_USAGE_ERROR, "--%s takes ids such as 12,34, not '%s'", option, list);
            PH_TRY(checked(self, host, add(self->counters, (int32_t)id), PH_ERROR));
            *PH_APPEND(host, &self->targets) = (int32_t)id;
        }
    }
    return PH_CONTINUE;
}

static ph_status choose_places(struct counting *self, ph_host *host)
{
    const char *cpus = ph_option_text(host, "cpu");
    const bool on_cpus = cpus || ph_option_flag(host, "all-cpus");
    if (on_cpus)
        PH_TRY(checked(self, host, self->api->set_cpus(self->counters, cpus), PH_USAGE_ERROR));
    PH_TRY(add_targets(self, host, "pid", self->api->add_process));
    PH_TRY(add_targets(self, host, "tid", self->api->add_thread));
    self->counts_command = !on_cpus && !self->targets.count;
    if (self->counts_command && !host->command(host)[0])
        return ph_fail_as(host, PH_USAGE_ERROR,
                          "there is nothing to count. Give a command after --, or -a, -C, -p or -t.");
    if (on_cpus && !self->targets.count)
        return checked(self, host, self->api->add_thread(self->counters, EVERY_THREAD), PH_ERROR);
    return PH_CONTINUE;
}

static void make_summary(struct counting *self, ph_host *host)
{
    self->summary =
        PH_AGGREGATE(host, "events", PH_BY_UNSIGNED("place", .flags = PH_COLUMN_HIDDEN), PH_BY_TEXT("event"),
                     PH_SUM("scaled"), PH_SUM("counted"), PH_SUM("enabled_ms", .unit = PH_UNIT_MILLISECONDS),
                     PH_SUM("running_ms", .unit = PH_UNIT_MILLISECONDS));
    ph_aggregate_set_sort(host, self->summary, "place");
}

static ph_status configure(struct counting *self, ph_host *host)
{
    self->api = host->counters;
    self->counters = self->api->create();
    const char *list;
    for (uint32_t use = 0; (list = host->option(host, "event", use)); use++)
        PH_TRY(checked(self, host, self->api->add_events(self->counters, list), PH_USAGE_ERROR));
    if (ph_option_flag(host, "summary") || ph_option_is(host, "format", "csv") || ph_option_is(host, "format", "json"))
        make_summary(self, host);
    return choose_places(self, host);
}

/* Each event takes a descriptor for each CPU and thread. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static ph_status start_counters(struct counting *self, ph_host *host)
{
    const uint32_t children = ph_option_flag(host, "no-inherit") ? 0 : PH_COUNT_CHILDREN;
    allow_many_files();
    if (self->counts_command) {
        PH_TRY(checked(self, host, self->api->add_thread(self->counters, self->child.pid), PH_ERROR));
        return checked(self, host, self->api->open(self->counters, children | PH_COUNT_FROM_EXEC), PH_ERROR);
    }
    PH_TRY(checked(self, host, self->api->open(self->counters, children), PH_ERROR));
    return checked(self, host, self->api->enable(self->counters), PH_ERROR);
}

static ph_status count_during_command(struct counting *self, ph_host *host, const sigset_t *mask)
{
    const char *const *command = host->command(host);
    int cause = child_prepare(&self->child, command, mask);
    if (!cause) {
        PH_TRY(start_counters(self, host));
        cause = child_start(&self->child);
    }
    if (cause)
        return ph_fail(host, "cannot run %s: %s", command[0], strerror(cause));
    self->interrupted = child_wait(&self->child);
    return PH_CONTINUE;
}

static ph_status count_until_over(struct counting *self, ph_host *host)
{
    PH_TRY(start_counters(self, host));
    ph_note(host, "counting until Ctrl-C%s", self->targets.count ? ", or until the tasks end" : "");
    wait_for_others(self->targets.rows, self->targets.count);
    return PH_CONTINUE;
}

static ph_status count_events(struct counting *self, ph_host *host)
{
    sigset_t mask;
    hold_signals(&mask);
    const ph_status status =
        host->command(host)[0] ? count_during_command(self, host, &mask) : count_until_over(self, host);
    child_abandon(&self->child);
    self->interrupted |= release_signals(&mask);
    return status == PH_CONTINUE ? checked(self, host, self->api->disable(self->counters), PH_ERROR) : status;
}

/* Adds up an event's counts, and prints each unless `quiet`. */
static ph_status read_event(struct counting *self, ph_host *host, uint32_t event, bool quiet, ph_counter_value *sum)
{
    const ph_counter_api *api = self->api;
    const bool where = ph_option_flag(host, "where");
    for (uint32_t cpu = 0; cpu < api->cpu_count(self->counters); cpu++) {
        for (uint32_t thread = 0; thread < api->thread_count(self->counters); thread++) {
            ph_counter_value count = {.size = sizeof count};
            PH_TRY(checked(self, host, api->read(self->counters, event, cpu, thread, &count), PH_ERROR));
            sum->value += count.value;
            sum->scaled += count.scaled;
            sum->time_enabled += count.time_enabled;
            sum->time_running += count.time_running;
            if (quiet)
                continue;
            ph_printf(host, "For %s val: %" PRIu64 " enable: %" PRIu64 " run: %" PRIu64,
                      api->event_name(self->counters, event), count.value, count.time_enabled, count.time_running);
            if (where)
                ph_printf(host, " cpu: %d thread: %d", api->cpu_at(self->counters, cpu),
                          api->thread_at(self->counters, thread));
            ph_print_char(host, '\n');
        }
    }
    return PH_CONTINUE;
}

static ph_status print_summary(struct counting *self, ph_host *host)
{
    for (uint32_t event = 0; event < self->api->event_count(self->counters); event++) {
        ph_counter_value sum = {0};
        PH_TRY(read_event(self, host, event, true, &sum));
        /* An event that never got a counter has no estimate. */
        PH_ADD(host, self->summary, event, ph_text_key(host, self->api->event_name(self->counters, event)),
               sum.time_enabled && !sum.time_running ? PH_NO_VALUE : sum.scaled, sum.value, sum.time_enabled,
               sum.time_running);
    }
    return PH_CONTINUE;
}

static ph_status run(struct counting *self, ph_host *host)
{
    PH_TRY(count_events(self, host));
    if (self->summary.id)
        PH_TRY(print_summary(self, host));
    else
        for (uint32_t event = 0; event < self->api->event_count(self->counters); event++)
            PH_TRY(read_event(self, host, event, false, &(ph_counter_value){0}));

    const int status = self->child.status;
    if (status == 0 || self->interrupted)
        return PH_CONTINUE;
    if (WIFSIGNALED(status))
        return ph_fail_as(host, PH_CHECK_FAILED, "%s was ended by a signal: %s", host->command(host)[0],
                          strsignal(WTERMSIG(status)));
    return ph_fail_as(host, PH_CHECK_FAILED, "%s exited with code %d", host->command(host)[0], WEXITSTATUS(status));
}

static void destroy(struct counting *self, ph_host *host)
{
    host->counters->destroy(self->counters);
}

PH_PLUGIN(struct counting, .name = "counting",
          .summary = "Count events in a command, in processes or on CPUs, with no recording",
          .description = "Without a command after --, it counts until Ctrl-C, or until the named tasks end.",
          .options = PH_OPTIONS(PH_TEXT("event", "LIST", "The events, as perf stat -e spells them", .letter = 'e',
                                        .default_value = "task-clock,context-switches,cpu-migrations,page-faults"),
                                PH_FLAG("all-cpus", "Count all that runs, on every CPU", .letter = 'a'),
                                PH_TEXT("cpu", "CPUS", "Count on these CPUs, such as 0,2-3", .letter = 'C'),
                                PH_TEXT("pid", "PIDS", "Count these running processes", .letter = 'p'),
                                PH_TEXT("tid", "TIDS", "Count these running threads", .letter = 't'),
                                PH_FLAG("no-inherit", "Leave out the threads and processes that they start"),
                                PH_FLAG("where", "End each line with its CPU and thread"),
                                PH_FLAG("summary",
                                        "One row for each event, scaled for multiplexing; csv and json imply it")),
          .flags = PH_PLUGIN_AGGREGATES, .configure = configure, .run = run, .destroy = destroy);
