#include "formats.h"

#include <event-parse.h>

static void assert_prints(const char *print_format, const char *expected)
{
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        uint8_t payload[PAYLOAD_SIZE];
        fill_payload(payload, big_endian);
        AUTO_FREE char *source = format_text(print_format);
        struct format *format = parse_text(source, big_endian);
        AUTO_FREE char *text = printed(format, payload, sizeof payload);
        assert_string_equal(text, expected);
        format_free(format);
    }
}

#define ONE_OF(seed, ...) \
    (((const char *const[]){__VA_ARGS__})[random_below(seed, LENGTH_OF(((const char *const[]){__VA_ARGS__})))])

/* Without signs, which libtraceevent ignores. The end-to-end tests hold the arithmetic to a compiler's. */
static void add_number(char **text, uint64_t *seed)
{
    append_format(text, "(%s%s%s)", ONE_OF(seed, "", "", "(u8)", "(u16)", "(unsigned long)", "(void *)"),
                  ONE_OF(seed, "REC->small", "REC->large", "(REC->words[2])", "0", "3", "0x80", "1UL",
                         "__get_dynamic_array_len(blob)"),
                  ONE_OF(seed, "", "", " & 0xf0", " >> 2", " == 0"));
}

/* libtraceevent pads each flag by itself, so flags come only without padding. */
static void add_string(char **text, uint64_t *seed, bool is_padded)
{
    const uint64_t shape = random_below(seed, is_padded ? 3 : 4);
    if (shape == 0) {
        append_format(text, "%s",
                      ONE_OF(seed, "REC->comm", "__get_str(name)", "__get_rel_str(note)", "\"fixed\"",
                             "__get_bitmask(blob)", "__print_hex(REC->mac, 6)",
                             "__print_hex_str(__get_dynamic_array(blob), 4)"));
        return;
    }
    append_format(text, shape == 1 ? "" : shape == 2 ? "__print_symbolic(" : "__print_flags(");
    add_number(text, seed);
    if (shape == 1)
        append_format(text, " ? \"yes\" : REC->comm");
    else
        append_format(text, "%s, { 1, \"A\" }, { (1 << 1) | 4, \"BC\" }, { 0x80, \"H\" }, { 0, \"none\" })",
                      shape == 3 ? ", \"|\"" : "");
}

static void add_conversion(char **string, char **arguments, uint64_t *seed)
{
    const uint64_t shape = random_below(seed, 8);
    append_format(string, "%s%%", ONE_OF(seed, " ", " key=", ", ", " 100%% ", "\\t"));
    append_format(arguments, ", ");
    if (shape == 0) {
        const uint64_t kind = random_below(seed, 4);
        append_format(string, "%s",
                      kind == 0   ? ONE_OF(seed, "pI4", "pi4")
                      : kind == 1 ? ONE_OF(seed, "pI6", "pI6c", "pU", "pUL")
                      : kind == 2 ? "pM"
                                  : "p");
        append_format(arguments, "REC->%s", kind == 0 ? "v4" : kind == 1 ? "v6" : kind == 2 ? "mac" : "large");
    } else if (shape < 4) {
        append_format(string, "%ss", shape == 1 ? "" : ONE_OF(seed, "9", "-9", ".3", ".0", "9.3", "-9.3"));
        add_string(arguments, seed, shape != 1);
    } else {
        append_format(string, "%s%s", ONE_OF(seed, "", "", "", "#", "0", "-", "#0", "-0"),
                      ONE_OF(seed, "", "", "1", "5", "24"));
        append_format(string, "%s%s", ONE_OF(seed, "", "", "", ".0", ".4"),
                      ONE_OF(seed, "", "hh", "h", "l", "ll", "L"));
        append_format(string, "%s", ONE_OF(seed, "d", "i", "u", "x", "X", "o"));
        add_number(arguments, seed);
    }
}

