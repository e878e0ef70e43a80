#include "formats.h"

#include <pthread.h>

static bool is_printable(const char *print_format)
{
    struct format *format = format_with(print_format);
    const bool printable = format->program->steps.count > 0;
    assert_int_equal(format->field_count, 13);
    format_free(format);
    return printable;
}

static void assert_field(const char *declaration, unsigned size, int is_signed, uint32_t type, uint32_t element_size)
{
    AUTO_FREE char *text =
        must_format("name: e\nID: 1\nformat:\n\n\tfield:%s;\toffset:8;\tsize:%u;\tsigned:%d;\n\nprint fmt: \"\"\n",
                    declaration, size, is_signed);
    struct format *format = parse_text(text, false);
    const struct field *field = format_find_field(format, "x");
    if (!field || field->type != type || field->element_size != element_size)
        fail_msg("%s has the type %u with elements of %u", declaration, field ? field->type : 0,
                 field ? field->element_size : 0);
    format_free(format);
}

TEST(each_declaration_has_its_type)
{
    assert_field("s8 x", 1, 1, PH_TYPE_INT8, 1);
    assert_field("bool x", 1, 0, PH_TYPE_UINT8, 1);
    assert_field("short x", 2, 1, PH_TYPE_INT16, 2);
    assert_field("dev_t x", 4, 0, PH_TYPE_UINT32, 4);
    assert_field("long x", 8, 1, PH_TYPE_INT64, 8);
    assert_field("const char * x", 8, 0, PH_TYPE_UINT64, 8);
    assert_field("const char __attribute__((btf_type_tag(\"user\"))) * x", 8, 0, PH_TYPE_UINT64, 8);
    assert_field("char x[TASK_COMM_LEN]", 16, 1, PH_TYPE_STRING, 1);
    assert_field("char x", 0, 0, PH_TYPE_STRING, 1);
    assert_field("__data_loc char[] x", 4, 0, PH_TYPE_STRING, 1);
    assert_field("__rel_loc char[] x", 4, 0, PH_TYPE_STRING, 1);
    assert_field("unsigned char x[6]", 6, 0, PH_TYPE_ARRAY, 1);
    assert_field("__u8 x[sizeof(struct sockaddr_in6)]", 28, 0, PH_TYPE_ARRAY, 1);
    assert_field("unsigned long long x[2 + 1]", 24, 0, PH_TYPE_ARRAY, 8);
    assert_field("pid_t x[3]", 12, 1, PH_TYPE_ARRAY, 4);
    assert_field("const char * x[2]", 16, 0, PH_TYPE_ARRAY, 8);
    assert_field("__data_loc unsigned int[] x", 4, 0, PH_TYPE_ARRAY, 4);
    assert_field("__data_loc cpumask_t x", 4, 0, PH_TYPE_ARRAY, 8);
    assert_field("struct timespec x", 16, 0, PH_TYPE_ARRAY, 1);
}

TEST(a_print_format_that_cannot_be_computed_leaves_the_fields)
{
    static const char *const hostile[] = {
        "\"never closed",
        "\"%s\", \"ends with a backslash\\\"",
        "\"%d\", REC->words[1][2]",
        "\"%d\", REC->tiny ? 1",
        "\"%d\", (1 + 2) REC->tiny",
        "\"%d\", ((((",
        "\"%d\", REC->",
        "\"%d\", REC->absent",
        "\"%d\", REC->comm",
        "\"%d\", REC->tiny == UNRESOLVED",
        "\"%d\", sizeof(struct page)",
        "\"%u\", jiffies_to_msecs(REC->large)",
        "\"%s\", REC->small",
        "\"%s\", __print_symbolic(REC->tiny, { 1, ",
        "\"%s\", __get_dynamic_array(absent)",
        "\"%s\", LOCAL_PR_FMT",
        "\"%d %d\", 1",
        "\"%llld\", 1",
        "\"%n\", 1",
    };
    for (size_t at = 0; at < LENGTH_OF(hostile); at++)
        if (is_printable(hostile[at]))
            fail_msg("%s passed", hostile[at]);
}

