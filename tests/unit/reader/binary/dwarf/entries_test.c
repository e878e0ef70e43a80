/* The walk over a unit's entries, against libdw's, on what compilers write and on damaged copies of it. */
#include "unit.h"

#include <dwarf.h>
#include <gelf.h>
#include <stdio.h>
#include <unistd.h>

#include "binary/dwarf/entries.h"
#include "util/os/files.h"
#include "util/temporary.h"

/* It needs no headers, so that clang compiles it for any machine. */
static const char source[] =
    "enum sign { LOW = -70000, HIGH = 1 << 30 };"
    "struct node { struct node *next; unsigned bits : 3; union { char text[300]; double real; }; enum sign sign; };"
    "extern int take(const void *, ...);"
    "static inline int inner(struct node *n, int k) { int r = k * n->bits; { int s = take(n, r); r += s; } return r; }"
    "static inline int middle(struct node *n) { const double half = 0.5; return inner(n, 3) + take(n, half); }"
    "int outer(struct node *n, int count) {"
    "    struct local { long long wide; } local = {1LL << 40};"
    "    char room[count];"
    "    for (; n; n = n->next) { int step = middle(n); if (step > 9) goto done; count += inner(n, step); }"
    "    done: return take(room, &local, count); }"
    "int other(int (*call)(int, char)) { static int calls; return call(++calls, 2) + middle(0); }";

struct object {
    char *image;
    Elf *elf;
};

static struct object object_at(const char *path)
{
    size_t size;
    struct object object = {read_text(path, &size, NULL)};
    assert_non_null(object.image);
    elf_version(EV_CURRENT);
    object.elf = elf_memory(object.image, size);
    return object;
}

static struct object compile_text(const char *compiler, const char *options, const char *text)
{
    AUTO_FREE char *probe = must_format("command -v %s >/dev/null", compiler);
    if (system(probe) != 0) {
        print_message("%s is not installed\n", compiler);
        skip();
    }
    AUTO_FREE char *path = must_format("%s/entries-XXXXXX", temporary_folder());
    close(mkstemp(path));
    AUTO_FREE char *command = must_format("echo '%s' | %s -O2 -xc %s -c - -o '%s'", text, compiler, options, path);
    assert_int_equal(system(command), 0);
    const struct object object = object_at(path);
    unlink(path);
    return object;
}

static struct object compile(const char *compiler, const char *options)
{
    AUTO_FREE char *all = must_format("-g %s", options);
    return compile_text(compiler, all, source);
}

static void object_free(struct object object)
{
    elf_end(object.elf);
    free(object.image);
}

struct comparison {
    struct entry_walk walk;
    uint64_t *seed;
    /* Out of 8. */
    uint64_t chance_to_descend;
    bool descends;
    size_t count;
};

static void compare_below(struct comparison *both, Dwarf_Die *parent, size_t depth)
{
    Dwarf_Die expected;
    for (int ended = dwarf_child(parent, &expected); !ended; ended = dwarf_siblingof(&expected, &expected)) {
        Dwarf_Die found;
        assert_true(entry_walk_next(&both->walk, both->descends));
        assert_true(entry_walk_get(&both->walk, &found));
        assert_int_equal(dwarf_dieoffset(&found), dwarf_dieoffset(&expected));
        assert_int_equal(both->walk.depth, depth);
        assert_int_equal(both->walk.tag, dwarf_tag(&expected));
        assert_int_equal(both->walk.has_code,
                         dwarf_hasattr(&expected, DW_AT_low_pc) || dwarf_hasattr(&expected, DW_AT_ranges));
        both->count++;
        both->descends = random_below(both->seed, 8) < both->chance_to_descend;
        if (both->descends)
            compare_below(both, &expected, depth + 1);
    }
}

/* Returns the number of entries that it met. */
static size_t compare_walk(struct abbreviations *abbreviations, Dwarf_Die *parent, uint64_t *seed, uint64_t chance)
{
    struct comparison both = {entry_walk_below(abbreviations, parent), seed, chance};
    compare_below(&both, parent, 1);
    assert_false(entry_walk_next(&both.walk, both.descends));
    assert_false(both.walk.is_damaged);
    return both.count;
}

/* It frees the object. */
static void assert_walks_as_libdw(struct object object)
{
    Dwarf *dwarf = dwarf_begin_elf(object.elf, DWARF_C_READ, NULL);
    uint64_t seed = 1;
    size_t count = 0;
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;) {
        struct abbreviations abbreviations = {0};
        Dwarf_Die child;
        for (int ended = dwarf_child(&root, &child); !ended; ended = dwarf_siblingof(&child, &child))
            compare_walk(&abbreviations, &child, &seed, 6);
        for (uint64_t chance = 0; chance <= 8; chance += 4)
            count += compare_walk(&abbreviations, &root, &seed, chance);
        abbreviations_free(&abbreviations);
    }
    assert_true(count > 50);
    dwarf_end(dwarf);
    object_free(object);
}

static const char *const versions[] = {"-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5"};

TEST(gccs_entries_are_walked_as_libdw_walks_them)
{
    for (size_t at = 0; at < LENGTH_OF(versions); at++)
        assert_walks_as_libdw(compile("gcc", versions[at]));
    assert_walks_as_libdw(compile("gcc", "-gdwarf64"));
}

