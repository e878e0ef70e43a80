/* The floor of the benchmark: maps a recording and looks at each record's header, and nothing more. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { DATA_SECTION_AT = 40, SIZE_AT = 6, AUXTRACE = 71 };

int main(int count, char **arguments)
{
    struct stat status;
    const int descriptor = count == 2 ? open(arguments[1], O_RDONLY) : -1;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return 1;
    const char *file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (file == MAP_FAILED)
        return 1;
    uint64_t data[2];
    memcpy(data, file + DATA_SECTION_AT, sizeof data);
    unsigned long records = 0;
    for (const char *at = file + data[0]; at < file + data[0] + data[1]; records++) {
        uint32_t type;
        uint16_t size;
        uint64_t payload = 0;
        memcpy(&type, at, sizeof type);
        memcpy(&size, at + SIZE_AT, sizeof size);
        if (type == AUXTRACE)
            memcpy(&payload, at + sizeof payload, sizeof payload);
        if (!size)
            return 1;
        at += size + payload;
    }
    printf("%lu records\n", records);
    return 0;
}
