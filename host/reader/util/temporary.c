#include "util/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/memory.h"

enum { MAX_TEMPORARY_FILES = 1024 };

/* Process-wide, because a signal handler has to reach it. */
static _Atomic(char *) registered[MAX_TEMPORARY_FILES];
/* A forked child has the list too, but the files are not its own. */
static _Atomic pid_t owner;
static _Atomic(void (*)(void)) last_save;

static bool exchange_registered(char *from, char *to)
{
    for (size_t at = 0; at < MAX_TEMPORARY_FILES; at++) {
        char *expected = from;
        if (atomic_compare_exchange_strong(&registered[at], &expected, to))
            return true;
    }
    return false;
}

static void forget(char *path)
{
    if (exchange_registered(path, NULL))
        free(path);
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

/* It takes over `name`, which is that of a new file if `exists`. */
static bool remember(char *name, bool exists, char **path)
{
    if (exists && exchange_registered(NULL, name)) {
        owner = getpid();
        *path = name;
        return true;
    }
    const int cause = exists ? EMFILE : errno;
    if (exists)
        unlink(name);
    free(name);
    errno = cause;
    return false;
}

int temporary_create(const char *folder, char **path)
{
    char *name = must_format("%s/" TEMPORARY_PREFIX "XXXXXX", folder);
    const int descriptor = mkostemp(name, O_CLOEXEC);
    if (remember(name, descriptor >= 0, path))
        return descriptor;
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

int temporary_create_linkable(const char *folder)
{
    return access("/proc/self/fd", F_OK) == 0 ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
}

bool temporary_link(int descriptor, const char *folder, char **path)
{
    AUTO_FREE char *file = must_format("/proc/self/fd/%d", descriptor);
    char *name = must_format("%s/" TEMPORARY_PREFIX "%08x%08x", folder, arc4random(), arc4random());
    return remember(name, linkat(AT_FDCWD, file, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0, path);
}

int temporary_create_nameless(void)
{
    char *path = NULL;
    const int descriptor = temporary_create(temporary_folder(), &path);
    temporary_remove(path);
    return descriptor;
}

bool temporary_keep(char *path, const char *target)
{
    if (rename(path, target) != 0)
        return false;
    forget(path);
    return true;
}

void temporary_remove(char *path)
{
    if (!path)
        return;
    unlink(path);
    forget(path);
}

void temporary_before_sudden_end(void (*save)(void))
{
    owner = getpid();
    last_save = save;
}

void temporary_remove_all(void)
{
    if (owner != getpid())
        return;
    void (*save)(void) = last_save;
    if (save)
        save();
    for (size_t at = 0; at < MAX_TEMPORARY_FILES; at++) {
        const char *path = atomic_exchange(&registered[at], NULL);
        if (path)
            unlink(path);
    }
}
