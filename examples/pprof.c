/* A gzipped profile.proto, for `go tool pprof`, Go's PGO and the services that take that format. */
#include <perfhost/plugin.h>

static ph_status configure(char *self, ph_host *host)
{
    ph_profile_group_by(host, PH_PROFILE_BY_THREAD | PH_PROFILE_BY_LINE);
    return PH_CONTINUE;
}

static ph_status end(char *self, ph_host *host)
{
    return ph_profile_write(host, PH_PROFILE_FORMAT_PPROF, 0);
}

PH_PLUGIN(char, .name = "pprof", .summary = "A gzipped pprof profile, for go tool pprof and Go's PGO",
          .flags = PH_PLUGIN_SAMPLE_PROFILE | PH_PLUGIN_BINARY_OUTPUT, .state_version = 2, .configure = configure,
          .end = end);
