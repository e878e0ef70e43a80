/* A made-up tracepoint's payload, and its format. */
#ifndef PERFHOST_SCAFFOLD_TEST_RECORDING_PAYLOAD_H
#define PERFHOST_SCAFFOLD_TEST_RECORDING_PAYLOAD_H

#include "scaffold/test_recording/buffer.h"
#include "scaffold/test_recording/description.h"

/* Adds a sample's fields to a payload that has the common ones. `*format` gets them as tracefs describes them; the
 * caller frees it whatever the result. */
MUST_USE struct error *payload_lay_out(const struct entry *sample, byte_buffer *payload, char **format);

#endif
