#include "dialect.h"

/* Oldest first. */
static const struct dialect dialects[] = {
    {.major = 6, .minor = 1, .id_width = 5, .gap_in_branch = ""},
    {.major = 6,
     .minor = 12,
     .id_width = 7,
     .run_time_frames = true,
     .gap_in_branch = " ",
     .branch_speculation = true,
     .numbered_levels = true,
     .retire_latency = true},
    {.major = 7,
     .minor = 2,
     .id_width = 7,
     .run_time_frames = true,
     .gap_in_branch = " ",
     .branch_speculation = true,
     .branches_not_taken = true,
     .trace_edges_are_jumps = true,
     .inlines_in_chains = true,
     .numbered_levels = true,
     .retire_latency = true},
};

ph_status choose_dialect(const char *version, const struct dialect **dialect, ph_host *host)
{
    char *rest;
    const unsigned long major = strtoul(version, &rest, 10);
    if (rest == version || rest[0] != '.' || rest[1] < '0' || rest[1] > '9')
        return ph_fail_as(host, PH_USAGE_ERROR,
                          "--perf-version '%s' is no version of perf.\nGive its first two numbers, such as 6.12.",
                          version);
    const unsigned long minor = strtoul(rest + 1, NULL, 10);
    *dialect = dialects;
    for (const struct dialect *each = dialects; each < dialects + sizeof dialects / sizeof *dialects; each++)
        if (each->major < major || (each->major == major && each->minor <= minor))
            *dialect = each;
    return PH_CONTINUE;
}
