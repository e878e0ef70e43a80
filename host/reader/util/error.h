/* Errors that carry their sentence for the user. */
#ifndef PERFHOST_UTIL_ERROR_H
#define PERFHOST_UTIL_ERROR_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define MUST_USE __attribute__((warn_unused_result))

enum error_kind {
    ERROR_FAILED,
    /* An option makes no sense, whatever the recording holds. */
    ERROR_USAGE,
    /* The recording is damaged, and its whole records were read. */
    ERROR_DAMAGED,
};

/* A function that can fail returns one of these, or NULL. The message names the thing and the cause; a further
 * line gives the cure. */
struct error {
    enum error_kind kind;
    char *message;
};

MUST_USE PRINTF_LIKE(2, 3) struct error *error_new(enum error_kind kind, const char *format, ...);
#define error_failed(...) error_new(ERROR_FAILED, __VA_ARGS__)
#define error_usage(...) error_new(ERROR_USAGE, __VA_ARGS__)
#define error_damaged(...) error_new(ERROR_DAMAGED, __VA_ARGS__)

void error_free(struct error *error);

/* Returns from the calling function if `call` gives an error. */
#define TRY(call)                      \
    do {                               \
        struct error *tried_ = (call); \
        if (tried_)                    \
            return tried_;             \
    } while (0)

/* For what cannot be returned as an error, such as a lack of memory. `pieces` make up the message, and end with NULL.
 * Safe in a signal handler. It aborts the process, unless the program has set a way of its own to end it. */
_Noreturn void error_fatal(const char *const *pieces);
void error_set_fatal(void (*end)(const char *const *pieces));

#endif
