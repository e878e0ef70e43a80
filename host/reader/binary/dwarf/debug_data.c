#include "binary/dwarf/debug_data.h"

#include <dwarf.h>
#include <errno.h>
#include <unistd.h>

#include "binary/binary_parts.h"
#include "binary/dwarf/shared_file.h"
#include "util/os/files.h"
#include "util/os/mapping.h"

struct debug_data {
    struct binary *binary;
    const struct elf_file *file;
    struct dwarf_file *sections;
    /* The dwz file, or NULL. */
    struct elf_file *shared_file;
    struct dwarf_file *shared_sections;

    pthread_mutex_t lock;
    struct debug_reader *free_readers;
    /* libdw maps .dwo files by itself. They are mapped here too, so that a change to one is noticed. */
    struct strings split_paths;
    ARRAY(struct bytes) split_files;

    pthread_mutex_t lines_lock;
    bool lines_were_read;
    struct line_sections lines;
    char *lines_failure;
};

static void free_reader(struct debug_reader *reader)
{
    dwarf_end(reader->on_disk);
    dwarf_file_end(reader->dwarf);
    dwarf_file_end(reader->shared);
    free(reader);
}

static struct debug_reader *new_reader(const struct debug_data *data, char **failure)
{
    struct debug_reader *reader = NEW(struct debug_reader);
    reader->dwarf = dwarf_file_begin(data->sections, failure);
    if (reader->dwarf && data->shared_sections)
        reader->shared = dwarf_file_begin(data->shared_sections, failure);
    if (!reader->dwarf || (data->shared_sections && !reader->shared)) {
        free_reader(reader);
        return NULL;
    }
    if (reader->shared)
        dwarf_setalt(reader->dwarf, reader->shared);
    return reader;
}

struct debug_data *debug_data_find(struct binary *binary, char **failure)
{
    struct binary_cache *binary_cache = binary->binary_cache;
    const char *download_failure = NULL;
    const struct elf_file *file = binary->files.debug ?: binary_download(binary, &download_failure);
    *failure = download_failure ? must_copy(download_failure) : NULL;
    /* A kernel module's debug data means nothing until it is relocated. */
    if (!file || file->header.e_type == ET_REL || debug_section(file, "info").header.sh_size == 0)
        return NULL;
    struct debug_data *data = NEW(struct debug_data);
    data->binary = binary;
    data->file = file;
    pthread_mutex_init(&data->lock, NULL);
    pthread_mutex_init(&data->lines_lock, NULL);
    if (needs_shared_file(file))
        data->shared_file = find_shared_file(file, binary_cache->symfs, &binary_cache->debuginfod, failure);
    binary_watch(binary, data->shared_file ? data->shared_file->watch : NULL);
    return data;
}

struct cache_entry debug_data_cache_entry(const struct debug_data *data, const char *kind)
{
    return debug_cache_entry(data->binary->binary_cache, data->file, kind,
                             data->shared_file ? debug_cache_stamp(data->shared_file, 0) : 0);
}

bool debug_data_open(struct debug_data *data, struct early_work early, char **failure)
{
    if (data->shared_file)
        data->shared_sections = dwarf_file_open(data->binary, data->shared_file, DWARF_FOR_ENTRIES, failure);
    char *own_failure = NULL;
    data->sections = dwarf_file_new(data->binary, data->file);
    const enum dwarf_job job = data->shared_sections ? DWARF_FOR_ENTRIES_WITH_SHARED : DWARF_FOR_ENTRIES;
    struct debug_reader *reader =
        dwarf_file_read(data->sections, job, early, &own_failure) ? new_reader(data, &own_failure) : NULL;
    if (reader) {
        /* One that did early work knows the units already, so it stays first. */
        *(data->free_readers ? &data->free_readers->next_free : &data->free_readers) = reader;
        return true;
    }
    free(*failure);
    *failure = own_failure;
    return false;
}

bool debug_data_await_unit(const struct debug_data *data, uint64_t offset)
{
    return dwarf_file_await_unit(data->sections, offset);
}

size_t debug_data_entries_size(const struct debug_data *data)
{
    return dwarf_file_entries_size(data->sections);
}

struct cursor debug_data_aranges(const struct debug_data *data)
{
    const struct bytes aranges = dwarf_file_aranges(data->sections);
    return cursor_over(aranges.data, aranges.size, elf_file_is_swapped(data->file));
}

bool debug_data_load_unit(const struct debug_data *data, const Dwarf_Die *entry)
{
    return dwarf_file_load_unit(data->sections, entry) && dwarf_file_load_unit(data->shared_sections, entry);
}

bool debug_data_is_lost(const struct debug_data *data)
{
    return dwarf_file_is_lost(data->sections) || dwarf_file_is_lost(data->shared_sections);
}

bool debug_data_load_root(const struct debug_data *data, Dwarf_Die *root)
{
    return dwarf_file_load_root(data->sections, root);
}

const char *debug_data_string(const struct debug_data *data, Dwarf_Attribute *attribute)
{
    const char *string = dwarf_formstring(attribute);
    return dwarf_file_load_string(data->sections, string) && dwarf_file_load_string(data->shared_sections, string)
               ? string
               : NULL;
}

