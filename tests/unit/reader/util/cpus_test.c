#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "unit.h"
#include "util/os/cpus.h"
#include "util/os/files.h"
#include "util/os/folders.h"
#include "util/temporary.h"

/* The quota in a made-up system. `files` has paths and texts in turn, and ends with NULL. */
static unsigned quota_with(const char *const *files)
{
    AUTO_FREE char *root = must_format("%s/cpus-XXXXXX", temporary_folder());
    assert_non_null(mkdtemp(root));
    AUTO_WORDS word_list made = {0};
    for (; *files; files += 2) {
        AUTO_FREE char *path = must_format("%s%s", root, files[0]);
        AUTO_FREE char *folder = folder_name(path);
        assert_true(make_folders(folder, S_IRWXU, &made) && write_new_file(path, files[1], S_IRUSR));
        words_add(&made, "%s", path);
    }
    const unsigned quota = cgroup_cpu_quota(root);
    for (size_t at = made.count; at--;)
        assert_int_equal(remove(made.items[at]), 0);
    assert_int_equal(remove(root), 0);
    return quota;
}
#define QUOTA(groups, ...) quota_with((const char *const[]){"/proc/self/cgroup", groups, __VA_ARGS__, NULL})

TEST(a_part_of_a_cpu_counts_as_one)
{
    assert_int_equal(QUOTA("0::/job\n", "/sys/fs/cgroup/job/cpu.max", "250000 100000\n"), 3);
    assert_int_equal(QUOTA("0::/job\n", "/sys/fs/cgroup/job/cpu.max", "200000 100000\n"), 2);
    assert_int_equal(QUOTA("0::/\n", "/sys/fs/cgroup/cpu.max", "1000 100000\n"), 1);
}

TEST(the_least_quota_on_the_way_up_holds)
{
    assert_int_equal(QUOTA("0::/a/b:c/d\n", "/sys/fs/cgroup/a/cpu.max", "800000 100000\n",
                           "/sys/fs/cgroup/a/b:c/cpu.max", "400000 100000\n", "/sys/fs/cgroup/a/b:c/d/cpu.max",
                           "max 100000\n"),
                     4);
}

TEST(version_1_is_read_in_a_container_too)
{
    assert_int_equal(QUOTA("5:cpuset:/docker/1f\n4:cpu,cpuacct:/docker/1f\n0::/\n",
                           "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n",
                           "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n"),
                     6);
}

TEST(what_is_no_quota_sets_no_limit)
{
    assert_int_equal(quota_with((const char *const[]){NULL}), UINT_MAX);
    assert_int_equal(QUOTA("0::/\n", "/sys/fs/cgroup/cpu.max", "max 100000\n"), UINT_MAX);
    assert_int_equal(QUOTA("0::/\nnonsense\n1:\n", "/sys/fs/cgroup/cpu.max", "5 0\n"), UINT_MAX);
    assert_int_equal(QUOTA("1:cpu:/\n", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"), UINT_MAX);
}

RUN_TESTS(cmocka_unit_test(a_part_of_a_cpu_counts_as_one), cmocka_unit_test(the_least_quota_on_the_way_up_holds),
          cmocka_unit_test(version_1_is_read_in_a_container_too), cmocka_unit_test(what_is_no_quota_sets_no_limit))
