/* Verifies a processor trace that events pause and resume: it may have branches only while it is resumed. */
#include <perfhost/plugin.h>

enum { NANOSECONDS_PER_SECOND = 1000000000, TIME_TEXT_SIZE = 32, HARDWARE_BRANCHES = 4 };
enum { ATTR_FLAGS_OFFSET = 40, ATTR_ENABLE_ON_EXEC = 1 << 12 };

enum role { ROLE_NONE, ROLE_BRANCH, ROLE_PAUSE, ROLE_RESUME, ROLE_COUNT };

/* What the kernel pauses as one. A member that does not tell traces apart is -1. */
struct owner {
    int32_t cpu;
    int32_t tid;
};

/* An owner's last window: from a resume event's sample to the next pause event's. */
struct window {
    bool open;
    uint64_t start;
    uint64_t branches;
};

struct pause_check {
    PH_TABLE(enum role) roles;
    bool by_cpu;
    bool by_thread;

    ph_dictionary owners;
    PH_TABLE(struct window) windows;
    /* Those of the last sample. */
    struct owner owner;
    struct window *window;

    uint64_t window_count;
    uint64_t branches;
    uint64_t strays;
    ph_text first_stray;
};

static ph_status on_configure(struct pause_check *self, ph_host *host)
{
    host->request(host, PH_REQUEST_ITRACE, "b");
    return PH_CONTINUE;
}

/* Modifiers may follow the name, as in "Pause:u". */
static bool is_named(const ph_event *event, const char *name)
{
    return strcspn(event->name, ":") == strlen(name) && strncmp(event->name, name, strlen(name)) == 0;
}

static enum role role_of(const ph_event *event, bool by_attribute)
{
    if (event->flags & PH_EVENT_SYNTHESIZED)
        return event->type == PH_EVENT_TYPE_HARDWARE && event->config == HARDWARE_BRANCHES ? ROLE_BRANCH : ROLE_NONE;
    if (by_attribute ? event->aux_action & PH_AUX_ACTION_RESUME : is_named(event, "Resume"))
        return ROLE_RESUME;
    return (by_attribute ? event->aux_action & PH_AUX_ACTION_PAUSE : is_named(event, "Pause")) ? ROLE_PAUSE : ROLE_NONE;
}

static bool starts_with_command(const ph_event *event)
{
    uint64_t flags;
    memcpy(&flags, event->attr + ATTR_FLAGS_OFFSET, sizeof flags);
    return flags & ATTR_ENABLE_ON_EXEC;
}

static bool was_attached_to_threads(const ph_recording *recording)
{
    static const char *const OPTIONS[] = {"-p", "-t", "--pid", "--tid"};
    for (uint32_t word = 0; word < recording->command_count && strcmp(recording->command[word], "--") != 0; word++)
        for (size_t at = 0; at < sizeof OPTIONS / sizeof *OPTIONS; at++)
            if (strncmp(recording->command[word], OPTIONS[at], strlen(OPTIONS[at])) == 0)
                return true;
    return false;
}

static ph_status on_begin(struct pause_check *self, ph_host *host)
{
    bool by_attribute = false;
    for (ph_event_id id = 0; id < host->event_count(host); id++)
        by_attribute |= (host->event(host, id)->aux_action & (PH_AUX_ACTION_PAUSE | PH_AUX_ACTION_RESUME)) != 0;

    bool present[ROLE_COUNT] = {false};
    uint64_t common_fields = UINT64_MAX;
    for (ph_event_id id = 0; id < host->event_count(host); id++) {
        const ph_event *event = host->event(host, id);
        const enum role role = *PH_ROW(host, &self->roles, id) = role_of(event, by_attribute);
        present[role] = true;
        common_fields &= role == ROLE_NONE ? UINT64_MAX : event->fields;
        self->by_thread |= role == ROLE_RESUME && starts_with_command(event);
    }
    self->by_cpu = common_fields & PH_FIELD_CPU;
    self->by_thread |= !self->by_cpu || was_attached_to_threads(host->recording(host));

    if (!present[ROLE_BRANCH])
        return ph_fail(host, "there are no traced branches to check.\n"
                             "Record with -e intel_pt/aux-action=start-paused/u, and decode with --itrace=b.");
    if (!present[ROLE_RESUME])
        return ph_fail(host, "no event resumes the trace: none has aux-action=resume or the name Resume.\n"
                             "Record with one such as -e instructions/period=50000,aux-action=resume/u");
    if (!(common_fields & PH_FIELD_TIME))
        return ph_fail(host, "the trace has no timestamps, so its branches cannot be placed among the pauses.\n"
                             "Record without tsc=0 and --per-thread, and decode without Z.");
    ph_printf(host, "%20s %20s %4s %8s %12s\n", "resumed", "paused", "cpu", "tid", "branches");
    return PH_CONTINUE;
}

