/* Runs the plugin through the real host, on a recording that is built here. `make test` passes the plugin's path. */
#include <perfhost/test.h>

static void map(ph_test_recording *recording, const char *stack, uint64_t time, uint64_t size, int64_t result)
{
    PH_TEST_SAMPLE(recording, .event = "syscalls:sys_enter_mmap", .tid = 10, .time = time - 100,
                   .fields = PH_TEST_FIELDS(PH_TEST_INTEGER(uint64_t, "len", size)));
    PH_TEST_SAMPLE(recording, .event = "syscalls:sys_exit_mmap", .tid = 10, .time = time, .stack = stack,
                   .fields = PH_TEST_FIELDS(PH_TEST_INTEGER(int64_t, "ret", result)));
}

int main(int count, char **words)
{
    ph_test_recording recording = {0};
    ph_test_add_comm(&recording, 10, 10, "app");
    ph_test_add_fork(&recording, 10, 11, 10);
    map(&recording, "main;brief", 5000, 8192, 0x10000);
    map(&recording, "main;leak", 6000, 4096, 0x20000);
    map(&recording, "main;fail", 7000, 4096, -ENOMEM);
    PH_TEST_SAMPLE(&recording, .event = "syscalls:sys_enter_munmap", .pid = 10, .tid = 11, .time = 9000,
                   .fields = PH_TEST_FIELDS(PH_TEST_INTEGER(uint64_t, "addr", 0x10000)));

    PH_TEST_EXPECT(PH_TEST_RUN(&recording, words[1], "--format", "csv"),
                   "stack,bytes,mapped,unmapped,longest\nbrief <- main,8192,1,1,4000\nleak <- main,4096,1,0,\n");
    ph_test_free(&recording);
}
