/* A made-up ELF file: empty code and data, with a symbol for each name that a test uses. */
#ifndef PERFHOST_SCAFFOLD_TEST_RECORDING_IMAGE_H
#define PERFHOST_SCAFFOLD_TEST_RECORDING_IMAGE_H

#include "scaffold/test_recording/buffer.h"
#include "util/strings.h"

enum { IMAGE_VARIABLE_SIZE = 4096, IMAGE_BUILD_ID_SIZE = 20 };

/* Zero is a program without names. The variables come first, so add them all before asking where a function is. */
struct image {
    struct strings functions;
    struct strings variables;
    /* Only a kernel has one. It also gets the symbol _text there, and a build id. */
    uint64_t link_address;
};

/* The offset of the middle of a function, which is added if it is new. */
uint64_t image_function(struct image *image, const char *name);
/* The offset of a variable's start. */
uint64_t image_variable(struct image *image, const char *name);
/* Where its code ends. */
uint64_t image_end(const struct image *image);
void image_build_id(const struct image *image, uint8_t id[IMAGE_BUILD_ID_SIZE]);

void image_put(byte_buffer *file, const struct image *image);
void image_free(struct image *image);

#endif
