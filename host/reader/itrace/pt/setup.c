/* Reading how a trace was recorded. */
#include "itrace/pt/setup.h"

#include <ctype.h>

enum { CONFIG_EXPLICIT = 1 << 0, CONFIG_POWER_EVENTS = 1 << 4, CONFIG_BRANCHES = 1 << 13 };
enum { LARGEST_TIME_SHIFT = 63, LARGEST_MTC_SHIFT = 15, MOST_FILTERS = 64 };

/* The words of the record. An older perf wrote fewer. */
enum info_word {
    INFO_PMU_TYPE,
    INFO_TIME_SHIFT,
    INFO_TIME_MULTIPLIER,
    INFO_TIME_ZERO,
    INFO_HAS_TIME_ZERO,
    INFO_TSC_BIT,
    INFO_NO_RETURN_COMPRESSION_BIT,
    INFO_SWITCHES,
    INFO_SNAPSHOTS,
    INFO_PER_CPU,
    INFO_MTC_BIT,
    INFO_MTC_PERIOD_BITS,
    INFO_CRYSTAL_NUMERATOR,
    INFO_CRYSTAL_DENOMINATOR,
    INFO_CYC_BIT,
    INFO_NOMINAL_RATIO,
    INFO_FILTER_LENGTH,
    INFO_WORDS,
};

/* perf has resolved the symbols: "filter 0x1130/0x2a@/bin/app,tracestop 0xffffffff81000000/0x10". */
static void read_filters(struct setup *setup, const char *text)
{
    char *rest = setup->filter_text = must_copy(text);
    bool stops = false;
    for (char *word; setup->filters.count < MOST_FILTERS && (word = strsep(&rest, ", "));) {
        if (isalpha((unsigned char)*word))
            stops = ends_with(word, "stop");
        if (!isdigit((unsigned char)*word))
            continue;
        struct filter_range range = {.stops = stops};
        range.start = strtoull(word, &word, 0);
        range.size = *word == '/' ? strtoull(word + 1, &word, 0) : 0;
        range.file = *word == '@' ? word + 1 : NULL;
        *ARRAY_PUSH(&setup->filters) = range;
    }
}

bool setup_filters_out(const struct setup *setup, const char *file, uint64_t address)
{
    bool selective = false;
    bool selected = false;
    for (size_t at = 0; at < setup->filters.count; at++) {
        const struct filter_range *range = &setup->filters.items[at];
        const bool same_file = file && range->file ? strcmp(file, range->file) == 0 : file == range->file;
        const bool inside = same_file && address - range->start < range->size;
        if (inside && range->stops)
            return true;
        selective |= !range->stops;
        selected |= inside;
    }
    return selective && !selected;
}

static bool read_events(struct setup *setup, const struct recording *recording, const uint64_t *words)
{
    bool found = false;
    for (size_t at = 0; at < recording->events.count; at++) {
        const struct attr *attr = &recording->events.items[at]->attr;
        setup->timeless |= !(attr->sample_type & PH_FIELD_TIME);
        setup->sampled |= (attr->sample_type & PH_FIELD_AUX) && attr->aux_sample_size;
        if (attr->type != words[INFO_PMU_TYPE])
            continue;
        setup->timeless |= !(attr->config & words[INFO_TSC_BIT]);
        if (!found)
            setup->attr = *attr;
        found = true;
    }
    return found;
}

static void read_config(struct setup *setup, const uint64_t *words)
{
    const uint64_t config = setup->attr.config;
    const uint64_t mtc_bits = words[INFO_MTC_PERIOD_BITS];
    setup->mtc_shift = mtc_bits ? ((config & mtc_bits) >> __builtin_ctzll(mtc_bits)) & LARGEST_MTC_SHIFT : 0;
    setup->compresses_returns = !(config & words[INFO_NO_RETURN_COMPRESSION_BIT]);
    setup->traces_branches = !(config & CONFIG_EXPLICIT) || (config & CONFIG_BRANCHES);
    setup->traces_power = config & CONFIG_POWER_EVENTS;
}

static void choose_period(struct setup *setup)
{
    const struct itrace_options *options = &setup->options;
    if (!options->instructions)
        return;
    const uint64_t period =
        options->unit == PERIOD_NANOSECONDS ? ticks_of_duration(setup, options->period) : options->period;
    if (options->unit == PERIOD_INSTRUCTIONS || !period)
        setup->period_instructions = MAX(period, 1);
    else /* Rounded down to a power of two, as in perf. */
        setup->period_ticks = 1ULL << (63 - __builtin_clzll(period));
}

const char *setup_read(struct setup *setup, const record_header *info, const struct recording *recording)
{
    struct cursor in = record_body(info, recording->swapped);
    uint64_t words[INFO_WORDS];
    cursor_u64(&in);
    if (in.left < (INFO_PER_CPU + 1) * sizeof *words)
        return "its AUXTRACE_INFO record is too short";
    for (size_t at = 0; at < INFO_WORDS; at++)
        words[at] = cursor_u64(&in);
    if (!read_events(setup, recording, words))
        return "the event that made it is not among the recording's events";

    const bool has_clock = (uint32_t)words[INFO_TIME_MULTIPLIER] && words[INFO_TIME_SHIFT] <= LARGEST_TIME_SHIFT;
    setup->timeless |= !has_clock || !words[INFO_HAS_TIME_ZERO] || setup->options.timeless;
    setup->time_multiplier = has_clock ? (uint32_t)words[INFO_TIME_MULTIPLIER] : 1;
    setup->time_shift = has_clock ? (uint8_t)words[INFO_TIME_SHIFT] : 0;
    setup->time_zero = words[INFO_TIME_ZERO];
    setup->crystal_numerator = (uint32_t)words[INFO_CRYSTAL_NUMERATOR];
    setup->crystal_denominator = setup->crystal_numerator ? (uint32_t)words[INFO_CRYSTAL_DENOMINATOR] : 0;
    setup->nominal_ratio = (uint8_t)words[INFO_NOMINAL_RATIO];
    setup->switches = (enum switch_source)MIN(words[INFO_SWITCHES], SWITCHES_OF_CPU);
    setup->per_cpu = words[INFO_PER_CPU];
    setup->snapshots = words[INFO_SNAPSHOTS] || setup->sampled;
    read_config(setup, words);
    choose_period(setup);
    if (words[INFO_FILTER_LENGTH])
        read_filters(setup, cursor_string(&in));
    return NULL;
}

void setup_free(struct setup *setup)
{
    free(setup->filters.items);
    free(setup->filter_text);
}
