/* IP addresses, MAC addresses and UUIDs, which libtraceevent prints from a copy that cannot be too short. */
#ifndef PERFHOST_TRACE_ADDRESS_H
#define PERFHOST_TRACE_ADDRESS_H

#include "trace/format.h"
#include "trace/text.h"

struct address_printer;

/* For an extension of %p such as "I6c". NULL when it is of no known kind. */
struct address_printer *address_printer_new(const char *extension, size_t length, struct trace_layout layout);
/* `printer` may be NULL. */
void address_printer_free(struct address_printer *printer);
void address_print(struct address_printer *printer, struct bytes address, text_buffer *text);

#endif
