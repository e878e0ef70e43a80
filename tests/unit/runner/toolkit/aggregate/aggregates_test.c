/* Aggregates as a plugin reads them back, against statistics worked out from a plain list of the additions. */
#include <perfhost/plugin.h>

/* After the SDK, since cmocka has a macro named fail. */
#include "hosted.h"
#include "unit.h"

enum { KEYS = 5, ADDITIONS = 3000, PARTS = 4 };

static const char *const key_names[KEYS] = {"b", "a", "with, comma", "", "B"};

/* It has the same id in every plugin. */
static ph_aggregate table;

static ph_status configure(void *state, ph_host *host)
{
    table = PH_AGGREGATE(
        host, "table", PH_BY_TEXT("key"), PH_COUNT("count"), PH_SUM("sum"), PH_AT_MAXIMUM("when", .of = "sum"),
        PH_SUM("change", .flags = PH_COLUMN_SIGNED), PH_COUNT("valued", .of = "sum"), PH_MINIMUM("min", .of = "sum"),
        PH_MAXIMUM("max", .of = "sum"), PH_MEAN("mean", .of = "sum"), PH_PERCENTILE(50, "p50", .of = "sum"),
        PH_PERCENTILE(99.9, "p99.9", .of = "sum"), PH_PERCENTILE(100, "p100", .of = "sum"),
        PH_SHARE("share", .of = "count"), PH_MINIMUM("fall", .of = "change"));
    return PH_CONTINUE;
}

static struct instance *instance_in(const struct hosted *hosted)
{
    return instance_of(hosted->host);
}

static struct hosted *plugin_new(void)
{
    struct hosted *hosted = hosted_new((ph_script){.configure = configure}, "");
    hosted->plugin.descriptor.flags = PH_PLUGIN_AGGREGATES;
    assert_true(run_configure(hosted->run));
    return hosted;
}

static void plugin_free(struct hosted *hosted)
{
    assert_no_error(instance_in(hosted)->fault);
    assert_int_equal(instance_in(hosted)->outcome, EXIT_DONE);
    hosted_free(hosted);
}

struct addition {
    const char *key;
    uint64_t value;
    uint64_t when;
    int64_t change;
    uint64_t times;
};

static void add(struct hosted *hosted, struct addition addition)
{
    PH_ADD_TIMES(hosted->host, table, addition.times, ph_text_key(hosted->host, addition.key), addition.value,
                 addition.when, (uint64_t)addition.change);
}

/* With few bits, maxima tie. */
static struct addition *random_additions(uint64_t seed, unsigned bits)
{
    struct addition *additions = must_allocate(ADDITIONS, sizeof *additions);
    for (struct addition *each = additions; each < additions + ADDITIONS; each++) {
        each->key = key_names[random_below(&seed, KEYS)];
        const uint64_t limit = 2ULL << random_below(&seed, bits);
        each->value = random_below(&seed, 10) ? random_below(&seed, limit) : PH_NO_VALUE;
        each->when = random_below(&seed, 1000);
        each->change = (int64_t)random_below(&seed, 2001) - 1000;
        each->times = random_below(&seed, 4) ? 1 : 1 + random_below(&seed, 5);
    }
    return additions;
}

static ph_cell cell(const struct hosted *hosted, uint64_t row, const char *column)
{
    return ph_aggregate_cell(hosted->host, table, row, column);
}

static int ascending(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) - (*(const uint64_t *)left < *(const uint64_t *)right);
}

static void assert_percentile(uint64_t found, const uint64_t *sorted, size_t count, size_t thousandths)
{
    const uint64_t exact = sorted[(count * thousandths + 999) / 1000 - 1];
    assert_uint_in_range(found, exact, exact + exact / 250);
    assert_non_null(bsearch(&found, sorted, count, sizeof *sorted, ascending));
}

static void assert_near(double found, double expected)
{
    assert_true(found >= expected * (1 - 1e-12) && found <= expected * (1 + 1e-12));
}

