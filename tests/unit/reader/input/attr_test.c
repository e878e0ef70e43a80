#include "unit.h"

#include <linux/perf_event.h>

#include "input/attr.h"

TEST(the_fields_lie_where_the_kernel_has_them)
{
    const struct perf_event_attr kernels = {
        .type = 4,
        .config = 5,
        .sample_regs_user = 6,
        .sample_regs_intr = 7,
        .clockid = -8,
        .sample_max_stack = 9,
        .branch_sample_type = 10,
        .sample_id_all = 1,
        .freq = 1,
        .context_switch = 1,
        .exclude_guest = 1,
        .precise_ip = 2,
    };
    struct attr attr;
    attr_read(cursor_over(&kernels, sizeof kernels, false), &attr);
    assert_int_equal(attr.size, ATTR_OLDEST_SIZE);
    assert_int_equal(attr.user_register_mask, 6);
    assert_int_equal(attr.interrupt_register_mask, 7);
    assert_int_equal(attr.clock_id, -8);
    assert_int_equal(attr.max_stack, 9);
    assert_int_equal(attr.branch_sample_type, 10);
    assert_int_equal(attr.flags, ATTR_SAMPLE_ID_ALL | ATTR_FREQUENCY | ATTR_CONTEXT_SWITCH | ATTR_EXCLUDE_GUEST |
                                     2ULL << ATTR_PRECISE_SHIFT);
}

TEST(a_big_endian_writers_bit_fields_keep_their_values)
{
    /* From the top: disabled, then precise_ip = 2 in bits 15 and 16, then sample_id_all in bit 18. */
    const uint8_t bytes[ATTR_OLDEST_SIZE] = {[40] = 0x80, 0x01, 0x20};
    struct attr attr;
    attr_read(cursor_over(bytes, sizeof bytes, true), &attr);
    assert_int_equal(attr.flags, 1 | 2ULL << ATTR_PRECISE_SHIFT | ATTR_SAMPLE_ID_ALL);
    assert_int_equal(attr.branch_sample_type, 0);
}

TEST(an_event_without_a_name_is_named_from_its_attr)
{
    const struct {
        struct attr attr;
        const char *name;
    } cases[] = {
        {{.type = PH_EVENT_TYPE_HARDWARE, .flags = ATTR_EXCLUDE_GUEST}, "cycles"},
        {{.type = PH_EVENT_TYPE_SOFTWARE, .config = 2, .flags = ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HYPERVISOR},
         "page-faults:u"},
        {{.type = PH_EVENT_TYPE_CACHE, .config = 0x10002, .flags = 2 << ATTR_PRECISE_SHIFT}, "LLC-load-misses:pp"},
        {{.type = PH_EVENT_TYPE_RAW, .config = 0x1c2}, "raw 0x1c2:HG"},
        {{.type = PH_EVENT_TYPE_TRACEPOINT, .config = 310}, "tracepoint:310"},
    };
    for (size_t at = 0; at < LENGTH_OF(cases); at++) {
        AUTO_FREE char *name = attr_name(&cases[at].attr);
        assert_string_equal(name, cases[at].name);
    }
}

RUN_TESTS(cmocka_unit_test(the_fields_lie_where_the_kernel_has_them),
          cmocka_unit_test(a_big_endian_writers_bit_fields_keep_their_values),
          cmocka_unit_test(an_event_without_a_name_is_named_from_its_attr))