void debug_data_close(struct debug_data *data)
{
    if (!data)
        return;
    for (struct debug_reader *reader = data->free_readers, *next; reader; reader = next) {
        next = reader->next_free;
        free_reader(reader);
    }
    for (size_t at = 0; at < data->split_files.count; at++)
        unmap_file(&data->split_files.items[at]);
    free(data->split_files.items);
    strings_free(&data->split_paths);
    dwarf_file_close(data->sections);
    dwarf_file_close(data->shared_sections);
    elf_file_close(data->shared_file);
    pthread_mutex_destroy(&data->lock);
    pthread_mutex_destroy(&data->lines_lock);
    free(data->lines_failure);
    free(data);
}

const struct elf_file *debug_data_file(const struct debug_data *data)
{
    return data->file;
}

struct debug_reader *debug_data_borrow(struct debug_data *data)
{
    pthread_mutex_lock(&data->lock);
    struct debug_reader *reader = data->free_readers;
    if (reader)
        data->free_readers = reader->next_free;
    pthread_mutex_unlock(&data->lock);
    AUTO_FREE char *failure = NULL;
    /* It has been opened before, so only a file that has changed fails. libdw finds nothing in a NULL handle. */
    reader = reader ?: new_reader(data, &failure) ?: NEW(struct debug_reader);
    unchecked_allocations_begin();
    return reader;
}

void debug_data_give_back(struct debug_data *data, struct debug_reader *reader)
{
    unchecked_allocations_end();
    pthread_mutex_lock(&data->lock);
    reader->next_free = data->free_readers;
    data->free_readers = reader;
    pthread_mutex_unlock(&data->lock);
}

const struct line_sections *debug_data_lines(struct debug_data *data, const char **failure)
{
    pthread_mutex_lock(&data->lines_lock);
    if (!data->lines_were_read)
        dwarf_file_lines(data->sections, &data->lines, &data->lines_failure);
    data->lines_were_read = true;
    pthread_mutex_unlock(&data->lines_lock);
    *failure = data->lines_failure;
    return data->lines_failure ? NULL : &data->lines;
}

/* Looks at a path that libdw may open, and frees it. False if libdw must not: it would hang on a FIFO, and would take
 * any other failure for a missing file. */
static bool survey_split_file(struct debug_data *data, char *path, bool *exists, char **failure)
{
    pthread_mutex_lock(&data->lock);
    bool is_mapped = strings_find(&data->split_paths, path) != NO_ID;
    struct bytes image;
    if (!is_mapped && map_regular_file(path, &image)) {
        is_mapped = true;
        strings_intern(&data->split_paths, path);
        *ARRAY_PUSH(&data->split_files) = image;
        binary_watch(data->binary, watch_of(image));
    }
    if (!is_mapped && (errno == EINVAL || !means_no_file(errno)))
        *failure = explain_unreadable(path, errno);
    pthread_mutex_unlock(&data->lock);
    free(path);
    *exists |= is_mapped;
    return !*failure;
}

static Dwarf *open_on_disk(const struct debug_data *data)
{
    const int descriptor = open_regular_file(data->file->path);
    struct stat status;
    if (descriptor < 0)
        return NULL;
    const bool is_same = fstat(descriptor, &status) == 0 && status.st_dev == data->file->status.st_dev &&
                         status.st_ino == data->file->status.st_ino;
    Dwarf *dwarf = is_same ? dwarf_begin(descriptor, DWARF_C_READ) : NULL;
    if (dwarf)
        elf_cntl(dwarf_getelf(dwarf), ELF_C_FDDONE);
    close(descriptor);
    return dwarf;
}

static bool find_split_unit(Dwarf_Die *skeleton, Dwarf_Die *split)
{
    return dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL) == 0 && split->addr;
}

bool debug_data_full_unit(struct debug_data *data, struct debug_reader *reader, Dwarf_Die *unit, Dwarf_Die *full,
                          char **failure)
{
    Dwarf_Attribute attribute;
    const char *name = debug_data_string(data, dwarf_attr(unit, DW_AT_dwo_name, &attribute))
                           ?: debug_data_string(data, dwarf_attr(unit, DW_AT_GNU_dwo_name, &attribute));
    *full = *unit;
    if (!name)
        return true;
    const char *built_in = debug_data_string(data, dwarf_attr(unit, DW_AT_comp_dir, &attribute)) ?: ".";
    AUTO_FREE char *real_path = realpath(data->file->path, NULL) ?: must_copy(data->file->path);
    AUTO_FREE char *folder = folder_name(real_path);
    AUTO_FREE char *as_built = name[0] == '/' ? must_copy(name) : must_format("%s/%s", built_in, name);
    const bool is_absolute = as_built[0] == '/';
    bool is_as_built = false;
    bool is_beside = false;
    if (!survey_split_file(data, is_absolute ? must_copy(as_built) : must_format("%s/%s", folder, as_built),
                           is_absolute ? &is_as_built : &is_beside, failure) ||
        !survey_split_file(data, must_format("%s/%s", folder, name), &is_beside, failure) ||
        !survey_split_file(data, must_format("%s.dwp", real_path), &is_beside, failure))
        return false;
    if (is_as_built && find_split_unit(unit, full))
        return true;
    if (is_beside && !reader->on_disk)
        reader->on_disk = open_on_disk(data);
    Dwarf_Die skeleton;
    if (is_beside && dwarf_offdie(reader->on_disk, dwarf_dieoffset(unit), &skeleton) &&
        find_split_unit(&skeleton, full))
        return true;
    /* One line stands for all the units, which may be thousands. */
    *failure = must_format("its .dwo files were not all found, or are of another build.\nPut them where they were "
                           "built, or beside %s; a .dwp file needs elfutils 0.191.",
                           data->file->path);
    return false;
}
