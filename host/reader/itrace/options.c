/* Parsing the value of --itrace, as perf spells it. */
#include "itrace/options.h"

#include <ctype.h>
#include <errno.h>

#include <perfhost/sdk/durations.h>

#include "itrace/itrace.h"

enum { DEFAULT_PERIOD_NANOSECONDS = 100000, DEFAULT_CHAIN_DEPTH = 16, DEFAULT_BRANCH_DEPTH = 64 };

/* A profile, as in `perf report`, but with whole stacks. */
static const char DEFAULT_OPTIONS[] = "i100usg1024+me";
static const char LETTERS[] = "The letters are b, c, r, i[PERIOD], x, w, p, e, g[DEPTH], l[DEPTH], sCOUNT and Z.";

struct parser {
    const char *whole;
    const char *at;
    struct itrace_options *options;
};

static const struct {
    char letter;
    const char *meaning;
} UNSUPPORTED[] = {
    {'o', "PEBS events"},
    {'I', "interrupt events"},
    {'d', "a debug log"},
    {'f', "first-level cache events"},
    {'m', "last-level cache events"},
    {'M', "memory events"},
    {'t', "TLB events"},
    {'a', "remote access events"},
    {'G', "call chains on recorded samples"},
    {'L', "branch stacks on recorded samples"},
    {'q', "quick decoding"},
    {'A', "approximate IPC"},
};

static struct error *refuse_letter(const struct parser *parser, char letter)
{
    for (size_t at = 0; at < LENGTH_OF(UNSUPPORTED); at++)
        if (UNSUPPORTED[at].letter == letter)
            return error_usage("--itrace=%s: '%c' (%s) is not supported.\n%s", parser->whole, letter,
                               UNSUPPORTED[at].meaning, LETTERS);
    return error_usage("--itrace=%s: '%c' is not a letter of this option.\n%s", parser->whole, letter, LETTERS);
}

static bool take(struct parser *parser, const char *word)
{
    const bool found = starts_with(parser->at, word);
    parser->at += found ? strlen(word) : 0;
    return found;
}

static bool at_number(struct parser *parser)
{
    parser->at += strspn(parser->at, " ,");
    return isdigit((unsigned char)*parser->at);
}

static struct error *read_number(struct parser *parser, char letter, uint64_t lowest, uint64_t highest, uint64_t *value)
{
    char *end = NULL;
    errno = 0;
    if (at_number(parser))
        *value = strtoull(parser->at, &end, 10);
    if (!end || errno || *value < lowest || *value > highest)
        return error_usage("--itrace=%s: '%c' takes a number from %llu to %llu.", parser->whole, letter,
                           (unsigned long long)lowest, (unsigned long long)highest);
    parser->at = end;
    return NULL;
}

/* A time as other options spell it, where that cannot be perf's letters: 'M', or 's' with its count. */
static bool take_time(struct parser *parser)
{
    ph_time time;
    const char *end = ph_read_time(parser->at, &time);
    if (!end || !time.has_unit || time.nanoseconds > INT64_MAX || !strchr(" ,", *end) || end[-1] == 'M' ||
        isdigit((unsigned char)end[strspn(end, " ,")]))
        return false;
    parser->options->unit = PERIOD_NANOSECONDS;
    parser->options->period = time.nanoseconds;
    parser->at = end;
    return true;
}

static struct error *read_period(struct parser *parser)
{
    static const uint64_t LONGEST_PERIOD = 1000000000000;
    struct itrace_options *options = parser->options;
    options->instructions = true;
    if (!at_number(parser))
        return NULL;
    if (take_time(parser))
        return NULL;
    TRY(read_number(parser, 'i', 0, LONGEST_PERIOD, &options->period));
    parser->at += strspn(parser->at, " ,");
    options->unit = take(parser, "i") ? PERIOD_INSTRUCTIONS : take(parser, "t") ? PERIOD_TICKS : PERIOD_NANOSECONDS;
    if (options->unit != PERIOD_NANOSECONDS || take(parser, "ns"))
        return NULL;
    options->period *= take(parser, "ms") ? 1000000 : take(parser, "us") ? 1000 : 1;
    return NULL;
}

static struct error *read_depth(struct parser *parser, char letter, uint64_t value, uint32_t *depth)
{
    if (at_number(parser))
        TRY(read_number(parser, letter, 1, LONGEST_HISTORY, &value));
    *depth = (uint32_t)value;
    return NULL;
}

static struct error *read_error_flags(struct parser *parser)
{
    parser->options->errors = true;
    while (*parser->at == '+' || *parser->at == '-') {
        const bool hides = *parser->at++ == '-';
        if (take(parser, "o"))
            parser->options->hides_overflows = hides;
        else if (take(parser, "l"))
            parser->options->hides_losses = hides;
        else
            return error_usage("--itrace=%s: the flags of 'e' are o (overflows) and l (lost data).", parser->whole);
    }
    return NULL;
}

static struct error *read_letter(struct parser *parser)
{
    struct itrace_options *options = parser->options;
    const char letter = *parser->at++;
    switch (letter) {
    case 'b':
        options->branches = true;
        return NULL;
    case 'c':
        options->branches = true;
        options->branch_filter |= PH_BRANCH_CALL | PH_BRANCH_ASYNC | PH_BRANCH_TRACE_END;
        return NULL;
    case 'r':
        options->branches = true;
        options->branch_filter |= PH_BRANCH_RETURN | PH_BRANCH_TRACE_BEGIN;
        return NULL;
    case 'x':
        options->transactions = true;
        return NULL;
    case 'w':
        options->ptwrites = true;
        return NULL;
    case 'p':
        options->power = true;
        return NULL;
    case 'Z':
        options->timeless = true;
        return NULL;
    case 'i':
        return read_period(parser);
    case 'e':
        return read_error_flags(parser);
    case 'g':
        TRY(read_depth(parser, letter, DEFAULT_CHAIN_DEPTH, &options->chain_depth));
        options->stacks_migrate = take(parser, "+m");
        return NULL;
    case 'l':
        return read_depth(parser, letter, DEFAULT_BRANCH_DEPTH, &options->branch_depth);
    case 's':
        return read_number(parser, letter, 0, UINT64_MAX, &options->skip);
    case ' ':
    case ',':
        return NULL;
    default:
        return refuse_letter(parser, letter);
    }
}

struct error *itrace_options_parse(const char *text, struct itrace_options *options)
{
    *options = (struct itrace_options){.unit = PERIOD_NANOSECONDS, .period = DEFAULT_PERIOD_NANOSECONDS};
    text = text && *text ? text : DEFAULT_OPTIONS;
    for (struct parser parser = {text, text, options}; *parser.at;)
        TRY(read_letter(&parser));
    return NULL;
}

struct error *itrace_check_options(const char *options)
{
    struct itrace_options parsed;
    return itrace_options_parse(options, &parsed);
}
