/* The cost of a typed call. Each mode adds up fields of raw_syscalls:sys_exit; subtract the time of `none`. */
#include <perfhost/plugin.h>

struct typed {
    ph_event_id event;
    const ph_trace_field *id;
    const ph_trace_field *ret;
    uint64_t calls;
    uint64_t sum;
};

static ph_status add(struct typed *self, uint64_t id, uint64_t ret)
{
    self->calls++;
    self->sum += id + ret;
    return PH_CONTINUE;
}

PH_HANDLER(on_short, struct typed *self, const ph_sample *sample, ph_host *host, int64_t id, int64_t ret)
{
    return add(self, (uint64_t)id, (uint64_t)ret);
}

/* The fields that no kernel has make this signature too long for the host's shortcut. */
PH_HANDLER(on_long, struct typed *self, const ph_sample *sample, ph_host *host, int64_t id, int64_t ret,
           PH_OPTIONAL(int a), PH_OPTIONAL(int b), PH_OPTIONAL(int c), PH_OPTIONAL(int d), PH_OPTIONAL(int e),
           PH_OPTIONAL(int f), PH_OPTIONAL(int g))
{
    return add(self, (uint64_t)id, (uint64_t)ret);
}

static ph_status on_sample(struct typed *self, const ph_sample *sample, ph_host *host)
{
    if (!self->ret || sample->event != self->event)
        return PH_CONTINUE;
    return add(self, host->trace->read_integer(host, self->id, sample),
               host->trace->read_integer(host, self->ret, sample));
}

static ph_status configure(struct typed *self, ph_host *host)
{
    if (ph_option_is(host, "call", "direct"))
        return PH_ADD_HANDLER(host, "raw_syscalls:sys_exit", on_short);
    if (ph_option_is(host, "call", "libffi"))
        return PH_ADD_HANDLER(host, "raw_syscalls:sys_exit", on_long);
    return PH_CONTINUE;
}

static ph_status begin(struct typed *self, ph_host *host)
{
    for (ph_event_id event = 0; ph_option_is(host, "call", "handles") && event < host->event_count(host); event++) {
        if (strcmp(ph_event_name(host, event), "raw_syscalls:sys_exit") == 0) {
            self->event = event;
            self->id = host->trace->find_field(host, event, "id");
            self->ret = host->trace->find_field(host, event, "ret");
        }
    }
    return PH_CONTINUE;
}

static ph_status end(struct typed *self, ph_host *host)
{
    ph_printf(host, "%" PRIu64 " calls, sum %" PRIu64 "\n", self->calls, self->sum);
    return PH_CONTINUE;
}

PH_PLUGIN(struct typed, .name = "typed", .summary = "Measure the cost of a typed call",
          .options = PH_OPTIONS(PH_CHOICE("call", "direct|libffi|handles|none", "How to get the fields",
                                          .default_value = "direct")),
          .configure = configure, .begin = begin, .sample = on_sample, .end = end);
