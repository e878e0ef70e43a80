/* The messages, arrays and small files of a set of counters. */
#include "counters/set.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

ph_status counters_fail(ph_counters *counters, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(counters->message, sizeof counters->message, format, arguments);
    va_end(arguments);
    return PH_ERROR;
}

void *counters_grow(ph_counters *counters, void *items, uint32_t count, size_t item_size)
{
    /* The capacity is the next power of two. */
    if (count & (count - 1))
        return items;
    void *grown = reallocarray(items, count ? 2 * (size_t)count : 1, item_size);
    if (!grown)
        counters_fail(counters, "out of memory");
    return grown;
}

ph_status counters_append(ph_counters *counters, const struct counted_event *event)
{
    struct counted_event **events = NULL;
    if (counters->event_count == MAX_COUNTED_EVENTS)
        counters_fail(counters, "more than %d events cannot be counted at once", MAX_COUNTED_EVENTS);
    else
        events = counters_grow(counters, counters->events, counters->event_count, sizeof(struct counted_event *));
    counters->events = events ? events : counters->events;
    struct counted_event *copy = events ? malloc(sizeof *copy) : NULL;
    if (!copy) {
        free(event->cpus);
        return events ? counters_fail(counters, "out of memory") : PH_ERROR;
    }
    *copy = *event;
    events[counters->event_count++] = copy;
    return PH_CONTINUE;
}

void counters_free_event(struct counted_event *event)
{
    free(event->cpus);
    free(event);
}

bool counters_read_file(char *text, size_t size, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const ssize_t length = read(descriptor, text, size - 1);
    const int cause = errno;
    close(descriptor);
    errno = cause;
    if (length < 0)
        return false;
    text[length > 0 && text[length - 1] == '\n' ? length - 1 : length] = '\0';
    return true;
}

uint64_t counters_scale(uint64_t value, uint64_t enabled, uint64_t running)
{
    if (running == 0 || running >= enabled)
        return value;
    const __uint128_t scaled = ((__uint128_t)value * enabled + running / 2) / running;
    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}
