#include <inttypes.h>

#include "binary/binary_parts.h"
#include "util/os/cache_files.h"
#include "util/words.h"

enum {
    /* Idle binaries are kept for later recordings, up to this many bytes and twice the most that were in use. */
    IDLE_ALLOWANCE = 128 << 20,
    /* What the tables and handles of the smallest binary take. */
    LEAST_WEIGHT = 256 << 10,
};

static char *without_final_slashes(const char *path)
{
    char *copy = must_copy(path);
    for (size_t length = strlen(copy); length > 0 && copy[length - 1] == '/';)
        copy[--length] = '\0';
    return copy;
}

static char *choose_build_id_folder(const struct binary_cache *binary_cache)
{
    if (binary_cache->options.build_id_folder)
        return must_copy(binary_cache->options.build_id_folder);
    /* As in perf, --symfs moves the cache too. */
    const char *home = *binary_cache->symfs ? binary_cache->symfs : getenv("HOME");
    return home && *home ? must_format("%s/.debug", home) : NULL;
}

#define LIMIT_NAME "PERFHOST_CACHE_MB"
enum { USUAL_LIMIT_MB = 2048, MEGABYTE_BITS = 20, MOST_DIGITS = 12 };

static bool read_limit(uint64_t *bytes)
{
    AUTO_FREE char *copy = must_copy(getenv(LIMIT_NAME) ?: "");
    const char *text = trimmed(copy);
    const bool is_number = strspn(text, "0123456789") == strlen(text) && strlen(text) <= MOST_DIGITS;
    *bytes = (!*text ? USUAL_LIMIT_MB : is_number ? strtoull(text, NULL, 10) : 0) << MEGABYTE_BITS;
    return is_number;
}

struct error *binary_cache_check_limit(void)
{
    if (read_limit(&(uint64_t){0}))
        return NULL;
    return error_usage(LIMIT_NAME
                       " takes a whole number of megabytes, not '%s'.\nSet it to one such as %d, or to 0 for "
                       "no cache.",
                       getenv(LIMIT_NAME), USUAL_LIMIT_MB);
}

struct binary_cache *binary_cache_new(const struct symbol_options *options)
{
    struct binary_cache *binary_cache = NEW(struct binary_cache);
    binary_cache->options = *options;
    binary_cache->symfs = without_final_slashes(options->symfs ? options->symfs : "");
    binary_cache->build_id_folder = choose_build_id_folder(binary_cache);
    binary_cache->cache_folder = cache_folder_of_user();
    read_limit(&binary_cache->cache_limit);
    binary_cache->system_root = "";
    binary_cache->background = background_new(options->threads);
    debuginfod_init(&binary_cache->debuginfod, options->download_watcher);
    pthread_mutex_init(&binary_cache->lock, NULL);
    TAILQ_INIT(&binary_cache->idle);
    return binary_cache;
}

static void save_binary(void *argument, size_t key)
{
    struct binary *binary = ((struct binary_cache *)argument)->binaries.items[key];
    if (binary && binary->source.save)
        binary->source.save(binary->source.data);
}

void binary_cache_close(struct binary_cache *binary_cache)
{
    atomic_store(&binary_cache->abandoned, true);
    /* Jobs end at once, now that nobody wants them. */
    background_finish(binary_cache->background);
    background_share(binary_cache->background, binary_cache->binaries.count, save_binary, binary_cache);
}

void binary_cache_free(struct binary_cache *binary_cache)
{
    if (!binary_cache)
        return;
    binary_cache_close(binary_cache);
    background_free(binary_cache->background);
    for (size_t at = 0; at < binary_cache->binaries.count; at++) {
        if (binary_cache->binaries.items[at])
            binary_free(binary_cache->binaries.items[at]);
    }
    for (size_t at = 0; at < binary_cache->shared_files.count; at++)
        binary_cache->shared_files.items[at].release(binary_cache->shared_files.items[at].content);
    strings_free(&binary_cache->binary_keys);
    strings_free(&binary_cache->shared_keys);
    pthread_mutex_destroy(&binary_cache->lock);
    free(binary_cache->binaries.items);
    free(binary_cache->shared_files.items);
    free(binary_cache->build_id_folder);
    free(binary_cache->cache_folder);
    free(binary_cache->symfs);
    free(binary_cache);
}

struct background *binary_cache_background(const struct binary_cache *binary_cache)
{
    return binary_cache->background;
}

static size_t size_of(const struct elf_file *file)
{
    return file ? file->image.size : 0;
}

/* A stripped copy has the build id of its original. The sizes tell them apart, so that the names in one recording do
 * not depend on which others were read before it. The segments do the same for a patched copy. */
static char *key_of(const struct found_files *files, enum binary_kind kind)
{
    const struct elf_file *file = found_layout(files);
    char *key = must_format("%d %zu %zu %zu %s", kind, size_of(files->code), size_of(files->symbols),
                            size_of(files->debug), build_id_text(&file->build_id).digits);
    for (size_t at = 0; at < file->segments.count; at++)
        append_format(&key, " %" PRIx64 "@%" PRIx64, file->segments.items[at].offset, file->segments.items[at].address);
    if (file->build_id.size == 0)
        append_format(&key, " %ju %ju %jd.%ld", (uintmax_t)file->status.st_dev, (uintmax_t)file->status.st_ino,
                      (intmax_t)file->status.st_mtim.tv_sec, file->status.st_mtim.tv_nsec);
    return key;
}

