#include "util/memory.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>

#include "util/error.h"

/* From this size on, a piece has pages of its own, and grows without being copied. */
enum { MAPPED_SIZE = 4 << 20 };

void out_of_memory(void)
{
    error_fatal((const char *[]){
        "out of memory.\n",
        "          Raise the limit (ulimit -d, ulimit -v), or read a part of the recording with --time.", NULL});
}

static _Thread_local unsigned unchecked_depth;
/* The crash may come much later, and on another thread. */
static atomic_bool has_unchecked_failure;

void unchecked_allocations_begin(void)
{
    unchecked_depth++;
    errno = 0;
}

void unchecked_allocations_end(void)
{
    unchecked_depth--;
    if (errno == ENOMEM)
        has_unchecked_failure = true;
}

bool unchecked_allocation_failed(void)
{
    return has_unchecked_failure || (unchecked_depth && errno == ENOMEM);
}

/* By itself glibc moves ever larger tables into the heap, where each that grows is copied and leaves a hole. */
void tune_allocator(void)
{
    mallopt(M_MMAP_THRESHOLD, MAPPED_SIZE);
    mallopt(M_TOP_PAD, MAPPED_SIZE / 2);
    mallopt(M_TRIM_THRESHOLD, 4 * MAPPED_SIZE);
}

static void *must_have(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *must_allocate(size_t count, size_t size)
{
    return must_have(calloc(MAX(count, 1), MAX(size, 1)));
}

/* A fresh page that is first read and then written takes two faults, and interrupts the other threads. */
void *must_allocate_table(size_t count, size_t size)
{
    return memset(must_resize(NULL, count, size), 0, count * size);
}

void *must_resize(void *memory, size_t count, size_t size)
{
    return must_have(reallocarray(memory, MAX(count, 1), MAX(size, 1)));
}

char *must_copy(const char *string)
{
    return must_have(strdup(string));
}

char *must_vformat(const char *format, va_list arguments)
{
    char *text;
    return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *must_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = must_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void append_format(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *addition = must_vformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *before = *text;
    *text = must_format("%s%s", before ? before : "", addition);
}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    /* In between, each step copies the items to fresh pages, while room that is not used costs nothing. */
    const size_t size = *capacity * item_size;
    const bool leaps = size >= MAPPED_SIZE / 64 && size < MAPPED_SIZE;
    *capacity = MAX(wanted, leaps ? 4 * *capacity : *capacity + *capacity / 2 + 8);
    return must_resize(items, *capacity, item_size);
}
