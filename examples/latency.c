/* How long calls take: from each function's entry to its return, or from one event to another. */
#include <perfhost/plugin.h>

PH_CALL_HANDLER(on_call, ph_aggregate *durations, const ph_call *call, ph_host *host)
{
    const bool is_unpaired = call->duration == PH_NO_VALUE;
    return PH_ADD(host, *durations, call->key, call->duration, is_unpaired, call->status == PH_CALL_UNWOUND,
                  is_unpaired && call->status == PH_CALL_JUMPED);
}

static ph_status check_options(ph_host *host)
{
    const bool is_live = host->recording(host)->flags & PH_RECORDING_LIVE;
    const bool has_events = ph_option_text(host, "begin");
    const bool has_probes = ph_option_text(host, "probe");
    if (has_events != (ph_option_text(host, "end") != NULL) ||
        (has_events ? has_probes : ph_option_text(host, "key") != NULL))
        return ph_fail_as(
            host, PH_USAGE_ERROR,
            "give --probe FILE:FUNCTION, or else both --begin EVENT and --end EVENT, which --key goes with.");
    if (!is_live && has_probes)
        return ph_fail_as(
            host, PH_USAGE_ERROR,
            "--probe is for a live run.\nName the command after --. A recording that has probes needs no option.");
    if (is_live && !has_events && !has_probes)
        return ph_fail_as(host, PH_USAGE_ERROR,
                          "there is nothing to measure.\nName a function with --probe FILE:FUNCTION.");
    return PH_CONTINUE;
}

static ph_status configure(ph_aggregate *durations, ph_host *host)
{
    PH_TRY(check_options(host));
    *durations = PH_AGGREGATE(host, "durations", PH_BY_SYMBOL("name"), PH_DURATIONS, PH_SUM("unpaired"),
                              PH_SUM("unwound"), PH_SUM("jumped"));
    const char *given;
    ph_text key = {0};
    for (uint32_t use = 0; (given = host->option(host, "key", use)); use++)
        ph_text_printf(host, &key, "%s,", given);
    if (ph_option_text(host, "begin"))
        return PH_ADD_CALL_HANDLER(host, on_call, .begin = ph_option_text(host, "begin"),
                                   .end = ph_option_text(host, "end"),
                                   .key = key.length ? ph_text_string(host, &key) : NULL);
    const bool until_jump = ph_option_flag(host, "until-jump");
    for (uint32_t use = 0; (given = host->option(host, "probe", use)); use++)
        host->request(host, until_jump ? PH_REQUEST_PROBE_UNTIL_JUMP : PH_REQUEST_PROBE, given);
    return PH_ADD_CALL_HANDLER(host, on_call, .probe = "*", .flags = until_jump ? PH_CALLS_UNTIL_JUMP : 0);
}

static bool has_row(ph_aggregate durations, ph_host *host, uint64_t rows, const char *probe)
{
    const char *typed = probe + strcspn(probe, ":");
    typed += strspn(typed, ": \t");
    for (uint64_t row = 0; row < rows; row++) {
        const char *name = ph_aggregate_cell(host, durations, row, "name").text;
        const size_t length = strlen(name);
        if (strncmp(typed, name, length) == 0 && (length == PH_PROBE_LONGEST_NAME || strchr(" \t\r\n", typed[length])))
            return true;
    }
    return false;
}

static ph_status end(ph_aggregate *durations, ph_host *host)
{
    const uint64_t rows = ph_aggregate_row_count(host, *durations);
    const char *probe;
    for (uint32_t use = 0; (probe = host->option(host, "probe", use)); use++)
        if (!has_row(*durations, host, rows, probe))
            ph_note(host, "%s has no row. It did not run, or was inlined, or its code ran from another file.", probe);
    for (uint64_t row = 0; row < rows; row++) {
        const unsigned long long jumped = ph_aggregate_cell(host, *durations, row, "jumped").integer;
        if (jumped)
            ph_note_as(host, PH_NOTE_INCOMPLETE,
                       "%llu calls of %s have no duration: they left by a jump, and their return was not seen.\n"
                       "Pass --until-jump to time them as far as that jump.",
                       jumped, ph_aggregate_cell(host, *durations, row, "name").text);
    }
    return PH_CONTINUE;
}

PH_PLUGIN(ph_aggregate, .name = "latency", .summary = "How long calls take: their count, percentiles and histogram",
          .description = "Example, as root: perfhost latency --probe ./app:parse -- ./app",
          .flags = PH_PLUGIN_AGGREGATES, .needs = PH_FIELD_TIME, .state_version = 2, .configure = configure, .end = end,
          .options = PH_OPTIONS(
              PH_TEXT("probe", "FILE:FUNCTION", "Measure the calls of a function in a live run. It may repeat"),
              PH_FLAG("until-jump", "End a call at its tail jump, and probe no function that it jumps to",
                      .flags = PH_OPTION_SHAPES_STATE),
              PH_TEXT("begin", "EVENT", "Measure from each sample of this event", .flags = PH_OPTION_SHAPES_STATE),
              PH_TEXT("end", "EVENT", "Measure until the thread's next sample of this event",
                      .flags = PH_OPTION_SHAPES_STATE),
              PH_TEXT("key", "FIELDS", "Pair the two by fields that both have, such as dev,sector, and not by thread",
                      .flags = PH_OPTION_SHAPES_STATE)));
