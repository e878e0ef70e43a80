/* perfhost --write-test-recording FOLDER: what the SDKs' test builders call, with a description on standard input. */
#include <errno.h>
#include <stdio.h>

#include "cli/commands.h"
#include "scaffold/test_recording/buffer.h"
#include "scaffold/test_recording/writer.h"

struct error *command_write_test_recording(const char *const *words)
{
    if (!words[0] || words[1])
        return error_usage("--write-test-recording takes one folder.\n"
                           "It serves <perfhost/test.h> and perfhost::testing. Build a recording with those.");
    AUTO_BUFFER byte_buffer description = {0};
    char piece[BUFSIZ];
    while (!feof(stdin) && !ferror(stdin))
        put_bytes(&description, piece, fread(piece, 1, sizeof piece, stdin));
    if (ferror(stdin))
        return error_failed("cannot read standard input: %s.", strerror(errno));
    return test_recording_write(description.count ? (const char *)description.items : "", description.count, words[0]);
}
