/* Runs the plugin through the real host, on a recording that is built here. `make test` passes the plugin's path. */
#include <perfhost/test.h>

int main(int count, char **words)
{
    ph_test_recording recording = {0};
    PH_TEST_SAMPLE(&recording, .event = "cycles", .stack = "main;chase", .period = 4000);
    PH_TEST_SAMPLE(&recording, .event = "instructions", .stack = "main;chase", .period = 1000);
    PH_TEST_SAMPLE(&recording, .event = "cycles", .stack = "main;add", .period = 1000);
    PH_TEST_SAMPLE(&recording, .event = "instructions", .stack = "main;add", .period = 3000);

    PH_TEST_EXPECT(PH_TEST_RUN(&recording, words[1], "--format", "csv"),
                   "cycles,instructions,ipc,function\n4000,1000,0.25,chase\n1000,3000,3,add\n");
    ph_test_free(&recording);
}
