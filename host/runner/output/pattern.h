/* Names of files with {n} or {time} in them, which stand for a file for each interval. */
#ifndef PERFHOST_OUTPUT_PATTERN_H
#define PERFHOST_OUTPUT_PATTERN_H

#include <stdbool.h>
#include <stdint.h>

struct pattern_values {
    uint64_t number;
    /* Nanoseconds: since 1970, and the length of an interval, which decides how exact the time has to be. */
    uint64_t time;
    uint64_t length;
};

/* `path` may be NULL. */
bool is_pattern(const char *path);
bool pattern_has_time(const char *path);

/* The caller frees it. */
char *pattern_fill(const char *pattern, struct pattern_values values);
/* Whether the pattern gives that name for some values. */
bool pattern_matches(const char *pattern, const char *name);

#endif