static const char *time_text(char *text, uint64_t time)
{
    snprintf(text, TIME_TEXT_SIZE, "%" PRIu64 ".%09" PRIu64, time / NANOSECONDS_PER_SECOND,
             time % NANOSECONDS_PER_SECOND);
    return text;
}

static void print_id(ph_host *host, int width, int32_t id)
{
    if (id < 0)
        ph_printf(host, " %*s", width, "-");
    else
        ph_printf(host, " %*" PRId32, width, id);
}

static void close_window(ph_host *host, struct window *window, struct owner owner, const char *end)
{
    char start[TIME_TEXT_SIZE];
    ph_printf(host, "%20s %20s", time_text(start, window->start), end);
    print_id(host, 4, owner.cpu);
    print_id(host, 8, owner.tid);
    ph_printf(host, " %12" PRIu64 "\n", window->branches);
    window->open = false;
}

static void describe_address(ph_host *host, ph_text *text, const ph_sample *sample, uint64_t address)
{
    if (!address) {
        ph_text_add(host, text, "outside the trace");
        return;
    }
    ph_text_printf(host, text, "%#" PRIx64 " (%s)", address,
                   ph_frame_name(host, host->address_frame(host, sample, address)));
}

static void describe_branch(ph_host *host, ph_text *text, const ph_sample *sample)
{
    char time[TIME_TEXT_SIZE];
    ph_text_printf(host, text, "at %s in thread %" PRId32, time_text(time, sample->time), sample->tid);
    if (sample->cpu >= 0)
        ph_text_printf(host, text, " on CPU %" PRId32, sample->cpu);
    ph_text_add(host, text, ", from ");
    describe_address(host, text, sample, sample->ip);
    ph_text_add(host, text, " to ");
    describe_address(host, text, sample, sample->addr);
}

static struct window *window_of(struct pause_check *self, const ph_sample *sample, ph_host *host)
{
    const struct owner owner = {self->by_cpu ? sample->cpu : -1, self->by_thread ? sample->tid : -1};
    if (!self->window || owner.cpu != self->owner.cpu || owner.tid != self->owner.tid) {
        const uint32_t id = ph_dictionary_id(host, &self->owners, &owner, sizeof owner);
        self->owner = owner;
        self->window = PH_ROW(host, &self->windows, id);
    }
    return self->window;
}

static ph_status on_sample(struct pause_check *self, const ph_sample *sample, ph_host *host)
{
    const enum role role = *PH_ROW(host, &self->roles, sample->event);
    if (role == ROLE_NONE)
        return PH_CONTINUE;
    struct window *window = window_of(self, sample, host);
    char time[TIME_TEXT_SIZE];
    if (role == ROLE_BRANCH) {
        self->branches++;
        window->branches++;
        if (!window->open && !self->strays++)
            describe_branch(host, &self->first_stray, sample);
    } else if (role == ROLE_RESUME && !window->open) {
        *window = (struct window){.open = true, .start = sample->time};
        self->window_count++;
    } else if (role == ROLE_PAUSE && window->open) {
        close_window(host, window, self->owner, time_text(time, sample->time));
    }
    return PH_CONTINUE;
}

static ph_status on_end(struct pause_check *self, ph_host *host)
{
    for (uint32_t id = 0; id < self->windows.count; id++)
        if (self->windows.rows[id].open)
            close_window(host, &self->windows.rows[id], *(const struct owner *)ph_dictionary_key(&self->owners, id),
                         "-");

    const char *windows = self->window_count == 1 ? "window" : "windows";
    ph_text verdict = {0};
    if (self->strays)
        ph_text_printf(host, &verdict,
                       "%" PRIu64 " of %" PRIu64 " branches came while tracing was paused, the first %s", self->strays,
                       self->branches, ph_text_string(host, &self->first_stray));
    else if (!self->branches)
        ph_text_printf(host, &verdict, "no branch came in %" PRIu64 " %s", self->window_count, windows);
    else
        ph_text_printf(host, &verdict, "%" PRIu64 " branches came in %" PRIu64 " %s, and none while tracing was paused",
                       self->branches, self->window_count, windows);

    const bool valid = self->branches && !self->strays;
    ph_print(host, valid ? "valid: " : "invalid: ");
    ph_print_escaped(host, PH_AS_LINE, ph_text_string(host, &verdict));
    ph_print_char(host, '\n');
    return valid ? PH_CONTINUE : ph_fail_as(host, PH_CHECK_FAILED, "%s.", ph_text_string(host, &verdict));
}

PH_PLUGIN(struct pause_check, .name = "pause-check", .summary = "The verdict on an Intel PT pause/resume recording",
          .description =
              "Tracing starts paused. A sample of an event with aux-action=resume resumes it, and one with\n"
              "aux-action=pause pauses it; without such attributes, the events named Resume and Pause do.\n"
              "No branch may come while it is paused, and at least one must come. Otherwise the exit code is 1.",
          .configure = on_configure, .begin = on_begin, .sample = on_sample, .end = on_end);
