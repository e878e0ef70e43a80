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
    file->contents = (struct bytes){data, size};
    return true;
}

bool growing_file_open(struct growing_file *file, const char *path)
{
    const int descriptor = open_regular_file(path);
    if (descriptor < 0)
        return false;
    if (fstat(descriptor, &file->status) == 0 && map_with_room(file, descriptor, (size_t)file->status.st_size))
        file->path = must_copy(path);
    const int cause = errno;
    close(descriptor);
    errno = cause;
    return file->path != NULL;
}

static bool has_grown(const struct growing_file *file, const struct stat *now)
{
    return now->st_dev == file->status.st_dev && now->st_ino == file->status.st_ino &&
           (size_t)now->st_size > file->contents.size;
}

bool growing_file_refresh(struct growing_file *file)
{
    struct stat now;
    if (!file->path || stat(file->path, &now) != 0 || !has_grown(file, &now))
        return false;
    if ((size_t)now.st_size <= file->mappings.items[file->mappings.count - 1].size) {
        file->contents.size = (size_t)now.st_size;
        return true;
    }
    const int descriptor = open_regular_file(file->path);
    if (descriptor < 0)
        return false;
    const bool grown =
        fstat(descriptor, &now) == 0 && has_grown(file, &now) && map_with_room(file, descriptor, (size_t)now.st_size);
    close(descriptor);
    return grown;
}

void growing_file_close(struct growing_file *file)
{
    for (size_t at = 0; at < file->mappings.count; at++)
        unmap_file(&file->mappings.items[at]);
    free(file->mappings.items);
    free(file->path);
    *file = (struct growing_file){0};
}
