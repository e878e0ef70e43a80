#include "util/os/files_read.h"

#include <pthread.h>
#include <stdatomic.h>

#include "util/number_map.h"

/* Process-wide, because plugins and lists are read before there is a run. */
static struct number_map files;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_kept;
static atomic_bool is_wanted;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

void files_read_keep(void)
{
    is_kept = true;
}

void files_read_make_wanted(void)
{
    files_read_keep();
    /* A forked process may put the output in place. */
    if (!atomic_exchange(&is_wanted, true))
        pthread_atfork(take_lock, release_lock, release_lock);
}

bool files_read_are_wanted(void)
{
    return is_wanted;
}

void files_read_add(const struct stat *file)
{
    if (!is_kept)
        return;
    take_lock();
    number_map_set(&files, hash_pair(file->st_dev, file->st_ino), 0);
    release_lock();
}

void files_read_add_path(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        files_read_add(&status);
}

bool files_read_have(const struct stat *file)
{
    take_lock();
    const bool found = number_map_get(&files, hash_pair(file->st_dev, file->st_ino)) != NO_ID;
    release_lock();
    return found;
}
