/* A flame graph: an interactive page in one file, or a plain SVG. */
#include <perfhost/plugin.h>

static ph_status configure(char *self, ph_host *host)
{
    ph_profile_set_default_format(host, PH_PROFILE_FORMAT_HTML);
    return PH_CONTINUE;
}

PH_PLUGIN(char, .name = "flamegraph", .summary = "A flame graph, as one self-contained page or as SVG",
          .description = "To draw a difference: perfhost flamegraph --base before.data -i after.data -o change.html",
          .flags = PH_PLUGIN_PROFILES | PH_PLUGIN_SAMPLE_PROFILE | PH_PLUGIN_BASE_PROFILE, .state_version = 2,
          .configure = configure);
