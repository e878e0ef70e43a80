/* Telling the user what a file is, when it is not a recording. */
#ifndef PERFHOST_INPUT_FOREIGN_H
#define PERFHOST_INPUT_FOREIGN_H

#include "util/cursor.h"
#include "util/error.h"

/* How much of the file's start it looks at. */
enum { FOREIGN_SAMPLE_SIZE = 512 };

MUST_USE struct error *describe_foreign_file(const char *label, struct bytes start);

#endif
