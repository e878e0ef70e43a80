/* Runs the plugin through the real host, on a recording that is built here. `make test` passes the plugin's path. */
#include <perfhost/test.h>

int main(int count, char **words)
{
    ph_test_recording recording = {0};
    ph_test_add_comm(&recording, 10, 10, "app");
    PH_TEST_SAMPLE(&recording, .event = "syscalls:sys_enter_futex", .tid = 10, .time = 5000, .stack = "main;lock",
                   .fields = PH_TEST_FIELDS(PH_TEST_INTEGER(int32_t, "op", 128)));
    PH_TEST_SAMPLE(&recording, .event = "syscalls:sys_exit_futex", .tid = 10, .time = 8000);

    PH_TEST_EXPECT(PH_TEST_RUN(&recording, words[1]), "app;main;lock 3000\n");
    ph_test_free(&recording);
}
