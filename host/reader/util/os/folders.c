#include "util/os/folders.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/os/files.h"

static bool make_folder(const char *path, mode_t mode, word_list *made)
{
    if (mkdir(path, mode) == 0) {
        if (made)
            words_add(made, "%s", path);
        return true;
    }
    const int cause = errno;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    errno = cause == EEXIST ? ENOTDIR : cause;
    return false;
}

bool make_folders(const char *path, mode_t mode, word_list *made)
{
    AUTO_FREE char *part = must_copy(path);
    for (char *slash = part + strspn(part, "/"); (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        if (!make_folder(part, mode, made))
            return false;
    }
    return make_folder(path, mode, made);
}

bool list_folder(const char *path, word_list *names)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        return false;
    for (int at = 0; at < count; at++) {
        if (strcmp(entries[at]->d_name, ".") != 0 && strcmp(entries[at]->d_name, "..") != 0)
            words_add(names, "%s", entries[at]->d_name);
        free(entries[at]);
    }
    free(entries);
    return true;
}

char *read_text_file(const char *path)
{
    struct bytes file;
    if (!map_regular_file(path, &file))
        return NULL;
    char *text = must_allocate(file.size + 1, 1);
    if (file.size)
        memcpy(text, file.data, file.size);
    if (unmap_file(&file))
        return text;
    free(text);
    errno = EIO;
    return NULL;
}

bool write_new_file(const char *path, const char *text, mode_t mode)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return false;
    const bool written = write_all(descriptor, text, strlen(text));
    if (close(descriptor) == 0 && written)
        return true;
    const int cause = errno;
    unlink(path);
    errno = cause;
    return false;
}
