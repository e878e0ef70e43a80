#include "binary/binary_private.h"
#include "binary/plt.h"
#include "util/unpack.h"

/* A handle for libdw, opened on first use. */
struct lent_file {
    bool tried;
    struct elf_file *file;
};

struct binary {
    struct binary_cache *binary_cache;
    enum binary_kind kind;
    struct found_files files;
    /* The file that has .debug_info, or else .debug_frame, or NULL. */
    const struct elf_file *dwarf;
    atomic_bool queued;

    /* Names have a lock and libelf handles of their own, so that they do not wait for DWARF, nor it for them. */
    pthread_mutex_t names_lock;
    struct table *symbols;
    bool is_stripped;
    /* From debuginfod or .gnu_debugdata. */
    struct elf_file *extra_symbols;
    struct plt_span plt_span;
    struct table *plt;
    bool has_guesses;

    pthread_mutex_t lock;
    struct lent_file lent_code;
    struct lent_file lent_debug;
    struct attachment attachments[ATTACHMENT_KINDS];
};

static const struct elf_file *choose_dwarf(const struct found_files *files)
{
    if (files->debug)
        return files->debug;
    if (files->symbols && elf_file_section(files->symbols, ".debug_frame").index)
        return files->symbols;
    return files->code && elf_file_section(files->code, ".debug_frame").index ? files->code : NULL;
}

struct binary *binary_new(struct binary_cache *binary_cache, struct found_files *files, enum binary_kind kind)
{
    struct binary *binary = NEW(struct binary);
    binary->binary_cache = binary_cache;
    binary->kind = kind;
    binary->files = *files;
    binary->dwarf = choose_dwarf(files);
    *files = (struct found_files){0};
    pthread_mutex_init(&binary->names_lock, NULL);
    pthread_mutex_init(&binary->lock, NULL);
    return binary;
}

void binary_free(struct binary *binary)
{
    for (size_t kind = ATTACHMENT_KINDS; kind-- > 0;) {
        if (binary->attachments[kind].release)
            binary->attachments[kind].release(binary->attachments[kind].data);
    }
    table_free(binary->plt);
    table_free(binary->symbols);
    elf_file_close(binary->lent_code.file);
    elf_file_close(binary->lent_debug.file);
    elf_file_close(binary->extra_symbols);
    found_files_close(&binary->files);
    pthread_mutex_destroy(&binary->names_lock);
    pthread_mutex_destroy(&binary->lock);
    free(binary);
}

const struct elf_file *binary_layout(const struct binary *binary)
{
    return found_layout(&binary->files);
}

const struct build_id *binary_build_id(const struct binary *binary)
{
    return &binary_layout(binary)->build_id;
}

bool binary_link_address(const struct binary *binary, uint64_t file_offset, uint64_t *link_address)
{
    return elf_file_address_of(binary_layout(binary), file_offset, link_address);
}

void binary_lock(struct binary *binary)
{
    pthread_mutex_lock(&binary->lock);
}

void binary_unlock(struct binary *binary)
{
    pthread_mutex_unlock(&binary->lock);
}

Elf *binary_elf(struct binary *binary)
{
    struct lent_file *lent = &binary->lent_code;
    if (!lent->tried && binary->files.code) {
        lent->file = elf_file_reopen(binary->files.code);
        elf_file_drop_descriptor(lent->file);
    }
    lent->tried = true;
    return lent->file ? lent->file->elf : NULL;
}

static struct elf_file *fetch_debug_file(struct binary *binary)
{
    return debuginfod_fetch(&binary->binary_cache->debuginfod, binary_build_id(binary), FETCH_DEBUG_FILE);
}

static const struct elf_file *lent_debug_file(struct binary *binary)
{
    struct lent_file *lent = &binary->lent_debug;
    if (!lent->tried) {
        struct elf_file *fetched = binary->files.debug ? NULL : fetch_debug_file(binary);
        if (fetched || binary->dwarf)
            lent->file = elf_file_reopen(fetched ? fetched : binary->dwarf);
        elf_file_close(fetched);
    }
    lent->tried = true;
    return lent->file;
}

Elf *binary_debug_elf(struct binary *binary)
{
    const struct elf_file *file = lent_debug_file(binary);
    return file ? file->elf : NULL;
}

const char *binary_debug_path(struct binary *binary)
{
    const struct elf_file *file = lent_debug_file(binary);
    return file ? file->path : NULL;
}

int binary_debug_descriptor(struct binary *binary)
{
    const struct elf_file *file = lent_debug_file(binary);
    return file ? file->descriptor : -1;
}

