#include "scaffold/test_recording/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scaffold/test_recording/perf_file.h"
#include "util/os/files.h"
#include "util/os/folders.h"

static struct error *write_file(const char *folder, const char *name, const byte_buffer *content)
{
    AUTO_FREE char *path = must_format("%s%s", folder, name);
    AUTO_FREE char *parent = folder_name(path);
    const bool has_parent = !strchr(name + 1, '/') || make_folders(parent, ACCESSPERMS, NULL);
    const int file = has_parent ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE) : -1;
    const bool is_written = file >= 0 && write_all(file, content->items, content->count);
    if ((file >= 0 && close(file) != 0) || !is_written)
        return error_failed("cannot write %s: %s.", path, strerror(errno));
    return NULL;
}

static struct error *write_image(const char *folder, const char *name, const struct image *image)
{
    AUTO_BUFFER byte_buffer file = {0};
    image_put(&file, image);
    return write_file(folder, name, &file);
}

static struct error *write_files(const struct story *story, const char *folder)
{
    AUTO_BUFFER byte_buffer recording = {0};
    perf_file_put(&recording, story);
    TRY(write_file(folder, RECORDING_PATH, &recording));
    TRY(write_image(folder, PROGRAM_PATH, &story->program));
    if (story->kernel.link_address)
        TRY(write_image(folder, KERNEL_PATH, &story->kernel));
    for (size_t at = 0; at < story->libraries.count; at++)
        TRY(write_image(folder, story->library_paths.by_id.items[at], &story->libraries.items[at]));
    return NULL;
}

struct error *test_recording_write(const char *description, size_t size, const char *folder)
{
    entry_list entries = {0};
    struct story story = {0};
    struct error *error = description_parse(description, size, &entries)
                              ?: story_tell(&story, entries.items) ?: write_files(&story, *folder ? folder : ".");
    story_free(&story);
    free(entries.items);
    return error;
}
