/* Allocation that ends the run with a message when memory runs out, and growing arrays. */
#ifndef PERFHOST_UTIL_MEMORY_H
#define PERFHOST_UTIL_MEMORY_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define NEVER_NULL __attribute__((returns_nonnull))

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

void tune_allocator(void);
_Noreturn void out_of_memory(void);
/* Around calls of a library that takes it for granted that some of its allocations succeed, as libdw does. The first
 * clears errno. The last tells the handler of a crash whether one may have failed. */
void unchecked_allocations_begin(void);
void unchecked_allocations_end(void);
bool unchecked_allocation_failed(void);

/* Zeroed. */
NEVER_NULL void *must_allocate(size_t count, size_t size);
/* The same, for a table that is used all over and read before it is written. */
NEVER_NULL void *must_allocate_table(size_t count, size_t size);
NEVER_NULL void *must_resize(void *memory, size_t count, size_t size);
NEVER_NULL char *must_copy(const char *string);
NEVER_NULL __attribute__((format(printf, 1, 2))) char *must_format(const char *format, ...);
NEVER_NULL __attribute__((format(printf, 1, 0))) char *must_vformat(const char *format, va_list arguments);
#define NEW(Type) ((Type *)must_allocate(1, sizeof(Type)))

/* Replaces the allocated string `*text`, which may be NULL, with itself and the formatted addition. */
__attribute__((format(printf, 2, 3))) void append_format(char **text, const char *format, ...);

static inline void free_pointed_to(void *pointer)
{
    free(*(void **)pointer);
}

/* Frees a variable's memory when it leaves its scope. */
#define AUTO_FREE __attribute__((cleanup(free_pointed_to)))

static inline bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string);
    return length >= strlen(suffix) && strcmp(string + length - strlen(suffix), suffix) == 0;
}

/* A growing array. Zero is the empty one; free its `items`. */
#define ARRAY(Item)      \
    struct {             \
        Item *items;     \
        size_t count;    \
        size_t capacity; \
    }

NEVER_NULL void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* These evaluate `array` more than once. */
#define ARRAY_RESERVE(array, wanted)                                                                                   \
    ((void)((wanted) > (array)->capacity && ((array)->items = array_grow((array)->items, &(array)->capacity, (wanted), \
                                                                         sizeof(__typeof__(*(array)->items))))))
/* A pointer to a new, uninitialized item at the end. */
#define ARRAY_PUSH(array) (ARRAY_RESERVE(array, (array)->count + 1), &(array)->items[(array)->count++])
/* A pointer to the item at `index`. Items up to it are added as zero. */
#define ARRAY_REACH(array, index)                                                        \
    __extension__({                                                                      \
        const size_t index_ = (index);                                                   \
        if (index_ >= (array)->count) {                                                  \
            ARRAY_RESERVE(array, index_ + 1);                                            \
            memset((array)->items + (array)->count, 0,                                   \
                   (index_ + 1 - (array)->count) * sizeof(__typeof__(*(array)->items))); \
            (array)->count = index_ + 1;                                                 \
        }                                                                                \
        (array)->items + index_;                                                         \
    })

/* Borrowed strings, such as the words of a command line. */
typedef ARRAY(const char *) string_list;

#endif
