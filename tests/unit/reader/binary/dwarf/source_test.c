/* Inlined calls and lines in the test program's own debug data, against what the compiler says with __LINE__. */
#include <link.h>

#include "binary/dwarf/prefetch.h"
#include "binary/dwarf/source.h"
#include "reader/symbols/scene.h"

enum { LEVELS = 3 };

/* A call, and the line that each level was at, innermost first. */
struct site {
    uintptr_t return_address;
    uint32_t lines[LEVELS];
};

static __attribute__((noinline)) uint32_t mark(volatile struct site *site, uint32_t line)
{
    site->return_address = (uintptr_t)__builtin_return_address(0);
    return line;
}

enum { LINE_OF_INNER = __LINE__ + 1 };
static inline __attribute__((always_inline)) uint32_t inner(volatile struct site *site, uint32_t line)
{
    site->lines[0] = mark(site, __LINE__);
    return line;
}

static inline __attribute__((always_inline)) uint32_t middle(volatile struct site *site, uint32_t line)
{
    site->lines[1] = inner(site, __LINE__);
    return line;
}

static __attribute__((noinline)) void outer(volatile struct site sites[static 3])
{
    sites[0].lines[0] = mark(&sites[0], __LINE__);
    sites[1].lines[1] = inner(&sites[1], __LINE__);
    sites[2].lines[2] = middle(&sites[2], __LINE__);
}

static int take_load_address(struct dl_phdr_info *program, size_t size, void *load_address)
{
    *(uintptr_t *)load_address = program->dlpi_addr;
    return 1;
}

static uint64_t call_of(const struct site *site)
{
    uintptr_t load_address = 0;
    dl_iterate_phdr(take_load_address, &load_address);
    return site->return_address - 1 - load_address;
}

static struct binary *own_binary(struct scene *scene)
{
    AUTO_FREE char *path = realpath("/proc/self/exe", NULL);
    const struct module *module = modules_intern(&scene->modules, &(struct module){.kind = MODULE_FILE, .file = path});
    struct binary *binary = symbolizer_binary(scene->symbolizer, module);
    assert_non_null(binary);
    return binary;
}

/* The site has `depth` levels. */
static void assert_site(struct binary *binary, const struct site *site, size_t depth, bool with_lines)
{
    static const char *const inlined[] = {"inner", "middle"};
    struct source_level levels[MAX_INLINE_DEPTH];
    assert_int_equal(source_lookup(binary, call_of(site), with_lines, NULL, levels), depth);
    for (size_t at = 0; at < depth; at++) {
        if (at + 1 < depth)
            assert_string_equal(levels[at].function, inlined[at]);
        assert_int_equal(levels[at].line, with_lines ? site->lines[at] : 0);
        assert_string_equal(base_name(levels[at].file), with_lines ? "source_test.c" : "");
    }
    if (with_lines && depth > 1)
        assert_int_equal(levels[0].function_line, LINE_OF_INNER);
}

TEST(an_address_has_its_inlined_calls_innermost_first_each_at_its_line)
{
    struct site sites[LEVELS] = {0};
    outer(sites);
    struct binary *binary = own_binary(*state);
    for (size_t at = 0; at < LEVELS; at++)
        assert_site(binary, &sites[at], at + 1, true);
}

TEST(an_answer_does_not_depend_on_what_was_asked_before)
{
    struct site sites[LEVELS] = {0};
    outer(sites);
    struct binary *binary = own_binary(*state);
    assert_site(binary, &sites[2], 3, false);
    source_prefetch(binary, (uint64_t[]){call_of(&sites[1]), call_of(&sites[2])}, 2, LOOK_UP_LINES);
    assert_site(binary, &sites[2], 3, true);
    assert_site(binary, &sites[1], 2, false);
    assert_site(binary, &sites[1], 2, true);
}

TEST(an_address_outside_the_code_has_no_source)
{
    struct source_level levels[MAX_INLINE_DEPTH];
    struct binary *binary = own_binary(*state);
    assert_int_equal(source_lookup(binary, 0, true, NULL, levels), 0);
    assert_int_equal(source_lookup(binary, UINT64_MAX, true, NULL, levels), 0);
}

RUN_TESTS(SCENE_TEST(an_address_has_its_inlined_calls_innermost_first_each_at_its_line),
          SCENE_TEST(an_answer_does_not_depend_on_what_was_asked_before),
          SCENE_TEST(an_address_outside_the_code_has_no_source))
