/* Folded stacks, in the format and the order of perf's stackcollapse.py: "comm;main;work 42". */
#include <perfhost/plugin.h>

struct collapse {
    uint32_t style;
};

static uint32_t style_if(ph_host *host, const char *option, uint32_t style)
{
    return ph_option_flag(host, option) ? style : 0;
}

static ph_status configure(struct collapse *self, ph_host *host)
{
    self->style = style_if(host, "include-pid", PH_FOLDED_PID) | style_if(host, "include-tid", PH_FOLDED_TID) |
                  style_if(host, "no-comm", PH_FOLDED_NO_COMM) | style_if(host, "kernel", PH_FOLDED_MARK_KERNEL) |
                  style_if(host, "tidy-java", PH_FOLDED_TIDY_JAVA) |
                  style_if(host, "name-by-module", PH_FOLDED_MODULES);
    if (!(self->style & (PH_FOLDED_PID | PH_FOLDED_TID)))
        return PH_CONTINUE;
    if (self->style & PH_FOLDED_NO_COMM)
        return ph_fail_as(host, PH_USAGE_ERROR, "--include-%s adds to the comm, which --no-comm leaves out. Drop one.",
                          self->style & PH_FOLDED_PID ? "pid" : "tid");
    ph_profile_group_by(host, PH_PROFILE_BY_THREAD);
    return PH_CONTINUE;
}

static ph_status end(struct collapse *self, ph_host *host)
{
    return ph_profile_write(host, PH_PROFILE_FORMAT_FOLDED, self->style);
}

PH_PLUGIN(struct collapse, .name = "collapse", .summary = "Folded stacks, one line for each, as flame graph tools read",
          .flags = PH_PLUGIN_SAMPLE_PROFILE, .state_version = 2, .configure = configure, .end = end,
          .options = PH_OPTIONS(PH_FLAG("include-pid", "Add the pid to the comm", .flags = PH_OPTION_SHAPES_STATE),
                                PH_FLAG("include-tid", "Add the tid to the comm", .flags = PH_OPTION_SHAPES_STATE),
                                PH_FLAG("no-comm", "Do not start each line with the comm"),
                                PH_FLAG("kernel", "Add _[k] to the kernel's functions"),
                                PH_FLAG("name-by-module", "Call code without a name after its module: [libc.so.6]"),
                                PH_FLAG("tidy-java", "Shorten Java signatures to the class and the method")));
