#include "formats.h"

/* In each, a '$' is replaced by one of them in turn. The first few have none. */
static const char *const shapes[] = {
    "REC->a",
    "1",
    "u8",
    "\"s\"",
    "__get_str(a)",
    "__get_dynamic_array(a)",
    "REC->absent",
    "$ + $",
    "$ * $",
    "$ | $",
    "$ << $",
    "$ == $",
    "- $",
    "! $",
    "~ $",
    "( $ )",
    "( $ )",
    "( $ ) $",
    "( $ * ) $",
    "(int) $",
    "$ ? $ : $",
    "$ [ $ ]",
    "$ $",
    "$ : $",
    "$ , $",
    "__builtin_expect( $ , 1)",
    "__print_hex( $ , $ )",
    "__print_array( $ , $ , $ )",
    "__print_flags( $ , \"|\", { $ , $ })",
    "__print_symbolic( $ , { $ , $ }, { 1, $ }, )",
};
enum { SHAPES_WITHOUT_PARTS = 7 };

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_shape(text_buffer *text, uint64_t *seed, int depth)
{
    const bool last = depth == 0 || random_below(seed, 4) == 0;
    for (const char *at = shapes[random_below(seed, last ? SHAPES_WITHOUT_PARTS : LENGTH_OF(shapes))]; *at; at++) {
        if (*at == '$')
            add_shape(text, seed, depth - 1);
        else
            text_write(text, at, 1);
    }
}

TEST(any_mix_of_operators_and_helpers_is_printed_or_gives_the_fields)
{
    enum { ROUNDS = 20000 };
    uint64_t seed = 1;
    int computed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        text_buffer text = {0};
        text_add(&text, "\nfield:int a; offset:0; size:4;\nprint fmt: ");
        text_add(&text, round % 2 ? "\"<%s\", " : "\"<%d\", ");
        add_shape(&text, &seed, 2 + round % 3);
        struct format *format = parse_text(text_string(&text), false);
        AUTO_FREE char *shown = printed(format, (const uint8_t[]){7, 0, 0, 0}, 4);
        if (*shown != '<' && strcmp(shown, "a=7") != 0)
            fail_msg("%s gave %s", text.items, shown);
        computed += *shown == '<';
        format_free(format);
        free(text.items);
    }
    assert_uint_in_range(computed, ROUNDS / 20, ROUNDS * 9 / 10);
}

RUN_TESTS(cmocka_unit_test(any_mix_of_operators_and_helpers_is_printed_or_gives_the_fields))
