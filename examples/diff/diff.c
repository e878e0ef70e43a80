/* What changed: each function's own weight in a base and in the input, and whether chance can explain the difference.
 */
#include <inttypes.h>
#include <math.h>

#include "weights.h"

enum { USUAL_ROWS = 30, MOST_NAMED = 5 };

/* How often noise may pass for growth, in each test. The functions share theirs, in proportion to their weights. */
struct levels {
    double total;
    double functions;
};

static const struct levels by_spread = {0.04, 0.01};
/* Runs vary more than their samples do, so this asks for more. */
static const struct levels by_sampling = {0.0001, 0.0005};

/* The samples that a side may lack: this part of the allowance, or this share however small the allowance is. */
#define MISSED_PART_OF_ALLOWANCE 0.25
#define HARMLESS_MISSED_SHARE 0.001

/* A function, or THE_TOTAL, that has grown by this share of the base's total. */
struct growth {
    const char *name;
    double share;
};

struct diff {
    /* The share of the base's total that may be added; negative without --fail-above. */
    double allowance;
    struct weights weights;
    struct levels levels;
    struct comparison total;
    /* The function that grew most; NULL if none did. */
    const char *most_grown;
    double most_growth;
    /* Those above the allowance. */
    PH_TABLE(struct growth) failures;
    /* The function that is furthest above it and yet within the noise. Its name is NULL if there is none. */
    struct growth doubtful;
};

static ph_aggregate make_rows(ph_host *host, uint32_t unit)
{
    return PH_AGGREGATE(
        host, "functions", PH_SUM("base", .unit = unit), PH_SUM("new", .unit = unit),
        PH_SUM("change", .unit = unit, .flags = PH_COLUMN_SIGNED), PH_SUM("size_of_change", .flags = PH_COLUMN_HIDDEN),
        PH_SHARE("base_share", .of = "base", .unit = PH_UNIT_PERCENT),
        PH_SHARE("new_share", .of = "new", .unit = PH_UNIT_PERCENT), PH_BY_TEXT("verdict"), PH_BY_TEXT("function"));
}

static ph_status configure(struct diff *self, ph_host *host)
{
    const char *limit = ph_option_text(host, "fail-above");
    double percent = 0;
    int length = 0;
    /* NOLINTNEXTLINE(cert-err34-c): the length shows whether all of it was read. */
    if (limit && (sscanf(limit, "%lf %% %n", &percent, &length) != 1 || !length || limit[length] || percent < 0 ||
                  !isfinite(percent)))
        return ph_fail_as(host, PH_USAGE_ERROR, "--fail-above takes a percentage, such as 10%%, not '%s'.", limit);
    self->allowance = limit ? percent / 100 : -1;
    ph_profile_group_by(host, PH_PROFILE_BY_RECORDING);
    /* For the host to check --sort. The unit is known only in `end`. */
    make_rows(host, 0);
    return PH_CONTINUE;
}

static uint64_t rounded(double weight)
{
    return weight < (double)INT64_MAX ? (uint64_t)llround(weight) : INT64_MAX;
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : part > 0 ? INFINITY : 0;
}

/* Returns 1 for growth, -1 for shrinking and 0 for noise, and keeps a growth that fails the gate. */
static int judge(struct diff *self, ph_host *host, const char *name, const struct comparison *comparison, double level)
{
    double growth = 0;
    bool has_shrunk = false;
    for (int at = 0; at < comparison->count; at++) {
        const struct change *change = &comparison->by[at];
        if (!is_beyond_noise(change, level))
            continue;
        growth = fmax(growth, share(change->size, self->total.by[at].base));
        has_shrunk |= change->size < 0;
    }
    if (self->allowance >= 0 && growth > self->allowance)
        *PH_APPEND(host, &self->failures) = (struct growth){name, growth};
    return growth > 0 ? 1 : -has_shrunk;
}

static void keep_if_doubtful(struct diff *self, const char *name, const struct comparison *comparison)
{
    for (int at = 0; at < comparison->count; at++) {
        const double growth = share(comparison->by[at].size, self->total.by[at].base);
        if (growth > fmax(self->allowance, self->doubtful.share))
            self->doubtful = (struct growth){name, growth};
    }
}

