/* cmocka, and a seeded generator for property tests. */
#ifndef PERFHOST_TESTS_UNIT_H
#define PERFHOST_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "util/error.h"
#include "util/hash.h"

/* cmocka 2 deprecates the only name that cmocka 1 has for it. */
#ifndef assert_uint_in_range
#define assert_uint_in_range assert_in_range
#endif

#define TEST(name) static void name(void **state)

/* The main function of a test program; its arguments are cmocka_unit_test entries. */
#define RUN_TESTS(...)                                    \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

static inline uint64_t random_next(uint64_t *seed)
{
    return hash_pair(hash_pair(++*seed, 1), 2);
}

static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
    return random_next(seed) % limit;
}

static inline void assert_no_error(struct error *error)
{
    if (error)
        fail_msg("unexpected error: %s", error->message);
}

/* It frees the error. */
static inline void assert_error_says(struct error *error, const char *words)
{
    if (!error || !strstr(error->message, words))
        fail_msg("expected an error with \"%s\", got: %s", words, error ? error->message : "none");
    error_free(error);
}

#endif
