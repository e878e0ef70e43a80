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

/* The parser's faults are on its paths for errors, which therefore must never be taken. */
TEST(whatever_passes_the_sanitizer_is_parsed_without_an_error)
{
    enum { ROUNDS = 60000 };
    uint64_t seed = 1;
    int passed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        text_buffer text = {0};
        text_add(&text, "\nfield:int a; offset:0; size:4;\nprint fmt: \"%s\", ");
        add_shape(&text, &seed, 2 + round % 3);
        struct sanitized_format sanitized = {0};
        sanitize_format((struct bytes){(const uint8_t *)text.items, text.count}, &sanitized);
        if (sanitized.print_string) {
            struct format *format = parse_text(text_string(&text), false);
            if (format->program->steps.count == 0)
                fail_msg("libtraceevent refused: %s", text.items);
            free(printed(format, (const uint8_t *)"data", 4));
            format_free(format);
            passed++;
        }
        sanitized_free(&sanitized);
        free(text.items);
    }
    assert_in_range(passed, ROUNDS / 10, ROUNDS * 9 / 10);
}

RUN_TESTS(cmocka_unit_test(whatever_passes_the_sanitizer_is_parsed_without_an_error))
