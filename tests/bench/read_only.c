/* The floor of the benchmark: maps a recording's files and looks at each record's header, and nothing more. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { DATA_SECTION_AT = 40, SIZE_AT = 6, AUXTRACE = 71 };

static const char magic[] = "PERFILE2";

static bool count_records(const char *path, unsigned long *records)
{
    struct stat status;
    const int descriptor = open(path, O_RDONLY);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return false;
    if (!status.st_size)
        return true;
    const char *file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (file == MAP_FAILED)
        return false;
    /* The data.N files of perf record --threads hold only records. */
    uint64_t data[2] = {0, (uint64_t)status.st_size};
    if (memcmp(file, magic, strlen(magic)) == 0)
        memcpy(data, file + DATA_SECTION_AT, sizeof data);
    for (const char *at = file + data[0]; at < file + data[0] + data[1]; ++*records) {
        uint32_t type;
        uint16_t size;
        uint64_t payload = 0;
        memcpy(&type, at, sizeof type);
        memcpy(&size, at + SIZE_AT, sizeof size);
        if (type == AUXTRACE)
            memcpy(&payload, at + sizeof payload, sizeof payload);
        if (!size)
            return false;
        at += size + payload;
    }
    return true;
}

int main(int count, char **arguments)
{
    unsigned long records = 0;
    for (int at = 1; at < count; at++) {
        if (!count_records(arguments[at], &records))
            return 1;
    }
    printf("%lu records\n", records);
    return 0;
}
