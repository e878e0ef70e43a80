#include "util/nearest.h"

#include <ctype.h>

/* Longer names are compared by their start, which bounds the time. */
enum { COMPARED_LENGTH = 128, SHORTEST_PART = 3 };

static size_t edit_distance(const char *a, const char *b)
{
    const size_t b_length = strnlen(b, COMPARED_LENGTH);
    size_t row[COMPARED_LENGTH + 1];
    for (size_t column = 0; column <= b_length; column++)
        row[column] = column;
    for (size_t at = 0; at < COMPARED_LENGTH && a[at]; at++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= b_length; column++) {
            const size_t replaced = diagonal + (tolower((unsigned char)a[at]) != tolower((unsigned char)b[column - 1]));
            diagonal = row[column];
            row[column] = MIN(replaced, MIN(row[column], row[column - 1]) + 1);
        }
    }
    return row[b_length];
}

const char *nearest_name(const char *typed, const string_list *names)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t at = 0; at < names->count; at++) {
        const char *name = names->items[at];
        const bool contains = strlen(typed) >= SHORTEST_PART && strcasestr(name, typed);
        const size_t distance = edit_distance(typed, name) + (contains ? 0 : COMPARED_LENGTH + 1);
        if (!nearest || distance < least || (distance == least && strcmp(name, nearest) < 0)) {
            nearest = name;
            least = distance;
        }
    }
    return nearest;
}
