#include "util/error.h"

#include <stdio.h>
#include <unistd.h>

#include "util/memory.h"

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

void note(const char *format, ...)
{
    static const char prefix[] = "perfhost: ";
    /* On a terminal, the note replaces a progress line. */
    static const char clear_line[] = "\r\033[K";
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = must_vformat(format, arguments);
    va_end(arguments);

    AUTO_FREE char *text = must_allocate(strlen(message) + 3, sizeof prefix);
    char *end = stpcpy(stpcpy(text, isatty(STDERR_FILENO) ? clear_line : ""), prefix);
    for (const unsigned char *at = (unsigned char *)message; *at; at++) {
        if (*at == '\n')
            end += sprintf(end, "\n%*s", (int)strlen(prefix), "");
        else
            *end++ = (char)(*at < ' ' || *at == 0x7f ? '?' : *at);
    }
    *end++ = '\n';
    fwrite(text, 1, (size_t)(end - text), stderr);
}
