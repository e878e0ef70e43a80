#include "binary/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "util/error.h"

#define CLIENT_LIBRARY "libdebuginfod.so.1"

void debuginfod_init(struct debuginfod *servers)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    servers->enabled = urls && urls[strspn(urls, " ")];
    atomic_init(&servers->given_up, false);
}

/* Returns a descriptor, or a negative errno. */
static int ask(const struct build_id *id, enum fetched_file which, char **path)
{
    /* curl does not bear being unloaded. */
    void *binary_cache = dlopen(CLIENT_LIBRARY, RTLD_NOW | RTLD_NODELETE);
    if (!binary_cache)
        return -ELIBACC;
    void *(*begin)(void) = dlsym(binary_cache, "debuginfod_begin");
    void (*end)(void *) = dlsym(binary_cache, "debuginfod_end");
    int (*find)(void *, const uint8_t *, int, char **) =
        dlsym(binary_cache, which == FETCH_EXECUTABLE ? "debuginfod_find_executable" : "debuginfod_find_debuginfo");
    void *client = begin && end && find ? begin() : NULL;
    const int result = client ? find(client, id->bytes, id->size, path) : -ELIBACC;
    if (client)
        end(client);
    dlclose(binary_cache);
    return result;
}

static void give_up(struct debuginfod *servers, int cause)
{
    if (atomic_exchange(&servers->given_up, true))
        return;
    if (cause == ELIBACC)
        note("DEBUGINFOD_URLS is set, but " CLIENT_LIBRARY " cannot be loaded.\nInstall it (Debian: libdebuginfod1).");
    else
        note("the servers in DEBUGINFOD_URLS failed (%s), and are not asked again.", strerror(cause));
}

struct elf_file *debuginfod_fetch(struct debuginfod *servers, const struct build_id *id, enum fetched_file which)
{
    if (!servers->enabled || id->size == 0 || atomic_load(&servers->given_up))
        return NULL;
    AUTO_FREE char *path = NULL;
    const int result = ask(id, which, &path);
    if (result < 0) {
        if (result != -ENOENT && result != -EFBIG)
            give_up(servers, -result);
        return NULL;
    }
    close(result);
    struct elf_file *file = elf_file_open(path);
    if (file && build_id_equal(&file->build_id, id))
        return file;
    elf_file_close(file);
    return NULL;
}