TEST(characters_that_are_shown_as_numbers_are_bytes)
{
    struct format *format = format_with("\"%s %s %d\", __print_dynamic_array(name, 1), __print_hex(REC->comm, 2), "
                                        "__get_dynamic_array_len(note)");
    assert_int_equal(format_find_field(format, "name")->type, PH_TYPE_ARRAY);
    assert_int_equal(format_find_field(format, "comm")->type, PH_TYPE_ARRAY);
    assert_int_equal(format_find_field(format, "note")->type, PH_TYPE_STRING);
    format_free(format);
}

TEST(nesting_is_limited)
{
    for (int depth = 500; depth <= 50000; depth *= 100) {
        AUTO_FREE char *opening = memset(must_allocate((size_t)depth + 1, 1), '(', (size_t)depth);
        AUTO_FREE char *closing = memset(must_allocate((size_t)depth + 1, 1), ')', (size_t)depth);
        AUTO_FREE char *print_format = must_format("\"%%d\", %sREC->tiny%s", opening, closing);
        assert_int_equal(is_printable(print_format), depth == 500);
        AUTO_FREE char *sum = must_copy("\"%d\", 1");
        AUTO_FREE char *terms = must_allocate((size_t)depth, sizeof "+REC->v4[0]");
        for (char *to = terms; to < terms + MIN(depth, 5000) * strlen("+REC->v4[0]");)
            to = stpcpy(to, "+REC->v4[0]");
        append_format(&sum, "%s", terms);
        assert_int_equal(is_printable(sum), depth == 500);
    }
}

TEST(a_bad_field_costs_only_itself)
{
    struct format *format = parse_text("name: e\nID: 1\nformat:\n\n"
                                       "field:int a; offset:0; size:4;\n"
                                       "field:int a; offset:4; size:4;\n"
                                       "field:int far; offset:4294967295; size:4;\n"
                                       "field:nameless; offset:0; size:4;\n"
                                       "field:int open[4; offset:0; size:4;\n"
                                       "field:short b; offset:4; size:2; signed:1;\n"
                                       "\nprint fmt: \"%d\", REC->far\n",
                                       false);
    AUTO_FREE char *text = printed(format, (const uint8_t[]){9, 0, 0, 0, 7, 0}, 6);
    assert_string_equal(text, "a=9 b=7");
    format_free(format);
}

static void *parse_often(void *word)
{
    AUTO_FREE char *print_format = must_format("\"%%s\", __print_symbolic(REC->tiny, { 1 - 1, \"%s\" })", (char *)word);
    bool right = true;
    for (int round = 0; round < 300; round++) {
        struct format *format = format_with(print_format);
        AUTO_FREE char *text = printed(format, NULL, 0);
        right &= strcmp(text, word) == 0;
        format_free(format);
    }
    return right ? word : NULL;
}

TEST(several_threads_can_parse_at_once)
{
    char words[][8] = {"one", "two", "three", "four"};
    pthread_t threads[LENGTH_OF(words)];
    for (size_t at = 0; at < LENGTH_OF(words); at++)
        assert_int_equal(pthread_create(&threads[at], NULL, parse_often, words[at]), 0);
    for (size_t at = 0; at < LENGTH_OF(words); at++) {
        void *result;
        pthread_join(threads[at], &result);
        assert_ptr_equal(result, words[at]);
    }
}

RUN_TESTS(cmocka_unit_test(each_declaration_has_its_type),
          cmocka_unit_test(a_print_format_that_cannot_be_computed_leaves_the_fields),
          cmocka_unit_test(characters_that_are_shown_as_numbers_are_bytes), cmocka_unit_test(nesting_is_limited),
          cmocka_unit_test(a_bad_field_costs_only_itself), cmocka_unit_test(several_threads_can_parse_at_once))
