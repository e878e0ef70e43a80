#include "binary/folding.h"

#include <ctype.h>

#include "binary/demangle.h"

enum {
    /* A list ends after this many names, or with the name that brings it past this many bytes. */
    MAX_LISTED = 8,
    MAX_LIST_LENGTH = 200,
    /* Names are compared in pairs only up to this many. Nobody writes more aliases by hand. */
    MAX_WRITTEN_ALIASES = 64,
};

/* lld, mold or gold. GNU ld folds nothing. */
static bool has_folding_linker(const struct elf_file *file)
{
    if (!file)
        return false;
    const struct section section = elf_file_section(file, ".comment");
    const struct bytes text = elf_file_contents(file, &section);
    return elf_file_section(file, ".note.gnu.gold-version").index ||
           (text.size && (memmem(text.data, text.size, "LLD ", strlen("LLD ")) ||
                          memmem(text.data, text.size, "mold ", strlen("mold "))));
}

enum folder folder_of(const struct elf_file *code, const struct elf_file *symbols)
{
    if (!has_folding_linker(code) && !has_folding_linker(symbols))
        return FOLDER_COMPILER;
    return code && elf_file_section_of_type(code, SHT_GNU_verdef).index ? FOLDER_LINKER_WITH_VERSIONS : FOLDER_LINKER;
}

struct candidate {
    struct symbol *symbol;
    bool is_mangled;
    /* The same for all names that a compiler gives one function, such as the two of a constructor. */
    char *identity;
    /* As it is shown. */
    const char *name;
};

typedef ARRAY(struct candidate) candidate_list;

static struct candidate candidate_of(struct namer *namer, struct symbol *symbol)
{
    AUTO_FREE char *bare = without_version(symbol->linkage_name);
    char *plain = demangle_in_full(bare);
    char *clone = plain ? strstr(plain, " [clone ") : NULL;
    if (clone)
        *clone = '\0';
    /* A name that is too long to demangle is still no C name. */
    const bool is_mangled = plain || starts_with(bare, "_Z");
    return (struct candidate){symbol, is_mangled, plain ?: must_format("%.*s", (int)strcspn(bare, "."), bare),
                              symbol_name(namer, symbol)};
}

static bool is_reserved(const char *name)
{
    return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

/* Allocators such as tcmalloc give each of these several strong names. */
static bool is_allocator(const struct symbol *symbol)
{
    static const char *const names[] = {"malloc", "calloc", "realloc", "free"};
    for (size_t at = 0; at < LENGTH_OF(names); at++) {
        if (strcmp(symbol->linkage_name, names[at]) == 0)
            return true;
    }
    return false;
}

/* Whether a C name looks like one that the source gave to the other's function. */
static bool is_alias_of(const struct candidate *one, const struct candidate *other, enum folder folder)
{
    if (strcmp(one->identity, other->identity) == 0)
        return strchr(other->symbol->linkage_name, '@');
    if (one->identity[0] == '_' && strcmp(one->identity + 1, other->identity) == 0)
        return true;
    /* A "parse_v2" or "do_parse" that is exported as "parse". */
    if (folder == FOLDER_LINKER || other->symbol->is_static)
        return false;
    return strstr(one->identity, other->identity) ||
           (folder == FOLDER_COMPILER && strstr(other->identity, one->identity));
}

/* C libraries give one function weak, versioned and reserved names on purpose. */
static bool names_own_function(const candidate_list *candidates, const struct candidate *one, enum folder folder)
{
    if (one->is_mangled)
        return true;
    if (one->symbol->binding == STB_WEAK || is_reserved(one->identity) ||
        (folder == FOLDER_COMPILER && !one->symbol->is_static))
        return false;
    for (size_t at = 0; candidates->count <= MAX_WRITTEN_ALIASES && at < candidates->count; at++) {
        if (is_alias_of(one, &candidates->items[at], folder))
            return false;
    }
    return true;
}

static int by_name(const void *a, const void *b)
{
    const struct candidate *one = a;
    const struct candidate *other = b;
    return strcmp(one->name, other->name) ?: strcmp(one->symbol->linkage_name, other->symbol->linkage_name);
}

static int by_identity(const void *a, const void *b)
{
    return strcmp(((const struct candidate *)a)->identity, ((const struct candidate *)b)->identity) ?: by_name(a, b);
}

/* Leaves one candidate for each function, in the order of their names. */
static void keep_distinct(candidate_list *functions)
{
    struct candidate *items = functions->items;
    size_t count = 0;
    qsort(items, functions->count, sizeof *items, by_identity);
    for (size_t at = 0; at < functions->count; at++) {
        if (count == 0 || strcmp(items[count - 1].identity, items[at].identity) != 0)
            items[count++] = items[at];
    }
    functions->count = count;
    qsort(items, count, sizeof *items, by_name);
}

static const char *listed(struct namer *namer, const candidate_list *functions, bool by_linkage_name)
{
    AUTO_FREE char *list = must_copy("");
    size_t count = 0;
    size_t left_out = 0;
    const char *previous = "";
    for (const struct candidate *one = functions->items; one < functions->items + functions->count; one++) {
        const char *name = by_linkage_name ? one->symbol->linkage_name : one->name;
        /* Overloads have one name. */
        if (strcmp(name, previous) == 0)
            continue;
        previous = name;
        if (count == MAX_LISTED || strlen(list) > MAX_LIST_LENGTH)
            left_out++;
        else
            append_format(&list, "%s%s", count++ ? "|" : "", name);
    }
    if (left_out)
        append_format(&list, "|+%zu", left_out);
    return arena_string(&namer->arena, list);
}

/* The name without what stands in angle brackets. The caller frees it. */
static char *template_of(const struct candidate *function)
{
    char *name = demangle(function->symbol->linkage_name) ?: must_copy(function->identity);
    char *to = name;
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        /* In Rust, "<File as Read>::read" is no template, but "max::<u8>" is. */
        const bool is_generic = at > name && at[-1] == ':' && !starts_with(at, "<impl ");
        depth += *at == '<' && (depth > 0 || is_generic || (at > name && isalnum((unsigned char)at[-1])));
        if (depth == 0)
            *to++ = *at;
        depth -= depth > 0 && *at == '>';
    }
    *to = '\0';
    return name;
}

