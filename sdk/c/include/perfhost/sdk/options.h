/* Declaring options and reading their values. */
#ifndef PERFHOST_SDK_OPTIONS_H
#define PERFHOST_SDK_OPTIONS_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "declare.h"
#include "durations.h"

/* The value for a plugin's `.options`. After the help, each option takes more members of ph_option:
 *
 *   .options = PH_OPTIONS(PH_FLAG("all", "Show every row", .letter = 'a'),
 *                         PH_INTEGER("top", "N", "Show N rows", .default_value = "10")) */
#ifdef __cplusplus
#define PH_OPTIONS(...) (std::initializer_list<ph_option>{__VA_ARGS__})
#else
#define PH_OPTIONS(...) ((const ph_option[]){__VA_ARGS__, {0}})
#endif

#define PH_OPTION_(kind_, name_, value_name_, ...) \
    PH_MAKE_CONSTANT_(ph_option, .kind = (kind_), .name = (name_), .value_name = (value_name_), .help = __VA_ARGS__)
#define PH_FLAG(name, ...) PH_OPTION_(PH_OPTION_FLAG, name, NULL, __VA_ARGS__)
#define PH_TEXT(name, value_name, ...) PH_OPTION_(PH_OPTION_TEXT, name, value_name, __VA_ARGS__)
#define PH_INTEGER(name, value_name, ...) PH_OPTION_(PH_OPTION_INTEGER, name, value_name, __VA_ARGS__)
/* A length of time, in any spelling of durations.h. [since 1.2] */
#define PH_DURATION(name, ...) PH_OPTION_(PH_OPTION_DURATION, name, "TIME", __VA_ARGS__)
/* `choices` is like "table|csv|json". */
#define PH_CHOICE(name, choices, ...) PH_OPTION_(PH_OPTION_CHOICE, name, choices, __VA_ARGS__)

/* The last value given, else the default, else NULL. Look options up once, not for each sample. */
static inline const char *ph_option_text(ph_host *host, const char *name)
{
    const char *last = NULL;
    const char *value;
    for (uint32_t use = 0; (value = host->option(host, name, use)); use++)
        last = value;
    return last;
}

static inline bool ph_option_flag(ph_host *host, const char *name)
{
    return host->option(host, name, 0) != NULL;
}

/* 0 when it has no value. */
static inline int64_t ph_option_integer(ph_host *host, const char *name)
{
    const char *value = ph_option_text(host, name);
    return value ? strtoll(value, NULL, 10) : 0;
}

/* In nanoseconds; 0 when it has no value. [since 1.2] */
static inline uint64_t ph_option_duration(ph_host *host, const char *name)
{
    return (uint64_t)ph_option_integer(host, name);
}

static inline bool ph_option_is(ph_host *host, const char *name, const char *choice)
{
    const char *value = ph_option_text(host, name);
    return value && strcmp(value, choice) == 0;
}

#endif
