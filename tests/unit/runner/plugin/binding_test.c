#include "reader/trace/formats.h"

#include "plugin/binding.h"
#include "services/traced.h"

static ph_status takes_eight(void *calls, const ph_sample *sample, ph_host *host, int8_t tiny, int32_t small,
                             int64_t medium, const char *comm, const char *note, const ph_trace_array *words,
                             const uint64_t *large, const char *absent)
{
    assert_int_equal(sample->tid, 42);
    assert_true(tiny == -2 && small == 7 && medium == -3 && *large == 5);
    assert_string_equal(comm, "task");
    assert_string_equal(note, "amic");
    assert_int_equal(words->count, 4);
    assert_memory_equal(words->elements, ((const uint32_t[]){1, 2, 3, 4}), 16);
    assert_int_equal((uintptr_t)words->elements % 4, 0);
    assert_null(absent);
    ++*(int *)calls;
    return PH_CHECK_FAILED;
}

TEST(the_shortcut_and_libffi_pass_the_same_values_in_both_byte_orders)
{
    static const ph_trace_parameter parameters[] = {
        {"tiny", PH_TYPE_INT8, 0},
        {"small", PH_TYPE_INT32, 0},
        {"medium", PH_TYPE_INT64, 0},
        {"comm", PH_TYPE_STRING, 0},
        {"note", PH_TYPE_STRING, 0},
        {"words", PH_TYPE_ARRAY, 0},
        {"large", PH_TYPE_UINT64_POINTER, 0},
        {"absent", PH_TYPE_STRING, PH_TRACE_OPTIONAL},
    };
    const ph_trace_handler handler = {
        .function = (void (*)(void))takes_eight, .parameters = parameters, .parameter_count = LENGTH_OF(parameters)};
    AUTO_FREE char *text = format_text("\"\"");
    AUTO_FREE struct traced *traced = NEW(struct traced);
    struct services services = {.session = &(struct session){0}, .traced = traced};
    int calls = 0;
    for (int variant = 0; variant < 4; variant++) {
        _Alignas(8) uint8_t misaligned[1 + PAYLOAD_SIZE];
        fill_payload(misaligned + 1, variant & 1);
        struct format *format = parse_text(text, variant & 1);
        struct binding binding;
        assert_no_error(binding_make(&binding, &handler, format, &format->arena));
        assert_int_equal(binding.needed_size, 88);
        const ph_sample sample = {.tid = 42, .raw = misaligned + 1, .raw_size = PAYLOAD_SIZE};
        binding_caller *call = variant < 2 ? binding.call : call_through_libffi;
        assert_true(call(&calls, &sample, &services.host, &binding) == PH_CHECK_FAILED);
        format_free(format);
    }
    assert_int_equal(calls, 4);
}

static ph_status takes_two(void *calls, const ph_sample *sample, ph_host *host, int64_t medium, uint64_t large)
{
    assert_true(medium == -3 && large == 5);
    ++*(int *)calls;
    return PH_CONTINUE;
}

TEST(a_few_integers_keep_their_signs_in_both_byte_orders)
{
    static const ph_trace_parameter parameters[] = {{"medium", PH_TYPE_INT64, 0}, {"large", PH_TYPE_UINT64, 0}};
    const ph_trace_handler handler = {
        .function = (void (*)(void))takes_two, .parameters = parameters, .parameter_count = LENGTH_OF(parameters)};
    AUTO_FREE char *text = format_text("\"\"");
    int calls = 0;
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        uint8_t bytes[PAYLOAD_SIZE];
        fill_payload(bytes, big_endian);
        struct format *format = parse_text(text, big_endian);
        struct binding binding;
        assert_no_error(binding_make(&binding, &handler, format, &format->arena));
        binding.call(&calls, &(ph_sample){.raw = bytes, .raw_size = sizeof bytes}, NULL, &binding);
        format_free(format);
    }
    assert_int_equal(calls, 2);
}

static struct error *bind_one(const char *name, uint32_t type)
{
    struct format *format = format_with("\"\"");
    const ph_trace_handler handler = {.parameters = &(ph_trace_parameter){name, type, 0}, .parameter_count = 1};
    struct binding binding;
    struct error *error = binding_make(&binding, &handler, format, &format->arena);
    format_free(format);
    return error;
}

TEST(a_type_fits_when_it_holds_every_value)
{
    assert_no_error(bind_one("small", PH_TYPE_UINT16));
    assert_no_error(bind_one("small", PH_TYPE_UINT64));
    assert_no_error(bind_one("small", PH_TYPE_INT32));
    assert_no_error(bind_one("mac", PH_TYPE_STRING));
    assert_no_error(bind_one("large", PH_TYPE_ARRAY));
    assert_error_says(bind_one("small", PH_TYPE_INT16), "Take it as uint16_t");
    assert_error_says(bind_one("small", PH_TYPE_UINT8), "Take it as uint16_t");
    assert_error_says(bind_one("medium", PH_TYPE_UINT64), "Take it as int32_t");
    assert_error_says(bind_one("large", PH_TYPE_INT64_POINTER), "Take it as uint64_t");
    assert_error_says(bind_one("large", PH_TYPE_STRING), "Take it as uint64_t");
    assert_error_says(bind_one("words", PH_TYPE_STRING), "Take it as const ph_trace_array *");
    assert_error_says(bind_one("name", PH_TYPE_UINT32), "Take it as const char *");
    assert_error_says(bind_one("absent", PH_TYPE_INT32), "\n  const char *comm\n");
}

TEST(values_stay_valid_when_the_usual_scratch_memory_is_full)
{
    AUTO_FREE struct scratch *scratch = NEW(struct scratch);
    const struct field unterminated = {.size = 3, .type = PH_TYPE_STRING};
    const char *first = field_string(&unterminated, &(struct payload){(const uint8_t *)"abcd", 4, false}, scratch);
    for (int round = 0; round < 10000; round++)
        assert_string_equal(field_string(&unterminated, &(struct payload){(const uint8_t *)"xyzw", 4, false}, scratch),
                            "xyz");
    assert_string_equal(first, "abc");
    scratch_clear(scratch);
}

RUN_TESTS(cmocka_unit_test(the_shortcut_and_libffi_pass_the_same_values_in_both_byte_orders),
          cmocka_unit_test(a_few_integers_keep_their_signs_in_both_byte_orders),
          cmocka_unit_test(a_type_fits_when_it_holds_every_value),
          cmocka_unit_test(values_stay_valid_when_the_usual_scratch_memory_is_full))
