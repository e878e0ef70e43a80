/* C++, Rust, D, OCaml and Java names, in the form that perf prints. */
#ifndef PERFHOST_BINARY_DEMANGLE_H
#define PERFHOST_BINARY_DEMANGLE_H

/* NULL for a name that is not mangled. The caller frees the result. */
char *demangle(const char *name);
/* The same with parameters and hashes, which tell overloads and the instances of a generic function apart. */
char *demangle_in_full(const char *name);

#endif
