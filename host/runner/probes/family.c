#include "probes/family.h"

#include "binary/aliases.h"
#include "binary/binary_private.h"
#include "binary/plt.h"
#include "util/nearest.h"
#include "util/strings.h"

static void add_member(family *members, uint64_t address, enum member_kind kind)
{
    for (size_t at = 0; at < members->count; at++)
        if (members->items[at].address == address)
            return;
    *ARRAY_PUSH(members) = (struct member){address, kind};
}

/* Through a register that is neither the stack pointer nor the frame pointer. */
static bool follows_pointer(const struct code_file *file, const struct decoded *decoded)
{
    const uint32_t own_frame = file->architecture->machine == EM_AARCH64 ? 1U << 31 | 1U << 29 : 1U << 4 | 1U << 5;
    return decoded->address_registers & ~own_frame;
}

/* Running the resolver would tell which one it chooses, but only here, and it is the code of a stranger. */
struct error *family_of_resolver(const struct code_file *file, uint64_t resolver, family *members)
{
    struct body body = {0};
    family choices = {0};
    bool looks_elsewhere = false;
    const bool is_decoded = code_file_find_body(file, resolver, &body) && body_decode(&body, resolver);
    for (size_t at = 0; is_decoded && at < body.instructions.count; at++) {
        const struct decoded *decoded = &body.instructions.items[at].decoded;
        const uint64_t address =
            decoded->accesses_reference ? got_slot_at(file->elf, decoded->reference).address : decoded->reference;
        struct body choice;
        looks_elsewhere |= follows_pointer(file, decoded);
        if (address != body.start && code_file_find_body(file, address, &choice) && choice.start == address)
            add_member(&choices, address, MEMBER_CHOICE);
    }
    body_free(&body);
    const size_t found = choices.count;
    for (size_t at = 0; at < found; at++)
        add_member(members, choices.items[at].address, MEMBER_CHOICE);
    free(choices.items);
    /* Nobody looks anything up in order to choose among one. */
    if (found == 1 && looks_elsewhere)
        return error_failed("it is an indirect function that may choose code outside its file, such as in the vDSO, "
                            "where the kernel takes no probe.\nProbe its caller.");
    return found ? NULL
                 : error_failed("it is an indirect function, and its resolver does not show what it may choose.\n"
                                "Name the function that runs, as perfhost report shows it.");
}

/* Where the first of the suffixes starts that compilers give the copies and parts of a function; or NULL. */
static const char *suffix_in(const char *name)
{
    static const char *const words[] = {"constprop", "isra",        "part",    "cold",    "lto_priv", "llvm",
                                        "__uniq",    "specialized", "argprom", "argelim", "cfi"};
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        const size_t length = strcspn(dot + 1, ".");
        bool is_suffix = length && strspn(dot + 1, "0123456789") == length;
        for (size_t at = 0; at < LENGTH_OF(words); at++)
            is_suffix |= length == strlen(words[at]) && starts_with(dot + 1, words[at]);
        if (is_suffix && dot > name)
            return dot;
    }
    return NULL;
}

struct gathering {
    const struct code_file *file;
    const char *name;
    family *members;
    struct error *error;
    /* The linkage names of what has been found, after which its copies are named. */
    struct strings stems;
    bool is_current;
    string_list other_names;
};

static void add_function(struct gathering *gathering, const struct symbol_match *function, enum member_kind kind)
{
    uint64_t address;
    bool is_indirect = false;
    for (const struct symbol *alias = function->aliases; alias; alias = NEXT_ALIAS(alias))
        is_indirect |= alias->type == STT_GNU_IFUNC;
    if (gathering->error || !elf_file_address_of(gathering->file->elf, function->start, &address))
        return;
    if (is_indirect)
        gathering->error = family_of_resolver(gathering->file, address, gathering->members);
    else
        add_member(gathering->members, address, kind);
}

