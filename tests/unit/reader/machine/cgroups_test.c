/* The table of cgroups in a run without end. */
#include "machine/cgroups.h"
#include "unit.h"

TEST(only_idle_cgroups_that_came_later_are_forgotten)
{
    enum { FIRST = 1, BUSY, IDLE, INTERVAL = 1000 };
    struct cgroups cgroups = {0};
    cgroups_add(&cgroups, FIRST, "/first", true);
    cgroups_add(&cgroups, BUSY, "/busy", false);
    for (uint64_t id = IDLE; id < 8 * MOST_IDLE_CGROUPS; id++) {
        cgroups_add(&cgroups, id, "/brief", false);
        if (id % INTERVAL)
            continue;
        assert_string_equal(cgroups_path(&cgroups, BUSY), "/busy");
        cgroups_forget_idle(&cgroups);
        assert_true(cgroups.list.count <= 2 * MOST_IDLE_CGROUPS + 1);
        assert_string_equal(cgroups_path(&cgroups, id), "/brief");
    }
    assert_string_equal(cgroups_path(&cgroups, FIRST), "/first");
    assert_null(cgroups_path(&cgroups, IDLE));
    cgroups_free(&cgroups);
}

RUN_TESTS(cmocka_unit_test(only_idle_cgroups_that_came_later_are_forgotten))
