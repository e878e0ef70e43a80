/* What changed: each function's own weight in a base and in the input, and whether chance can explain the difference.
 */
#include <perfhost/plugin.h>

/* A change counts when it is this many standard deviations from none. */
enum { DEVIATIONS = 4, USUAL_ROWS = 30, MOST_NAMED = 5 };

enum side { BASE, NEW };

struct weights {
    double sum[2];
    /* Of the difference of the sums, were the samples drawn anew. */
    double variance;
};

struct diff {
    /* The share of the base's total that may be added; negative without --fail-above. */
    double allowance;
    ph_dictionary names;
    PH_TABLE(struct weights) functions;
    /* By frame: its id in `names`, plus one. */
    PH_TABLE(uint32_t) name_of_frame;
    struct weights total;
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
    if (limit && (sscanf(limit, "%lf %% %n", &percent, &length) != 1 || !length || limit[length] || !(percent >= 0)))
        return ph_fail_as(host, PH_USAGE_ERROR, "--fail-above takes a percentage, such as 10%%, not '%s'.", limit);
    self->allowance = limit ? percent / 100 : -1;
    /* For the host to check --sort. The unit is known only in `end`. */
    make_rows(host, 0);
    return PH_CONTINUE;
}

/* Without what a compiler adds to the copies that it makes, which differs from build to build. */
static size_t length_of_stem(const char *name)
{
    static const char *const endings[] = {".llvm.",     ".constprop.", ".isra.",   ".part.",
                                          ".lto_priv.", ".cold",       ".__uniq.", " [clone "};
    size_t length = strlen(name);
    for (size_t at = 0; name[0] != '[' && at < sizeof endings / sizeof *endings; at++) {
        const char *found = strstr(name, endings[at]);
        const size_t size = strlen(endings[at]);
        const bool is_whole = found && (endings[at][size - 1] == ' ' || strchr(".0123456789", found[size]));
        if (is_whole && (size_t)(found - name) < length)
            length = (size_t)(found - name);
    }
    return length;
}

static struct weights *function_of(struct diff *self, ph_host *host, ph_profile profile, uint32_t frame)
{
    uint32_t *known = PH_ROW(host, &self->name_of_frame, frame);
    if (!*known) {
        const char *label = ph_profile_frame_at(host, profile, frame).label;
        *known = ph_dictionary_id(host, &self->names, label, length_of_stem(label)) + 1;
    }
    return PH_ROW(host, &self->functions, *known - 1);
}

/* Samples come as a Poisson process does, so n of weight w have the variance n w^2. Time off the CPU is not sampled. */
static void add(struct weights *to, enum side side, double weight, uint64_t samples)
{
    to->sum[side] += weight;
    to->variance += samples ? weight * weight / (double)samples : 0;
}

static double change_of(const struct weights *weights)
{
    return weights->sum[NEW] - weights->sum[BASE];
}

static bool is_beyond_noise(const struct weights *weights)
{
    return change_of(weights) * change_of(weights) > DEVIATIONS * DEVIATIONS * weights->variance;
}

static uint64_t rounded(double weight)
{
    return weight < (double)INT64_MAX ? (uint64_t)(2 * weight + 1) / 2 : INT64_MAX;
}

static double percent(double part, double whole)
{
    return whole ? 100 * part / whole : 0;
}

static void print_rows(const struct diff *self, ph_host *host, uint32_t unit)
{
    const ph_aggregate rows = make_rows(host, unit);
    ph_aggregate_set_sort(host, rows, "size_of_change,function");
    ph_aggregate_set_top(host, rows, USUAL_ROWS);
    for (uint32_t id = 0; id < self->functions.count; id++) {
        const struct weights *function = &self->functions.rows[id];
        const int64_t change = (int64_t)rounded(function->sum[NEW]) - (int64_t)rounded(function->sum[BASE]);
        const char *verdict = !is_beyond_noise(function) ? "noise" : change > 0 ? "grew" : "shrank";
        PH_ADD(host, rows, rounded(function->sum[BASE]), rounded(function->sum[NEW]), change,
               change < 0 ? -change : change, ph_text_key(host, verdict),
               ph_text_key(host, ph_dictionary_name(&self->names, id)));
    }
    ph_print_aggregates(host);
}

static bool fails(const struct diff *self, const struct weights *weights)
{
    return self->allowance >= 0 && change_of(weights) > self->allowance * self->total.sum[BASE] &&
           is_beyond_noise(weights);
}

static ph_status judge(const struct diff *self, ph_host *host)
{
    ph_text grown = {0};
    for (size_t at = 0, named = 0; at <= self->functions.count && named < MOST_NAMED; at++) {
        const struct weights *weights = at ? &self->functions.rows[at - 1] : &self->total;
        if (!fails(self, weights))
            continue;
        ph_text_add(host, &grown, named++ ? ", " : "");
        ph_text_add_escaped(host, &grown, PH_AS_LINE,
                            at ? ph_dictionary_name(&self->names, (uint32_t)at - 1) : "the total");
        ph_text_printf(host, &grown, " (%+.1f%%)", percent(change_of(weights), self->total.sum[BASE]));
    }
    return grown.length ? ph_fail_as(host, PH_CHECK_FAILED, "grown by more than %g%% of the base's total: %s",
                                     100 * self->allowance, ph_text_string(host, &grown))
                        : PH_CONTINUE;
}

static ph_status end(struct diff *self, ph_host *host)
{
    const ph_profile profile = ph_profile_read(host);
    const ph_profile_summary *summary = profile.summary;
    const double base_scale = (double)summary->recordings / (double)summary->base_recordings;
    for (uint64_t at = 0; at < summary->stack_count; at++) {
        const ph_profile_stack stack = ph_profile_stack_at(host, profile, at);
        const enum side side = stack.flags & PH_STACK_IN_BASE ? BASE : NEW;
        const double weight = (double)stack.weight * (side == BASE ? base_scale : 1);
        add(function_of(self, host, profile, stack.frames[stack.frame_count - 1]), side, weight, stack.samples);
        add(&self->total, side, weight, stack.samples);
    }
    print_rows(self, host, profile.summary->unit);
    if (!ph_option_is(host, "format", "csv") && !ph_option_is(host, "format", "json"))
        ph_printf(host, "\nThe total changed by %+.1f%%, which is %s the noise.\n",
                  percent(change_of(&self->total), self->total.sum[BASE]),
                  is_beyond_noise(&self->total) ? "beyond" : "within");
    return judge(self, host);
}

PH_PLUGIN(struct diff, .name = "diff", .summary = "What changed: each function's weight before and after",
          .description = "Example: perfhost diff --base before.data -i after.data --fail-above 10%",
          .flags = PH_PLUGIN_AGGREGATES | PH_PLUGIN_SAMPLE_PROFILE | PH_PLUGIN_BASE_PROFILE | PH_PLUGIN_NEEDS_BASE,
          .state_version = 1, .configure = configure, .end = end,
          .options = PH_OPTIONS(
              PH_TEXT("fail-above", "PERCENT",
                      "Exit with 1 if the total, or a function, grew by more than this share of the base's total")));
