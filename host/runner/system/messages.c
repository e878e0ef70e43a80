#include "system/messages.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include <perfhost/sdk/escape.h>

#include "util/memory.h"
#include "util/temporary.h"

static const char prefix[] = "perfhost: ";
/* On a terminal, a message replaces a progress line. */
static const char clear_line[] = "\r\033[K";

static _Atomic int message_descriptor = STDERR_FILENO;
static _Atomic(void (*)(void)) flush_before_message;

static _Thread_local struct {
    void (*take)(void *context, const char *message);
    void *context;
} interception;

enum exit_code error_report(struct error *error)
{
    if (!error)
        return EXIT_DONE;
    static const enum exit_code codes[] = {
        [ERROR_FAILED] = EXIT_FAILED, [ERROR_USAGE] = EXIT_USAGE, [ERROR_DAMAGED] = EXIT_DAMAGED};
    const enum exit_code code = codes[error->kind];
    print_note(error->message);
    error_free(error);
    return code;
}

enum exit_code worse_exit_code(enum exit_code a, enum exit_code b)
{
    static const int severity[] = {[EXIT_DONE] = 0, [EXIT_DAMAGED] = 1, [EXIT_FAILED] = 2, [EXIT_USAGE] = 3};
    return severity[a] >= severity[b] ? a : b;
}

enum { LONGEST_CHARACTER = 4 };

/* Gives the length of the UTF-8 character at `at`. A byte that starts none stands for itself, as in Latin-1. */
static size_t read_character(const char *at, size_t left, uint32_t *code)
{
    *code = (unsigned char)*at;
    if (*code < 0x80)
        return 1;
    char bytes[LONGEST_CHARACTER + 1] = "";
    const size_t length = ph_utf8_length(memcpy(bytes, at, MIN(left, (size_t)LONGEST_CHARACTER)));
    if (!length)
        return 1;
    *code &= 0x7fU >> length;
    for (size_t next = 1; next < length; next++)
        *code = *code << 6 | (bytes[next] & 0x3f);
    return length;
}

static bool is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static size_t replace_controls(char *text, size_t size, bool has_lines)
{
    size_t kept = 0;
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t code;
        length = read_character(text + at, size - at, &code);
        if (has_lines && code == '\r' && at + 1 < size && text[at + 1] == '\n')
            continue;
        if (is_control(code) && !(has_lines && (code == '\n' || code == '\t'))) {
            text[kept++] = '?';
        } else {
            memmove(text + kept, text + at, length);
            kept += length;
        }
    }
    return kept;
}

void make_printable(char *text)
{
    text[replace_controls(text, strlen(text), false)] = '\0';
}

size_t make_lines_printable(char *text, size_t size)
{
    return replace_controls(text, size, true);
}

size_t unfinished_length(const char *text, size_t size)
{
    if (size && text[size - 1] == '\r')
        return 1;
    for (size_t length = 1; length < LONGEST_CHARACTER && length <= size; length++) {
        const unsigned char byte = (unsigned char)text[size - length];
        if ((byte & 0xc0) != 0x80)
            return length < (byte >= 0xf0 ? 4U : byte >= 0xe0 ? 3U : byte >= 0xc0 ? 2U : 1U) ? length : 0;
    }
    return 0;
}

void divert_messages(int descriptor, void (*flush)(void))
{
    message_descriptor = descriptor;
    flush_before_message = flush;
}

bool messages_go_to_terminal(void)
{
    return isatty(message_descriptor);
}

/* stdio is not safe in a signal handler. */
void write_message(const char *text)
{
    const int cause = errno;
    void (*const flush)(void) = flush_before_message;
    if (flush)
        flush();
    for (ssize_t size; *text && (size = TEMP_FAILURE_RETRY(write(message_descriptor, text, strlen(text)))) > 0;)
        text += size;
    errno = cause;
}

void clear_progress_line(void)
{
    if (messages_go_to_terminal())
        write_message(clear_line);
}

void intercept_notes(void (*take)(void *context, const char *message), void *context)
{
    interception.take = take;
    interception.context = context;
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = must_vformat(format, arguments);
    va_end(arguments);
    if (interception.take)
        interception.take(interception.context, message);
    else
        print_note(message);
}

void print_note(const char *message)
{
    AUTO_FREE char *lines = must_copy(message);
    AUTO_FREE char *text = must_allocate(strlen(message) + 3, sizeof prefix);
    char *end = stpcpy(text, messages_go_to_terminal() ? clear_line : "");
    for (char *rest = lines; rest;) {
        char *line = strsep(&rest, "\n");
        make_printable(line);
        end += sprintf(end, "%*s%s\n", (int)strlen(prefix), line == lines ? prefix : "", line);
    }
    write_message(text);
}

/* A piece may be a path from a recording. */
static void write_printable(const char *text)
{
    char copy[PATH_MAX];
    const size_t size = strnlen(text, sizeof copy - 1);
    copy[make_lines_printable(memcpy(copy, text, size), size)] = '\0';
    write_message(copy);
}

void exit_at_once(const char *const *pieces)
{
    clear_progress_line();
    write_message(prefix);
    for (; *pieces; pieces++)
        write_printable(*pieces);
    write_message("\n");
    temporary_remove_all();
    _exit(EXIT_FAILED);
}
