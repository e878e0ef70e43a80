/* Numbers as text, in their column's unit. */
#ifndef PERFHOST_TOOLKIT_AGGREGATE_UNITS_H
#define PERFHOST_TOOLKIT_AGGREGATE_UNITS_H

#include <stdbool.h>

#include <perfhost/abi/aggregates.h>

/* The largest double has 309 digits. */
enum { NUMBER_TEXT_SIZE = 328 };

/* `cell` is a number. People get suffixes such as "ms" and "K", and programs a number that JSON can hold. */
const char *format_in_unit(char text[NUMBER_TEXT_SIZE], const ph_cell *cell, uint32_t unit, bool for_people);
/* Nanoseconds as seconds, with the decimals that they need. */
const char *format_seconds(char text[NUMBER_TEXT_SIZE], uint64_t nanoseconds);

#endif
