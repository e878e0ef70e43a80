#include "util/memory.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/error.h"

/* From this size on, a piece has pages of its own, and grows without being copied. */
enum { MAPPED_SIZE = 4 << 20 };
enum { HEAP_STEP = 16 << 20, SMALL_HEAP = 2 << 20, WORTH_A_LOOK = 64 << 10 };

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

/* Where the heap starts to have huge pages; 0 in a program that is not ours. */
static uintptr_t huge_heap_start;

static bool has_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void tune_allocator(void)
{
    /* By itself glibc moves ever larger tables into the heap, where each that grows is copied and leaves a hole. */
    mallopt(M_MMAP_THRESHOLD, MAPPED_SIZE);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
    /* Huge pages need a heap that grows in large steps, but a limit counts the part of a step that is not used. */
    const bool is_limited = has_limit(RLIMIT_DATA) || has_limit(RLIMIT_AS);
    mallopt(M_TOP_PAD, is_limited ? MAPPED_SIZE / 2 : HEAP_STEP);
    /* A small run is over sooner than a huge page is cleared. */
    huge_heap_start = (uintptr_t)sbrk(0) + SMALL_HEAP;
}

static void advise_huge_pages(uintptr_t start, uintptr_t end)
{
    start -= start % (uintptr_t)getpagesize();
    if (start < end)
        madvise((void *)start, end - start, MADV_HUGEPAGE);
}

/* Faults and misses of the TLB would take a sixth of a run with large tables. */
static void *on_huge_pages(void *memory, size_t size)
{
    static atomic_uintptr_t heap_end;
    if (LIKELY(size < WORTH_A_LOOK) || !huge_heap_start)
        return memory;
    const uintptr_t end = (uintptr_t)sbrk(0);
    if (atomic_exchange(&heap_end, end) != end)
        advise_huge_pages(huge_heap_start, end);
    if (size >= MAPPED_SIZE)
        advise_huge_pages((uintptr_t)memory, (uintptr_t)memory + malloc_usable_size(memory));
    return memory;
}

static void *must_have(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *must_allocate(size_t count, size_t size)
{
    return on_huge_pages(must_have(calloc(MAX(count, 1), MAX(size, 1))), count * size);
}

/* A fresh page that is first read and then written takes two faults, and interrupts the other threads. */
void *must_allocate_table(size_t count, size_t size)
{
    return memset(must_resize(NULL, count, size), 0, count * size);
}

void *must_resize(void *memory, size_t count, size_t size)
{
    return on_huge_pages(must_have(reallocarray(memory, MAX(count, 1), MAX(size, 1))), count * size);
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
