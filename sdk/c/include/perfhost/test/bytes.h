/* Growing buffers. Nothing here is for tests to use. */
#ifndef PERFHOST_TEST_BYTES_H
#define PERFHOST_TEST_BYTES_H

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct ph_test_bytes_ {
    char *data;
    size_t size;
} ph_test_bytes_;

__attribute__((format(printf, 1, 2), noreturn)) static inline void ph_test_fail_(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

/* Adds `size` zeros, and returns them. A NUL follows them. */
static inline char *ph_test_grow_(ph_test_bytes_ *bytes, size_t size)
{
    char *data = realloc(bytes->data, bytes->size + size + 1);
    if (!data)
        ph_test_fail_("out of memory");
    *bytes = (ph_test_bytes_){data, bytes->size + size};
    return memset(data + bytes->size - size, 0, size + 1);
}

static inline void ph_test_put_(ph_test_bytes_ *bytes, const void *more, size_t size)
{
    memcpy(ph_test_grow_(bytes, size), size ? more : "", size);
}

/* Adds a word, and its NUL. */
__attribute__((format(printf, 2, 3))) static inline void ph_test_word_(ph_test_bytes_ *bytes, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    vsnprintf(ph_test_grow_(bytes, length + 1), length + 1, format, again);
    va_end(again);
    va_end(arguments);
}

#endif
