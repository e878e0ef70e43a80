#include "input/foreign.h"

static const char name_the_recording[] = "Give -i the perf.data file that perf record wrote.";
static const char unpack_archive[] = "Unpack it, and give -i the perf.data inside. One from `perf archive` holds only "
                                     "binaries: unpack that into ~/.debug.";

static const struct {
    size_t offset;
    const char *magic;
    const char *kind;
    const char *cure;
} known_kinds[] = {
    {0, "\x1f\x8b", "compressed with gzip", "Unpack it, or run: gzip -dc FILE | perfhost -i - ..."},
    {0, "\x28\xb5\x2f\xfd", "compressed with zstd", "Unpack it, or run: zstd -dc FILE | perfhost -i - ..."},
    {0,
     "\xfd"
     "7zXZ",
     "compressed with xz", "Unpack it, or run: xz -dc FILE | perfhost -i - ..."},
    {0, "BZh", "compressed with bzip2, perhaps an archive", unpack_archive},
    {0, "PK\x03\x04", "a zip archive", unpack_archive},
    {257, "ustar", "a tar archive", unpack_archive},
    {0,
     "\x7f"
     "ELF",
     "a program or library", "Record it first: perf record -g PROGRAM"},
    {0, "PERFFILE", "in the format of perf before Linux 3.4", "Record it again with a later perf."},
    {0, "PHSTATE", "a plugin's saved state", "Give it to --merge-state."},
    {0, "SQLite format 3", "an SQLite database", name_the_recording},
    {0, "\x17\x08\x44tracing", "a trace-cmd file", "Read it with trace-cmd report."},
    {0, "DTiJ", "a jitdump file", name_the_recording},
    {0, "\xff\xfe", "UTF-16 text, as PowerShell's > makes", "Copy the perf.data file again, as binary."},
};

static bool is_text(struct bytes start)
{
    for (size_t at = 0; at < MIN(start.size, FOREIGN_SAMPLE_SIZE); at++)
        if (start.data[at] < ' ' && !(start.data[at] && strchr("\t\n\r\033", start.data[at])))
            return false;
    return true;
}

struct error *describe_foreign_file(const char *label, struct bytes start)
{
    if (start.size == 0)
        return error_failed("%s is empty.\nperf record wrote nothing there: run it again, and read its messages.",
                            label);
    for (size_t at = 0; at < LENGTH_OF(known_kinds); at++) {
        const size_t length = strlen(known_kinds[at].magic);
        const struct cursor magic = cursor_at(start, known_kinds[at].offset, length, false);
        if (magic.at && memcmp(magic.at, known_kinds[at].magic, length) == 0)
            return error_failed("%s is %s, not a recording that perfhost can read.\n%s", label, known_kinds[at].kind,
                                known_kinds[at].cure);
    }
    if (is_text(start))
        return error_failed("%s is text, such as perf script prints, not a recording.\n%s", label, name_the_recording);
    return error_failed("%s is not a perf recording: it does not start with PERFILE2.\n%s", label, name_the_recording);
}
