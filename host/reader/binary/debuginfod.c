#include "binary/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

#include "util/memory.h"

#define CLIENT_LIBRARY "libdebuginfod.so.1"

/* In seconds. */
enum { DEFAULT_PATIENCE = 20, SILENCE_BEFORE_NOTE = 2 };

/* The calls of <elfutils/debuginfod.h> that are used. */
struct client_library {
    void *(*begin)(void);
    void (*end)(void *client);
    int (*find)(void *client, const uint8_t *id, int id_size, char **path);
    void (*set_progressfn)(void *client, int (*progress)(void *client, long done, long total));
    const char *(*get_url)(void *client);
    void (*set_verbose_fd)(void *client, int descriptor);
};

struct download {
    struct client_library library;
    const char *label;
    /* How long a server may be silent before it answers, and after. */
    double first_patience;
    double patience;
    double started;
    /* When `done` last changed. */
    double advanced;
    long done;
    bool timed_out;
    const struct download_watcher *watcher;
    /* NULL until the watcher has been told. */
    void *watch;
};

static _Thread_local struct download *current_download;

void debuginfod_init(struct debuginfod *servers, const struct download_watcher *watcher)
{
    const char *urls = getenv("DEBUGINFOD_URLS") ?: "";
    const char *first = urls + strspn(urls, " ");
    const char *rest = first + strcspn(first, " ");
    const char *timeout = getenv("DEBUGINFOD_TIMEOUT");
    /* As in the client library, a time limit that is not positive means none. */
    const long seconds = timeout && *timeout ? strtol(timeout, NULL, 10) : DEFAULT_PATIENCE;
    *servers = (struct debuginfod){.enabled = *first,
                                   .watcher = watcher,
                                   .has_one_server = !rest[strspn(rest, " ")],
                                   .patience = seconds > 0 && seconds < INT_MAX ? (unsigned)seconds : INT_MAX};
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The library calls it at least once a second. It returns 1 to stop the download. */
static int on_progress(void *client, long done, long total)
{
    struct download *download = current_download;
    /* Until a server answers, the library counts its rounds in `done`. */
    const bool has_answer = download->library.get_url(client) != NULL;
    if (has_answer && done != download->done) {
        download->done = done;
        download->advanced = now();
    }
    if (download->watcher && !download->watch && now() - download->started >= SILENCE_BEFORE_NOTE)
        download->watch = download->watcher->begin(download->label);
    if (download->watcher && download->watch && has_answer)
        download->watcher->advance(download->watch, (uint64_t)MAX(done, 0), (uint64_t)MAX(total, 0));
    download->timed_out = now() - download->advanced > (has_answer ? download->patience : download->first_patience);
    return download->timed_out;
}

static bool load_library(struct client_library *library, enum fetched_file which)
{
    /* curl does not bear being unloaded. */
    void *handle = dlopen(CLIENT_LIBRARY, RTLD_NOW | RTLD_NODELETE);
    if (!handle)
        return false;
    *library = (struct client_library){
        dlsym(handle, "debuginfod_begin"),
        dlsym(handle, "debuginfod_end"),
        dlsym(handle, which == FETCH_EXECUTABLE ? "debuginfod_find_executable" : "debuginfod_find_debuginfo"),
        dlsym(handle, "debuginfod_set_progressfn"),
        dlsym(handle, "debuginfod_get_url"),
        dlsym(handle, "debuginfod_set_verbose_fd")};
    dlclose(handle);
    return library->begin && library->end && library->find && library->set_progressfn && library->get_url;
}

/* Returns 0 or an errno. */
static int ask(struct download *download, const struct build_id *id, char **path)
{
    void *client = download->library.begin();
    if (!client)
        return ENOMEM;
    download->started = download->advanced = now();
    current_download = download;
    download->library.set_progressfn(client, on_progress);
    /* DEBUGINFOD_VERBOSE has it print, which only a program that shows downloads expects. */
    if (!download->watcher && download->library.set_verbose_fd)
        download->library.set_verbose_fd(client, -1);
    const int result = download->library.find(client, id->bytes, id->size, path);
    current_download = NULL;
    download->library.end(client);
    if (download->watcher && download->watch)
        download->watcher->end(download->watch);
    if (result < 0)
        return download->timed_out || result == -ETIMEDOUT ? ETIME : -result;
    close(result);
    return 0;
}

static char *explain(const struct debuginfod *servers, int cause)
{
    if (cause == ETIME)
        return must_format("a debuginfod server did not answer in time.\nSet DEBUGINFOD_TIMEOUT above %u seconds, or "
                           "take the server out of DEBUGINFOD_URLS.",
                           servers->patience);
    if (cause == EFBIG)
        return must_copy("the file on the debuginfod server is too large.\nRaise DEBUGINFOD_MAXSIZE.");
    return must_format("asking debuginfod failed (%s).\nRun again, or take the broken server out of DEBUGINFOD_URLS.",
                       strerror(cause));
}

struct elf_file *debuginfod_fetch(struct debuginfod *servers, const struct fetch *fetch, char **failure)
{
    if (!servers->enabled || fetch->id.size == 0)
        return NULL;
    /* The library asks all servers at once, and does not tell which is silent. So a silence shortens the wait for
     * later answers, and a server that works still gets every question. */
    const unsigned timeouts = MIN(atomic_load(&servers->timeouts), 4U);
    struct download download = {.label = fetch->label, .patience = servers->patience, .watcher = servers->watcher};
    download.first_patience = timeouts && servers->has_one_server ? 0 : MAX(servers->patience >> 2 * timeouts, 1);
    if (!load_library(&download.library, fetch->which)) {
        *failure = must_copy("DEBUGINFOD_URLS is set, but " CLIENT_LIBRARY " cannot be loaded.\nInstall it (Debian: "
                             "libdebuginfod1).");
        return NULL;
    }
    AUTO_FREE char *path = NULL;
    int cause = ask(&download, &fetch->id, &path);
    if (cause == ETIME)
        atomic_fetch_add(&servers->timeouts, 1);
    struct elf_file *file = cause ? NULL : elf_file_open(path);
    if (file && !file->is_cut_short && build_id_equal(&file->build_id, &fetch->id)) {
        file->was_downloaded = true;
        return file;
    }
    if (!cause && (file || errno == ENOEXEC))
        *failure = must_format("debuginfod sent a damaged file or another build.\nDelete %s, and run again.", path);
    else if (cause != ENOENT)
        *failure = explain(servers, cause ? cause : errno);
    elf_file_close(file);
    return NULL;
}
