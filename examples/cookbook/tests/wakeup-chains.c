/* Runs the plugin through the real host, on a recording that is built here. `make test` passes the plugin's path. */
#include <perfhost/test.h>

int main(int count, char **words)
{
    ph_test_recording recording = {0};
    ph_test_add_comm(&recording, 10, 10, "app");
    ph_test_add_comm(&recording, 20, 20, "worker");
    PH_TEST_SAMPLE(&recording, .event = "sched:sched_waking", .tid = 10,
                   .fields = PH_TEST_FIELDS(PH_TEST_STRING("comm", "worker"), PH_TEST_INTEGER(int32_t, "pid", 20)));
    PH_TEST_SAMPLE(&recording, .event = "sched:sched_waking", .tid = 20,
                   .fields = PH_TEST_FIELDS(PH_TEST_STRING("comm", "disk"), PH_TEST_INTEGER(int32_t, "pid", 30)));

    PH_TEST_EXPECT(PH_TEST_RUN(&recording, words[1], "--format", "csv", "--sort", "woken"),
                   "earlier,waker,woken,count\napp,worker,disk,1\n,app,worker,1\n");
    ph_test_free(&recording);
}
