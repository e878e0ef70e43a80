/* The header of a recording, and in file layout the sections that it points to. */
#ifndef PERFHOST_INPUT_HEADER_H
#define PERFHOST_INPUT_HEADER_H

#include "input/recording.h"

enum { PIPE_HEADER_SIZE = 16 };

/* Reads the magic and the header's size from the start of the input, and refuses anything that is no recording. */
MUST_USE struct error *header_identify(struct recording *recording, struct bytes start);

struct data_section {
    uint64_t offset;
    uint64_t size;
    /* Why the file is not whole, to follow its name in a sentence; or NULL. */
    const char *damage;
};

/* Reads the events and features of a file in file layout. `*data` gets the part of the records that is there. */
MUST_USE struct error *header_read(struct recording *recording, struct bytes file, struct data_section *data);

#endif
