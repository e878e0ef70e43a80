#include "output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/major.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "output/write_behind.h"
#include "system/messages.h"
#include "system/terminal.h"
#include "util/os/files.h"
#include "util/os/files_read.h"
#include "util/temporary.h"

enum { BUFFER_SIZE = 4 * PH_OUTPUT_ROOM, BUFFERS_IN_LONG_OUTPUT = 4 };

static struct output *output_new(const char *label, FILE *stream)
{
    struct output *output = NEW(struct output);
    output->buffer = must_resize(NULL, BUFFER_SIZE, 1);
    output->room = (ph_output){output->buffer, output->buffer + BUFFER_SIZE};
    output->label = label;
    output->stream = stream;
    output->is_terminal = stream && is_terminal(fileno(stream));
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

/* /dev/null and /dev/tty lead to nobody else, whoever owns them. */
static bool reaches_its_owner(const struct stat *file)
{
    return !S_ISDIR(file->st_mode) &&
           !(S_ISCHR(file->st_mode) && (major(file->st_rdev) == MEM_MAJOR || major(file->st_rdev) == TTYAUX_MAJOR));
}

static struct error *open_directly(const char *path, const struct replacement *way, int *descriptor)
{
    const struct destination *destination = &way->destination;
    const uid_t owner = destination->status.st_uid;
    if (!destination->is_open_file && reaches_its_owner(&destination->status) &&
        !audience_has_user(&way->audience, owner))
        return error_failed("cannot write %s: it leads to another user (uid %u), who may not read the recording.\n"
                            "Name a file of your own, or redirect standard output there.",
                            path, owner);
    const int flags = O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC | (destination->is_open_file ? 0 : O_NOFOLLOW);
    *descriptor = openat(destination->folder, destination->name, flags);
    if (*descriptor < 0)
        return cannot_write(path, errno);
    struct stat opened;
    if (fstat(*descriptor, &opened) == 0 && is_same_inode(&opened, &destination->status))
        return NULL;
    close(*descriptor);
    return cannot_write(path, EAGAIN);
}

/* A file that is opened anew has an offset of its own, and whoever shares the descriptor would write over the output.
 */
static struct error *share_descriptor(const char *path, const struct replacement *way, int own, int *descriptor)
{
    const int flags = fcntl(own, F_GETFL);
    /* What closes on exec was not inherited: perfhost opened it for itself. */
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY || fcntl(own, F_GETFD) & FD_CLOEXEC)
        return error_failed("cannot write %s: perfhost was not given descriptor %d for writing.\n"
                            "Open it in the shell, as with %d>FILE, or name a file.",
                            path, own, own);
    /* Pipes and terminals have no offset, and writes to them must wait. */
    const mode_t mode = way->destination.status.st_mode;
    if (flags & O_NONBLOCK && (S_ISFIFO(mode) || S_ISCHR(mode)))
        return open_directly(path, way, descriptor);
    *descriptor = fcntl(own, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return *descriptor < 0 ? cannot_write(path, errno) : NULL;
}

static struct error *open_path(const char *path, const string_list *inputs, struct replacement *replacement,
                               int *descriptor)
{
    const struct destination *destination = &replacement->destination;
    TRY(destination_find(&replacement->destination, path));
    replacement->audience = audience_of(inputs, destination);
    const int own = destination_own_descriptor(destination);
    if (own >= 0)
        return share_descriptor(path, replacement, own, descriptor);
    if (destination->exists && (destination->is_open_file || !S_ISREG(destination->status.st_mode)))
        return open_directly(path, replacement, descriptor);
    *descriptor = replacement_open(replacement);
    return *descriptor < 0 ? cannot_write(path, errno) : NULL;
}

struct error *output_to_path(const char *path, const string_list *inputs, struct output **output)
{
    struct replacement replacement = {0};
    int descriptor = -1;
    struct error *error = open_path(path, inputs, &replacement, &descriptor);
    if (!error && !terminal_guard(descriptor)) {
        error = cannot_write(path, errno);
        close(descriptor);
    }
    if (error) {
        replacement_free(&replacement);
        return error;
    }
    FILE *stream = fdopen(descriptor, "w");
    if (!stream)
        out_of_memory();
    *output = output_new(path, stream);
    (*output)->replacement = replacement;
    return NULL;
}

static bool close_stream(struct output *output)
{
    FILE *stream = output->stream;
    output->stream = NULL;
    terminal_forget(fileno(stream));
    return fclose(stream) == 0;
}

void output_free(struct output *output)
{
    if (!output)
        return;
    write_behind_stop(output->behind);
    if (output->stream && output->stream != stdout)
        close_stream(output);
    replacement_free(&output->replacement);
    temporary_remove(output->side_file);
    janitor_finish(&output->janitor);
    strings_free(&output->csv_columns);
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
    if (size && output->is_terminal && !output->has_written)
        clear_progress_line();
    output->has_written |= size > 0;
    note_failure(output, fflush(output->stream) != 0 || !write_all(fileno(output->stream), bytes, size));
    if (output->is_terminal && !output->failure)
        output->failure = terminal_flush(fileno(output->stream));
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
    if (++output->filled_buffers == BUFFERS_IN_LONG_OUTPUT && !output->is_terminal)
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
    const char *path = output->side_file;
    if (!path && replacement_can_have_path(&output->replacement)) {
        path = replacement_path(&output->replacement, fileno(output->stream));
        note_failure(output, !path);
    } else if (!path) {
        const int descriptor = temporary_create(temporary_folder(), &output->side_file);
        note_failure(output, descriptor < 0 || close(descriptor) != 0);
        path = output->side_file;
    }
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
    struct bytes file = {0};
    const int descriptor = peek_at_regular_file(output->side_file);
    note_failure(output, descriptor < 0 || !map_descriptor(descriptor, &file));
    if (descriptor >= 0)
        close(descriptor);
    output_write(output, file.data, file.size);
    const bool is_whole = unmap_file(&file);
    errno = EIO;
    note_failure(output, !is_whole);
    temporary_remove(output->side_file);
    output->side_file = NULL;
}

static void put_in_place(struct output *output)
{
    note_failure(output, fflush(output->stream) != 0);
    if (!output->failure && output->replacement.target)
        note_failure(output, !replacement_commit(&output->replacement, fileno(output->stream)));
    if (!output->failure && output->replacement.has_fewer_readers)
        note("%s is now closed to those who may not read the recording.\nTo share it, use chmod.", output->label);
}

void output_publish(struct output *output)
{
    output_flush(output);
    /* A library that writes by name may open the file again. */
    if (!output->replacement.target || output->replacement.plain_path || output->side_file)
        return;
    put_in_place(output);
    if (output->failure)
        return;
    replacement_free(&output->replacement);
    output->replacement = (struct replacement){0};
}

void output_finish(struct output *output)
{
    if (output->side_file)
        copy_side_file(output);
    output_flush(output);
    if (!output->stream || output->stream == stdout)
        return;
    put_in_place(output);
    note_failure(output, !close_stream(output));
}

struct error *output_is_input(enum error_kind kind, const char *label)
{
    return error_new(kind, "%s is an input of this run, and is not overwritten.\nName another file to write.", label);
}

struct error *output_take_error(struct output *output)
{
    if (!output->failure || output->failure == EPIPE || output->failure_reported)
        return NULL;
    output->failure_reported = true;
    const struct replacement *replacement = &output->replacement;
    if (replacement->suffix)
        return error_failed("%s is an input of this run, and is not overwritten.\nThe result is beside it, in %s%s.",
                            output->label, replacement->destination.name, replacement->suffix);
    return replacement->target_was_read ? output_is_input(ERROR_FAILED, output->label)
                                        : cannot_write(output->label, output->failure);
}
