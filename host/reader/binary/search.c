#include "binary/search.h"

#include <errno.h>
#include <libdeflate.h>
#include <unistd.h>

#include "util/error.h"
#include "util/os/files.h"

void found_files_close(struct found_files *files)
{
    if (files->debug != files->code && files->debug != files->symbols)
        elf_file_close(files->debug);
    if (files->symbols != files->code)
        elf_file_close(files->symbols);
    elf_file_close(files->code);
    *files = (struct found_files){0};
}

static bool is_complete(const struct search *search)
{
    return search->found.code && search->found.symbols && search->found.debug;
}

static bool fits(const struct search *search, const struct elf_file *file)
{
    return search->build_id.size == 0 || build_id_equal(&search->build_id, &file->build_id);
}

static bool has_symbols(const struct elf_file *file)
{
    return elf_file_section_of_type(file, SHT_SYMTAB).index;
}

static bool adds_something(const struct found_files *found, const struct elf_file *file)
{
    return (!found->code && file->has_code) || (!found->symbols && has_symbols(file)) ||
           (!found->debug && debug_section(file, "info").index);
}

char *explain_other_code(const struct elf_file *code, const struct elf_file *file)
{
    return must_format("%s is of the same build as %s, but the code of one was rewritten after the link.\nMake the "
                       "debug file from the program as it runs.",
                       file->path, code->path);
}

static bool describes(const struct search *search, const struct elf_file *code, const struct elf_file *file)
{
    if (elf_file_has_same_code(code, file))
        return true;
    AUTO_FREE char *failure = explain_other_code(code, file);
    if (search->account)
        report_failure(search->account, (struct gap){GAP_BAD_CANDIDATE, .subject = file->path}, failure);
    return false;
}

/* One build id does not mean one layout. The file that gives the segments must fit the recording, and the others must
 * fit that file. */
static bool has_fitting_layout(struct search *search, const struct elf_file *file)
{
    const struct elf_file *layout = found_layout(&search->found);
    if (search->found.code)
        return describes(search, layout, file);
    if (search->fits_mapping && !search->fits_mapping(search->context, file)) {
        if (!search->met_other_layout) {
            free(search->failure);
            search->failure = must_format("%s has its code in another place than the file that ran, so one of them was "
                                          "changed after the link, as by patchelf",
                                          file->path);
        }
        search->met_other_layout = true;
        return false;
    }
    if (!layout || !file->has_code)
        return !layout || describes(search, layout, file);
    if (!describes(search, file, layout))
        found_files_close(&search->found);
    return true;
}

void search_offer(struct search *search, struct elf_file *file)
{
    struct found_files *found = &search->found;
    if (file && fits(search, file) && (!adds_something(found, file) || has_fitting_layout(search, file))) {
        search->build_id = file->build_id;
        if (!found->code && file->has_code)
            found->code = file;
        if (!found->symbols && has_symbols(file))
            found->symbols = file;
        if (!found->debug && debug_section(file, "info").index)
            found->debug = file;
    }
    if (file != found->code && file != found->symbols && file != found->debug)
        elf_file_close(file);
}

bool means_no_file(int cause)
{
    /* ESRCH is for the root of a process that has ended. */
    return cause == ENOENT || cause == ENOTDIR || cause == ELOOP || cause == ENAMETOOLONG || cause == ESRCH ||
           cause == EINVAL || cause == ENOEXEC;
}

char *explain_unreadable(const char *path, int cause)
{
    if (cause == EINVAL || cause == ENOEXEC)
        return must_format("%s is not %s file." DAMAGE_CURE, path, cause == EINVAL ? "a regular" : "an ELF");
    const char *cure = cause == EMFILE                     ? "Raise the limit on open files (ulimit -n)."
                       : cause == ENOMEM                   ? "Raise the limit on memory (ulimit -v, vm.max_map_count)."
                       : cause == EACCES || cause == EPERM ? "Run as a user who may read it."
                                                           : "Run again.";
    return must_format("%s cannot be read (%s).\n%s", path, strerror(cause), cure);
}

void report_failure(struct account *account, struct gap gap, const char *failure)
{
    AUTO_FREE char *cause = must_copy(failure);
    char *line_break = strrchr(cause, '\n');
    if (line_break) {
        *line_break = '\0';
        gap.place = line_break + 1;
    }
    gap.detail = cause;
    account_report(account, &gap);
}

static bool is_forbidden(int cause)
{
    return cause == EACCES || cause == EPERM;
}

/* Many of the paths that are tried are guesses, and may lead to another user's folder or to any kind of file. But a
 * file that has a debug file's name is one. It keeps errno. */
static struct elf_file *open_candidate(const struct search *search, const char *path, bool is_debug_file)
{
    struct elf_file *file =
        search->may_be_packed ? elf_file_open_packed(path) : elf_file_open_mapped(path, search->code_offset);
    const int cause = errno;
    if (file && file->is_cut_short && (file->build_id.size == 0 || fits(search, file)))
        account_report(search->account, &(struct gap){GAP_CUT_CANDIDATE, .subject = path});
    if (file)
        return file;
    const bool is_lost = cause == ENOEXEC      ? is_debug_file
                         : is_forbidden(cause) ? is_debug_file && access(path, F_OK) == 0
                                               : !means_no_file(cause);
    if (is_lost) {
        AUTO_FREE char *failure = explain_unreadable(path, cause);
        report_failure(search->account, (struct gap){GAP_BAD_CANDIDATE, .subject = path}, failure);
    }
    errno = cause;
    return NULL;
}