struct attachment *binary_attachment(struct binary *binary, enum attachment_kind kind)
{
    return &binary->attachments[kind];
}

/* It frees a file that has none. */
static struct elf_file *if_it_has_symbols(struct elf_file *file)
{
    if (file && elf_file_section_of_type(file, SHT_SYMTAB).index)
        return file;
    elf_file_close(file);
    return NULL;
}

/* .gnu_debugdata is a compressed ELF file that has the functions which .dynsym lacks. */
static struct elf_file *embedded_symbols(const struct elf_file *code)
{
    const struct section section = elf_file_section(code, ".gnu_debugdata");
    size_t size = 0;
    void *memory = unpack(elf_file_contents(code, &section), &size);
    return memory ? if_it_has_symbols(elf_file_in_memory(code->path, memory, size)) : NULL;
}

static void load_symbols(struct binary *binary)
{
    const struct binary_cache *binary_cache = binary->binary_cache;
    const struct elf_file *code = binary->files.code;
    const struct elf_file *full = binary->files.symbols;
    if (!full)
        full = binary->extra_symbols = if_it_has_symbols(fetch_debug_file(binary));
    /* perf takes both tables from one file, so the exports do not count beside a debug file. */
    const struct elf_file *exports = full ? full : code;
    if (!full && code)
        full = binary->extra_symbols = embedded_symbols(code);

    /* perf leaves the kernel's names as they are. */
    binary->symbols = table_new(TABLE_OF_FILE, binary_cache->options.demangle && binary->kind == BINARY_USER);
    const struct symbol_load load = {binary->symbols, binary->kind, binary_layout(binary), &binary_cache->abandoned};
    if (full)
        elf_symbols_load(&load, full, SHT_SYMTAB);
    if (exports && binary->kind == BINARY_USER)
        elf_symbols_load(&load, exports, SHT_DYNSYM);
    if (!atomic_load(&binary_cache->abandoned))
        table_finish(binary->symbols);
    binary->is_stripped = !full;
    if (code && binary->kind == BINARY_USER)
        binary->plt_span = plt_span(code);
}

static void lock_names(struct binary *binary)
{
    pthread_mutex_lock(&binary->names_lock);
    if (!binary->symbols)
        load_symbols(binary);
}

static void unlock_names(struct binary *binary)
{
    pthread_mutex_unlock(&binary->names_lock);
}

static void load_early(void *binary)
{
    lock_names(binary);
    unlock_names(binary);
}

void binary_prefetch(struct binary *binary)
{
    /* A download that nobody asked for would hold up the exit. */
    const bool may_download = binary->binary_cache->debuginfod.enabled && !binary->files.symbols;
    if (!may_download && !atomic_exchange(&binary->queued, true))
        background_add(binary->binary_cache->background, load_early, binary);
}

static bool find_right(struct binary *binary, uint64_t address, struct symbol_match *match)
{
    if (address >= binary->plt_span.start && address < binary->plt_span.end) {
        if (!binary->plt)
            binary->plt = plt_read(binary->files.code, binary->symbols, binary->binary_cache->options.demangle);
        if (table_find(binary->plt, address, LOOKUP_RIGHT, match))
            return true;
    }
    return table_find(binary->symbols, address, LOOKUP_RIGHT, match);
}

static bool find_as_perf(struct binary *binary, uint64_t address, struct symbol_match *match)
{
    /* perf names no PLT entries in a file that has no other symbol. */
    if (!binary->has_guesses && binary->plt_span.end > 0 && table_count(binary->symbols) > 0)
        plt_add_guesses(binary->files.code, binary->symbols);
    binary->has_guesses = true;
    return table_find(binary->symbols, address, LOOKUP_AS_PERF, match);
}

bool binary_find(struct binary *binary, uint64_t address, enum lookup lookup, struct symbol_match *match)
{
    lock_names(binary);
    const bool found =
        lookup == LOOKUP_RIGHT ? find_right(binary, address, match) : find_as_perf(binary, address, match);
    unlock_names(binary);
    return found;
}

bool binary_address_of(struct binary *binary, const char *linkage_name, uint64_t *address)
{
    lock_names(binary);
    const bool found = table_address_of(binary->symbols, linkage_name, address);
    unlock_names(binary);
    return found;
}

bool binary_has_symbol_table(const struct binary *binary)
{
    return binary->files.symbols != NULL;
}

bool binary_is_stripped(struct binary *binary)
{
    lock_names(binary);
    const bool is_stripped = binary->is_stripped;
    unlock_names(binary);
    return is_stripped;
}
