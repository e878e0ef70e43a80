#include "binary/binary_parts.h"
#include "util/os/files.h"

void binary_watch(struct binary *binary, struct watch *watch)
{
    struct binary_watches *watches = &binary->watches;
    if (!watch)
        return;
    pthread_mutex_lock(&watches->lock);
    if (watches->all.count < LENGTH_OF(watches->first))
        watches->first[watches->all.count] = watch;
    *ARRAY_PUSH(&watches->all) = watch;
    pthread_mutex_unlock(&watches->lock);
}

static __attribute__((noinline)) void look_at_all(struct binary_watches *watches)
{
    pthread_mutex_lock(&watches->lock);
    for (size_t at = 0; !watches->changed && at < watches->all.count; at++)
        if (watch_sees_change(watches->all.items[at], LOOK_CLOSELY))
            watches->changed = watches->all.items[at];
    pthread_mutex_unlock(&watches->lock);
}

const struct watch *binary_changed_file(struct binary *binary, enum look look)
{
    struct binary_watches *watches = &binary->watches;
    if (look == LOOK_CLOSELY)
        look_at_all(watches);
    struct watch *watch;
    for (size_t at = 0; at < LENGTH_OF(watches->first) && (watch = watches->first[at]); at++)
        if (watch_sees_change(watch, look))
            return watch;
    return watches->changed;
}

static void watch_found_files(struct binary *binary)
{
    const struct found_files *files = &binary->files;
    pthread_mutex_init(&binary->watches.lock, NULL);
    if (files->code)
        binary_watch(binary, files->code->watch);
    if (files->symbols && files->symbols != files->code)
        binary_watch(binary, files->symbols->watch);
    if (files->debug && files->debug != files->code && files->debug != files->symbols)
        binary_watch(binary, files->debug->watch);
}

struct binary *binary_new(struct binary_cache *binary_cache, struct found_files *files, enum binary_kind kind)
{
    struct binary *binary = NEW(struct binary);
    binary->binary_cache = binary_cache;
    binary->kind = kind;
    binary->files = *files;
    *files = (struct found_files){0};
    watch_found_files(binary);
    if (binary->files.code && elf_file_is_go(binary->files.code))
        binary->go = go_table_of(binary->files.code);
    pthread_mutex_init(&binary->prefetch.lock, NULL);
    pthread_mutex_init(&binary->names.lock, NULL);
    pthread_mutex_init(&binary->download.lock, NULL);
    pthread_mutex_init(&binary->unwinding.lock, NULL);
    return binary;
}

static void free_unwinding(struct binary_unwinding *unwinding)
{
    for (size_t kind = ATTACHMENT_KINDS; kind-- > 0;) {
        if (unwinding->attachments[kind].release)
            unwinding->attachments[kind].release(unwinding->attachments[kind].data);
    }
    free(unwinding->failure);
    pthread_mutex_destroy(&unwinding->lock);
}

void binary_free(struct binary *binary)
{
    if (binary->source.release)
        binary->source.release(binary->source.data);
    free(binary->prefetch.places.items);
    pthread_mutex_destroy(&binary->prefetch.lock);
    free_unwinding(&binary->unwinding);
    binary_names_free(&binary->names);
    elf_file_close(binary->download.file);
    free(binary->download.failure);
    pthread_mutex_destroy(&binary->download.lock);
    found_files_close(&binary->files);
    free(binary->watches.all.items);
    pthread_mutex_destroy(&binary->watches.lock);
    free(binary);
}

const struct elf_file *binary_layout(const struct binary *binary)
{
    return found_layout(&binary->files);
}

const struct go_table *binary_go_table(const struct binary *binary)
{
    return &binary->go;
}

const struct build_id *binary_build_id(const struct binary *binary)
{
    return &binary_layout(binary)->build_id;
}

uint16_t binary_machine(const struct binary *binary)
{
    return binary_layout(binary)->header.e_machine;
}

bool binary_link_address(const struct binary *binary, uint64_t file_offset, uint64_t *link_address)
{
    return elf_file_address_of(binary_layout(binary), file_offset, link_address);
}

const struct elf_file *binary_download(struct binary *binary, const char **failure)
{
    struct binary_download *download = &binary->download;
    pthread_mutex_lock(&download->lock);
    if (!download->tried) {
        AUTO_FREE char *label = must_format("the debug file of %s", binary_layout(binary)->path);
        const struct fetch fetch = {*binary_build_id(binary), FETCH_DEBUG_FILE, label};
        download->file = debuginfod_fetch(&binary->binary_cache->debuginfod, &fetch, &download->failure);
        download->servers_failed = download->failure != NULL;
        if (download->file && !elf_file_has_same_code(binary_layout(binary), download->file)) {
            download->failure = explain_other_code(binary_layout(binary), download->file);
            elf_file_close(download->file);
            download->file = NULL;
        }
        binary_add_weight(binary, download->file ? download->file->image.size : 0);
        binary_watch(binary, download->file ? download->file->watch : NULL);
        download->tried = true;
    }
    pthread_mutex_unlock(&download->lock);
    *failure = download->failure;
    return download->file;
}

bool binary_report_failure(struct binary *binary, struct account *account, enum gap_cause cause, const char *failure)
{
    const struct binary_download *download = &binary->download;
    const char *path = binary_layout(binary)->path;
    const bool is_own = !download->tried || !download->servers_failed || strcmp(failure, download->failure) != 0;
    report_failure(account, is_own ? (struct gap){cause, base_name(path), path} : (struct gap){GAP_BAD_CANDIDATE},
                   failure);
    return is_own;
}

void binary_lock(struct binary *binary)
{
    pthread_mutex_lock(&binary->unwinding.lock);
}

void binary_unlock(struct binary *binary)
{
    pthread_mutex_unlock(&binary->unwinding.lock);
}

struct attachment *binary_attachment(struct binary *binary, enum attachment_kind kind)
{
    return &binary->unwinding.attachments[kind];
}
