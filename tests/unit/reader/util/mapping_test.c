/* Telling a write to a mapped file from a touch. */
#include "unit.h"

#include <sys/stat.h>
#include <unistd.h>

#include "util/os/mapping.h"
#include "util/temporary.h"

enum { FILE_SIZE = 1 << 16 };

/* Mapping sets the access time, and a write in the same tick of the clock gets that time too, as from a touch. */
TEST(a_write_right_after_the_mapping_is_no_touch)
{
    AUTO_FREE char *path = must_format("%s/mapped-XXXXXX", temporary_folder());
    const int descriptor = mkstemp(path);
    assert_int_equal(ftruncate(descriptor, FILE_SIZE), 0);
    assert_int_equal(futimens(descriptor, (struct timespec[]){{.tv_sec = 1}, {.tv_sec = 2}}), 0);
    /* Past the tick of that change, in which the kernel may give the next one a finer time. */
    usleep(20 * 1000);
    struct bytes file;
    assert_true(map_descriptor(descriptor, &file));
    assert_int_equal(pwrite(descriptor, "x", 1, FILE_SIZE / 2), 1);
    const bool is_unchanged = unmap_file(&file);
    close(descriptor);
    unlink(path);
    assert_false(is_unchanged);
}

RUN_TESTS(cmocka_unit_test(a_write_right_after_the_mapping_is_no_touch))
