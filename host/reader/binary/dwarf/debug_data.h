/* A binary's DWARF entries, with those in its dwz file and its .dwo files. Any thread may call these. */
#ifndef PERFHOST_BINARY_DWARF_DEBUG_DATA_H
#define PERFHOST_BINARY_DWARF_DEBUG_DATA_H

#include "binary/dwarf/debug_cache.h"
#include "binary/dwarf/dwarf_file.h"

struct debug_data;

/* libdw is not thread-safe, so each thread borrows handles of its own. Strings from them last as long as the data. */
struct debug_reader {
    Dwarf *dwarf;
    Dwarf *shared;
    /* The file opened by its path, beside which libdw can then seek .dwo and .dwp files. */
    Dwarf *on_disk;
    struct debug_reader *next_free;
};

/* A failure is its cause and its cure. `*failure` lasts as long as the data where it is const; else the caller frees
 * it. */

/* Finds the files, and reads none of their debug data. NULL when the binary has none, or on failure. If only its dwz
 * file is lost, there is a failure and data. */
struct debug_data *debug_data_find(struct binary *binary, char **failure);
void debug_data_close(struct debug_data *data);
const struct elf_file *debug_data_file(const struct debug_data *data);
/* The entry for what is learned from these files as they are now. */
struct cache_entry debug_data_cache_entry(const struct debug_data *data, const char *kind);

/* Call it once, before any of the rest. False on failure, but one of the dwz file alone does not count. */
bool debug_data_open(struct debug_data *data, struct early_work early, char **failure);
/* As dwarf_file_await_unit. */
bool debug_data_await_unit(const struct debug_data *data, uint64_t offset);

size_t debug_data_entries_size(const struct debug_data *data);
struct cursor debug_data_aranges(const struct debug_data *data);

/* Call one before libdw reads an entry. They are false if it cannot be had. The second is for a unit's first entry. */
bool debug_data_load_unit(const struct debug_data *data, const Dwarf_Die *entry);
bool debug_data_load_root(const struct debug_data *data, Dwarf_Die *root);
/* Whether a load has failed. libdw then took what was missing for absent, so its answers mean nothing. */
bool debug_data_is_lost(const struct debug_data *data);
/* In place of dwarf_formstring. */
const char *debug_data_string(const struct debug_data *data, Dwarf_Attribute *attribute);

struct debug_reader *debug_data_borrow(struct debug_data *data);
void debug_data_give_back(struct debug_data *data, struct debug_reader *reader);

/* The entry that holds a unit's functions: for split data that of its .dwo file, else its own. */
bool debug_data_full_unit(struct debug_data *data, struct debug_reader *reader, Dwarf_Die *unit, Dwarf_Die *full,
                          char **failure);
/* NULL on failure. */
const struct line_sections *debug_data_lines(struct debug_data *data, const char **failure);

#endif
