/* D's names, through libiberty. */
#ifndef PERFHOST_BINARY_DEMANGLE_D_H
#define PERFHOST_BINARY_DEMANGLE_D_H

#include <stdbool.h>

/* NULL for any other name, and for one that could take very long. The caller frees the result. */
char *demangle_d(const char *name, bool with_parameters);

#endif
