/* Runs the plugin through the real host, on a recording that is built here. `make test` passes the plugin's path. */
#include <perfhost/test.h>

int main(int count, char **words)
{
    ph_test_recording recording = {0};
    ph_test_add_comm(&recording, 10, 10, "app");

    PH_TEST_EXPECT(PH_TEST_RUN(&recording, words[1]), "file header: size 104, data size 56, data offset 256\n"
                                                      "event header: type 3, misc 0x0002, size 56\n"
                                                      "  0000: 03 00 00 00 02 00 38 00 0a 00 00 00 0a 00 00 00\n"
                                                      "  0010: 61 70 70 00 00 00 00 00 0a 00 00 00 0a 00 00 00\n"
                                                      "  0020: e8 03 00 00 00 00 00 00 00 00 00 00 00 00 00 00\n"
                                                      "  0030: 01 00 00 00 00 00 00 00\n"
                                                      "1 records\n");
    ph_test_free(&recording);
}
