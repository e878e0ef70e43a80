/* Names for code in a runtime's memory, from its perf map. */
#include <errno.h>
#include <unistd.h>

#include "symbols/jit/jit_file.h"
#include "symbols/jit/jitdump_provider.h"
#include "symbols/jit/perf_map.h"
#include "util/os/files.h"

enum { TAIL_SIZE = 256, MAX_ANCESTORS = 64 };

struct map_names {
    struct provider provider;
    struct jit_file file;
    struct perf_map map;
    /* The file when it was last read. */
    struct stat status;
    /* The length of its whole lines, and a hash of their last bytes. */
    size_t read;
    uint64_t tail;
    bool has_cut_line;
    bool is_utf16;
    /* The addresses that went without a name. */
    ARRAY(uint64_t) missed;
    /* How many lines have been read in all; and those with the jitdumps' code, when news was last looked for. */
    size_t lines_read;
    size_t names_seen;
    bool writer_has_ended;
};

static bool read_at(int descriptor, uint8_t *buffer, size_t *size, size_t offset)
{
    size_t done = 0;
    for (ssize_t got = 1; got != 0 && done<*size; done += got> 0 ? (size_t)got : 0) {
        got = pread(descriptor, buffer + done, *size - done, (off_t)(offset + done));
        if (got < 0 && errno != EINTR)
            return false;
    }
    *size = done;
    return true;
}

static uint64_t hash_of_tail(const uint8_t *text, size_t size)
{
    const size_t length = MIN(size, TAIL_SIZE);
    return hash_bytes(text + size - length, length, 0);
}

/* The file is not mapped, since a JVM writes all of it anew each time that it is asked to. */
static bool read_new_lines(struct map_names *names, int descriptor, bool is_final)
{
    const size_t known = MIN(names->read, TAIL_SIZE);
    const size_t start = names->read - known;
    size_t size = (size_t)names->status.st_size - MIN((size_t)names->status.st_size, start);
    /* The size may be that of a hole. */
    AUTO_FREE uint8_t *text = malloc(size + 1);
    const size_t expected = size;
    if (!text || !read_at(descriptor, text, &size, start))
        return false;
    /* A file that was cut just now may end in a part of a name. */
    is_final &= size == expected;
    if (known && (size < known || hash_of_tail(text, known) != names->tail)) {
        names->read = 0;
        return read_new_lines(names, descriptor, is_final);
    }
    if (!known)
        names->is_utf16 = size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0);
    const uint8_t *last_end = memrchr(text + known, '\n', size - known);
    const size_t whole = last_end ? (size_t)(last_end + 1 - text) : known;
    const size_t earlier_lines = names->map.lines.count;
    perf_map_add(&names->map, (struct bytes){text + known, (is_final ? size : whole) - known});
    names->lines_read += names->map.lines.count - earlier_lines;
    names->provider.around->perf_map_entries += names->map.lines.count - earlier_lines;
    names->has_cut_line = whole < size && !is_final;
    names->read = start + whole;
    names->tail = hash_of_tail(text, whole);
    return true;
}

