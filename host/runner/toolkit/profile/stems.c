#include "toolkit/profile/stems.h"

#include <ctype.h>
#include <perfhost/sdk/names.h>

#include "util/memory.h"

/* Wherever the three follow each other, `dropped` is cut out. The first two are patterns, of which one starts with a
 * plain character. In a pattern, %d is a number, %x a hash or an address of at least 8 hex digits, %w a word, %$ the
 * end of the name, and %b the end of a word. */
struct rule {
    const char *before;
    const char *dropped;
    const char *after;
};

enum { SHORTEST_HASH = 8 };

static const char digits[] = "0123456789";
static const char hex_digits[] = "0123456789abcdef";
static const char word_letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

static const struct rule decorations[] = {
    /* GCC's and LLVM's copies and parts of a function. */
    {"", ".constprop.%d", "%b"},
    {"", ".isra.%d", "%b"},
    {"", ".part.%d", "%b"},
    {"", ".cold.%d", "%b"},
    {"", ".lto_priv.%d", "%b"},
    {"", ".localalias.%d", "%b"},
    {"", ".clone.%d", "%b"},
    {"", ".llvm.%w", ""},
    {"", ".__uniq.%d", "%b"},
    {"", ".__part.%d", "%b"},
    {"", ".specialized.%d", "%b"},
    {"", ".memprof.%d", "%b"},
    /* Go's assembly functions. */
    {"", ".abi0", "%$"},
    /* Rust's two schemes, as other tools demangle them. */
    {"", "::h%x", "%b"},
    {"", "[%x]", "::"},
    /* The JVM numbers the classes of lambdas as it loads them, and adds an address or an identity hash. */
    {"", "/0x%x", "."},
    {"", ".0x%x", "."},
    {"$$Lambda", "$%d/%d", "."},
    {"$$Lambda", "$%d.%d", "."},
    {"$$Lambda", "$%d", "%b"},
    /* Tiers, as the JVM's agents, .NET and V8's WebAssembly write them. */
    {"", "_[j]", "%$"},
    {"", "_[i]", "%$"},
    {"", "_[%d]", "%$"},
    {")", "[%w]", "%$"},
    {")", "[Tier-%d]", "%$"},
    {"", "-liftoff", "%$"},
    {"", "-turbofan", "%$"},
};

static const struct rule counters[] = {
    /* C++ and Rust: "{lambda(int)#2}", "$_2", "'lambda2'", "{closure#2}". */
    {"", "#%d", "}"},
    {"$_", "%d", "%b"},
    {"'lambda", "%d", "'"},
    {"OUTLINED_FUNCTION", "_%d", "%$"},
    /* Go. */
    {".func", "%d", "%b"},
    {".gowrap", "%d", "%b"},
    {".deferwrap", "%d", "%b"},
    {"-range", "%d", "%b"},
    /* The JVM's lambdas, anonymous classes and generated classes. */
    {"$$", "%x", "."},
    {"", "$%d", "%b"},
    {"$Proxy", "%d", "%b"},
    {"Accessor", "%d", "."},
    /* .NET's lambdas, their classes, state machines and stubs. */
    {">b__", "%w", ""},
    {">d__", "%d", ""},
    {"c__DisplayClass", "%w", ""},
    {"stub", "<%d>", ""},
    /* The kernel's BPF code. */
    {"bpf_prog", "_%x", ""},
    {"bpf_trampoline", "_%d", ""},
    {"", "+0x%w", "@plt"},
    {"", "0x%x", "%b"},
};

static const struct rule in_modules[] = {
    {"perf", "-%d", ".map"}, {"jitted", "-%d-%d", ".so"}, {"jit", "-%d", ".dump"},
    {"", "-%x", "%b"},       {"", "-%d.%d.%d", ".so"},    {"", "-%d.%d", ".so"},
};

/* Returns the end of the match, or NULL. */
static char *match(const char *pattern, char *at)
{
    for (; at && *pattern; pattern++) {
        if (*pattern != '%') {
            at = *at == *pattern ? at + 1 : NULL;
            continue;
        }
        const char kind = *++pattern;
        const size_t length = strspn(at, kind == 'd' ? digits : kind == 'x' ? hex_digits : word_letters);
        if (kind == '$' || kind == 'b')
            at = (kind == '$' ? *at != '\0' : length != 0) ? NULL : at;
        else
            at = length >= (kind == 'x' ? SHORTEST_HASH : 1) ? at + length : NULL;
    }
    return at;
}

static void cut(char *start, const char *end)
{
    memmove(start, end, strlen(end) + 1);
}

