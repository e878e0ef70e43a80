#include "input/source.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/foreign.h"
#include "input/header.h"
#include "util/os/files.h"
#include "util/os/folders.h"
#include "util/temporary.h"

static struct error *cannot_open(const char *path)
{
    const char *cure = errno == ENOENT   ? "Make it with perf record, or name another recording."
                       : errno == EACCES ? "perf record lets only its own user read a recording: use chown or chmod."
                       : errno == ENOMEM ? "It is mapped whole: raise the limit on address space (ulimit -v)."
                                         : "Give -i a recording that you can read.";
    return error_failed("cannot read %s: %s.\n%s", path, strerror(errno), cure);
}

static void add_stream(struct source *source, struct bytes file, uint64_t offset, uint64_t size)
{
    *ARRAY_PUSH(&source->streams) = stream_of_bytes((struct bytes){size ? file.data + offset : NULL, size}, offset);
    source->size += size;
}

static void keep_mapping(struct source *source, struct bytes file)
{
    /* What is not in the page cache then comes in requests of megabytes, and ahead of need. Without the first advice,
     * the second would have it read in single pages. */
    if (madvise((void *)file.data, file.size, MADV_HUGEPAGE) == 0)
        madvise((void *)file.data, file.size, MADV_SEQUENTIAL);
    *ARRAY_PUSH(&source->mapped) = file;
    *ARRAY_PUSH(&source->watches) = watch_of(file);
}

static struct error *open_mapped(struct source *source, struct recording *recording, int descriptor)
{
    struct bytes file;
    if (!map_descriptor(descriptor, &file))
        return cannot_open(recording->label);
    keep_mapping(source, file);
    TRY(header_identify(recording, file));
    struct data_section data = {PIPE_HEADER_SIZE, file.size - PIPE_HEADER_SIZE, NULL};
    if (!(recording->view.flags & PH_RECORDING_PIPE)) {
        recording->file = file;
        TRY(header_read(recording, file, &data));
    }
    source->damage = data.damage;
    add_stream(source, file, data.offset, data.size);
    return NULL;
}

/* File layout keeps its features at the end, so one that comes through a pipe is copied to a file first. */
static struct error *open_copy(struct source *source, struct recording *recording, struct stream *stream)
{
    const int copy = temporary_create_nameless();
    bool written = copy >= 0;
    for (; written && stream_fill(stream, 1); stream->at = stream->end)
        written = write_all(copy, stream->at, stream_at_hand(stream));
    struct error *error = written ? open_mapped(source, recording, copy)
                                  : error_failed("cannot copy %s to %s: %s.\nName the file with -i, or set TMPDIR.",
                                                 recording->label, temporary_folder(), strerror(errno));
    if (copy >= 0)
        close(copy);
    return error;
}

static struct error *open_pipe(struct source *source, struct recording *recording, int descriptor)
{
    if (isatty(descriptor))
        return error_usage(
            "%s is a terminal, not a recording.\nPipe one in: perf record -o - COMMAND | perfhost -i - ...",
            recording->label);
    struct stream stream = stream_of_descriptor(descriptor);
    stream_fill(&stream, PIPE_HEADER_SIZE);
    struct error *error = header_identify(recording, (struct bytes){stream.at, stream_at_hand(&stream)});
    if (!error && recording->view.flags & PH_RECORDING_PIPE) {
        stream.at += PIPE_HEADER_SIZE;
        *ARRAY_PUSH(&source->streams) = stream;
        return NULL;
    }
    if (!error)
        error = open_copy(source, recording, &stream);
    stream_close(&stream);
    return error;
}

static bool is_thread_file(const char *name)
{
    return starts_with(name, "data.") && isdigit((unsigned char)name[strlen("data.")]);
}

static struct error *add_thread_file(struct source *source, const char *folder, const char *name)
{
    AUTO_FREE char *path = must_format("%s/%s", folder, name);
    struct bytes file;
    if (source->streams.count > MAX_DIRECTORY_FILES)
        return error_failed("%s is past the limit of %d files.\nRecord with fewer threads: --threads=package", folder,
                            MAX_DIRECTORY_FILES);
    if (!map_regular_file(path, &file))
        return cannot_open(path);
    keep_mapping(source, file);
    add_stream(source, file, 0, file.size);
    return NULL;
}

