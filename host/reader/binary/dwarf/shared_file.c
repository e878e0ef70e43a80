#include "binary/dwarf/shared_file.h"

#include <errno.h>

#include "binary/search.h"
#include "util/leb128.h"
#include "util/os/files.h"

struct shared_link {
    /* NULL if there is no link. */
    const char *path;
    struct build_id id;
    /* The link is the shared file's own, and tells its id. */
    bool is_own;
};

/* DWARF 5 has .debug_sup for what .gnu_debugaltlink did before. */
static struct shared_link link_in(const struct elf_file *file)
{
    const struct section standard = elf_file_section(file, ".debug_sup");
    const struct section section = standard.index ? standard : elf_file_section(file, ".gnu_debugaltlink");
    const struct bytes contents = elf_file_contents(file, &section);
    struct cursor in = cursor_over(contents.data, contents.size, false);
    struct shared_link link = {0};
    if (!section.index)
        return link;
    if (standard.index) {
        cursor_u16(&in);
        link.is_own = cursor_u8(&in);
    }
    link.path = cursor_string(&in);
    const uint64_t id_size = standard.index ? cursor_uleb128(&in) : in.left;
    link.id.size = (uint8_t)MIN(id_size, (uint64_t)BUILD_ID_CAPACITY);
    cursor_copy(&in, link.id.bytes, link.id.size);
    return link;
}

bool needs_shared_file(const struct elf_file *file)
{
    const struct shared_link link = link_in(file);
    return link.path && !link.is_own;
}

/* It frees `path`. */
static struct elf_file *open_if_it_fits(char *path, const struct build_id *id, char **failure)
{
    struct elf_file *file = elf_file_open(path);
    if (!file && !*failure && !means_no_file(errno))
        *failure = explain_unreadable(path, errno);
    free(path);
    const struct shared_link own = file ? link_in(file) : (struct shared_link){0};
    if (file && id->size > 0 && build_id_equal(own.is_own ? &own.id : &file->build_id, id))
        return file;
    elf_file_close(file);
    return NULL;
}

struct elf_file *find_shared_file(const struct elf_file *file, const char *symfs, struct debuginfod *servers,
                                  char **failure)
{
    const struct shared_link link = link_in(file);
    const struct build_id_text id = build_id_text(&link.id);
    AUTO_FREE char *real_path = realpath(file->path, NULL);
    AUTO_FREE char *folder = folder_name(real_path ? real_path : file->path);
    /* A debug file under another root, as in a container, has its shared file under that root. */
    const char *below_root = strstr(file->path, DEBUG_FOLDER "/");
    AUTO_FREE char *root =
        below_root ? must_format("%.*s", (int)(below_root - file->path), file->path) : must_copy(symfs);
    AUTO_FREE char *cause = NULL;
    struct elf_file *shared =
        // NOLINTNEXTLINE(clang-analyzer-core.*): a file has a path.
        open_if_it_fits(link.path[0] == '/' ? must_format("%s%s", root, link.path)
                                            : must_format("%s/%s", folder, link.path),
                        &link.id, &cause)
            ?: open_if_it_fits(must_format("%s" DEBUG_FOLDER "/.build-id/%.2s/%s.debug", root, id.digits, id.digits + 2),
                               &link.id, &cause)
            ?: open_if_it_fits(must_format("%s/%s", folder, base_name(link.path)), &link.id, &cause);
    if (!shared && *root && link.path[0] == '/')
        shared = open_if_it_fits(must_copy(link.path), &link.id, &cause);
    if (shared)
        return shared;
    shared = debuginfod_fetch(servers, &(struct fetch){link.id, FETCH_DEBUG_FILE, link.path}, failure);
    if (!shared && !*failure)
        *failure = cause ? must_copy(cause)
                         : must_format("its dwz file %s (build id %s) was not found.\nPut it beside %s, or set "
                                       "DEBUGINFOD_URLS.",
                                       link.path, id.digits, file->path);
    return shared;
}
