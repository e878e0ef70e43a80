/* A state is the number of files, and for each its module, its path, its MD5 in hex or "", and its latest time. */
#include "toolkit/sources.h"

#include <md5.h>
#include <unistd.h>

#include "stacks/source_files.h"
#include "util/os/files.h"
#include "util/os/inode.h"

struct known_file {
    /* Without the folder. */
    const char *module;
    const char *path;
    const char *md5;
    /* 0 when there is an MD5, so that copies of a program give equal entries. */
    int64_t latest;
};

struct sources {
    struct strings strings;
    ARRAY(struct known_file) files;
};

static struct sources *sources_of(struct toolkit *toolkit)
{
    return toolkit->sources = toolkit->sources ?: NEW(struct sources);
}

void sources_free(struct sources *sources)
{
    if (!sources)
        return;
    strings_free(&sources->strings);
    free(sources->files.items);
    free(sources);
}

static const char *kept(struct sources *sources, const char *text)
{
    const uint32_t id = strings_intern(&sources->strings, text);
    return sources->strings.by_id.items[id];
}

static int compare_files(const void *left, const void *right)
{
    const struct known_file *a = left;
    const struct known_file *b = right;
    return strcmp(a->module, b->module)
               ?: strcmp(a->path, b->path) ?: strcmp(a->md5, b->md5) ?: (a->latest > b->latest) - (a->latest < b->latest);
}

/* Of the entries that differ only in their times, the earliest says all. */
static void drop_repeats(struct sources *sources)
{
    struct known_file *files = sources->files.items;
    if (!files)
        return;
    qsort(files, sources->files.count, sizeof *files, compare_files);
    size_t count = 0;
    for (size_t at = 0; at < sources->files.count; at++) {
        const struct known_file *last = count ? &files[count - 1] : NULL;
        if (!last || last->module != files[at].module || last->path != files[at].path || last->md5 != files[at].md5)
            files[count++] = files[at];
    }
    sources->files.count = count;
}

static struct sources *with_own_recording(struct toolkit *toolkit)
{
    struct sources *sources = sources_of(toolkit);
    source_file_list files = {0};
    frames_list_source_files(toolkit->session->frames, &files);
    for (size_t at = 0; at < files.count; at++) {
        const struct source_file *file = &files.items[at];
        char md5[MD5_DIGEST_STRING_LENGTH] = "";
        for (size_t byte = 0; file->version.has_md5 && byte < MD5_SIZE; byte++)
            snprintf(md5 + 2 * byte, sizeof md5 - 2 * byte, "%02x", file->version.md5[byte]);
        *ARRAY_PUSH(&sources->files) =
            (struct known_file){kept(sources, base_name(file->module)), kept(sources, file->path), kept(sources, md5),
                                file->version.has_md5 ? 0 : file->version.latest};
    }
    free(files.items);
    drop_repeats(sources);
    return sources;
}

static void keep_in_states(ph_host *host)
{
    struct toolkit *toolkit = toolkit_of(host);
    if (toolkit->configured)
        toolkit_misuse(toolkit, "called keep_in_states, which only configure may");
    sources_of(toolkit);
}

/* Several builds may have the file. The worst verdict counts. */
static uint32_t judge(const struct sources *sources, const char *module, const char *path, struct bytes text,
                      int64_t written)
{
    uint32_t verdict = PH_SOURCE_UNKNOWN;
    char md5[MD5_DIGEST_STRING_LENGTH] = "";
    for (size_t at = 0; at < sources->files.count; at++) {
        const struct known_file *file = &sources->files.items[at];
        if (strcmp(file->module, module) != 0 || strcmp(file->path, path) != 0)
            continue;
        if (*file->md5 && !*md5)
            MD5Data(text.size ? text.data : (const uint8_t *)"", text.size, md5);
        if (*file->md5 && strcmp(file->md5, md5) != 0)
            return PH_SOURCE_DIFFERS;
        if (!*file->md5 && written > file->latest)
            verdict = PH_SOURCE_NEWER;
        else if (verdict == PH_SOURCE_UNKNOWN)
            verdict = PH_SOURCE_FITS;
    }
    return verdict;
}

static uint32_t check(ph_host *host, const char *module, const char *file, const char *path)
{
    struct toolkit *toolkit = toolkit_of(host);
    if (!module || !file || !path) {
        toolkit_misuse(toolkit, "passed NULL to the check of a source file");
        return PH_SOURCE_UNKNOWN;
    }
    const int descriptor = open_regular_file(path);
    if (descriptor < 0)
        return PH_SOURCE_UNKNOWN;
    struct stat status;
    struct bytes text = {0};
    const uint32_t verdict =
        fstat(descriptor, &status) == 0 && map_descriptor(descriptor, &text)
            ? judge(with_own_recording(toolkit), base_name(module), file, text, time_written(&status))
            : PH_SOURCE_UNKNOWN;
    close(descriptor);
    return unmap_file(&text) ? verdict : PH_SOURCE_UNKNOWN;
}

const ph_sources_api source_services = {
    .size = sizeof source_services, .keep_in_states = keep_in_states, .check = check};

static bool is_used(const struct toolkit *toolkit)
{
    return toolkit->sources;
}

static void save(struct toolkit *toolkit)
{
    const struct sources *sources = with_own_recording(toolkit);
    ph_save_number(toolkit->host, sources->files.count);
    for (size_t at = 0; at < sources->files.count; at++) {
        const struct known_file *file = &sources->files.items[at];
        ph_save_string(toolkit->host, file->module);
        ph_save_string(toolkit->host, file->path);
        ph_save_string(toolkit->host, file->md5);
        ph_save_number(toolkit->host, (uint64_t)file->latest);
    }
}

static void merge(struct toolkit *toolkit, ph_reader *state)
{
    struct sources *sources = sources_of(toolkit);
    for (uint64_t left = ph_read_number(state); left && !state->failed; left--) {
        struct known_file file;
        file.module = kept(sources, ph_read_string(state));
        file.path = kept(sources, ph_read_string(state));
        file.md5 = kept(sources, ph_read_string(state));
        file.latest = (int64_t)ph_read_number(state);
        *ARRAY_PUSH(&sources->files) = file;
    }
    drop_repeats(sources);
}

const struct toolkit_part source_part = {
    .flag = TOOLKIT_FLAGS, .name = "sources", .is_used = is_used, .save = save, .merge = merge};
