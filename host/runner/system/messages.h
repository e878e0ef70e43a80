/* Notes and errors on standard error, and exit codes. */
#ifndef PERFHOST_SYSTEM_MESSAGES_H
#define PERFHOST_SYSTEM_MESSAGES_H

#include "util/error.h"

enum exit_code {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    /* The result is written, but the recording was damaged. */
    EXIT_DAMAGED = 3,
};

/* Prints and frees an error, and returns its exit code; EXIT_DONE for NULL. */
enum exit_code error_report(struct error *error);
/* The code that a run with both outcomes exits with. */
enum exit_code worse_exit_code(enum exit_code a, enum exit_code b);

/* Prints "perfhost: MESSAGE" in one write. Further lines are indented, and control characters are made harmless. */
PRINTF_LIKE(1, 2) void note(const char *format, ...);
/* From now on this thread's notes go to `take` instead, until that is NULL. Errors are printed all the same. */
void intercept_notes(void (*take)(void *context, const char *message), void *context);
/* Prints a note, whoever intercepts them. */
void print_note(const char *message);
/* Replaces each control character with '?': those of C0, C1 and Unicode's text direction. The text may get shorter. */
void make_printable(char *text);
/* The same for `size` bytes, but tabs and newlines stay, and CR LF becomes a newline. Returns the new size. */
size_t make_lines_printable(char *text, size_t size);
/* How many bytes at the end can be judged only with those that follow. */
size_t unfinished_length(const char *text, size_t size);

/* Writes the host's own text to standard error, as it is. Safe in a signal handler. */
void write_message(const char *text);
bool messages_go_to_terminal(void);
void clear_progress_line(void);
/* From now on, messages go to this descriptor, each after a call of `flush` unless that is NULL. */
void divert_messages(int descriptor, void (*flush)(void));

/* Prints "perfhost: " and the pieces, which end with NULL, removes the temporary files and exits with EXIT_FAILED.
 * Safe in a signal handler. */
_Noreturn void exit_at_once(const char *const *pieces);

#endif
