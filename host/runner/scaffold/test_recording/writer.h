/* The one writer of the recordings that plugins' tests build, in C or in Rust. */
#ifndef PERFHOST_SCAFFOLD_TEST_RECORDING_WRITER_H
#define PERFHOST_SCAFFOLD_TEST_RECORDING_WRITER_H

#include "util/error.h"

/* Writes perf.data into a folder, with the files that it names as --symfs finds them. description.h has the input. */
MUST_USE struct error *test_recording_write(const char *description, size_t size, const char *folder);

#endif
