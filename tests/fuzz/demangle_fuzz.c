/* A symbol's name, as libiberty and our own demanglers get it. */
#include "binary/demangle.h"
#include "fuzz.h"
#include "util/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *name = must_format("%.*s", (int)size, size ? (const char *)data : "");
    free(demangle(name));
    return 0;
}