TEST(clangs_entries_are_walked_as_libdw_walks_them_for_any_word_size_and_byte_order)
{
    static const char *const targets[] = {"x86_64", "i386", "aarch64_be"};
    for (size_t at = 0; at < LENGTH_OF(versions) * LENGTH_OF(targets); at++) {
        AUTO_FREE char *options = must_format("%s --target=%s-linux-gnu", versions[at / LENGTH_OF(targets)],
                                              targets[at % LENGTH_OF(targets)]);
        assert_walks_as_libdw(compile("clang", options));
    }
    assert_walks_as_libdw(compile("clang", "-gdwarf64"));
}

TEST(the_many_units_of_this_program_are_walked_as_libdw_walks_them)
{
    assert_walks_as_libdw(object_at("/proc/self/exe"));
}

static Elf_Scn *section_named(Elf *elf, const char *name)
{
    size_t names;
    elf_getshdrstrndx(elf, &names);
    Elf_Scn *section = elf_nextscn(elf, NULL);
    for (GElf_Shdr header; strcmp(elf_strptr(elf, names, gelf_getshdr(section, &header)->sh_name), name) != 0;)
        section = elf_nextscn(elf, section);
    return section;
}

/* Gives the section a copy of these bytes, past whose end a sanitizer sees a read. The caller frees it. */
static uint8_t *replace_contents(Elf_Scn *section, const void *bytes)
{
    Elf_Data *data = elf_getdata(section, NULL);
    uint8_t *copy = memcpy(must_allocate(data->d_size, 1), bytes, data->d_size);
    return data->d_buf = elf_rawdata(section, NULL)->d_buf = copy;
}

/* Returns whether the walk noticed damage. */
static bool assert_walk_stays_inside(Elf *elf, struct bytes entries, uint64_t *seed)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    struct abbreviations abbreviations = {0};
    struct entry_walk walk = {0};
    Dwarf_Die entry;
    if (dwarf_get_units(dwarf, NULL, &(Dwarf_CU *){0}, NULL, NULL, &entry, NULL) == 0 && entry.addr) {
        walk = entry_walk_below(&abbreviations, &entry);
        for (size_t depth = 0; entry_walk_next(&walk, random_below(seed, 4)); depth = walk.depth) {
            const uintptr_t before = (uintptr_t)entry.addr;
            assert_true(entry_walk_get(&walk, &entry));
            assert_uint_in_range((uintptr_t)entry.addr, before + 1, (uintptr_t)entries.data + entries.size - 1);
            assert_uint_in_range(walk.depth, 1, depth + 1);
        }
    }
    abbreviations_free(&abbreviations);
    dwarf_end(dwarf);
    return walk.is_damaged;
}

TEST(a_walk_over_damaged_bytes_only_goes_forward_and_stays_in_the_section)
{
    enum { ROUNDS = 20000 };
    const struct object object = compile("cc", "");
    Elf_Scn *sections[] = {section_named(object.elf, ".debug_info"), section_named(object.elf, ".debug_abbrev")};
    const Elf_Data whole[] = {*elf_getdata(sections[0], NULL), *elf_getdata(sections[1], NULL)};
    uint64_t seed = 2;
    size_t noticed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_FREE uint8_t *entries = replace_contents(sections[0], whole[0].d_buf);
        AUTO_FREE uint8_t *abbreviations = replace_contents(sections[1], whole[1].d_buf);
        for (uint64_t left = 1 + random_below(&seed, 3); left; left--) {
            /* Most forms and codes are small numbers. */
            const uint8_t byte = (uint8_t)random_below(&seed, left % 2 ? 48 : 256);
            (round % 2 ? abbreviations : entries)[random_below(&seed, whole[round % 2].d_size)] = byte;
        }
        noticed += assert_walk_stays_inside(object.elf, (struct bytes){entries, whole[0].d_size}, &seed);
    }
    assert_uint_in_range(noticed, ROUNDS / 20, ROUNDS - ROUNDS / 20);
    object_free(object);
}

TEST(an_entry_with_too_many_attributes_counts_as_damage)
{
    for (int count = 256; count <= 257; count++) {
        /* A unit of DWARF 4 whose only entry has that many DW_AT_external in DW_FORM_flag_present. */
        AUTO_FREE char *text =
            must_format(".section .debug_abbrev; .byte 1, 0x11, 0; .rept %d; .byte 0x3f, 0x19; .endr;"
                        ".byte 0, 0, 0; .section .debug_info; .4byte 8; .2byte 4; .4byte 0; .byte 8, 1",
                        count);
        const struct object object = compile_text("cc", "-xassembler", text);
        Dwarf *dwarf = dwarf_begin_elf(object.elf, DWARF_C_READ, NULL);
        Dwarf_Die root;
        assert_int_equal(dwarf_get_units(dwarf, NULL, &(Dwarf_CU *){0}, NULL, NULL, &root, NULL), 0);
        struct abbreviations abbreviations = {0};
        assert_int_equal(entry_walk_below(&abbreviations, &root).is_damaged, count > 256);
        abbreviations_free(&abbreviations);
        dwarf_end(dwarf);
        object_free(object);
    }
}

RUN_TESTS(cmocka_unit_test(an_entry_with_too_many_attributes_counts_as_damage),
          cmocka_unit_test(gccs_entries_are_walked_as_libdw_walks_them),
          cmocka_unit_test(clangs_entries_are_walked_as_libdw_walks_them_for_any_word_size_and_byte_order),
          cmocka_unit_test(the_many_units_of_this_program_are_walked_as_libdw_walks_them),
          cmocka_unit_test(a_walk_over_damaged_bytes_only_goes_forward_and_stays_in_the_section))