static bool is_as_it_was(const struct stat *now, const struct stat *before)
{
    return now->st_ino == before->st_ino && now->st_size == before->st_size &&
           now->st_mtim.tv_sec == before->st_mtim.tv_sec && now->st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

static void refresh(struct map_names *names)
{
    struct jit_file *file = &names->file;
    struct stat now;
    if (!jit_file_is_due(file, &names->provider))
        return;
    /* What was read stays good when a runtime removes its map at its exit. */
    if (names->status.st_ino &&
        (stat(file->path, &now) == 0 ? is_as_it_was(&now, &names->status) && !names->has_cut_line : errno == ENOENT))
        return;
    const bool is_final = !jit_writer_is_alive(&names->provider);
    const int descriptor = open_regular_file(file->path);
    if (descriptor < 0 || fstat(descriptor, &names->status) != 0 || !read_new_lines(names, descriptor, is_final))
        file->failure = errno;
    if (descriptor >= 0)
        close(descriptor);
}

static struct map_names *parent_of(const struct map_names *names)
{
    const struct module *inherited = names->provider.module->inherited;
    return inherited ? (struct map_names *)symbolizer_provider(names->provider.around->symbolizer, inherited) : NULL;
}

static bool look_up(struct map_names *names, uint64_t address, struct symbol_match *match)
{
    for (int depth = 0; names && depth <= MAX_ANCESTORS; depth++, names = parent_of(names)) {
        refresh(names);
        if (perf_map_find(&names->map, address, match) || jitdump_find_late(&names->provider, address, match))
            return true;
        /* Its own name for the address may be in the part that could not be read. */
        if (names->file.failure)
            return false;
    }
    return false;
}

static bool find(struct provider *provider, uint64_t address, struct symbol_match *match)
{
    struct map_names *names = (struct map_names *)provider;
    if (look_up(names, address, match))
        return true;
    *ARRAY_PUSH(&names->missed) = address;
    provider->around->perf_map_entries++;
    return false;
}

static bool has_late_line(struct map_names *names)
{
    struct symbol_match match;
    refresh(names);
    for (size_t at = 0; at < names->missed.count; at++) {
        if (perf_map_find(&names->map, names->missed.items[at], &match))
            return true;
    }
    return false;
}

/* Code that a jitdump fails to name is left in the runtime's memory, so that gap is due here too. */
static void review(struct provider *provider)
{
    struct map_names *names = (struct map_names *)provider;
    if (names->missed.count == 0) {
        if (names->file.failure)
            account_report(provider->around->recording->account,
                           &(struct gap){GAP_PERF_MAP_GONE, provider->module->view.name, .subject = names->file.path,
                                         .detail = strerror(names->file.failure)});
        return;
    }
    if (has_late_line(names))
        provider_report(provider, (struct gap){GAP_LATE_PERF_MAP, .subject = names->file.path});
    if (!names->file.path)
        jitdump_explain_misses(provider);
    jit_file_review(&names->file, provider);
    if (names->is_utf16)
        provider_report(provider, (struct gap){GAP_UTF16_PERF_MAP, .subject = names->file.path});
    else if (names->map.lines.count == 0)
        provider_report(provider, (struct gap){GAP_EMPTY_PERF_MAP, .subject = names->file.path});
    else
        provider_report(provider, (struct gap){GAP_PARTIAL_PERF_MAP, .subject = names->file.path});
}

bool perf_map_is_written(struct provider *provider)
{
    struct map_names *names = (struct map_names *)provider;
    refresh(names);
    return names->map.lines.count > 0;
}

static void release(struct provider *provider)
{
    struct map_names *names = (struct map_names *)provider;
    perf_map_free(&names->map);
    free(names->missed.items);
    free(names->file.path);
}

/* The addresses that have been reviewed have had their gap. */
static void trim(struct provider *provider)
{
    struct map_names *names = (struct map_names *)provider;
    perf_map_drop_hidden(&names->map);
    names->missed.count = 0;
    provider->around->perf_map_entries += names->map.lines.count;
}

static enum names_news look_for_news(struct provider *provider)
{
    struct map_names *names = (struct map_names *)provider;
    if (names->writer_has_ended || !provider->around->origin.is_stream)
        return 0;
    /* Ask first, so that nothing is written between the last reading and the exit. */
    names->writer_has_ended = !jit_writer_is_alive(provider);
    refresh(names);
    const size_t seen = names->names_seen;
    names->names_seen = names->lines_read + jitdump_count_placements(provider);
    return (names->names_seen != seen ? NAMES_CHANGED : 0) | (names->writer_has_ended ? 0 : NAMES_MAY_CHANGE);
}

const struct provider_calls perf_map_provider = {
    .size = sizeof(struct map_names),
    .find = find,
    .review = review,
    .release = release,
    .trim = trim,
    .look_for_news = look_for_news,
};