static char *explain_failure(const struct search *search, const char *path, const struct elf_file *file, int cause)
{
    if (file)
        return must_format("%s is another build (build id %s, not %s)", path,
                           file->build_id.size ? build_id_text(&file->build_id).digits : "none",
                           build_id_text(&search->build_id).digits);
    switch (cause) {
    case ENOENT:
    case ENOTDIR:
        return must_format("%s was not found", path);
    case EINVAL:
        return must_format("%s is not a regular file", path);
    case ENOEXEC:
        return must_format("%s is not an ELF file", path);
    default:
        return must_format("%s cannot be read (%s)", path, strerror(cause));
    }
}

void search_at(struct search *search, const char *folder, const char *path)
{
    if (search->found.code)
        return;
    AUTO_FREE char *whole = must_format("%s%s", folder, path);
    struct elf_file *file = open_candidate(search, whole, false);
    if (!search->failure && (!file || !fits(search, file)))
        search->failure = explain_failure(search, whole, file, errno);
    search_offer(search, file);
}

/* It frees `path`, which may be NULL. */
static void try_by_id(struct search *search, char *path)
{
    if (path && !is_complete(search))
        search_offer(search, open_candidate(search, path, ends_with(path, "debug")));
    free(path);
}

char *build_id_cache_path(const struct binary_cache *binary_cache, const struct build_id *id, const char *name)
{
    const struct build_id_text text = build_id_text(id);
    if (!binary_cache->build_id_folder || id->size < 2)
        return NULL;
    return must_format("%s/.build-id/%.2s/%s%s%s", binary_cache->build_id_folder, text.digits, text.digits + 2,
                       *name ? "/" : "", name);
}

/* .gnu_debuglink holds a file's name, and after it that file's checksum. */
static void follow_debuglink(struct search *search, const char *root, const char *folder)
{
    const struct elf_file *code = search->found.code;
    const struct section section = elf_file_section(code, ".gnu_debuglink");
    const struct bytes link = elf_file_contents(code, &section);
    struct cursor in = cursor_over(link.data, link.size, elf_file_is_swapped(code));
    const char *name = cursor_string(&in);
    cursor_bytes(&in, -(strlen(name) + 1) % sizeof(uint32_t));
    const uint32_t checksum = cursor_u32(&in);
    static const char *const around[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_FOLDER, ""}};
    for (size_t at = 0; at < LENGTH_OF(around) && !in.overran && !is_complete(search); at++) {
        AUTO_FREE char *path = must_format("%s%s%s%s/%s", root, around[at][0], folder, around[at][1], name);
        struct elf_file *file = open_candidate(search, path, true);
        if (file && search->build_id.size == 0 && libdeflate_crc32(0, file->image.data, file->image.size) != checksum)
            elf_file_close(file);
        else
            search_offer(search, file);
    }
}

static void try_build_id_cache(struct search *search)
{
    /* In the oldest layout, the entry is the file. */
    static const char *const names[] = {"elf", "vdso", "debug", ""};
    for (size_t at = 0; at < LENGTH_OF(names); at++)
        try_by_id(search, build_id_cache_path(search->binary_cache, &search->build_id, names[at]));
}

void search_elsewhere(struct search *search, const char *root, const char *path)
{
    AUTO_FREE char *folder = folder_name(path);
    const bool has_path = path[0] == '/';
    if (search->build_id.size > 0)
        try_build_id_cache(search);
    if (search->found.code && has_path)
        follow_debuglink(search, root, folder);
    /* From here on, only a build id could tell whether a file is the right one. */
    if (search->build_id.size == 0)
        return;
    const struct build_id_text id = build_id_text(&search->build_id);
    try_by_id(search, must_format("%s" DEBUG_FOLDER "/.build-id/%.2s/%s.debug", root, id.digits, id.digits + 2));
    if (!has_path)
        return;
    try_by_id(search, must_format("%s" DEBUG_FOLDER "%s.debug", root, path));
    try_by_id(search, must_format("%s" DEBUG_FOLDER "%s", root, path));
    try_by_id(search, must_format("%s%s/.debug/%s", root, folder, base_name(path)));
    /* Some packages still file the debug data of /usr/lib under /lib. */
    if (starts_with(path, "/usr/lib/"))
        try_by_id(search, must_format("%s" DEBUG_FOLDER "%s", root, path + strlen("/usr")));
}

static void ask_servers(struct search *search, enum fetched_file which, const char *path)
{
    AUTO_FREE char *label = must_format("%s%s", which == FETCH_DEBUG_FILE ? "the debug file of " : "", path);
    AUTO_FREE char *failure = NULL;
    search_offer(search, debuginfod_fetch(&search->binary_cache->debuginfod,
                                          &(struct fetch){search->build_id, which, label}, &failure));
    if (failure)
        report_failure(search->account, (struct gap){GAP_BAD_CANDIDATE}, failure);
}

void search_servers_for_debug_file(struct search *search, const char *path)
{
    if (!found_layout(&search->found))
        ask_servers(search, FETCH_DEBUG_FILE, path);
}

void search_servers(struct search *search, const char *path)
{
    if (!search->found.code)
        ask_servers(search, FETCH_EXECUTABLE, path);
    search_servers_for_debug_file(search, path);
}
