/* The lists that the filters take: numbers, CPUs, names and events. */
#include "filter/filter_lists.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>

#include "util/os/files_read.h"

#define BLANKS " \t\r\n"
#define FILE_PREFIX "file://"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define EVENT_MODIFIERS "ukhpPGHSDIWeb"

enum { LARGEST_LIST_FILE = 64 << 20 };

static int compare_spans(const void *left, const void *right)
{
    const struct number_span *a = left;
    const struct number_span *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static void join_overlaps(struct number_set *set)
{
    struct number_span *spans = set->spans.items;
    qsort(spans, set->spans.count, sizeof *spans, compare_spans);
    size_t last = 0;
    for (size_t i = 1; i < set->spans.count; i++) {
        if (spans[i].first <= spans[last].last)
            spans[last].last = MAX(spans[last].last, spans[i].last);
        else
            spans[++last] = spans[i];
    }
    set->spans.count = last + 1;
}

struct error *number_set_parse(struct number_set *set, const char *option, const char *text, bool allow_spans)
{
    const char *at = text;
    do {
        struct number_span span;
        if (!number_list_next(&at, allow_spans, &span))
            return error_usage("%s '%s' is not a list of numbers.\nExample: %s %s", option, text, option,
                               allow_spans ? "0,4-7" : "1200,1234");
        *ARRAY_PUSH(&set->spans) = span;
    } while (*at);
    join_overlaps(set);
    return NULL;
}

bool number_set_contains(const struct number_set *set, int32_t number)
{
    size_t low = 0;
    for (size_t high = set->spans.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (set->spans.items[middle].last < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set->spans.count && set->spans.items[low].first <= number;
}

void number_set_free(struct number_set *set)
{
    free(set->spans.items);
    *set = (struct number_set){0};
}

/* The user names the file, so it may be a pipe, as in file://<(grep ...). `*text` ends with a NUL. */
static struct error *read_list_file(const char *option, const char *path, char **text)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_failed("%s: cannot read the list %s: %s.", option, path, strerror(errno));
    files_read_add_path(path);
    size_t size = 0;
    for (size_t got = BUFSIZ; got == BUFSIZ && size <= LARGEST_LIST_FILE; size += got) {
        *text = must_resize(*text, size + BUFSIZ + 1, 1);
        got = fread(*text + size, 1, BUFSIZ, file);
    }
    (*text)[size] = '\0';
    const int fault = ferror(file) ? errno : 0;
    fclose(file);
    if (fault)
        return error_failed("%s: cannot read the list %s: %s.", option, path, strerror(fault));
    if (size > LARGEST_LIST_FILE)
        return error_failed("%s: the list %s is larger than %d MB.", option, path, LARGEST_LIST_FILE >> 20);
    if (strlen(*text) != size)
        return error_failed("%s: the list %s is not plain text.\nSave it as UTF-8, with one name on each line.", option,
                            path);
    return NULL;
}

char *trim_blanks(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t length = strlen(text); length && strchr(BLANKS, text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

static struct error *add_lines(struct strings *names, const char *option, const char *path)
{
    AUTO_FREE char *text = must_copy("");
    TRY(read_list_file(option, path, &text));
    char *rest = text + (starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    for (char *line; (line = strsep(&rest, "\r\n"));) {
        line = trim_blanks(line);
        if (*line)
            strings_intern(names, line);
    }
    return NULL;
}

/* The slashes around an event's terms come in pairs. */
static size_t event_length(const char *text)
{
    size_t length = 0;
    for (bool quoted = false; text[length] && (quoted || text[length] != ','); length++)
        if (text[length] == '/')
            quoted = !quoted && strchr(text + length + 1, '/');
    return length;
}

/* The brackets in an operator's name need no partner. */
static size_t operator_length(const char *text)
{
    static const char *const signs[] = {"<=>", "<<", ">>", "->", "<", ">"};
    const size_t length = strlen("operator");
    for (size_t at = 0; at < LENGTH_OF(signs); at++)
        if (starts_with(text + length, signs[at]))
            return length + strlen(signs[at]);
    return length;
}

static size_t function_length(const char *text)
{
    size_t depth = 0;
    const char *at = text;
    for (; *at && (depth || *at != ','); at++) {
        if (starts_with(at, "operator"))
            at += operator_length(at) - 1;
        else if (strchr("<([{", *at))
            depth++;
        else if (strchr(">)]}", *at) && depth && at[-1] != '-')
            depth--;
    }
    return depth ? strcspn(text, ",") : (size_t)(at - text);
}

/* A group stays whole, as another may have some of the same events. */
static size_t event_or_group_length(const char *text)
{
    const size_t length = event_length(text);
    const char *opening = memchr(text, '{', length);
    const char *closing = opening ? strchr(opening, '}') : NULL;
    return closing ? (size_t)(closing - text) + strcspn(closing, ",") : length;
}

static size_t entry_length(const char *text, enum quoting quoting)
{
    if (quoting == QUOTED_BY_NOTHING || starts_with(text, FILE_PREFIX))
        return strcspn(text, ",");
    return quoting == QUOTED_BY_SLASHES ? event_or_group_length(text) : function_length(text);
}

struct error *name_list_parse(struct strings *names, const char *option, const char *text, enum quoting quoting)
{
    AUTO_FREE char *copy = must_copy(text);
    for (char *next = copy; *next;) {
        char *entry = next + strspn(next, BLANKS);
        char *end = entry + entry_length(entry, quoting);
        next = *end ? end + 1 : end;
        *end = '\0';
        entry = trim_blanks(entry);
        if (starts_with(entry, FILE_PREFIX))
            TRY(add_lines(names, option, entry + strlen(FILE_PREFIX)));
        else if (*entry)
            strings_intern(names, entry);
    }
    if (!names->by_id.count)
        return error_usage("%s '%s' names nothing.\nGive names with commas between them.", option, text);
    return NULL;
}

static bool fits(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

static bool is_modifiers(const char *text)
{
    return !text[strspn(text, EVENT_MODIFIERS)];
}

static bool fits_with_or_without_modifiers(const char *pattern, const char *name)
{
    const char *colon = strrchr(name, ':');
    AUTO_FREE char *bare = must_copy(name);
    if (colon && is_modifiers(colon + 1))
        bare[colon - name] = '\0';
    return fits(pattern, name) || fits(pattern, bare);
}

static bool part_fits(const char *pattern, const char *part, size_t length, const char *modifiers)
{
    AUTO_FREE char *name = must_format("%.*s%s%s", (int)length, part, *modifiers ? ":" : "", modifiers);
    return fits_with_or_without_modifiers(pattern, name);
}

bool event_name_matches(const char *pattern, const char *name)
{
    if (fits_with_or_without_modifiers(pattern, name))
        return true;
    const char *opening = strchr(name, '/');
    const char *closing = strrchr(name, '/');
    if (opening == closing)
        return false;
    const char *modifiers = closing + 1 + (closing[1] == ':');
    /* The event is before the slashes in cpu-clock/period=9/u, and between them in cpu_core/cycles/u. */
    return part_fits(pattern, name, (size_t)(closing + 1 - name), "") ||
           part_fits(pattern, name, (size_t)(opening - name), modifiers) ||
           part_fits(pattern, opening + 1, strcspn(opening + 1, ",/"), modifiers);
}