static void assert_row(const struct hosted *hosted, uint64_t row, const struct addition *additions)
{
    const char *key = cell(hosted, row, "key").text;
    AUTO_FREE uint64_t *values = must_allocate(ADDITIONS, 5 * sizeof *values);
    uint64_t valued = 0, count = 0, total = 0, sum = 0, when = UINT64_MAX;
    int64_t change = 0, fall = INT64_MAX;
    for (const struct addition *each = additions; each < additions + ADDITIONS; each++) {
        total += each->times;
        for (uint64_t time = 0; time < each->times && strcmp(each->key, key) == 0; time++) {
            count++;
            change += each->change;
            fall = MIN(fall, each->change);
            if (each->value != PH_NO_VALUE)
                sum += values[valued++] = each->value;
        }
    }
    qsort(values, valued, sizeof *values, ascending);
    for (const struct addition *each = additions; each < additions + ADDITIONS; each++)
        if (strcmp(each->key, key) == 0 && each->value == values[valued - 1])
            when = MIN(when, each->when);

    assert_int_equal(cell(hosted, row, "count").integer, count);
    assert_int_equal(cell(hosted, row, "valued").integer, valued);
    assert_int_equal(cell(hosted, row, "sum").integer, sum);
    assert_int_equal(cell(hosted, row, "min").integer, values[0]);
    assert_int_equal(cell(hosted, row, "max").integer, values[valued - 1]);
    assert_int_equal(cell(hosted, row, "when").integer, when);
    assert_int_equal(cell(hosted, row, "change").integer, (uint64_t)change);
    assert_int_equal(cell(hosted, row, "fall").integer, (uint64_t)fall);
    assert_near(cell(hosted, row, "mean").real, (double)sum / (double)valued);
    assert_near(cell(hosted, row, "share").real, 100 * (double)count / (double)total);
    assert_percentile(cell(hosted, row, "p50").integer, values, valued, 500);
    assert_percentile(cell(hosted, row, "p99.9").integer, values, valued, 999);
    assert_percentile(cell(hosted, row, "p100").integer, values, valued, 1000);
}

static void assert_rows(const struct hosted *hosted, const struct addition *additions)
{
    assert_int_equal(ph_aggregate_row_count(hosted->host, table), KEYS);
    for (uint64_t row = 0; row < KEYS; row++)
        assert_row(hosted, row, additions);
}

TEST(cells_are_the_statistics_of_their_rows_additions)
{
    for (unsigned bits = 1; bits <= 49; bits += 6) {
        AUTO_FREE struct addition *additions = random_additions((uint64_t)bits << 32, bits);
        struct hosted *hosted = plugin_new();
        for (size_t at = 0; at < ADDITIONS; at++) {
            add(hosted, additions[at]);
            if (at == ADDITIONS / 2)
                assert_int_equal(ph_aggregate_row_count(hosted->host, table), KEYS);
        }
        assert_rows(hosted, additions);
        plugin_free(hosted);
    }
}

/* It frees `from`. */
static void merge(struct hosted *into, struct hosted *from)
{
    struct output *saved = run_save(instance_in(from));
    instance_merge(instance_in(into), "part", output_bytes(saved), 0);
    output_free(saved);
    plugin_free(from);
}

TEST(saved_parts_merge_to_the_whole_in_any_order_and_grouping)
{
    for (unsigned bits = 1; bits <= 49; bits += 3) {
        uint64_t seed = (uint64_t)bits << 40;
        AUTO_FREE struct addition *additions = random_additions(bits, bits);
        struct hosted *parts[PARTS];
        for (size_t at = 0; at < PARTS; at++)
            parts[at] = plugin_new();
        for (size_t at = 0; at < ADDITIONS; at++)
            add(parts[random_below(&seed, PARTS)], additions[at]);
        for (size_t left = PARTS - 1; left; left--) {
            const size_t taken = random_below(&seed, left + 1);
            struct hosted *from = parts[taken];
            parts[taken] = parts[left];
            merge(parts[random_below(&seed, left)], from);
        }
        assert_rows(parts[0], additions);
        plugin_free(parts[0]);
    }
}

