/* Runs the plugin through the real host, on a recording that is built here. `make test` passes the plugin's path. */
#include <perfhost/test.h>

int main(int count, char **words)
{
    ph_test_recording recording = {0};
    ph_test_add_comm(&recording, 10, 10, "app");
    for (int64_t result = -100; result <= 300; result += 200)
        PH_TEST_SAMPLE(&recording, .event = "syscalls:sys_exit_read", .tid = 10,
                       .fields = PH_TEST_FIELDS(PH_TEST_INTEGER(int64_t, "ret", result)));

    PH_TEST_EXPECT(PH_TEST_RUN(&recording, words[1], "--format", "csv"), "comm,count,bytes,median\napp,2,400,100\n");
    ph_test_free(&recording);
}
