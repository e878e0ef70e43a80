/* Runs the plugin through the real host, on a recording that is built here. `make test` passes the plugin's path. */
#include <perfhost/test.h>

int main(int count, char **words)
{
    ph_test_recording recording = {0};
    ph_test_add_comm(&recording, 10, 10, "app");
    PH_TEST_SAMPLE(&recording, .event = "sched:sched_process_exec", .tid = 10, .time = 1000000,
                   .fields = PH_TEST_FIELDS(PH_TEST_STRING("filename", "/bin/true")));
    PH_TEST_SAMPLE(&recording, .event = "sched:sched_process_exit", .tid = 10, .time = 3000000);

    PH_TEST_EXPECT(
        PH_TEST_RUN(&recording, words[1], "--format", "csv"),
        "program,count,total_ms,mean_us,p50_us,p99_us,max_us\n/bin/true,1,2.000,2000.000,2000.000,2000.000,2000.000\n");
    ph_test_free(&recording);
}
