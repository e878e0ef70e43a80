#include "util/os/growing_file.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/os/files.h"

/* A mapping may reach past the end of its file, and shows what is written there later. */
static bool map_with_room(struct growing_file *file, int descriptor, size_t size)
{
    enum { LEAST_ROOM = 1 << 20 };
    const size_t room = size + MAX(size / 2, (size_t)LEAST_ROOM);
    const void *data = mmap(NULL, room, PROT_READ, MAP_SHARED, descriptor, 0);
    if (data == MAP_FAILED)
        return false;
    *ARRAY_PUSH(&file->mappings) = (struct bytes){data, room};
    watch_mapping(descriptor, (struct bytes){data, room});
    file->contents = (struct bytes){data, size};
    return true;
}

static bool has_grown(const struct growing_file *file, const struct stat *now)
{
    return now->st_dev == file->status.st_dev && now->st_ino == file->status.st_ino &&
           (size_t)now->st_size > file->contents.size;
}

static bool map_anew(struct growing_file *file, int descriptor)
{
    struct stat now;
    if (fstat(descriptor, &now) != 0)
        return false;
    if (file->mappings.count && !has_grown(file, &now))
        return true;
    file->status = now;
    return map_with_room(file, descriptor, (size_t)now.st_size);
}

bool growing_file_update(struct growing_file *file, const char *path)
{
    struct stat now;
    if (file->mappings.count) {
        if (stat(path, &now) != 0)
            return errno == ENOENT || errno == ESRCH;
        if (!has_grown(file, &now))
            return true;
        if ((size_t)now.st_size <= file->mappings.items[file->mappings.count - 1].size) {
            file->contents.size = (size_t)now.st_size;
            return true;
        }
    }
    const int descriptor = open_regular_file(path);
    if (descriptor < 0)
        return false;
    const bool done = map_anew(file, descriptor);
    const int cause = errno;
    close(descriptor);
    errno = cause;
    return done;
}

void growing_file_close(struct growing_file *file)
{
    for (size_t at = 0; at < file->mappings.count; at++)
        unmap_file(&file->mappings.items[at]);
    free(file->mappings.items);
    *file = (struct growing_file){0};
}
