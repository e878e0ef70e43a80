/* Keeping control characters off terminals.
 *
 * A plugin can print in many ways: through the host, stdio, Rust's println! or write. So the descriptor of a terminal
 * is replaced with a pipe, and what arrives there is passed on with a '?' for each control character but tab and
 * newline. A forked process gets the terminals back. */
#ifndef PERFHOST_SYSTEM_TERMINAL_H
#define PERFHOST_SYSTEM_TERMINAL_H

#include <stdbool.h>

/* Does nothing to a descriptor that is no terminal. False, with errno set, on failure. For the main thread. */
bool terminal_guard(int descriptor);
/* Call it before such a descriptor is closed. */
void terminal_forget(int descriptor);

/* The rest are for any thread. */

/* Whether a descriptor is a terminal, guarded or not. */
bool is_terminal(int descriptor);
/* Passes on what has been written so far. Returns the errno of a failed write to the descriptor's terminal, or 0. */
int terminal_flush(int descriptor);
/* Does that, and then writes the host's own text with its control characters. */
int terminal_write(int descriptor, const char *text);

struct terminal_size {
    unsigned rows;
    unsigned columns;
};

/* The usual size for one that does not tell. */
struct terminal_size terminal_size(int descriptor);
/* For the end of the process. */
void terminal_flush_all(void);

#endif