/* The files come in the order of the folder, as in perf, where that decides between records of equal time. */
static struct error *add_thread_files(struct source *source, const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return cannot_open(folder);
    struct error *error = NULL;
    uint64_t highest = 0;
    for (const struct dirent *entry; !error && (entry = readdir(listing));) {
        if (!is_thread_file(entry->d_name))
            continue;
        error = add_thread_file(source, folder, entry->d_name);
        highest = MAX(highest, strtoull(entry->d_name + strlen("data."), NULL, 10));
    }
    closedir(listing);
    source->lacks_file = highest >= source->streams.count - 1;
    if (!error && source->streams.count == 1)
        return error_failed("%s has the header of a perf record --threads recording, but not its files data.0, data.1 "
                            "and so on.\nCopy the whole folder, and give -i the folder.",
                            folder);
    return error;
}

static struct error *open_directory(struct source *source, struct recording *recording, const char *folder)
{
    AUTO_FREE char *path = must_format("%s/data", folder);
    source->descriptor = open_regular_file(path);
    if (source->descriptor < 0 && errno != EACCES)
        return error_failed("%s is a folder without a recording in it.\nGive -i a perf.data file.", folder);
    if (source->descriptor < 0)
        return cannot_open(path);
    TRY(open_mapped(source, recording, source->descriptor));
    AUTO_FREE char *kallsyms = must_format("%s/kcore_dir/kallsyms", folder);
    if (access(kallsyms, F_OK) == 0)
        recording->kallsyms_copy = arena_string(&recording->arena, kallsyms);
    return recording->view.flags & PH_RECORDING_DIRECTORY ? add_thread_files(source, folder) : NULL;
}

struct error *source_open(struct source *source, struct recording *recording, int descriptor)
{
    const char *path = recording->view.path;
    struct stat status;
    *source = (struct source){.descriptor = -1};
    if (descriptor < 0 && strcmp(path, "-") == 0)
        descriptor = STDIN_FILENO;
    if (descriptor < 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return open_directory(source, recording, path);
    if (descriptor < 0)
        descriptor = source->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return cannot_open(recording->label);

    TRY((S_ISREG(status.st_mode) ? open_mapped : open_pipe)(source, recording, descriptor));
    if (!(recording->view.flags & PH_RECORDING_DIRECTORY))
        return NULL;
    /* The user named DIR/data, which alone has no samples. */
    AUTO_FREE char *folder = folder_name(path);
    return add_thread_files(source, folder);
}

void source_close(struct source *source)
{
    for (size_t at = 0; at < source->streams.count; at++)
        stream_close(&source->streams.items[at]);
    for (size_t at = 0; at < source->mapped.count; at++)
        unmap_file(&source->mapped.items[at]);
    free(source->streams.items);
    free(source->mapped.items);
    free(source->watches.items);
    if (source->descriptor >= 0)
        close(source->descriptor);
    *source = (struct source){.descriptor = -1};
}

static bool has_magic(const char *path)
{
    char magic[8] = "";
    const int descriptor = peek_at_regular_file(path);
    if (descriptor < 0)
        return false;
    const bool whole = read(descriptor, magic, sizeof magic) == sizeof magic;
    close(descriptor);
    return whole && (memcmp(magic, "PERFILE2", sizeof magic) == 0 || memcmp(magic, "2ELIFREP", sizeof magic) == 0);
}

void source_list_files(const char *path, word_list *files)
{
    words_add(files, "%s", strcmp(path, "-") == 0 ? "/proc/self/fd/0" : path);
    AUTO_FREE char *folder =
        strcmp(base_name(path), "data") == 0 && has_magic(path) ? folder_name(path) : must_copy(path);
    AUTO_WORDS word_list names = {0};
    list_folder(folder, &names);
    for (size_t at = 0; at < names.count; at++)
        if (strcmp(names.items[at], "data") == 0 || is_thread_file(names.items[at]))
            words_add(files, "%s/%s", folder, names.items[at]);
    AUTO_FREE char *kcore = must_format("%s/kcore_dir", folder);
    words_free(&names);
    list_folder(kcore, &names);
    for (size_t at = 0; at < names.count; at++)
        words_add(files, "%s/%s", kcore, names.items[at]);
}

bool source_is_recording(const char *path)
{
    AUTO_FREE char *inside = must_format("%s/data", path);
    AUTO_FREE char *thread_file = must_format("%s/data.0", path);
    AUTO_FREE char *kcore = must_format("%s/kcore_dir", path);
    /* A folder of recordings may have one that is called data, and even a whole one called data.0. */
    const bool has_parts = (access(thread_file, F_OK) == 0 && !has_magic(thread_file)) || access(kcore, F_OK) == 0;
    return has_magic(path) || (has_magic(inside) && has_parts);
}
