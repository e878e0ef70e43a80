/* The sanitizer in front of libtraceevent's parser, which crashes, leaks or never returns on text that it cannot parse.
 * A format's fields are checked, and only those that pass are written out again for it. */
#ifndef PERFHOST_TRACE_FORMAT_SANITIZER_H
#define PERFHOST_TRACE_FORMAT_SANITIZER_H

#include "trace/format.h"

/* Zero is the empty one. */
struct sanitized_format {
    /* The text for libtraceevent, with an empty print format. */
    text_buffer text;
    struct strings field_names;
    /* The source's print format, which is not checked. Empty when the source is too long. */
    struct bytes print_format;
};

void sanitize_format(struct bytes source, struct sanitized_format *sanitized);
void sanitized_free(struct sanitized_format *sanitized);

#endif
