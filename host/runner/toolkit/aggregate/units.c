#include "toolkit/aggregate/units.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/memory.h"

enum { THOUSAND = 1000, MILLION = 1000 * 1000, KIBI = 1024 };

struct scale {
    uint64_t step;
    const char *suffixes[7];
};

static const struct scale times = {THOUSAND, {"ns", "us", "ms", "s"}};
static const struct scale sizes = {KIBI, {"B", "K", "M", "G", "T", "P", "E"}};

/* A whole number of the largest unit that fits, or else three digits. */
static void format_scaled(char *text, const char *sign, uint64_t value, const struct scale *scale)
{
    size_t power = 0;
    uint64_t unit = 1;
    for (; power + 1 < LENGTH_OF(scale->suffixes) && scale->suffixes[power + 1] && value / unit >= scale->step; power++)
        unit *= scale->step;
    const uint64_t whole = value / unit;
    const int decimals = value % unit == 0 || whole >= 100 ? 0 : whole >= 10 ? 1 : 2;
    snprintf(text, NUMBER_TEXT_SIZE, "%s%.*f%s", sign, decimals, (double)value / (double)unit, scale->suffixes[power]);
}

static void format_decimal(char *text, const char *sign, uint64_t value, uint64_t one, int decimals)
{
    snprintf(text, NUMBER_TEXT_SIZE, "%s%" PRIu64 ".%0*" PRIu64, value ? sign : "", value / one, decimals, value % one);
}

static void format_integer(char *text, bool negative, uint64_t value, uint32_t unit, bool for_people)
{
    const char *sign = negative && value ? "-" : "";
    if (unit == PH_UNIT_MICROSECONDS)
        format_decimal(text, sign, value, THOUSAND, 3);
    else if (unit == PH_UNIT_MILLISECONDS)
        format_decimal(text, sign, value / THOUSAND + (value % THOUSAND >= THOUSAND / 2), THOUSAND, 3);
    else if (unit == PH_UNIT_SECONDS)
        format_decimal(text, sign, value / THOUSAND, MILLION, 6);
    else if (for_people && (unit == PH_UNIT_NANOSECONDS || unit == PH_UNIT_BYTES))
        format_scaled(text, sign, value, unit == PH_UNIT_BYTES ? &sizes : &times);
    else
        snprintf(text, NUMBER_TEXT_SIZE, "%s%" PRIu64 "%s", sign, value,
                 for_people && unit == PH_UNIT_PERCENT ? "%" : "");
}

const char *format_in_unit(char text[NUMBER_TEXT_SIZE], const ph_cell *cell, uint32_t unit, bool for_people)
{
    const bool negative = cell->real < 0;
    const double size = negative ? -cell->real : cell->real;
    if (cell->type != PH_CELL_REAL)
        format_integer(text, negative, negative ? 0 - cell->integer : cell->integer, unit, for_people);
    else if (unit == PH_UNIT_PERCENT)
        snprintf(text, NUMBER_TEXT_SIZE, for_people ? "%.2f%%" : "%.4f", cell->real);
    else if (unit == PH_UNIT_NONE)
        snprintf(text, NUMBER_TEXT_SIZE, for_people ? "%.2f" : "%.15g", cell->real);
    else
        format_integer(text, negative, size < (double)INT64_MAX ? (uint64_t)(2 * size + 1) / 2 : UINT64_MAX, unit,
                       for_people);
    return text;
}

const char *format_seconds(char text[NUMBER_TEXT_SIZE], uint64_t nanoseconds)
{
    format_decimal(text, "", nanoseconds, (uint64_t)THOUSAND * MILLION, 9);
    char *end = strchr(text, '\0');
    while (end[-1] == '0')
        end--;
    end[end[-1] == '.' ? -1 : 0] = '\0';
    return text;
}
