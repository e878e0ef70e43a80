/* A test's records as perf.data. */
#ifndef PERFHOST_SCAFFOLD_TEST_RECORDING_PERF_FILE_H
#define PERFHOST_SCAFFOLD_TEST_RECORDING_PERF_FILE_H

#include "scaffold/test_recording/story.h"

/* The header, the events' ids, their attributes, the records, and the feature sections after their index. */
void perf_file_put(byte_buffer *file, const struct story *story);

#endif
