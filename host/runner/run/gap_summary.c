#include "run/gap_summary.h"

#include <inttypes.h>

#include "gaps/wording.h"
#include "util/strings.h"

enum { MODULES_SHOWN = 5, GAPS_SHOWN_OF_A_CODE = 20, FOLDED_NAMED = 3 };

typedef ARRAY(const struct gap *) gap_list;

static void append_line(char **text, const struct gaps *gaps, const struct gap *gap, bool several)
{
    append_format(text, "\n");
    if (several && gap->recordings == 1 && *gap->example)
        append_format(text, "%s: ", gap->example);
    else if (several && gap->recordings && *gap->example)
        append_format(text, "%s and %" PRIu64 " more: ", gap->example, gap->recordings - 1);
    else if (several && gap->recordings)
        append_format(text, "%" PRIu64 " recording%s: ", gap->recordings, gap->recordings == 1 ? "" : "s");
    AUTO_FREE char *line = gap_line(gaps, gap);
    append_format(text, "%s", line);
}

static void append_folded(char **text, const struct gaps *gaps, const gap_list *folded, const char *gaps_file)
{
    double share = 0;
    bool is_counted = true;
    for (size_t at = 0; at < folded->count; at++) {
        share += gap_share(gaps, folded->items[at]);
        is_counted &= folded->items[at]->is_counted;
    }
    append_format(text, "\n%zu lesser gaps", folded->count);
    if (is_counted) {
        append_format(text, ", together in %s", share < 0.001 ? "" : "at most ");
        append_share(text, MIN(share, 1));
        append_format(text, " of the samples");
    }
    struct strings names = {0};
    for (size_t at = 0; at < folded->count; at++)
        strings_intern(&names, *folded->items[at]->owner ? folded->items[at]->owner : gap_code_name(folded->items[at]));
    for (size_t at = 0; at < MIN(names.by_id.count, (size_t)FOLDED_NAMED); at++)
        append_format(text, "%s %s", at ? "," : ":", names.by_id.items[at]);
    append_format(text, "%s. %s lists them.", names.by_id.count > FOLDED_NAMED ? " and more" : "",
                  gaps_file ?: "--gaps FILE");
    strings_free(&names);
}

char *gaps_describe(const struct gaps *gaps, bool several, const struct settings *settings)
{
    AUTO_FREE struct gap *all = gaps_sorted(gaps);
    gap_list folded = {0};
    /* Every code has a cause. */
    size_t by_code[GAP_CAUSES] = {0};
    char *text = NULL;
    for (const struct gap *gap = all; gap < all + gaps->list.count; gap++) {
        if (cause_of(gap)->is_told && !several)
            continue;
        const uint32_t code = cause_of(gap)->code;
        const bool is_of_names = code == PH_GAP_NO_SYMBOLS || code == PH_GAP_MISSING_NAMES;
        const size_t rank = by_code[is_of_names ? PH_GAP_NO_SYMBOLS : code]++;
        if (gap_is_negligible(gaps, gap) || rank >= (is_of_names ? MODULES_SHOWN : GAPS_SHOWN_OF_A_CODE))
            *ARRAY_PUSH(&folded) = gap;
        else
            append_line(&text, gaps, gap, several);
    }
    if (folded.count == 1)
        append_line(&text, gaps, folded.items[0], several);
    else if (folded.count)
        append_folded(&text, gaps, &folded, settings->gaps_file);
    free(folded.items);
    return text;
}

static enum exit_code exit_code_of(const struct gap *gap)
{
    const uint32_t code = cause_of(gap)->code;
    return code == PH_GAP_LEFT_OUT ? EXIT_FAILED : code == PH_GAP_DAMAGED ? EXIT_DAMAGED : EXIT_DONE;
}

enum exit_code gaps_exit_code(const struct gaps *gaps)
{
    enum exit_code code = EXIT_DONE;
    for (size_t at = 0; at < gaps->list.count; at++)
        code = worse_exit_code(code, exit_code_of(&gaps->list.items[at]));
    return code;
}

struct error *gaps_judge(const struct gaps *gaps, const struct settings *settings)
{
    /* Whole numbers, so that the order of the gaps cannot tip the sum. */
    struct gap spoiled = {GAP_NO_ROOM};
    bool any = false;
    bool is_counted = true;
    for (size_t at = 0; settings->strict && at < gaps->list.count; at++) {
        const struct gap *gap = &gaps->list.items[at];
        if (exit_code_of(gap) != EXIT_DONE || gap->cause == GAP_NOTHING_KEPT)
            continue;
        any = true;
        is_counted &= gap->is_counted;
        spoiled.samples = saturating_add(spoiled.samples, gap->samples);
    }
    if (!any)
        return NULL;
    if (!settings->tolerance)
        return error_failed("--strict makes what is missing a failure.");
    if (!is_counted)
        return error_failed("--strict makes what is missing a failure: a gap of unknown size may be over %g%%.",
                            settings->tolerance);
    const struct gaps whole = {.samples = saturating_add(gaps->samples, gaps_missed_samples(gaps))};
    const double percent = 100 * gap_share(&whole, &spoiled);
    /* Exactly the threshold passes, however it is rounded. */
    if (percent <= settings->tolerance * (1 + 1e-12))
        return NULL;
    return error_failed("--strict makes what is missing a failure: it comes to %.3g%% of the samples, over %g%%.",
                        percent, settings->tolerance);
}