/* Overloads have their own source, but Rust has none: there, one name with several hashes is a generic function. */
static bool are_instances_of_one(const candidate_list *functions)
{
    AUTO_FREE char *first = template_of(&functions->items[0]);
    for (size_t at = 0; at < functions->count; at++) {
        const struct candidate *one = &functions->items[at];
        AUTO_FREE char *template = template_of(one);
        if (strcmp(template, first) != 0 || (!strchr(one->identity, '<') && strchr(one->identity, '(')))
            return false;
    }
    return true;
}

static const struct folded *describe(struct namer *namer, const candidate_list *functions)
{
    struct folded *folded = ARENA_NEW(&namer->arena, struct folded);
    *folded = (struct folded){are_instances_of_one(functions) ? FOLDED_INSTANCES : FOLDED_FUNCTIONS,
                              listed(namer, functions, false), listed(namer, functions, true)};
    return folded;
}

/* Most aliases are one symbol in both tables, or variants of a constructor or destructor, such as C1 and C2. Telling
 * those takes no further demangling. */
static bool is_plain_alias(struct namer *namer, struct symbol *symbol, struct symbol *usual)
{
    const char *name = symbol->linkage_name;
    const char *usual_name = usual->linkage_name;
    size_t at = 0;
    while (name[at] && name[at] == usual_name[at])
        at++;
    if (!name[at] || !usual_name[at])
        return (!name[at] || name[at] == '.') && (!usual_name[at] || usual_name[at] == '.');
    return at > 0 && strchr("CD", name[at - 1]) && strcmp(name + at + 1, usual_name + at + 1) == 0 &&
           strcmp(symbol_name(namer, symbol), symbol_name(namer, usual)) == 0;
}

const struct folded *find_folded(struct namer *namer, enum folder folder, struct symbol *first, struct symbol *usual)
{
    candidate_list candidates = {0};
    struct symbol *alias = first;
    for (unsigned steps = 0; alias && steps < MAX_ALIASES; alias = NEXT_ALIAS(alias), steps++) {
        if (alias->type == STT_FUNC && !alias->stretched && alias->length == usual->length &&
            !is_plain_alias(namer, alias, usual))
            *ARRAY_PUSH(&candidates) = candidate_of(namer, alias);
    }
    if (candidates.count == 0)
        return NULL;
    const struct candidate shown = *ARRAY_PUSH(&candidates) = candidate_of(namer, usual);
    candidate_list functions = {0};
    bool has_static_function = false;
    bool has_allocator = false;
    for (const struct candidate *one = candidates.items; one < candidates.items + candidates.count; one++) {
        has_allocator |= is_allocator(one->symbol);
        if (names_own_function(&candidates, one, folder)) {
            *ARRAY_PUSH(&functions) = *one;
            has_static_function |= one->symbol->is_static;
        }
    }
    /* gcc folds a static function into an exported one. */
    if (has_static_function && names_own_function(&candidates, &shown, FOLDER_LINKER))
        *ARRAY_PUSH(&functions) = shown;
    if (functions.count > 1)
        keep_distinct(&functions);
    const struct folded *folded = functions.count > 1 && !has_allocator ? describe(namer, &functions) : NULL;
    for (size_t at = 0; at < candidates.count; at++)
        free(candidates.items[at].identity);
    free(candidates.items);
    free(functions.items);
    return folded;
}
