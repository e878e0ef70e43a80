/* Runs the plugin through the real host, on a recording that is built here. `make test` passes the plugin's path. */
#include <perfhost/test.h>

/* A built recording has no branch stacks, so this pins the refusal. */
int main(int count, char **words)
{
    ph_test_recording recording = {0};
    PH_TEST_SAMPLE(&recording, .stack = "main");

    const ph_test_outcome outcome = PH_TEST_RUN(&recording, words[1]);
    const bool is_refused = outcome.status == 1 && strstr(outcome.errors, "perf record -b");
    ph_test_free(&recording);
    return !is_refused;
}