static size_t weight_of(const struct found_files *files)
{
    return LEAST_WEIGHT + size_of(files->code) + (files->symbols != files->code ? size_of(files->symbols) : 0) +
           (files->debug != files->code && files->debug != files->symbols ? size_of(files->debug) : 0);
}

static bool is_idle(const struct binary *binary)
{
    return binary->users == 0 && binary->jobs == 0;
}

static void leave_idle(struct binary_cache *binary_cache, struct binary *binary)
{
    TAILQ_REMOVE(&binary_cache->idle, binary, idle_link);
    binary_cache->idle_weight -= binary->weight;
}

struct binary *binary_cache_intern(struct binary_cache *binary_cache, struct found_files *files, enum binary_kind kind)
{
    AUTO_FREE char *key = key_of(files, kind);
    pthread_mutex_lock(&binary_cache->lock);
    uint32_t id;
    struct binary *binary;
    /* The files that were just found take the place of those that have changed. */
    for (;; append_format(&key, " anew")) {
        id = strings_intern(&binary_cache->binary_keys, key);
        binary = *ARRAY_REACH(&binary_cache->binaries, id);
        if (!binary || !binary_changed_file(binary, LOOK_QUICKLY))
            break;
    }
    if (!binary) {
        binary = binary_cache->binaries.items[id] = binary_new(binary_cache, files, kind);
        binary->key = id;
        binary->weight = weight_of(&binary->files);
        binary_cache->weight += binary->weight;
    } else if (is_idle(binary)) {
        leave_idle(binary_cache, binary);
    }
    binary->users++;
    pthread_mutex_unlock(&binary_cache->lock);
    found_files_close(files);
    return binary;
}

/* Takes the binary that has been idle longest out of the cache, if they weigh too much. */
static struct binary *take_surplus(struct binary_cache *binary_cache)
{
    pthread_mutex_lock(&binary_cache->lock);
    const bool has_surplus = binary_cache->idle_weight > IDLE_ALLOWANCE + 2 * binary_cache->peak_busy_weight;
    struct binary *binary = has_surplus ? TAILQ_FIRST(&binary_cache->idle) : NULL;
    if (binary) {
        leave_idle(binary_cache, binary);
        binary_cache->weight -= binary->weight;
        binary_cache->binaries.items[binary->key] = NULL;
    }
    pthread_mutex_unlock(&binary_cache->lock);
    return binary;
}

static void let_go(struct binary *binary, size_t *holders)
{
    struct binary_cache *binary_cache = binary->binary_cache;
    pthread_mutex_lock(&binary_cache->lock);
    --*holders;
    const bool became_idle = is_idle(binary);
    if (became_idle) {
        binary_cache->peak_busy_weight =
            MAX(binary_cache->peak_busy_weight, binary_cache->weight - binary_cache->idle_weight);
        binary_cache->idle_weight += binary->weight;
        TAILQ_INSERT_TAIL(&binary_cache->idle, binary, idle_link);
    }
    pthread_mutex_unlock(&binary_cache->lock);
    for (struct binary *surplus; became_idle && (surplus = take_surplus(binary_cache));)
        binary_free(surplus);
}

void binary_cache_trim(struct binary_cache *binary_cache)
{
    pthread_mutex_lock(&binary_cache->lock);
    binary_cache->peak_busy_weight = 0;
    pthread_mutex_unlock(&binary_cache->lock);
    for (struct binary *surplus; (surplus = take_surplus(binary_cache));)
        binary_free(surplus);
    pthread_mutex_lock(&binary_cache->lock);
    AUTO_FREE bool *marks = must_allocate(binary_cache->binaries.count + 1, sizeof *marks);
    for (size_t key = 0; key < binary_cache->binaries.count; key++)
        marks[key] = binary_cache->binaries.items[key];
    strings_keep(&binary_cache->binary_keys, marks);
    pthread_mutex_unlock(&binary_cache->lock);
}

void binary_release(struct binary *binary)
{
    if (binary)
        let_go(binary, &binary->users);
}

void binary_add_weight(struct binary *binary, size_t bytes)
{
    pthread_mutex_lock(&binary->binary_cache->lock);
    binary->weight += bytes;
    binary->binary_cache->weight += bytes;
    pthread_mutex_unlock(&binary->binary_cache->lock);
}

bool binary_start_job(struct binary *binary, void (*run)(void *argument), void *argument)
{
    pthread_mutex_lock(&binary->binary_cache->lock);
    binary->jobs++;
    pthread_mutex_unlock(&binary->binary_cache->lock);
    const bool started = background_add(binary->binary_cache->background, run, argument);
    if (!started)
        binary_end_job(binary);
    return started;
}

bool binary_is_wanted(struct binary *binary)
{
    pthread_mutex_lock(&binary->binary_cache->lock);
    const bool is_wanted = binary->users > 0;
    pthread_mutex_unlock(&binary->binary_cache->lock);
    return is_wanted && !binary_changed_file(binary, LOOK_BACK);
}

void binary_end_job(struct binary *binary)
{
    let_go(binary, &binary->jobs);
}

void *binary_cache_share(struct binary_cache *binary_cache, const char *key,
                         struct shared_file (*make)(struct binary_cache *binary_cache, const char *key))
{
    pthread_mutex_lock(&binary_cache->lock);
    struct shared_file *slot =
        ARRAY_REACH(&binary_cache->shared_files, strings_intern(&binary_cache->shared_keys, key));
    if (!slot->content)
        *slot = make(binary_cache, key);
    void *content = slot->content;
    pthread_mutex_unlock(&binary_cache->lock);
    return content;
}
