/* The file of a saved state, as docs/fleet.md lays it out. */
#include "output/output.h"
#include "run/state_file.h"

/* After the host, since cmocka has a macro named fail. */
#include "unit.h"

enum { WEIGHT, LONGER, TITLE };

static ph_option options[] = {
    [WEIGHT] = {"weight", .default_value = "samples", .kind = PH_OPTION_CHOICE, .flags = PH_OPTION_SHAPES_STATE},
    [LONGER] = {"longer", .default_value = "1ms", .kind = PH_OPTION_DURATION, .flags = PH_OPTION_SHAPES_STATE},
    [TITLE] = {"title", .kind = PH_OPTION_TEXT},
    {0},
};
static struct loaded_plugin probe = {.descriptor = {.name = "probe", .state_version = 2}, .options.items = options};
static const struct plugin_choice usual = {.plugin = &probe};
static const struct bytes payload = {(const uint8_t *)"pay\0load", 8};

static struct plugin_choice choice_with(struct option_use *use)
{
    return (struct plugin_choice){.plugin = &probe, .uses = {use, 1, 1}};
}

static struct output *saved_by(struct plugin_choice choice)
{
    struct output *file = output_to_memory();
    assert_no_error(state_file_write(file, &choice, "--cpu=0", &(struct gaps){.recordings = 3, .samples = 5}, payload));
    return file;
}

/* A file of the released formats 1 and 2, which only lack some fields. */
static struct output *released_file(uint32_t format, const char *shaping_options)
{
    struct output *file = output_to_memory();
    output_write(file, "PHSTATE", 8);
    output_write(file, (uint32_t[]){htole32(format), htole32(1)}, 8);
    output_write(file, "probe", 6);
    output_write(file, shaping_options, strlen(shaping_options) + 1);
    output_write(file, (uint64_t[]){htole64(3), htole64(5), 0}, format >= 2 ? 24 : 0);
    output_write(file, &(uint64_t){htole64(payload.size)}, 8);
    const uint64_t seed = hash_bytes(output_bytes(file).data, output_bytes(file).size, 0);
    output_write(file, payload.data, payload.size);
    output_write(file, &(uint64_t){htole64(hash_bytes(payload.data, payload.size, seed))}, 8);
    return file;
}

/* It reads a copy of just that size, so that a sanitizer sees any read past it. */
static struct error *parse(struct plugin_choice choice, struct bytes file)
{
    AUTO_FREE uint8_t *copy = must_allocate(file.size, 1);
    memcpy(copy, file.data, file.size);
    struct saved_state saved;
    struct error *error = state_file_parse(&choice, "x.state", (struct bytes){copy, file.size}, &saved);
    gaps_free(&saved.gaps);
    return error;
}

/* It frees the file. */
static struct error *parse_once(struct plugin_choice choice, struct output *file)
{
    struct error *error = parse(choice, output_bytes(file));
    output_free(file);
    return error;
}

TEST(each_format_gives_back_what_it_holds)
{
    for (uint32_t format = 1; format <= 3; format++) {
        struct output *file = format < 3 ? released_file(format, "") : saved_by(usual);
        struct saved_state saved;
        assert_no_error(state_file_parse(&usual, "x.state", output_bytes(file), &saved));
        assert_int_equal(saved.payload.size, payload.size);
        assert_memory_equal(saved.payload.data, payload.data, payload.size);
        assert_int_equal(saved.version, format < 3 ? 1 : 2);
        assert_string_equal(saved.filters ?: "not noted", format < 3 ? "not noted" : "--cpu=0");
        assert_int_equal(saved.gaps.recordings, format < 2 ? 1 : 3);
        assert_int_equal(saved.gaps.samples, format < 2 ? 0 : 5);
        gaps_free(&saved.gaps);
        output_free(file);
    }
}

TEST(every_truncation_extension_and_flipped_bit_is_refused)
{
    for (uint32_t format = 1; format <= 3; format++) {
        struct output *file = format < 3 ? released_file(format, "") : saved_by(usual);
        const struct bytes whole = output_bytes(file);
        for (size_t size = 0; size < whole.size; size++)
            assert_error_says(parse(usual, (struct bytes){whole.data, size}), size < 8 ? "not a saved" : "cut short");
        for (size_t bit = 0; bit < 8 * whole.size; bit++) {
            uint8_t *byte = (uint8_t *)file->buffer + bit / 8;
            *byte ^= (uint8_t)(1 << bit % 8);
            assert_error_says(parse(usual, whole), bit < 64 ? "not a saved" : "damaged");
            *byte ^= (uint8_t)(1 << bit % 8);
        }
        output_write(file, "", 1);
        assert_error_says(parse_once(usual, file), "damaged");
    }
}

TEST(a_state_of_another_plugin_or_of_a_newer_version_is_refused)
{
    struct loaded_plugin other = probe;
    other.descriptor.state_version++;
    assert_error_says(parse_once(usual, saved_by((struct plugin_choice){.plugin = &other})), "newer version of probe");
    other.descriptor.name[0] = 'q';
    assert_error_says(parse_once(usual, saved_by((struct plugin_choice){.plugin = &other})), "the plugin qrobe");
    assert_error_says(parse_once(usual, released_file(1000, "")), "newer perfhost");
}

TEST(only_options_that_shape_the_state_must_agree)
{
    struct option_use by_period = {&options[WEIGHT], "period"};
    struct option_use by_samples = {&options[WEIGHT], "samples"};
    struct option_use titled = {&options[TITLE], "a b"};
    assert_no_error(parse_once(choice_with(&by_period), saved_by(choice_with(&by_period))));
    assert_no_error(parse_once(choice_with(&titled), saved_by(choice_with(&by_samples))));
    assert_no_error(parse_once(usual, released_file(2, "--title=once it shaped")));
    assert_error_says(parse_once(usual, saved_by(choice_with(&by_period))), "saved with --weight=period");
    assert_error_says(parse_once(choice_with(&by_period), saved_by(usual)), "saved with the default options");
}

TEST(a_time_agrees_in_any_spelling)
{
    struct option_use longer = {&options[LONGER], "0.002s"};
    assert_no_error(parse_once(choice_with(&longer), released_file(2, "--longer=2 ms")));
    assert_no_error(parse_once(usual, released_file(2, "--longer=1000us")));
    assert_error_says(parse_once(choice_with(&longer), released_file(2, "--longer=2us")), "saved with --longer=2us");
}

RUN_TESTS(cmocka_unit_test(each_format_gives_back_what_it_holds),
          cmocka_unit_test(every_truncation_extension_and_flipped_bit_is_refused),
          cmocka_unit_test(a_state_of_another_plugin_or_of_a_newer_version_is_refused),
          cmocka_unit_test(only_options_that_shape_the_state_must_agree),
          cmocka_unit_test(a_time_agrees_in_any_spelling))