static void print_rows(struct diff *self, ph_host *host, const ph_profile_summary *summary)
{
    static const char *const verdicts[] = {"shrank", "noise", "grew"};
    const ph_aggregate rows = make_rows(host, summary->unit);
    ph_aggregate_set_sort(host, rows, "size_of_change,function");
    ph_aggregate_set_top(host, rows, USUAL_ROWS);
    const double base_scale = (double)summary->recordings / (double)summary->base_recordings;
    const double both_totals = (double)summary->base_weight * base_scale + (double)summary->weight;
    for (uint32_t function = 0; function < self->weights.names.count; function++) {
        const char *name = ph_dictionary_name(&self->weights.names, function);
        const double base = weights_sum(&self->weights, function, BASE) * base_scale;
        const double new = weights_sum(&self->weights, function, NEW);
        const struct comparison comparison = weights_compare(&self->weights, host, function);
        const int direction =
            judge(self, host, name, &comparison, self->levels.functions * share(base + new, both_totals));
        if (direction == 0)
            keep_if_doubtful(self, name, &comparison);
        if (direction > 0 && new - base > self->most_growth) {
            self->most_grown = name;
            self->most_growth = new - base;
        }
        const int64_t change = (int64_t)rounded(new) - (int64_t)rounded(base);
        PH_ADD(host, rows, rounded(base), rounded(new), change, change < 0 ? -change : change,
               ph_text_key(host, verdicts[direction + 1]), ph_text_key(host, name));
    }
    ph_print_aggregates(host);
}

static void print_total(const struct comparison *total, ph_host *host, bool has_changed)
{
    ph_printf(host, "\nThe total changed by %+.1f%%", 100 * share(total->by[ALL_RUNS].size, total->by[ALL_RUNS].base));
    if (total->count > FASTER_RUNS)
        ph_printf(host, " (%+.1f%% in the faster runs)",
                  100 * share(total->by[FASTER_RUNS].size, total->by[FASTER_RUNS].base));
    ph_printf(host, ", which is %s the noise.\n", has_changed ? "beyond" : "within");
}

/* A small or inlined function grows because someone uses it more. */
static void print_caller(const struct diff *self, ph_host *host, ph_profile profile)
{
    if (!self->most_grown)
        return;
    const struct caller caller = weights_find_caller(host, profile, self->most_grown);
    /* A name in brackets is a module, or a mark such as [truncated]. */
    if (!caller.name || caller.name[0] == '[' || 2 * caller.growth <= self->most_growth)
        return;
    ph_print(host, "Most of the growth of ");
    ph_print_escaped(host, PH_AS_LINE, self->most_grown);
    ph_print(host, " is in its calls from ");
    ph_print_escaped(host, PH_AS_LINE, caller.name);
    ph_print(host, ".\n");
}

/* A recording of another event, or of a run that did nothing, would pass for a very fast run. */
static ph_status check_recordings(const struct diff *self, ph_host *host)
{
    for (int at = 0; at < SIDES; at++) {
        const struct weights_of_side *side = &self->weights.sides[at];
        const char *name = at == BASE ? "base" : "input";
        if (!side->totals.count || !side->recording_count)
            return ph_fail(host, "the %s has no samples.", name);
        if (side->is_pooled)
            ph_note(host,
                    "the %s has a state of perfhost 1.1, which holds only the sum of its recordings, and not their "
                    "spread.\nSave it again from the recordings.",
                    name);
        if (side->is_pooled || side->totals.count == side->recording_count)
            continue;
        ph_text text = {0};
        ph_text_printf(host, &text,
                       "no sample of the compared event is in %" PRIu64 " of the %s's %" PRIu64 " recordings.\n"
                       "Leave those out, or record them as the others were, and check the filters.",
                       side->recording_count - side->totals.count, name, side->recording_count);
        if (self->allowance >= 0)
            return ph_fail(host, "%s", ph_text_string(host, &text));
        ph_note_as(host, PH_NOTE_INCOMPLETE, "%s", ph_text_string(host, &text));
    }
    return PH_CONTINUE;
}

