#include "util/error.h"

#include <stdio.h>
#include <unistd.h>

#include "util/memory.h"
#include "util/temporary.h"

static const char prefix[] = "perfhost: ";
/* On a terminal, a message replaces a progress line. */
static const char clear_line[] = "\r\033[K";

struct error *error_new(enum exit_code code, const char *format, ...)
{
    struct error *error = NEW(struct error);
    va_list arguments;
    va_start(arguments, format);
    *error = (struct error){code, must_vformat(format, arguments)};
    va_end(arguments);
    return error;
}

void error_free(struct error *error)
{
    if (error)
        free(error->message);
    free(error);
}

enum exit_code error_report(struct error *error)
{
    if (!error)
        return EXIT_DONE;
    const enum exit_code code = error->code;
    note("%s", error->message);
    error_free(error);
    return code;
}

enum exit_code worse_exit_code(enum exit_code a, enum exit_code b)
{
    static const int severity[] = {[EXIT_DONE] = 0, [EXIT_DAMAGED] = 1, [EXIT_FAILED] = 2, [EXIT_USAGE] = 3};
    return severity[a] >= severity[b] ? a : b;
}

/* Gives the length of the UTF-8 character at `at`. A byte that starts none stands for itself, as in Latin-1. */
static size_t read_character(const unsigned char *at, uint32_t *code)
{
    const size_t length = *at >= 0xf5 ? 1 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc2 ? 2 : 1;
    uint32_t value = *at & (0x7fU >> length);
    size_t taken = 1;
    for (; taken < length && (at[taken] & 0xc0) == 0x80; taken++)
        value = value << 6 | (at[taken] & 0x3f);
    const bool is_whole = length > 1 && taken == length;
    *code = is_whole ? value : *at;
    return is_whole ? length : 1;
}

static bool is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void make_printable(char *text)
{
    char *end = text;
    for (const char *at = text; *at;) {
        uint32_t code;
        const size_t length = read_character((const unsigned char *)at, &code);
        if (is_control(code))
            *end++ = '?';
        else
            end = (char *)memmove(end, at, length) + length;
        at += length;
    }
    *end = '\0';
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = must_vformat(format, arguments);
    va_end(arguments);

    AUTO_FREE char *text = must_allocate(strlen(message) + 3, sizeof prefix);
    char *end = stpcpy(text, isatty(STDERR_FILENO) ? clear_line : "");
    for (char *rest = message; rest;) {
        char *line = strsep(&rest, "\n");
        make_printable(line);
        end += sprintf(end, "%*s%s\n", (int)strlen(prefix), line == message ? prefix : "", line);
    }
    fwrite(text, 1, (size_t)(end - text), stderr);
}

/* stdio is not safe in a signal handler. */
static void say(const char *text)
{
    (void)!write(STDERR_FILENO, text, strlen(text));
}

void exit_at_once(const char *const *pieces)
{
    say(isatty(STDERR_FILENO) ? clear_line : "");
    say(prefix);
    for (; *pieces; pieces++)
        say(*pieces);
    say("\n");
    temporary_remove_all();
    _exit(EXIT_FAILED);
}
