/* Runs a fuzz target on each file of a folder, without libFuzzer. A crash or a sanitizer's report is the failure. */
#include <glob.h>
#include <stdio.h>

#include "fuzz.h"
#include "util/os/files.h"

int main(int count, char **arguments)
{
    AUTO_FREE char *pattern = must_format("%s/*", count == 2 ? arguments[1] : ".");
    glob_t found;
    if (count != 2 || glob(pattern, 0, NULL, &found) != 0) {
        fprintf(stderr, "no inputs match %s\n", pattern);
        return 1;
    }
    for (size_t at = 0; at < found.gl_pathc; at++) {
        struct bytes file;
        fprintf(stderr, "%s\n", found.gl_pathv[at]);
        if (!map_regular_file(found.gl_pathv[at], &file))
            return 1;
        /* A copy of the exact size lets AddressSanitizer see a read past the end. */
        AUTO_FREE uint8_t *copy = must_allocate(file.size, 1);
        if (file.size)
            memcpy(copy, file.data, file.size);
        LLVMFuzzerTestOneInput(copy, file.size);
        unmap_file(&file);
    }
    globfree(&found);
    return 0;
}