/* Samples that are missing from the input hide a growth, and those missing from the base make one up. */
static ph_status check_losses(const struct diff *self, ph_host *host, const ph_profile_summary *summary)
{
    if (self->allowance < 0 || !PH_HAS(summary, base_missed_share))
        return PH_CONTINUE;
    const double worst = fmax(summary->missed_share, summary->base_missed_share);
    /* As a share of what is there, like the allowance. */
    if (share(worst, 1 - worst) <= fmax(MISSED_PART_OF_ALLOWANCE * self->allowance, HARMLESS_MISSED_SHARE))
        return PH_CONTINUE;
    const bool is_live = host->recording(host)->flags & PH_RECORDING_LIVE;
    return ph_fail(host,
                   "%.3g%% of the %s's samples were lost or throttled, which is too many for a gate of %g%%.\n"
                   "Record both sides at a lower rate (%s), with a larger buffer (%s), or with --call-graph fp.",
                   100 * worst, summary->missed_share >= summary->base_missed_share ? "input" : "base",
                   100 * self->allowance, is_live ? "--freq" : "-F", is_live ? "--record-args '-m SIZE'" : "-m");
}

static void note_if_blunt(const struct diff *self, ph_host *host)
{
    double least = INFINITY;
    for (int at = 0; at < self->total.count; at++)
        least = fmin(least, share(least_visible_size(self->total.by[at], self->levels.total), self->total.by[at].base));
    ph_text reason = {0};
    if (least > self->allowance) {
        ph_text_printf(host, &reason, "The total would have to grow by %.3g%%", 100 * least);
    } else if (self->doubtful.name) {
        ph_text_printf(host, &reason, "The noise is greater than the %+.1f%% of ", 100 * self->doubtful.share);
        ph_text_add_escaped(host, &reason, PH_AS_LINE, self->doubtful.name);
    } else {
        return;
    }
    ph_note(host,
            "these recordings are too short or too noisy to show a growth of %g%%. %s.\n"
            "Record more runs or longer ones, or use a quieter machine.",
            100 * self->allowance, ph_text_string(host, &reason));
}

static int largest_first(const void *left, const void *right)
{
    const struct growth *a = left;
    const struct growth *b = right;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share) : strcmp(a->name, b->name);
}

static ph_status fail_gate(struct diff *self, ph_host *host)
{
    qsort(self->failures.rows, self->failures.count, sizeof *self->failures.rows, largest_first);
    ph_text grown = {0};
    for (size_t at = 0; at < self->failures.count && at < MOST_NAMED; at++) {
        ph_text_add(host, &grown, at ? ", " : "");
        ph_text_add_escaped(host, &grown, PH_AS_LINE, self->failures.rows[at].name);
        ph_text_printf(host, &grown, " (%+.1f%%)", 100 * self->failures.rows[at].share);
    }
    return ph_fail_as(host, PH_CHECK_FAILED, "grown by more than %g%% of the base's total: %s", 100 * self->allowance,
                      ph_text_string(host, &grown));
}

static ph_status end(struct diff *self, ph_host *host)
{
    const ph_profile profile = ph_profile_read(host);
    weights_read(&self->weights, host, profile);
    ph_status status = check_recordings(self, host);
    if (status == PH_CONTINUE)
        status = check_losses(self, host, profile.summary);
    if (status != PH_CONTINUE)
        return status;
    const bool has_spread = self->weights.sides[BASE].totals.count > 1 || self->weights.sides[NEW].totals.count > 1;
    self->levels = has_spread ? by_spread : by_sampling;
    self->total = weights_compare(&self->weights, host, THE_TOTAL);
    const bool has_changed = judge(self, host, "the total", &self->total, self->levels.total) != 0;
    print_rows(self, host, profile.summary);
    if (!ph_option_is(host, "format", "csv") && !ph_option_is(host, "format", "json")) {
        print_total(&self->total, host, has_changed);
        print_caller(self, host, profile);
    }
    if (!has_spread)
        ph_note(host, "with one run on each side, only the noise of sampling is known, and runs vary more than that.\n"
                      "Give each side several recordings, or record them in turn with --runs 5 --base-command.");
    if (self->failures.count)
        return fail_gate(self, host);
    if (self->allowance >= 0)
        note_if_blunt(self, host);
    return PH_CONTINUE;
}

PH_PLUGIN(struct diff, .name = "diff", .summary = "What changed: each function's weight before and after",
          .description = "Example: perfhost diff --base before.data -i after.data --fail-above 10%",
          .flags = PH_PLUGIN_AGGREGATES | PH_PLUGIN_SAMPLE_PROFILE | PH_PLUGIN_BASE_PROFILE | PH_PLUGIN_NEEDS_BASE,
          .state_version = 2, .configure = configure, .end = end,
          .options = PH_OPTIONS(
              PH_TEXT("fail-above", "PERCENT",
                      "Exit with 1 if the total, or a function, grew by more than this share of the base's total")));
