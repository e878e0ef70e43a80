#include "load/build_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "load/inspect.h"
#include "util/hash.h"
#include "util/os/files.h"
#include "util/os/folders.h"
#include "util/temporary.h"

static const char cache_cure[] = "Name a folder of your own in XDG_CACHE_HOME.";

/* Under sudo, HOME can be another user's; a service may have none. */
static char *cache_folder(void)
{
    const char *base = getenv("XDG_CACHE_HOME");
    if (base && base[0] == '/')
        return must_format("%s/perfhost", base);
    const char *home = getenv("HOME");
    struct stat status;
    if (home && home[0] == '/' && stat(home, &status) == 0 && status.st_uid == geteuid() && access(home, W_OK) == 0)
        return must_format("%s/.cache/perfhost", home);
    return must_format("%s/perfhost-cache-%u", temporary_folder(), geteuid());
}

static struct error *cache_failure(const char *path)
{
    return error_failed("cannot write %s, in the cache of built plugins: %s.\n%s", path, strerror(errno), cache_cure);
}

static struct error *make_private_folder(const char *path, bool force)
{
    struct stat link, status;
    if (!make_folders(path, S_IRWXU, NULL) || lstat(path, &link) != 0 || stat(path, &status) != 0)
        return cache_failure(path);
    if (force || (link.st_uid == geteuid() && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH))))
        return NULL;
    return error_failed("another user can write %s, in the cache of built plugins.\n%s Or trust it with -f.", path,
                        cache_cure);
}

struct error *build_cache_open(struct build_cache *cache, bool force)
{
    *cache = (struct build_cache){.folder = cache_folder(), .force = force};
    if (make_folders(cache->folder, S_IRWXU, NULL) && access(cache->folder, W_OK) == 0)
        return make_private_folder(cache->folder, force);
    free(cache->folder);
    cache->folder = must_format("%s/perfhost-build-XXXXXX", temporary_folder());
    cache->temporary = mkdtemp(cache->folder);
    return cache->temporary ? NULL : cache_failure(temporary_folder());
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    remove(path);
    return 0;
}

