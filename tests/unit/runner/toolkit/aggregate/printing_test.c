/* The tables of several intervals in one output. */
#include <perfhost/plugin.h>

/* After the SDK, since cmocka has a macro named fail. */
#include "hosted.h"
#include "plugin/toolkit_parts.h"
#include "unit.h"

enum { HALF_SECOND = 500 * 1000 * 1000 };

/* What the plugin makes at its end. 'a' and 'b' are aggregates with a row, and 'A' is the first without one. */
static const char *plan;

static ph_status end(void *state, ph_host *host)
{
    if (strpbrk(plan, "aA")) {
        const ph_aggregate first = PH_AGGREGATE(host, "a", PH_BY_TEXT("key"), PH_SUM("Interval"));
        PH_ADD_TIMES(host, first, strchr(plan, 'a') != NULL, ph_text_key(host, "x"), 7);
    }
    if (strchr(plan, 'b'))
        PH_ADD(host, PH_AGGREGATE(host, "b", PH_SUM("size"), PH_BY_TEXT("key")), 9, ph_text_key(host, "y"));
    return PH_CONTINUE;
}

/* `plans` has one for each interval, with commas between them. With NULL, the last interval must fail. */
static void assert_prints(const char *format, const char *plans, const char *expected)
{
    struct output *output = output_to_memory();
    struct interval interval = {0};
    AUTO_FREE char *copy = must_copy(plans);
    for (char *rest = copy; (plan = strsep(&rest, ","));) {
        struct hosted *hosted = hosted_new((ph_script){.end = end}, "");
        struct instance *instance = instance_of(hosted->host);
        hosted->plugin.descriptor.flags = PH_PLUGIN_AGGREGATES;
        hosted->plugin.options.items = NEW(ph_option);
        hosted->plugin.options.capacity = 1;
        toolkit_add_options(&hosted->plugin);
        hosted->choice.uses.items = &(struct option_use){find_option(hosted->plugin.options.items, "format"), format};
        hosted->choice.uses.count = 1;
        hosted->settings.interval = HALF_SECOND;
        assert_true(run_configure(hosted->run));
        interval.end += HALF_SECOND;
        interval.is_followed_in_output = rest;
        instance->toolkit.interval = interval;
        instance_set_output(instance, output);
        instance_end(instance);
        assert_int_equal(instance->outcome, expected || rest ? EXIT_DONE : EXIT_FAILED);
        interval = (struct interval){interval.number + 1, interval.end, interval.end, .follows_in_output = true,
                                     .output_has_rows = instance->toolkit.interval.output_has_rows};
        free(hosted->plugin.options.items);
        hosted_free(hosted);
    }
    output_write(output, "", 1);
    if (expected)
        assert_string_equal((const char *)output_bytes(output).data, expected);
    output_free(output);
}

TEST(csv_has_one_header)
{
    assert_prints("csv", "A,a,,a,A", "interval,key,a.Interval\n1,x,7\n3,x,7\n");
    assert_prints("csv", "A,A", "interval,key,a.Interval\n");
    assert_prints("csv", "Ab,ab,b", "interval,aggregate,key,a.Interval,size\n0,b,y,,9\n1,a,x,7,\n1,b,y,,9\n2,b,y,,9\n");
}

TEST(a_column_that_the_header_lacks_fails_the_run)
{
    assert_prints("csv", "a,b", NULL);
}

TEST(json_is_one_array)
{
    assert_prints("json", "A,a,,ab,",
                  "[\n  {\"interval\": 1, \"key\": \"x\", \"a.Interval\": 7}\n"
                  ", {\"interval\": 3, \"aggregate\": \"a\", \"key\": \"x\", \"a.Interval\": 7},\n"
                  "  {\"interval\": 3, \"aggregate\": \"b\", \"size\": 9, \"key\": \"y\"}\n]\n");
    assert_prints("json", "A,A", "[]\n");
    assert_prints("json", "A,", "[]\n");
}

TEST(text_has_a_heading_for_each_interval)
{
    assert_prints(
        "text", "a,A",
        "interval 0: +0s to +0.5s\nkey  Interval\nx           7\n\ninterval 1: +0.5s to +1s\nkey  Interval\n");
}

RUN_TESTS(cmocka_unit_test(csv_has_one_header), cmocka_unit_test(a_column_that_the_header_lacks_fails_the_run),
          cmocka_unit_test(json_is_one_array), cmocka_unit_test(text_has_a_heading_for_each_interval))
