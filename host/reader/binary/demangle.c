#include "binary/demangle.h"

#include <ctype.h>
#include <setjmp.h>

/* Or libiberty would declare basename in another way than glibc. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "binary/demangle_d.h"
#include "util/memory.h"

/* Back references let a short name stand for an endless one. */
enum { MAX_DEMANGLED_LENGTH = 1 << 16 };

struct output {
    bool in_full;
    ARRAY(char) text;
    jmp_buf too_long;
};

static void put_bytes(const char *bytes, size_t size, void *context)
{
    struct output *out = context;
    /* For an empty identifier, libiberty passes NULL. */
    if (size == 0)
        return;
    /* A callback has no other way to stop libiberty, which would never end by itself. */
    if (size > MAX_DEMANGLED_LENGTH - out->text.count)
        longjmp(out->too_long, 1);
    ARRAY_RESERVE(&out->text, out->text.count + size + 1);
    memcpy(out->text.items + out->text.count, bytes, size);
    out->text.count += size;
    out->text.items[out->text.count] = '\0';
}

static void put(struct output *out, const char *string)
{
    put_bytes(string, strlen(string), out);
}

static void put_char(struct output *out, char letter)
{
    put_bytes(&letter, 1, out);
}

static bool from_rust(const char *name, struct output *out)
{
    /* Its older scheme ends in a hash. libiberty reads all of a C++ name before it looks for that. */
    return (name[0] != '_' || name[1] != 'Z' || strstr(name, "17h")) &&
           rust_demangle_callback(name, out->in_full ? DMGL_VERBOSE : DMGL_NO_OPTS, put_bytes, out);
}

static bool from_cplusplus(const char *name, struct output *out)
{
    return cplus_demangle_v3_callback(name, out->in_full ? DMGL_PARAMS : DMGL_NO_OPTS, put_bytes, out);
}

/* "camlList__map_12" is "List.map_12", and "$2b" is "+". */
static bool from_ocaml(const char *name, struct output *out)
{
    if (!starts_with(name, "caml") || !isupper((unsigned char)name[strlen("caml")]))
        return false;
    for (const char *at = name + strlen("caml"); *at;) {
        if (starts_with(at, "__")) {
            put_char(out, '.');
            at += 2;
        } else if (at[0] == '$' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            put_char(out, (char)strtoul((char[]){at[1], at[2], 0}, NULL, 16));
            at += 3;
        } else {
            put_char(out, *at++);
        }
    }
    return true;
}

/* `at` is past the 'L' of "Ljava/lang/String;". Returns what follows the class, or NULL. */
static const char *put_java_class(const char *at, struct output *out)
{
    for (; *at && *at != ';'; at++)
        put_char(out, (char)(*at == '/' ? '.' : *at));
    return *at ? at + 1 : NULL;
}

static const char *put_java_type(const char *at, struct output *out)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const primitives[] = {"byte", "char", "double", "float", "int", "long", "short", "boolean"};
    const size_t dimensions = strspn(at, "[");
    const char letter = at[dimensions];
    const char *primitive = letter ? strchr(letters, letter) : NULL;
    if (!primitive && letter != 'L')
        return NULL;
    at += dimensions + 1;
    if (primitive)
        put(out, primitives[primitive - letters]);
    else
        at = put_java_class(at, out);
    for (size_t done = 0; done < dimensions; done++)
        put(out, "[]");
    return at;
}

/* The JVM's agent writes "Ljava/lang/String;charAt(I)C" for "java.lang.String.charAt(int)". */
static bool from_java(const char *name, struct output *out)
{
    const char *method = name[0] == 'L' ? put_java_class(name + 1, out) : NULL;
    const char *at = method ? strchr(method, '(') : NULL;
    if (!at)
        return false;
    put_char(out, '.');
    put_bytes(method, (size_t)(++at - method), out);
    for (const char *separator = ""; at && *at != ')'; separator = ", ") {
        put(out, separator);
        at = put_java_type(at, out);
    }
    put_char(out, ')');
    return at != NULL;
}

static bool from_d(const char *name, struct output *out)
{
    AUTO_FREE char *plain = demangle_d(name, out->in_full);
    const size_t length = plain ? strlen(plain) : 0;
    if (length <= MAX_DEMANGLED_LENGTH)
        put_bytes(plain, length, out);
    return true;
}

static bool try_schemes(const char *name, struct output *out)
{
    /* Rust's older scheme is valid C++ too, so Rust is asked first. */
    static bool (*const schemes[])(const char *, struct output *) = {from_rust, from_cplusplus, from_d, from_ocaml,
                                                                     from_java};
    for (size_t at = 0; at < LENGTH_OF(schemes); at++) {
        out->text.count = 0;
        if (schemes[at](name, out) && out->text.count > 0)
            return true;
    }
    return false;
}

static bool try_within_limit(const char *name, struct output *out)
{
    if (setjmp(out->too_long))
        return false;
    return try_schemes(name, out);
}

static char *demangle_as(const char *name, bool in_full)
{
    struct output out = {.in_full = in_full};
    if (try_within_limit(name, &out))
        return out.text.items;
    free(out.text.items);
    return NULL;
}

char *demangle(const char *name)
{
    return demangle_as(name, false);
}

char *demangle_in_full(const char *name)
{
    return demangle_as(name, true);
}
