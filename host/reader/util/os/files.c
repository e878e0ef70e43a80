#include "util/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/os/files_read.h"

static int open_if_regular(const char *path, struct stat *status)
{
    /* Opening a device can have effects, so look first; then look again, in case the path changed. */
    if (stat(path, status) != 0)
        return -1;
    if (S_ISREG(status->st_mode)) {
        const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (descriptor < 0 || (fstat(descriptor, status) == 0 && S_ISREG(status->st_mode)))
            return descriptor;
        close(descriptor);
    }
    errno = EINVAL;
    return -1;
}

int open_regular_file(const char *path)
{
    struct stat status;
    const int descriptor = open_if_regular(path, &status);
    if (descriptor >= 0)
        files_read_add(&status);
    return descriptor;
}

int peek_at_regular_file(const char *path)
{
    return open_if_regular(path, &(struct stat){0});
}

char *read_text(const char *path, size_t *size, const atomic_bool *abandoned)
{
    enum { STEP = 16 << 10 };
    struct stat before;
    struct stat after;
    const int descriptor = open_if_regular(path, &before);
    if (descriptor < 0)
        return NULL;
    files_read_add(&before);
    ARRAY(char) text = {0};
    int cause = 0;
    for (ssize_t got = -1; got != 0 && cause == 0;) {
        ARRAY_RESERVE(&text, text.count + STEP + 1);
        got = read(descriptor, text.items + text.count, STEP);
        text.count += got > 0 ? (size_t)got : 0;
        if (got < 0 && errno != EINTR)
            cause = errno;
        else if (text.count > MAX_TEXT_SIZE)
            cause = EFBIG;
        else if (abandoned && atomic_load_explicit(abandoned, memory_order_relaxed))
            cause = ECANCELED;
    }
    /* It was cut or written anew meanwhile, so the text may be a part of it, or of two. */
    if (!cause && fstat(descriptor, &after) == 0 && after.st_size != before.st_size)
        cause = EBUSY;
    close(descriptor);
    if (cause) {
        free(text.items);
        errno = cause;
        return NULL;
    }
    text.items[text.count] = '\0';
    if (size)
        *size = text.count;
    return text.items;
}

char *read_under(const char *root, const char *path, size_t *size)
{
    AUTO_FREE char *whole = must_format("%s%s", root, path);
    return read_text(whole, size, NULL);
}

bool write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

void widen_pipe(int descriptor)
{
    enum { PIPE_CAPACITY = 1 << 20 };
    const int capacity = fcntl(descriptor, F_GETPIPE_SZ);
    if (capacity >= 0 && capacity < PIPE_CAPACITY)
        fcntl(descriptor, F_SETPIPE_SZ, PIPE_CAPACITY);
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *folder_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? must_format("%.*s", (int)MAX(slash - path, 1), path) : must_copy(".");
}

char *follow_links(const char *path)
{
    enum { MAX_LINKS = 40 };
    char *target = must_copy(path);
    char link[PATH_MAX];
    for (ssize_t length, depth = 0; depth < MAX_LINKS && (length = readlink(target, link, sizeof link)) > 0; depth++) {
        AUTO_FREE char *folder = folder_name(target);
        free(target);
        target =
            link[0] == '/' ? must_format("%.*s", (int)length, link) : must_format("%s/%.*s", folder, (int)length, link);
    }
    return target;
}

char *installed_path(const char *relative)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *bin = folder_name(program ? program : "/usr/bin/perfhost");
    AUTO_FREE char *prefix = folder_name(bin);
    return must_format("%s/%s", strcmp(prefix, "/") == 0 ? "" : prefix, relative);
}
