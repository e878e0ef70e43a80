#include "unit.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "output/output.h"
#include "util/os/files.h"
#include "util/temporary.h"

/* Long enough for the writing to move to a thread. */
enum { LONG_OUTPUT = 12 << 20 };

static uint8_t *random_bytes(uint64_t *seed)
{
    uint64_t *words = must_allocate(LONG_OUTPUT, 1);
    for (size_t at = 0; at < LONG_OUTPUT / sizeof *words; at++)
        words[at] = random_next(seed);
    return (uint8_t *)words;
}

static struct output *output_to_new_file(char **path)
{
    struct output *output = NULL;
    close(temporary_create(temporary_folder(), path));
    assert_no_error(output_to_path(*path, NULL, &output));
    return output;
}

static void assert_file_holds(const char *path, const uint8_t *bytes, size_t size)
{
    struct bytes file;
    assert_true(map_regular_file(path, &file));
    assert_int_equal(file.size, size);
    assert_true(size == 0 || memcmp(file.data, bytes, size) == 0);
    unmap_file(&file);
}

static void write_in_some_way(struct output *output, const uint8_t *bytes, size_t size, uint64_t *seed)
{
    const uint64_t way = random_below(seed, 200);
    if (way == 0) {
        output_before_stdio(output);
        assert_int_equal(fwrite(bytes, 1, size, output->stream), size);
        output_after_stdio(output);
    } else {
        output_write(output, bytes, size);
    }
    if (way == 1)
        output_flush(output);
}

TEST(long_output_keeps_its_order_however_it_is_written)
{
    uint64_t seed = 1;
    AUTO_FREE uint8_t *bytes = random_bytes(&seed);
    char *path;
    struct output *output = output_to_new_file(&path);
    for (size_t done = 0, size; done < LONG_OUTPUT; done += size) {
        size = random_below(&seed, random_below(&seed, 300) ? 8000 : 600000);
        size = MIN(size, LONG_OUTPUT - done);
        write_in_some_way(output, bytes + done, size, &seed);
    }
    output_finish(output);
    assert_no_error(output_take_error(output));
    output_free(output);
    assert_file_holds(path, bytes, LONG_OUTPUT);
    temporary_remove(path);
}

TEST(a_write_that_fails_late_is_an_error_and_replaces_nothing)
{
    enum { PIECE = 4096 };
    /* The last is only met by the buffers that are still queued at the end. */
    static const rlim_t limits[] = {LONG_OUTPUT / 2, LONG_OUTPUT - 1, LONG_OUTPUT - 300000};
    uint64_t seed = 2;
    AUTO_FREE uint8_t *bytes = random_bytes(&seed);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t at = 0; at < LENGTH_OF(limits); at++) {
        char *path;
        struct output *output = output_to_new_file(&path);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits[at], usual.rlim_max}), 0);
        for (size_t done = 0; done < LONG_OUTPUT; done += PIECE)
            output_write(output, bytes + done, PIECE);
        output_finish(output);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_error_says(output_take_error(output), "ulimit -f");
        output_free(output);
        assert_file_holds(path, NULL, 0);
        temporary_remove(path);
    }
}

RUN_TESTS(cmocka_unit_test(long_output_keeps_its_order_however_it_is_written),
          cmocka_unit_test(a_write_that_fails_late_is_an_error_and_replaces_nothing))
