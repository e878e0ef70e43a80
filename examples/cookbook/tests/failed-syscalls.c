/* Runs the plugin through the real host, on a recording that is built here. `make test` passes the plugin's path. */
#include <perfhost/test.h>

int main(int count, char **words)
{
    ph_test_recording recording = {0};
    ph_test_add_comm(&recording, 10, 10, "app");
    recording.arch = "x86_64";
    for (int64_t result = -2; result <= 0; result += 2)
        PH_TEST_SAMPLE(&recording, .event = "raw_syscalls:sys_exit", .tid = 10,
                       .fields =
                           PH_TEST_FIELDS(PH_TEST_INTEGER(int64_t, "id", 0), PH_TEST_INTEGER(int64_t, "ret", result)));

    PH_TEST_EXPECT(PH_TEST_RUN(&recording, words[1], "--format", "csv"),
                   "comm,syscall,error,count\napp,read,ENOENT,1\n");
    ph_test_free(&recording);
}
