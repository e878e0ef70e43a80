/* libiberty's demangler for D cannot be stopped, and a hundred bytes can keep it busy for hours. So its work on a name
 * is bounded before it starts. */
#include "binary/demangle_d.h"

#include <ctype.h>

/* Or libiberty would declare basename in another way than glibc. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "util/memory.h"

/* In bytes of a mangled name: as it stands, and as often as they may be read. */
enum { MAX_LENGTH = 1 << 12, MAX_WORK = 1 << 22 };

/* The demangler allocates through these two. libiberty's own would print, and exit the process. */
void *xmalloc(size_t size)
{
    return must_resize(NULL, size, 1);
}

void *xrealloc(void *memory, size_t size)
{
    return must_resize(memory, size, 1);
}

/* The distance that the letters after a 'Q' give: base 26, with the last digit in lower case. 0 if they give none. */
static size_t back_reference(const char *at)
{
    size_t distance = 0;
    for (; isupper((unsigned char)*at) && distance < MAX_LENGTH; at++)
        distance = 26 * distance + (size_t)(*at - 'A');
    return islower((unsigned char)*at) ? 26 * distance + (size_t)(*at - 'a') : 0;
}

/* A reference to an earlier type reads again, at most, all that lies between that type and the reference. */
static size_t length_with_references(const char *name, size_t length)
{
    AUTO_FREE size_t *before = must_allocate(length + 1, sizeof *before);
    for (size_t at = 0; at < length; at++) {
        const size_t distance = name[at] == 'Q' ? back_reference(name + at + 1) : 0;
        const bool is_to_type = distance && distance <= at && !isdigit((unsigned char)name[at - distance]);
        before[at + 1] = before[at] + 1 + (is_to_type ? before[at] - before[at - distance] : 0);
        if (before[at + 1] > MAX_WORK)
            return before[at + 1];
    }
    return before[length];
}

/* Where an identifier ends if one starts at `at`, or NULL. 'Z' may end the arguments of a template. */
static const char *end_of_identifier(const char *at)
{
    char *end;
    if (*at == 'Z')
        return at + 1;
    if (*at == 'Q' && back_reference(at + 1))
        return at + strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 1;
    if (!isdigit((unsigned char)*at))
        return NULL;
    const unsigned long length = strtoul(at, &end, 10);
    return length <= strlen(end) ? end + length : NULL;
}

/* In how many ways the demangler may try what follows `at`. */
static size_t readings_at(const char *at)
{
    /* In a template's argument, two numbers may run together. */
    const size_t digits = *at == 'S' ? strspn(at + 1, "0123456789") : 0;
    if (digits > 1 || (digits == 1 && (at[2] == '_' || at[2] == 'Q')))
        return digits + 1;
    /* A function's type after an identifier may be part of the name, or follow it. */
    const char *end = end_of_identifier(at);
    return end && *end && strchr("MFUVWRY", *end) ? 2 : 1;
}

static bool is_quick_to_demangle(const char *name)
{
    const size_t length = strlen(name);
    size_t work = length <= MAX_LENGTH ? length_with_references(name, length) : SIZE_MAX;
    for (const char *at = name; *at && work <= MAX_WORK; at++)
        work *= readings_at(at);
    return work <= MAX_WORK;
}

/* From "app.Grid.sweep(long) const", but not from the variable "app.table!(int)". */
static void cut_parameters(char *plain)
{
    char *at = strrchr(plain, ')');
    if (!at || (at[1] && at[1] != ' '))
        return;
    for (size_t depth = 1; depth > 0 && at > plain;) {
        at--;
        depth += (size_t)((*at == ')') - (*at == '('));
    }
    if (at > plain && at[-1] != '!')
        *at = '\0';
}

char *demangle_d(const char *name, bool with_parameters)
{
    if (!starts_with(name, "_D"))
        return NULL;
    /* Without the suffix of a clone, or a version. */
    AUTO_FREE char *bare = must_format("%.*s", (int)strcspn(name, ".@"), name);
    char *plain = is_quick_to_demangle(bare) ? dlang_demangle(bare, DMGL_NO_OPTS) : NULL;
    if (plain && !with_parameters)
        cut_parameters(plain);
    return plain;
}
