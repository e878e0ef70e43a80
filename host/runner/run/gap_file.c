#include "run/gap_file.h"

#include <inttypes.h>

#include <perfhost/sdk/escape.h>

#include "gaps/wording.h"

enum { FORMAT_VERSION = 1 };

/* The one service that the SDK's texts need. */
static void *resize(ph_host *host, void *memory, uint64_t bytes)
{
    return must_resize(memory, bytes, 1);
}

static void add_member(ph_host *host, ph_text *json, const char *name, const char *text)
{
    ph_text_printf(host, json, ", \"%s\": ", name);
    ph_text_add_escaped(host, json, PH_AS_JSON, text);
}

static void add_gap(ph_host *host, ph_text *json, const struct gaps *gaps, const struct gap *gap)
{
    static const char *const owner_kinds[] = {
        [PH_OWNER_RECORDING] = "recording", [PH_OWNER_MODULE] = "module", [PH_OWNER_PLUGIN] = "plugin"};
    struct arena arena = {0};
    const ph_gap view = gap_view(gaps, gap, &arena);
    ph_text_printf(host, json, "{\"code\": \"%s\"", view.name);
    add_member(host, json, "owner_kind", owner_kinds[view.owner_kind]);
    add_member(host, json, "owner", view.owner);
    add_member(host, json, "subject", view.subject);
    if (view.flags & PH_GAP_HAS_SHARE)
        ph_text_printf(host, json, ", \"samples\": %" PRIu64 ", \"share\": %.6g", view.samples, view.share);
    else
        ph_text_add(host, json, ", \"samples\": null, \"share\": null");
    ph_text_printf(host, json, ", \"amounts\": [%" PRIu64 ", %" PRIu64 ", %" PRIu64 "], \"recordings\": %" PRIu64,
                   view.amounts[0], view.amounts[1], view.amounts[2], gap->recordings);
    add_member(host, json, "recording", gap->example);
    add_member(host, json, "message", view.message);
    add_member(host, json, "cure", view.cure);
    ph_text_add(host, json, "}");
    arena_free(&arena);
}

static void add_result(ph_host *host, ph_text *json, const char *plugin, const struct gaps *gaps)
{
    AUTO_FREE struct gap *all = gaps_sorted(gaps);
    ph_text_add(host, json, "\n  {\"plugin\": ");
    ph_text_add_escaped(host, json, PH_AS_JSON, plugin);
    ph_text_printf(host, json, ", \"recordings\": %" PRIu64 ", \"samples\": %" PRIu64 ", \"gaps\": [", gaps->recordings,
                   gaps->samples);
    for (size_t at = 0; at < gaps->list.count; at++) {
        ph_text_add(host, json, at ? ",\n    " : "\n    ");
        add_gap(host, json, gaps, &all[at]);
    }
    ph_text_add(host, json, gaps->list.count ? "\n  ]}" : "]}");
}

struct error *gap_file_write(struct output *file, const struct settings *settings, const struct verdict *verdicts)
{
    ph_host host = {.resize = resize};
    ph_text json = {0};
    size_t results = 0;
    ph_text_printf(&host, &json, "{\"version\": %d, \"results\": [", FORMAT_VERSION);
    for (size_t at = 0; at < settings->plugins.count; at++) {
        if (!verdicts[at].has_result)
            continue;
        ph_text_add(&host, &json, results++ ? "," : "");
        add_result(&host, &json, settings->plugins.items[at].plugin->descriptor.name, &verdicts[at].gaps);
    }
    ph_text_add(&host, &json, "\n]}\n");
    if (results) {
        output_write(file, json.bytes, json.length);
        output_finish(file);
    }
    free(json.bytes);
    return output_take_error(file);
}
