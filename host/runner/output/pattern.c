#include "output/pattern.h"

#include <ctype.h>
#include <inttypes.h>
#include <time.h>

#include "util/memory.h"

#define NUMBER_MARK "{n}"
#define TIME_MARK "{time}"

enum { SECOND = 1000 * 1000 * 1000 };

bool pattern_has_time(const char *path)
{
    return path && strcasestr(path, TIME_MARK);
}

bool is_pattern(const char *path)
{
    return pattern_has_time(path) || (path && strcasestr(path, NUMBER_MARK));
}

static bool take_mark(const char **text, const char *mark)
{
    const bool has_mark = strncasecmp(*text, mark, strlen(mark)) == 0;
    *text += has_mark ? strlen(mark) : 0;
    return has_mark;
}

/* ISO 8601 without colons, which some file systems refuse. */
static void append_time(char **name, struct pattern_values values)
{
    struct tm parts;
    char text[sizeof "19700101T000000"];
    gmtime_r(&(time_t){(time_t)(values.time / SECOND)}, &parts);
    strftime(text, sizeof text, "%Y%m%dT%H%M%S", &parts);
    int digits = 0;
    uint64_t unit = SECOND;
    for (; unit > MAX(values.length, 1); unit /= 1000)
        digits += 3;
    append_format(name, "%s", text);
    if (digits)
        append_format(name, ".%0*" PRIu64, digits, values.time % SECOND / unit);
    append_format(name, "Z");
}

char *pattern_fill(const char *pattern, struct pattern_values values)
{
    char *name = must_copy("");
    while (*pattern) {
        if (take_mark(&pattern, NUMBER_MARK))
            append_format(&name, "%" PRIu64, values.number);
        else if (take_mark(&pattern, TIME_MARK))
            append_time(&name, values);
        else
            append_format(&name, "%c", *pattern++);
    }
    return name;
}

bool pattern_matches(const char *pattern, const char *name)
{
    while (*pattern) {
        if (take_mark(&pattern, NUMBER_MARK)) {
            while (isdigit((unsigned char)*name))
                if (pattern_matches(pattern, ++name))
                    return true;
            return false;
        }
        if (take_mark(&pattern, TIME_MARK)) {
            const size_t length = strspn(name, "0123456789T.");
            if (length < strlen("19700101T000000") || name[length] != 'Z')
                return false;
            name += length + 1;
        } else if (*pattern++ != *name++) {
            return false;
        }
    }
    return !*name;
}