static enum member_kind kind_of(const struct gathering *gathering, const struct symbol_match *function)
{
    const char *suffix = suffix_in(function->linkage_name);
    /* In Go, a dot comes after the package. */
    if (!suffix || gathering->file->is_go)
        return MEMBER_WHOLE;
    return strstr(suffix, ".cold") ? MEMBER_COLD : strstr(suffix, ".part.") ? MEMBER_PART : MEMBER_WHOLE;
}

static void try_name(void *context, const char *name)
{
    struct gathering *gathering = context;
    gathering->is_current |= strcmp(name, gathering->name) == 0;
}

/* The table's lock is held during a visit, so the visitors only collect. */
static void collect(void *context, const struct symbol_match *function)
{
    ARRAY(struct symbol_match) *functions = context;
    *ARRAY_PUSH(functions) = *function;
}

static void each_function(struct gathering *gathering, void (*visit)(struct gathering *, const struct symbol_match *))
{
    ARRAY(struct symbol_match) functions = {0};
    binary_each_function(gathering->file->binary, collect, &functions);
    for (size_t at = 0; at < functions.count; at++)
        visit(gathering, &functions.items[at]);
    free(functions.items);
}

static void try_function(struct gathering *gathering, const struct symbol_match *function)
{
    gathering->is_current = false;
    symbol_match_each_name(function, try_name, gathering);
    if (gathering->is_current) {
        add_function(gathering, function, kind_of(gathering, function));
        for (const struct symbol *alias = function->aliases; alias; alias = NEXT_ALIAS(alias))
            strings_intern(&gathering->stems, alias->linkage_name);
    } else {
        *ARRAY_PUSH(&gathering->other_names) = function->name;
    }
}

static void try_copy(struct gathering *gathering, const struct symbol_match *function)
{
    for (const struct symbol *alias = function->aliases; alias; alias = NEXT_ALIAS(alias)) {
        for (const char *suffix = alias->linkage_name; (suffix = suffix_in(suffix));) {
            AUTO_FREE char *stem = must_format("%.*s", (int)(suffix - alias->linkage_name), alias->linkage_name);
            if (strings_find(&gathering->stems, stem) != NO_ID)
                add_function(gathering, function, kind_of(gathering, function));
        }
    }
}

static bool has_entry(const family *members)
{
    for (size_t at = 0; at < members->count; at++)
        if (members->items[at].kind != MEMBER_COLD)
            return true;
    return false;
}

static struct error *explain_absence(const struct gathering *gathering)
{
    if (gathering->members->count)
        return error_failed("it is a part of a function, and is never called.\nName the function without .cold.");
    const char *nearest = nearest_name(gathering->name, &gathering->other_names);
    return error_failed("there is no function of that name. The nearest is: %s\n"
                        "Name one function, in the file that defines it. %s",
                        nearest ?: "none",
                        binary_is_stripped(gathering->file->binary)
                            ? "This file is stripped: install its debug symbols."
                            : "One that is always inlined cannot be probed.");
}

struct error *family_of_name(const struct code_file *file, const char *name, family *members)
{
    struct gathering gathering = {file, name, members};
    strings_intern(&gathering.stems, name);
    each_function(&gathering, try_function);
    if (!file->is_go)
        each_function(&gathering, try_copy);
    struct error *error = gathering.error ?: has_entry(members) ? NULL : explain_absence(&gathering);
    strings_free(&gathering.stems);
    free(gathering.other_names.items);
    return error;
}

static void try_export(struct gathering *gathering, const struct symbol_match *function)
{
    const size_t length = strlen(gathering->name);
    for (const struct symbol *alias = function->aliases; alias; alias = NEXT_ALIAS(alias))
        if (alias->binding != STB_LOCAL && starts_with(alias->linkage_name, gathering->name) &&
            strchr("@", alias->linkage_name[length]))
            add_function(gathering, function, MEMBER_WHOLE);
}

struct error *family_of_export(const struct code_file *file, const char *name, family *members)
{
    struct gathering gathering = {file, name, members};
    each_function(&gathering, try_export);
    return gathering.error;
}
