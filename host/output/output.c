#include "output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/write_behind.h"
#include "util/os/files.h"
#include "util/temporary.h"

enum { BUFFER_SIZE = 4 * PH_OUTPUT_ROOM, BUFFERS_IN_LONG_OUTPUT = 4 };
/* SQLite takes paths of up to 512 bytes. */
enum { LONGEST_PATH_FOR_LIBRARIES = 400 };

static struct output *output_new(const char *label, FILE *stream)
{
    struct output *output = NEW(struct output);
    output->buffer = must_resize(NULL, BUFFER_SIZE, 1);
    output->room = (ph_output){output->buffer, output->buffer + BUFFER_SIZE};
    output->label = label;
    output->stream = stream;
    output->is_terminal = stream && isatty(fileno(stream));
    return output;
}

struct output *output_to_stdout(void)
{
    return output_new("standard output", stdout);
}

struct output *output_to_memory(void)
{
    return output_new("memory", NULL);
}

static struct error *cannot_write(const char *label, int cause)
{
    const char *cure = cause == ENOSPC || cause == EDQUOT ? "Free some space, or write elsewhere with -o."
                       : cause == EFBIG  ? "Raise the limit on file size (ulimit -f), or write elsewhere."
                       : cause == ENOENT ? "Make its folder first."
                                         : "Name a file that you may write, in a folder that you may write.";
    return error_failed("cannot write %s: %s.\n%s", label, strerror(cause), cure);
}

static struct error *open_replacement(const char *path, const struct stat *existing, const string_list *inputs,
                                      struct output **output)
{
    if (existing && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return cannot_write(path, errno);
    struct replacement replacement = {0};
    const int descriptor = replacement_open(&replacement, path, existing, inputs);
    if (descriptor < 0)
        return cannot_write(path, errno);
    FILE *stream = fdopen(descriptor, "w");
    if (!stream)
        out_of_memory();
    *output = output_new(path, stream);
    (*output)->replacement = replacement;
    return NULL;
}

struct error *output_to_path(const char *path, const string_list *inputs, struct output **output)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return cannot_write(path, errno);
    const bool is_open_file =
        starts_with(path, "/dev/fd/") || starts_with(path, "/dev/std") || starts_with(path, "/proc/");
    if (!exists || (S_ISREG(status.st_mode) && !is_open_file))
        return open_replacement(path, exists ? &status : NULL, inputs, output);
    FILE *stream = fopen(path, "ae");
    if (!stream)
        return cannot_write(path, errno);
    *output = output_new(path, stream);
    return NULL;
}

void output_free(struct output *output)
{
    if (!output)
        return;
    write_behind_stop(output->behind);
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    replacement_free(&output->replacement);
    temporary_remove(output->side_file);
    janitor_finish(&output->janitor);
    free(output->buffer);
    free(output);
}

static void note_failure(struct output *output, bool failed)
{
    if (failed && !output->failure)
        output->failure = errno ? errno : EIO;
}

static void wait_for_writer(struct output *output)
{
    if (!output->behind)
        return;
    const int failure = write_behind_drain(output->behind);
    output->failure = output->failure ? output->failure : failure;
}

static void write_through(struct output *output, const void *bytes, size_t size)
{
    wait_for_writer(output);
    if (output->failure)
        return;
    if (size && output->is_terminal && !output->has_written && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr); /* A progress line may stand there. */
    output->has_written |= size > 0;
    note_failure(output, fflush(output->stream) != 0 || !write_all(fileno(output->stream), bytes, size));
}

struct bytes output_bytes(const struct output *output)
{
    return (struct bytes){(const uint8_t *)output->buffer, (size_t)(output->room.cursor - output->buffer)};
}

void output_flush(struct output *output)
{
    if (!output->stream)
        return;
    write_through(output, output->buffer, output_bytes(output).size);
    output->room.cursor = output->buffer;
}

static void pass_on_full_buffer(struct output *output)
{
    if (++output->filled_buffers == BUFFERS_IN_LONG_OUTPUT)
        output->behind = write_behind_start(fileno(output->stream), BUFFER_SIZE);
    if (!output->behind) {
        output_flush(output);
        return;
    }
    note_failure(output, fflush(output->stream) != 0);
    if (!output->failure)
        output->failure = write_behind_trade(output->behind, &output->buffer, output_bytes(output).size);
    output->room = (ph_output){output->buffer, output->buffer + BUFFER_SIZE};
}

void output_make_room(struct output *output, size_t size)
{
    if ((size_t)(output->room.end - output->room.cursor) >= size)
        return;
    if (output->stream) {
        pass_on_full_buffer(output);
        return;
    }
    const size_t used = output_bytes(output).size;
    size_t capacity = (size_t)(output->room.end - output->buffer);
    output->buffer = array_grow(output->buffer, &capacity, used + size, 1);
    output->room = (ph_output){output->buffer + used, output->buffer + capacity};
}

void output_write(struct output *output, const void *bytes, size_t size)
{
    output_make_room(output, size);
    if ((size_t)(output->room.end - output->room.cursor) < size)
        write_through(output, bytes, size);
    else if (size)
        output->room.cursor = mempcpy(output->room.cursor, bytes, size);
}

static void remove_file(const void *path)
{
    unlink(path);
}

const char *output_file_name(struct output *output)
{
    struct replacement *replacement = &output->replacement;
    const bool is_in_place = replacement->target && strlen(replacement->target) < LONGEST_PATH_FOR_LIBRARIES;
    if (is_in_place) {
        note_failure(output, !replacement_give_name(replacement, fileno(output->stream)));
    } else if (!output->side_file) {
        const int descriptor = temporary_create(temporary_folder(), &output->side_file);
        note_failure(output, descriptor < 0 || close(descriptor) != 0);
    }
    const char *path = is_in_place ? replacement->temporary : output->side_file;
    if (path && !output->janitor.pid)
        janitor_start(&output->janitor, remove_file, path);
    return path;
}

void output_before_stdio(struct output *output)
{
    wait_for_writer(output);
    const size_t size = output_bytes(output).size;
    if (!size || !output->stream)
        return;
    note_failure(output, !output->failure && fwrite(output->buffer, 1, size, output->stream) < size);
    output->room.cursor = output->buffer;
}

void output_after_stdio(struct output *output)
{
    note_failure(output, output->stream && ferror(output->stream));
}

static void copy_side_file(struct output *output)
{
    struct bytes file;
    note_failure(output, !map_regular_file(output->side_file, &file));
    output_write(output, file.data, file.size);
    unmap_file(&file);
    temporary_remove(output->side_file);
    output->side_file = NULL;
}

void output_finish(struct output *output)
{
    check_mappings(NULL);
    if (output->side_file)
        copy_side_file(output);
    output_flush(output);
    if (!output->stream || output->stream == stdout)
        return;
    note_failure(output, fflush(output->stream) != 0);
    if (!output->failure && output->replacement.target)
        note_failure(output, !replacement_commit(&output->replacement, fileno(output->stream)));
    note_failure(output, fclose(output->stream) != 0);
    output->stream = NULL;
}

struct error *output_take_error(struct output *output)
{
    if (!output->failure || output->failure == EPIPE || output->failure_reported)
        return NULL;
    output->failure_reported = true;
    return cannot_write(output->label, output->failure);
}