static void apply(const struct rule *rules, size_t count, char *name)
{
    for (const struct rule *rule = rules; rule < rules + count && *name; rule++) {
        const int first = *rule->before ? *rule->before : *rule->dropped;
        /* Something must be left. */
        for (char *at = name + !*rule->before; (at = strchr(at, first));) {
            char *start = match(rule->before, at);
            char *end = match(rule->dropped, start);
            if (match(rule->after, end))
                cut(start, end);
            else
                at++;
        }
    }
}

/* "JS:*work" is optimized and "JS:~work" interpreted. Older versions of V8 have other words for "JS". */
static void drop_v8_tier(char *name)
{
    static const char *const tags[] = {"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
    for (size_t at = 0; at < LENGTH_OF(tags); at++) {
        char *rest = match(tags[at], name);
        if (!rest || *rest == ':')
            continue;
        rest += strspn(rest, "*~^+'");
        cut(mempcpy(name, tags[0], strlen(tags[0])), rest);
        return;
    }
}

/* Of "memcpy@@GLIBC_2.14" and "memcpy@GLIBC_2.2.5@plt". The stub "memcpy@plt" is not the function. */
static void drop_symbol_version(char *name)
{
    char *start = strchr(name, '@');
    if (!start || start == name)
        return;
    char *version = start + 1 + (start[1] == '@');
    char *end = version;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '.')
        end++;
    if ((!*end || strcmp(end, "@plt") == 0) && (start[1] == '@' || isupper((unsigned char)*version)))
        cut(start, end);
}

void drop_decorations(char *name)
{
    char *clone = strstr(name, " [clone ");
    if (clone && clone > name)
        *clone = '\0';
    drop_v8_tier(name);
    drop_symbol_version(name);
    apply(decorations, LENGTH_OF(decorations), name);
}

void drop_bare_suffixes(char *name)
{
    static const char *const suffixes[] = {"cold", "warm",      "cfi",     "cfi_jt",  "localalias", "isra",
                                           "part", "constprop", "argprom", "argelim", "retelim",    "eh"};
    for (size_t at = 0; at < LENGTH_OF(suffixes);) {
        char *dot = strrchr(name, '.');
        if (!dot || dot == name)
            return;
        if (strcmp(dot + 1, suffixes[at++]) == 0) {
            *dot = '\0';
            at = 0;
        }
    }
}

/* Cuts ".3" or ":10:14" off the end. */
static void drop_last_numbers(char *name, const char *separators)
{
    for (char *end = name + strlen(name);;) {
        char *start = end;
        while (start > name && isdigit((unsigned char)start[-1]))
            start--;
        if (start == end || start <= name + 1 || !strchr(separators, start[-1]))
            return;
        *(end = start - 1) = '\0';
    }
}

/* Its name is its text. */
static bool is_regular_expression(const char *name)
{
    return starts_with(name, "RegExp:") || starts_with(name, "RegExp.");
}

char *next_folded(char **rest)
{
    char *first = *rest;
    char *end = first + ph_folded_name_length(first);
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return first;
}

void shorten_functions(char *name, name_shortener *shorten)
{
    char *end = name;
    for (char *rest = name; rest;) {
        char *function = next_folded(&rest);
        if (function != name && match("+%d%$", function))
            continue;
        shorten(function);
        if (function != name)
            *end++ = '|';
        cut(end, function);
        end += strlen(end);
    }
}

void drop_counters(char *name)
{
    if (is_regular_expression(name))
        return;
    const bool is_julia = starts_with(name, "julia_") || starts_with(name, "japi1_") || starts_with(name, "jfptr_");
    const bool is_ocaml = isupper((unsigned char)name[0]) && name[strspn(name, word_letters)] == '.';
    drop_last_numbers(name, is_julia || is_ocaml ? "._" : ".:");
    apply(counters, LENGTH_OF(counters), name);
}

/* "JS:work /srv/app.js" and "py::work:/srv/app.py". The slashes in other names belong to packages. */
static char *path_of_script(char *name)
{
    char *start = starts_with(name, "JS:") || starts_with(name, "py::") ? strchr(name, '/') : NULL;
    while (start && start[-1] != ':' && start[-1] != ' ')
        start--;
    return start;
}

void drop_folder(char *name)
{
    char *path = path_of_script(name);
    if (path)
        cut(path, strrchr(path, '/') + 1);
}

void drop_script(char *name)
{
    char *path = path_of_script(name);
    if (path)
        path[-1] = '\0';
}

void drop_from_module(char *path)
{
    const char *slash = path[0] == '[' ? NULL : strrchr(path, '/');
    if (slash && slash[1])
        cut(path, slash + 1);
    if (strstr(path, ".so."))
        drop_last_numbers(path, ".");
    apply(in_modules, LENGTH_OF(in_modules), path);
}