static void assert_equals_libtraceevent(const char *source, bool big_endian, uint64_t *seed)
{
    struct format *format = parse_text(source, big_endian);
    struct tep_handle *tep = tep_alloc();
    tep_set_file_bigendian(tep, big_endian);
    tep_set_local_bigendian(tep, tep_is_bigendian());
    tep_set_long_size(tep, 8);
    assert_int_equal(tep_parse_event(tep, source, strlen(source), "test"), 0);
    for (int round = 0; round < 8; round++) {
        _Alignas(8) uint8_t payload[PAYLOAD_SIZE];
        fill_payload(payload, big_endian);
        for (size_t at = 1; at < 80; at++)
            payload[at] = random_below(seed, 8) > (uint64_t)round ? 0 : (uint8_t)random_next(seed);
        struct trace_seq theirs;
        trace_seq_init(&theirs);
        tep_print_event(tep, &theirs, &(struct tep_record){.data = payload, .size = sizeof payload}, "%s",
                        TEP_PRINT_INFO);
        trace_seq_terminate(&theirs);
        AUTO_FREE char *ours = printed(format, payload, sizeof payload);
        if (strcmp(ours, theirs.buffer) != 0)
            fail_msg("%s\nours:   %s\ntheirs: %s", strstr(source, "print fmt"), ours, theirs.buffer);
        trace_seq_destroy(&theirs);
    }
    tep_free(tep);
    format_free(format);
}

TEST(random_formats_print_as_libtraceevent_prints_them)
{
    uint64_t seed = 1;
    for (int round = 0; round < 4000; round++) {
        AUTO_FREE char *string = NULL;
        AUTO_FREE char *arguments = NULL;
        for (uint64_t count = 1 + random_below(&seed, 3); count; count--)
            add_conversion(&string, &arguments, &seed);
        AUTO_FREE char *print_format = must_format("\"%s\"%s", string, arguments);
        AUTO_FREE char *source = format_text(print_format);
        assert_equals_libtraceevent(source, round % 2, &seed);
    }
}

TEST(kernel_addresses_get_their_names)
{
    assert_prints("\"%pS %ps %pS %p %p\", 0xffffffff81000010, 0xffffffff81000010, REC->large, 0, 255",
                  "do_work+0x10 do_work 0x5 (nil) 0xff");
    assert_prints("\"%s\", REC->large", "5");
}

TEST(arrays_and_stars_take_their_lengths_from_the_payload)
{
    assert_prints("\"%s\", __print_array(REC->words, (REC->large - 2), 4)", "1 2 3");
    assert_prints("\"%*d|%.*s\", REC->large, 1, 2, REC->comm", "    1|ta");
    assert_prints("\"%*phC %2ph\", 3, __get_dynamic_array(blob), __get_dynamic_array(blob)", "6d:6f:72 6d 6f");
    assert_prints("\"%s\", __print_dynamic_array(name, 1)", "{0x64,0x79,0x6e,0x61,0x6d,0x69,0x63,0x0}");
    assert_prints("\"%s\", __print_array(REC->words, sizeof(REC->words) / sizeof(u32), sizeof(u32))", "1 2 3 4");
}

TEST(what_libtraceevent_gets_wrong_is_printed_as_the_kernel_prints_it)
{
    assert_prints("\"%c%3c %d\", REC->comm[0], REC->small ? 'y' : 'n', REC->small", "t  y 7");
    assert_prints("\"%d %zd %+d\", REC->tiny, REC->medium, 1", "-2 -3 +1");
    assert_prints("\"%d %d\", REC->small ^ 1, (bool)(REC->small << 8)", "6 1");
    assert_prints("\"[%5s]\", (char *)REC->comm", "[ task]");
    assert_prints("\"%pK\", REC->large", "0x5");
    assert_prints("\"%pI4\", __get_dynamic_array(blob)", "109.111.114.101");
    assert_prints("\"%u %u\", ((u32 *)REC->words)[REC->small - 6], *REC->words", "2 1");
    assert_prints("\"[%5s]\", __print_flags(REC->small, \"|\", { 1, \"A\" }, { 6, \"B\" }, { -1, 0 })", "[  A|B]");
    assert_prints("\"%s\", __print_symbolic(REC->medium, { UNRESOLVED, \"no\" }, { -3, \"ESRCH\" }, { })", "ESRCH");
    assert_prints("\"[%s]\", __print_flags(0, \"|\", { UNRESOLVED, \"no\" })", "[]");
    assert_prints("\"%d\", __builtin_constant_p(REC->small) ? REC->small : __fswab16(REC->small)", "7");
}

