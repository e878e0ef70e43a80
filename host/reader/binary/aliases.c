#include "binary/aliases.h"

#include <elf.h>

#include "binary/demangle.h"

static char *demangle_plt_entry(const char *linkage_name)
{
    AUTO_FREE char *function = without_version(linkage_name);
    char *plain = demangle(function);
    if (plain)
        append_format(&plain, "@plt");
    return plain;
}

static char *demangle_symbol(const struct symbol *symbol)
{
    return symbol->is_plt_entry ? demangle_plt_entry(symbol->linkage_name) : demangle(symbol->linkage_name);
}

const char *symbol_name(struct namer *namer, struct symbol *symbol)
{
    if (!symbol->name) {
        AUTO_FREE char *plain = namer->demangle ? demangle_symbol(symbol) : NULL;
        symbol->name = plain ? arena_string(&namer->arena, plain) : symbol->linkage_name;
    }
    return symbol->name;
}

static int standing(const struct symbol *symbol)
{
    return (symbol->length > 0) * 4 + (symbol->binding != STB_WEAK) * 2 + (symbol->binding == STB_GLOBAL);
}

static bool is_better_name(const char *name, const char *holder)
{
    if (strspn(name, "_") != strspn(holder, "_"))
        return strspn(name, "_") < strspn(holder, "_");
    if (strlen(name) != strlen(holder))
        return strlen(name) > strlen(holder);
    /* Older kernels give each system call such an alias. */
    return starts_with(holder, "SyS") || starts_with(holder, "compat_SyS");
}

bool symbol_displaces(struct namer *namer, struct symbol *symbol, struct symbol *holder)
{
    if (standing(symbol) != standing(holder))
        return standing(symbol) > standing(holder);
    /* Most aliases are one symbol in both tables, and need no demangling. */
    if (strcmp(symbol->linkage_name, holder->linkage_name) == 0)
        return false;
    return is_better_name(symbol_name(namer, symbol), symbol_name(namer, holder));
}

void symbol_match_each_name(const struct symbol_match *match, void (*visit)(void *context, const char *name),
                            void *context)
{
    const struct symbol alone = {.linkage_name = match->linkage_name};
    if (match->name)
        visit(context, match->name);
    for (const struct symbol *alias = match->aliases ?: &alone; alias; alias = NEXT_ALIAS(alias)) {
        visit(context, alias->linkage_name);
        /* The stub "free@plt" is not the function "free". */
        if (!alias->is_plt_entry && strchr(alias->linkage_name, '@')) {
            AUTO_FREE char *bare = without_version(alias->linkage_name);
            visit(context, bare);
        }
        AUTO_FREE char *plain = demangle_symbol(alias);
        if (plain)
            visit(context, plain);
    }
}
