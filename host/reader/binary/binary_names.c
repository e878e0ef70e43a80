/* A binary's symbols: which tables they come from, and looking them up. */
#include "binary/binary_parts.h"
#include "util/os/files.h"
#include "util/unpack.h"

void binary_names_free(struct binary_names *names)
{
    table_free(names->plt);
    table_free(names->symbols);
    elf_file_close(names->embedded);
    free(names->failure);
    pthread_mutex_destroy(&names->lock);
}

static void fail(struct binary_names *names, char *failure)
{
    free(names->failure);
    names->failure = failure;
}

static const struct elf_file *if_it_has_symbols(const struct elf_file *file)
{
    return file && elf_file_section_of_type(file, SHT_SYMTAB).index ? file : NULL;
}

/* .gnu_debugdata is a compressed ELF file that has the functions which .dynsym lacks. */
static const struct elf_file *embedded_symbols(struct binary_names *names, const struct elf_file *code)
{
    const struct section section = elf_file_section(code, ".gnu_debugdata");
    if (!section.index)
        return NULL;
    size_t size = 0;
    void *memory = unpack(elf_file_contents(code, &section), &size);
    names->embedded = elf_file_in_memory(code->path, memory, size);
    if (!names->embedded)
        fail(names, must_format(".gnu_debugdata is damaged, or unpacks to more than %d MB.\nInstall the debug symbols.",
                                MAX_UNPACKED_SIZE >> 20));
    return if_it_has_symbols(names->embedded);
}

static void load_table(struct binary *binary, const struct elf_file *file, uint32_t type)
{
    const struct symbol_load load = {binary->names.symbols, binary->kind, binary_layout(binary),
                                     &binary->binary_cache->abandoned};
    if (file && !elf_symbols_load(&load, file, type))
        fail(&binary->names, must_format("a symbol table of %s is damaged." DAMAGE_CURE, file->path));
}

static void load_symbols(struct binary *binary)
{
    const struct binary_cache *binary_cache = binary->binary_cache;
    struct binary_names *names = &binary->names;
    const struct elf_file *code = binary->files.code;
    const char *failure = NULL;
    const struct elf_file *full = binary->files.symbols ?: if_it_has_symbols(binary_download(binary, &failure));
    names->failure = failure ? must_copy(failure) : NULL;
    /* A full table has the exports too. */
    const struct elf_file *exports = full ? full : code;
    if (!full && code)
        full = embedded_symbols(names, code);

    /* perf leaves the kernel's names as they are. */
    names->symbols = table_new(binary_cache->options.demangle && binary->kind == BINARY_USER);
    load_table(binary, full, SHT_SYMTAB);
    if (binary->kind == BINARY_USER) {
        load_table(binary, exports, SHT_DYNSYM);
        table_expect_folding(names->symbols, folder_of(code, full));
    }
    if (!full && code && binary->go.function_count && !go_table_load(&binary->go, code, names->symbols))
        fail(names, must_format("the .gopclntab of %s is damaged." DAMAGE_CURE, code->path));
    if (!atomic_load(&binary_cache->abandoned))
        table_finish(names->symbols);
    names->is_stripped = !full && !binary->go.function_count;
    if (code && binary->kind == BINARY_USER)
        names->plt_span = plt_span(code);
}

static struct binary_names *lock_names(struct binary *binary)
{
    pthread_mutex_lock(&binary->names.lock);
    if (!binary->names.symbols)
        load_symbols(binary);
    return &binary->names;
}

static void unlock_names(struct binary_names *names)
{
    pthread_mutex_unlock(&names->lock);
}

static void load_early(void *argument)
{
    struct binary *binary = argument;
    if (binary_is_wanted(binary))
        unlock_names(lock_names(binary));
    binary_end_job(binary);
}

void binary_prefetch(struct binary *binary)
{
    if (!symbols_need_download(binary) && !atomic_exchange(&binary->names.queued, true))
        binary_start_job(binary, load_early, binary);
}

bool binary_find(struct binary *binary, uint64_t address, struct symbol_match *match)
{
    struct binary_names *names = lock_names(binary);
    const bool may_be_in_plt = address >= names->plt_span.start && address < names->plt_span.end;
    if (may_be_in_plt && !names->plt)
        names->plt = plt_read(binary->files.code, names->symbols, binary->binary_cache->options.demangle);
    const bool found =
        (may_be_in_plt && table_find(names->plt, address, match)) || table_find(names->symbols, address, match);
    if (found && match->start < names->plt_span.end && match->start + match->length > names->plt_span.start)
        match->is_alone = false;
    unlock_names(names);
    return found;
}

bool binary_address_of(struct binary *binary, const char *linkage_name, uint64_t *address)
{
    struct binary_names *names = lock_names(binary);
    const bool found = table_address_of(names->symbols, linkage_name, address);
    unlock_names(names);
    return found;
}

void binary_each_function(struct binary *binary, void (*visit)(void *context, const struct symbol_match *match),
                          void *context)
{
    struct binary_names *names = lock_names(binary);
    table_each_function(names->symbols, visit, context);
    unlock_names(names);
}

bool binary_has_symbol_table(const struct binary *binary)
{
    return binary->files.symbols != NULL;
}

bool binary_is_stripped(struct binary *binary)
{
    struct binary_names *names = lock_names(binary);
    const bool is_stripped = names->is_stripped;
    unlock_names(names);
    return is_stripped;
}

bool binary_report_failures(struct binary *binary, struct account *account)
{
    struct binary_names *names = lock_names(binary);
    const char *failure = names->failure;
    unlock_names(names);
    const bool explains_names = failure && binary_report_failure(binary, account, GAP_BAD_SYMBOLS, failure);
    binary_lock(binary);
    if (binary->unwinding.failure)
        binary_report_failure(binary, account, GAP_BAD_UNWIND_DATA, binary->unwinding.failure);
    binary_unlock(binary);
    return explains_names;
}
