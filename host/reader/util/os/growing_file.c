#include "util/os/growing_file.h"

#include <errno.h>
#include <unistd.h>

#include "util/os/files.h"

static bool add_mapping(struct growing_file *file, int descriptor, size_t size)
{
    enum { LEAST_ROOM = 1 << 20 };
    struct bytes mapping;
    if (!map_with_room(descriptor, size + MAX(size / 2, (size_t)LEAST_ROOM), &mapping))
        return false;
    *ARRAY_PUSH(&file->mappings) = mapping;
    file->watch = watch_of(mapping);
    file->contents = (struct bytes){mapping.data, size};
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
    return add_mapping(file, descriptor, (size_t)now.st_size);
}

bool growing_file_update(struct growing_file *file, const char *path)
{
    struct stat now;
    if (file->mappings.count) {
        if (stat(path, &now) != 0)
            return errno == ENOENT || errno == ESRCH;
        if (!has_grown(file, &now) || watch_sees_change(file->watch, LOOK_CLOSELY))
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