static void remove_tree(const char *folder)
{
    enum { OPEN_FOLDERS = 8 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void build_cache_close(struct build_cache *cache)
{
    if (cache->temporary)
        remove_tree(cache->folder);
    free(cache->folder);
}

struct error *cached_build_open(struct cached_build *build, const struct build_cache *cache, const char *product_name,
                                const char *recipe, const char *compiler)
{
    *build = (struct cached_build){.compiler = compiler, .lock = -1};
    build->folder = must_format("%s/%016" PRIx64, cache->folder, hash_bytes(recipe, strlen(recipe), 0));
    build->product = must_format("%s/%s", build->folder, product_name);
    TRY(make_private_folder(build->folder, cache->force));

    AUTO_FREE char *lock = must_format("%s/lock", build->folder);
    build->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    if (build->lock < 0 || TEMP_FAILURE_RETRY(flock(build->lock, LOCK_EX)) != 0)
        return cache_failure(lock);
    return cache->force ? NULL : inspect_ownership(access(build->product, F_OK) == 0 ? build->product : lock);
}

void cached_build_close(struct cached_build *build)
{
    if (build->work)
        remove_tree(build->work);
    if (build->lock >= 0)
        close(build->lock);
    free(build->folder);
    free(build->product);
    free(build->work);
    words_free(&build->inputs);
}

static bool add_to_digest(const char *path, uint64_t *digest)
{
    struct bytes file;
    if (!map_regular_file(path, &file))
        return false;
    *digest = hash_bytes(file.size ? (const void *)file.data : "", file.size, *digest);
    return unmap_file(&file);
}

/* A digest of the product and the inputs, then each input on a line. NULL when one cannot be read. */
static char *manifest_of(const struct cached_build *build)
{
    uint64_t digest = 0;
    if (!add_to_digest(build->product, &digest))
        return NULL;
    for (size_t at = 0; at < build->inputs.count; at++)
        if (!add_to_digest(build->inputs.items[at], &digest))
            return NULL;
    char *manifest = must_format("%016" PRIx64, digest);
    for (size_t at = 0; at < build->inputs.count; at++)
        append_format(&manifest, "\n%s", build->inputs.items[at]);
    return manifest;
}

static char *manifest_path(const struct cached_build *build)
{
    return must_format("%s/inputs", build->folder);
}

static char *compiler_path(const struct cached_build *build)
{
    return must_format("%s/compiler", build->folder);
}

static bool has_same_compiler(const struct cached_build *build)
{
    AUTO_FREE char *path = compiler_path(build);
    AUTO_FREE char *kept = read_text_file(path);
    return !build->compiler || (kept && strcmp(kept, build->compiler) == 0);
}

bool cached_build_is_fresh(struct cached_build *build)
{
    AUTO_FREE char *path = manifest_path(build);
    AUTO_FREE char *kept = read_text_file(path);
    if (!kept || !has_same_compiler(build))
        return false;
    for (const char *end = strchr(kept, '\n'); end; end = strchr(end + 1, '\n'))
        words_add(&build->inputs, "%.*s", (int)strcspn(end + 1, "\n"), end + 1);
    AUTO_FREE char *present = manifest_of(build);
    if (present && strcmp(kept, present) == 0)
        return true;
    words_free(&build->inputs);
    return false;
}

struct error *cached_build_start(struct cached_build *build)
{
    build->work = must_format("%s/work", build->folder);
    /* An interrupted build leaves it behind. */
    remove_tree(build->work);
    clock_gettime(CLOCK_REALTIME, &build->started);
    return make_folders(build->work, S_IRWXU, NULL) ? NULL : cache_failure(build->work);
}

void read_prerequisites(const char *makefile, word_list *paths)
{
    const char *at = strstr(makefile, ": ");
    if (!at)
        return;
    AUTO_FREE char *path = must_allocate(strlen(at), 1);
    int length = 0;
    for (at += 2;; at++) {
        const bool continued = at[0] == '\\' && at[1] == '\n';
        if (*at && *at != ' ' && *at != '\n' && !continued) {
            at += (at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$');
            path[length++] = *at;
            continue;
        }
        if (length)
            words_add(paths, "%.*s", length, path);
        length = 0;
        if (!*at || *at == '\n')
            return;
        at += continued;
    }
}

/* Then the product may be older than what a digest would see now. */
static bool changed_while_building(const struct cached_build *build)
{
    const struct timespec start = build->started;
    for (size_t at = 0; at < build->inputs.count; at++) {
        struct stat status;
        if (stat(build->inputs.items[at], &status) != 0 || status.st_ctim.tv_sec > start.tv_sec ||
            (status.st_ctim.tv_sec == start.tv_sec && status.st_ctim.tv_nsec > start.tv_nsec))
            return true;
    }
    return false;
}

struct error *cached_build_keep(struct cached_build *build, const char *made, const char *rule)
{
    AUTO_FREE char *made_path = must_format("%s/%s", build->work, made);
    AUTO_FREE char *rule_path = must_format("%s/%s", build->work, rule);
    AUTO_FREE char *path = manifest_path(build);
    AUTO_FREE char *compiler = compiler_path(build);
    unlink(path);
    unlink(compiler);
    if (chmod(made_path, S_IRWXU) != 0 || rename(made_path, build->product) != 0)
        return cache_failure(build->product);

    /* Without a manifest the product serves this run alone. */
    const size_t known = build->inputs.count;
    AUTO_FREE char *makefile = read_text_file(rule_path);
    read_prerequisites(makefile ? makefile : "", &build->inputs);
    AUTO_FREE char *manifest = manifest_of(build);
    if (manifest && build->inputs.count > known && !changed_while_building(build) &&
        write_new_file(compiler, build->compiler ? build->compiler : "", S_IRUSR | S_IWUSR))
        write_new_file(path, manifest, S_IRUSR | S_IWUSR);
    return NULL;
}