TEST(a_percentile_goes_by_nearest_rank)
{
    struct hosted *hosted = plugin_new();
    add(hosted, (struct addition){"a", 1, .times = 500});
    add(hosted, (struct addition){"a", 2, .times = 499});
    add(hosted, (struct addition){"a", 3, .times = 1});
    assert_int_equal(ph_aggregate_row_count(hosted->host, table), 1);
    assert_int_equal(cell(hosted, 0, "p50").integer, 1);
    assert_int_equal(cell(hosted, 0, "p99.9").integer, 2);
    add(hosted, (struct addition){"a", 3, .times = 1});
    assert_int_equal(ph_aggregate_row_count(hosted->host, table), 1);
    assert_int_equal(cell(hosted, 0, "p50").integer, 2);
    assert_int_equal(cell(hosted, 0, "p99.9").integer, 3);
    plugin_free(hosted);
}

TEST(statistics_are_blank_in_a_row_that_got_no_value)
{
    static const char *const columns[] = {"sum", "when", "min", "max", "mean", "p50"};
    struct hosted *hosted = plugin_new();
    add(hosted, (struct addition){"a", PH_NO_VALUE, .times = 2});
    assert_int_equal(ph_aggregate_row_count(hosted->host, table), 1);
    assert_int_equal(cell(hosted, 0, "count").integer, 2);
    for (size_t at = 0; at < LENGTH_OF(columns); at++)
        assert_int_equal(cell(hosted, 0, columns[at]).type, PH_CELL_BLANK);
    plugin_free(hosted);
}

TEST(a_sum_stops_at_the_limits_of_64_bits_whatever_the_order)
{
    struct hosted *hosted = plugin_new();
    struct hosted *other = plugin_new();
    add(other, (struct addition){"a", UINT64_MAX - 1, .change = INT64_MAX, .times = 3});
    merge(hosted, other);
    assert_int_equal(ph_aggregate_row_count(hosted->host, table), 1);
    assert_int_equal(cell(hosted, 0, "sum").integer, UINT64_MAX);
    assert_int_equal(cell(hosted, 0, "change").integer, INT64_MAX);
    add(hosted, (struct addition){"a", 0, .change = -INT64_MAX, .times = 3});
    assert_int_equal(ph_aggregate_row_count(hosted->host, table), 1);
    assert_int_equal(cell(hosted, 0, "change").integer, 0);
    plugin_free(hosted);
}

static void assert_sorts(const char *columns, const char *expected)
{
    struct hosted *hosted = plugin_new();
    add(hosted, (struct addition){"c", 10, .change = -5, .times = 1});
    add(hosted, (struct addition){"a", 9, .change = 1, .times = 1});
    add(hosted, (struct addition){"d", 4, .change = -1, .times = 3});
    add(hosted, (struct addition){"b", 1, .change = 2, .times = 2});
    if (columns)
        ph_aggregate_set_sort(hosted->host, table, columns);
    AUTO_FREE char *keys = must_copy("");
    for (uint64_t row = 0; row < ph_aggregate_row_count(hosted->host, table); row++)
        append_format(&keys, "%s", cell(hosted, row, "key").text);
    assert_string_equal(keys, expected);
    plugin_free(hosted);
}

TEST(keys_ascend_and_the_rest_descend_unless_told_otherwise)
{
    assert_sorts(NULL, "dbac");
    assert_sorts("key", "abcd");
    assert_sorts("key:desc", "dcba");
    assert_sorts("change", "badc");
    assert_sorts("mean:asc", "bdac");
    assert_sorts("count:asc,sum", "cabd");
    assert_sorts(" Count:ASC , key ", "acbd");
}

RUN_TESTS(cmocka_unit_test(cells_are_the_statistics_of_their_rows_additions),
          cmocka_unit_test(saved_parts_merge_to_the_whole_in_any_order_and_grouping),
          cmocka_unit_test(a_percentile_goes_by_nearest_rank),
          cmocka_unit_test(statistics_are_blank_in_a_row_that_got_no_value),
          cmocka_unit_test(a_sum_stops_at_the_limits_of_64_bits_whatever_the_order),
          cmocka_unit_test(keys_ascend_and_the_rest_descend_unless_told_otherwise))