TEST(a_mask_of_cpus_is_a_list)
{
    struct format *format = format_with("\"%s\", __get_cpumask(blob)");
    uint8_t payload[PAYLOAD_SIZE] = {0};
    put(payload, 88, 4, 16 << 16 | DYNAMIC_START, false);
    put(payload, DYNAMIC_START, 8, 1ULL << 63 | 0x10f, false);
    put(payload, DYNAMIC_START + 8, 8, 1ULL << 63 | 1, false);
    AUTO_FREE char *text = printed(format, payload, sizeof payload);
    assert_string_equal(text, "0-3,8,63-64,127");
    format_free(format);
}

TEST(hostile_numbers_stay_within_bounds)
{
    assert_prints("\"%d %d\", REC->small / 0, REC->small % REC->v4[0]", "0 0");
    assert_prints("\"%d %d\", REC->words[1000000], REC->words[REC->medium]", "0 0");
    assert_prints("\"%s\", __print_hex(__get_dynamic_array(blob), 0x7fffffff)", "6d 6f 72 65");
    assert_prints("\"%lld\", (1LL << 63) / (REC->medium + 2)", "-9223372036854775808");
    assert_prints("\"[%*d]\", REC->medium, 1", "[1]");

    struct format *format = format_with("\"%2000000000d\", 1");
    AUTO_FREE char *text = printed(format, NULL, 0);
    assert_int_equal(strlen(text), MAX_PRINT_WIDTH);
    format_free(format);
}

TEST(a_short_payload_is_never_read_past)
{
    struct format *format =
        format_with("\"%d %s %s %s %s %pI6c\", REC->medium, REC->comm, __get_str(name), __get_bitmask(blob), "
                    "__print_array(REC->words, 4, 4), REC->v6");
    uint8_t whole[PAYLOAD_SIZE];
    fill_payload(whole, false);
    for (size_t size = 1; size <= sizeof whole; size++) {
        AUTO_FREE uint8_t *payload = memcpy(must_allocate(size, 1), whole, size);
        AUTO_FREE char *text = printed(format, payload, size);
        assert_true(starts_with(text, size < 8 ? "0 " : "-3 "));
        if (size == DYNAMIC_START + 3)
            assert_string_equal(text, "-3 task dyn  1 2 3 4 ::");
    }
    format_free(format);
}

static void assert_names(const char *print_format, const char *field, uint64_t value, const char *expected)
{
    uint8_t payload[PAYLOAD_SIZE];
    fill_payload(payload, false);
    struct format *format = format_with(print_format);
    text_buffer text = {0};
    const struct printing printing = {format, {payload, sizeof payload, format->swapped}, &test_kernel, &text};
    assert_int_equal(print_value_name(&printing, format_find_field(format, field), value), expected != NULL);
    assert_string_equal(text_string(&text), expected ? expected : "");
    free(text.items);
    format_free(format);
}

TEST(a_value_has_the_names_that_the_format_prints)
{
    const char *flags =
        "\"%s\", REC->medium & 3 ? __print_flags(REC->medium & 3, \"|\", { 1, \"S\" }, { 2, \"D\" }) : \"R\"";
    assert_names(flags, "medium", 3, "S|D");
    assert_names(flags, "medium", 256, "R");
    assert_names(flags, "small", 1, NULL);
    const char *by_another = "\"%s\", REC->small == 1 ? __print_symbolic(REC->large, { 9, \"one\" }) : "
                             "__print_symbolic(REC->large, { 9, \"other\" })";
    assert_names(by_another, "large", 9, "other");
    assert_names(by_another, "large", 8, NULL);
    assert_names("\"%s\", REC->large", "large", KNOWN_STRING, "Start context switch");
}

RUN_TESTS(cmocka_unit_test(random_formats_print_as_libtraceevent_prints_them),
          cmocka_unit_test(kernel_addresses_get_their_names),
          cmocka_unit_test(arrays_and_stars_take_their_lengths_from_the_payload),
          cmocka_unit_test(what_libtraceevent_gets_wrong_is_printed_as_the_kernel_prints_it),
          cmocka_unit_test(a_mask_of_cpus_is_a_list), cmocka_unit_test(hostile_numbers_stay_within_bounds),
          cmocka_unit_test(a_short_payload_is_never_read_past),
          cmocka_unit_test(a_value_has_the_names_that_the_format_prints))
