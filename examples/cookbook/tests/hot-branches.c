/* Runs the plugin through the real host, on a recording that is built here. `make test` passes the plugin's path. */
#include <perfhost/test.h>

int main(int count, char **words)
{
    ph_test_recording recording = {0};
    PH_TEST_SAMPLE(&recording, .event = "cycles", .stack = "main",
                   .branches = PH_TEST_BRANCHES({.from = "parse", .to = "main"}, {.from = "main", .to = "parse"}));
    PH_TEST_SAMPLE(&recording, .event = "cycles", .stack = "main;parse",
                   .branches = PH_TEST_BRANCHES({.from = "main", .to = "parse", .mispredicted = true},
                                                {.from = "main", .to = "parse"}));

    PH_TEST_EXPECT(PH_TEST_RUN(&recording, words[1], "--format", "csv"), "count,share,mispredicted,from,to\n"
                                                                         "3,75.0000,1,main,parse\n"
                                                                         "1,25.0000,0,parse,main\n");
    ph_test_free(&recording);
}
