/* C++, Rust, OCaml and Java names, as perf prints them. */
#ifndef PERFHOST_BINARY_DEMANGLE_H
#define PERFHOST_BINARY_DEMANGLE_H

/* NULL for a name that is not mangled. The caller frees the result. */
char *demangle(const char *name);

#endif
