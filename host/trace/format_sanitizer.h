/* The sanitizer in front of libtraceevent's parser, which crashes, leaks or never returns on text that it cannot parse.
 * A format is checked against the grammar that perf 6.1 accepts, and only what passes is written out again for it. */
#ifndef PERFHOST_TRACE_FORMAT_SANITIZER_H
#define PERFHOST_TRACE_FORMAT_SANITIZER_H

#include "trace/format.h"
#include "trace/tokens.h"

/* In the sanitized text, each quoted token is this character and the id of its content. */
#define QUOTED_MARK '#'

/* Zero is the empty one. */
struct sanitized_format {
    /* The text for libtraceevent. Its print format has the arguments, and an empty string. */
    text_buffer text;
    struct strings quoted;
    struct strings field_names;
    /* How many of the first fields are common ones. */
    size_t common_count;
    /* The string of the print format, or NULL when the format did not pass as a whole. */
    const char *print_string;
};

void sanitize_format(struct bytes source, struct sanitized_format *sanitized);
void sanitized_free(struct sanitized_format *sanitized);

/* The content of a quoted token of the sanitized text; any other atom as it is. */
const char *sanitized_atom(const struct sanitized_format *sanitized, const char *atom);

/* For the files of the sanitizer: these consume what they check, and add it to the text. */
void sanitize_copy_token(struct tokens *tokens, struct sanitized_format *sanitized);
bool sanitize_print_format(struct tokens *tokens, struct sanitized_format *sanitized);

#endif
