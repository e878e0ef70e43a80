/* Looks for a module's ELF file and its debug file, in the places where people keep them. */
#ifndef PERFHOST_BINARY_SEARCH_H
#define PERFHOST_BINARY_SEARCH_H

#include "binary/binary_cache_private.h"
#include "gaps/account.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define DAMAGE_CURE "\nInstall or build the file again."

/* Each may be NULL, and they may be the same. Zero is nothing found. */
struct found_files {
    struct elf_file *code;
    /* It has .symtab. */
    struct elf_file *symbols;
    /* It has .debug_info. */
    struct elf_file *debug;
};

/* The file whose segments count, or NULL when nothing was found. */
static inline struct elf_file *found_layout(const struct found_files *files)
{
    return files->code ? files->code : files->symbols ? files->symbols : files->debug;
}

void found_files_close(struct found_files *files);

struct search {
    struct binary_cache *binary_cache;
    /* It gets each file that may be there but cannot be read, and the failures of servers. */
    struct account *account;
    /* What the files must have, if its size is not 0. Otherwise the first file that is found sets it. */
    struct build_id build_id;
    bool may_be_packed;
    /* Where the recording mapped code from the file, which picks a library from a zip file. */
    uint64_t code_offset;
    /* If set, it says whether a file has its code where the recording has it. */
    bool (*fits_mapping)(void *context, const struct elf_file *file);
    void *context;
    struct found_files found;
    /* Why the first path was of no use, or NULL. */
    char *failure;
    /* Whether the failure is instead that of a file with the right build id and another layout. */
    bool met_other_layout;
};

/* Offers a file, which may be NULL. The search takes it over. */
void search_offer(struct search *search, struct elf_file *file);
/* Tries a path at which the file itself should be, unless it has been found. */
void search_at(struct search *search, const char *folder, const char *path);
/* Tries the places that go by build id, and those for the debug file of `path`, under a root folder. */
void search_elsewhere(struct search *search, const char *root, const char *path);
/* Asks debuginfod for what has not been found. `path` names the file in messages. */
void search_servers(struct search *search, const char *path);
void search_servers_for_debug_file(struct search *search, const char *path);

/* Why a file of the same build does not describe `code`, and the cure. The caller frees it. */
char *explain_other_code(const struct elf_file *code, const struct elf_file *file);
/* Whether an errno from opening a file says that none is there, rather than that opening it failed. */
bool means_no_file(int cause);
/* The cause and the cure. The caller frees it. */
char *explain_unreadable(const char *path, int cause);
/* Reports `gap` with a failure, whose last line is the cure. */
void report_failure(struct account *account, struct gap gap, const char *failure);

/* A file in the build-id cache's entry for an id, or NULL if there is no cache. The caller frees it. */
char *build_id_cache_path(const struct binary_cache *binary_cache, const struct build_id *id, const char *name);

#endif
