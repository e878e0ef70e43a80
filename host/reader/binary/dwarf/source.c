#include "binary/dwarf/source.h"

#include <dwarf.h>

#include "binary/binary_cache_private.h"
#include "binary/binary_parts.h"
#include "binary/dwarf/shared_file.h"
#include "binary/dwarf/source_index.h"
#include "binary/search.h"
#include "util/os/files.h"

/* One thread's turn with a unit. Most turns find all that they need already read, and borrow no reader. */
struct turn {
    struct source_index *index;
    struct unit *unit;
    struct debug_reader *reader;
    /* Each has a NULL `addr` until it is found. */
    Dwarf_Die entry;
    Dwarf_Die full_entry;
};

static Dwarf_Die *unit_entry(struct turn *turn)
{
    if (!turn->reader) {
        turn->reader = debug_data_borrow(turn->index->data);
        if (!dwarf_offdie(turn->reader->dwarf, turn->unit->offset, &turn->entry))
            turn->entry.addr = NULL;
    }
    return turn->entry.addr ? &turn->entry : NULL;
}

static Dwarf_Die *full_unit_entry(void *context)
{
    struct turn *turn = context;
    char **failure = &turn->unit->split_failure;
    if (!turn->full_entry.addr && !*failure && unit_entry(turn))
        debug_data_full_unit(turn->index->data, turn->reader, &turn->entry, &turn->full_entry, failure);
    return turn->full_entry.addr && !*failure ? &turn->full_entry : NULL;
}

static void read_lines(struct turn *turn)
{
    struct unit *unit = turn->unit;
    const struct line_sections *sections = debug_data_lines(turn->index->data, &unit->lines_failure);
    Dwarf_Die *entry = unit_entry(turn);
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    unit->lines_were_read = true;
    /* Either may have been left out on purpose. */
    if (!sections || sections->lines.size == 0 || (entry && !dwarf_attr(entry, DW_AT_stmt_list, &attribute)))
        return;
    if (entry && dwarf_formudata(&attribute, &offset) == 0)
        unit->lines = line_table_read(sections, offset, dwarf_formstring(dwarf_attr(entry, DW_AT_comp_dir, &attribute)),
                                      turn->index->code_start);
    if (!unit->lines)
        unit->lines_failure = turn->index->damage;
}

static struct source_level level_of(const struct scope *scope, bool with_lines)
{
    return (struct source_level){.function = scope ? scope->name : "",
                                 .file = "",
                                 .function_line = scope && with_lines ? scope->place->declaration_line : 0};
}

static void place_at_row(struct source_level *level, struct line_table *lines, uint64_t address)
{
    const struct line_row *row = lines ? line_table_row(lines, address) : NULL;
    if (!row)
        return;
    level->file = line_table_path(lines, row->file);
    level->line = row->line;
    level->column = row->column;
    level->discriminator = row->discriminator;
}

static void place_at_call(struct source_level *level, struct line_table *lines, const struct scope_place *call)
{
    level->file = lines ? line_table_path(lines, call->call_file) : "";
    level->line = call->call_line;
    level->column = call->call_column;
    level->discriminator = call->call_discriminator;
}

static size_t look_up(struct turn *turn, uint64_t address, bool with_lines, struct source_level *levels,
                      const char **failure)
{
    struct unit *unit = turn->unit;
    bool is_damaged;
    const struct scope *scope =
        scopes_find(&unit->scopes, (struct unit_access){full_unit_entry, turn}, address, with_lines, &is_damaged);
    if (is_damaged && !*failure)
        *failure = unit->split_failure ?: turn->index->damage;
    levels[0] = level_of(scope, with_lines);
    if (with_lines) {
        if (!unit->lines_were_read)
            read_lines(turn);
        *failure = *failure ?: unit->lines_failure;
        place_at_row(&levels[0], unit->lines, address);
    }
    size_t count = 1;
    for (const struct scope *holder; scope && (holder = scope_parent(scope)); scope = holder) {
        /* Past the limit the outer calls are left out, but never the function that holds them all. */
        count = MIN(count + 1, MAX_INLINE_DEPTH);
        levels[count - 1] = level_of(holder, with_lines);
        if (with_lines)
            place_at_call(&levels[count - 1], unit->lines, scope->place);
    }
    return count;
}

static size_t find_levels(struct binary *binary, uint64_t link_address, bool with_lines, struct account *account,
                          struct source_level levels[static MAX_INLINE_DEPTH])
{
    /* Go's own table says all that its debug data does, once it has the lines on which functions start. */
    size_t count = binary->go.has_start_lines ? go_table_source(&binary->go, link_address, with_lines, levels) : 0;
    if (count)
        return count;
    const char *failure;
    struct source_index *index = source_index_of(binary);
    struct turn turn = {.index = index, .unit = source_index_find(index, link_address, &failure)};
    if (!atomic_load_explicit(&binary->source_is_open, memory_order_relaxed))
        atomic_store(&binary->source_is_open, true);
    if (turn.unit) {
        pthread_mutex_lock(&turn.unit->lock);
        count = look_up(&turn, link_address - index->displacement, with_lines, levels, &failure);
        pthread_mutex_unlock(&turn.unit->lock);
    }
    if (!turn.unit)
        count = go_table_source(&binary->go, link_address, with_lines, levels);
    if (turn.reader)
        debug_data_give_back(turn.index->data, turn.reader);
    if (failure && account && !binary_changed_file(binary, LOOK_QUICKLY))
        binary_report_failure(binary, account, GAP_BAD_SOURCE_DATA, failure);
    return count;
}

size_t source_lookup(struct binary *binary, uint64_t link_address, bool with_lines, struct account *account,
                     struct source_level levels[static MAX_INLINE_DEPTH])
{
    const size_t count = find_levels(binary, link_address, with_lines, account, levels);
    return count && binary_changed_file(binary, LOOK_BACK) ? 0 : count;
}

struct prefetch {
    struct binary *binary;
    bool with_lines;
    size_t count;
    uint64_t link_addresses[PREFETCH_BATCH];
};

static void name_early(struct binary *binary, uint64_t link_address)
{
    uint64_t offset;
    /* The table keeps the demangled name. */
    if (!symbols_need_download(binary) && elf_file_offset_of(binary_layout(binary), link_address, &offset))
        binary_find(binary, offset, &(struct symbol_match){0});
}

void source_look_ahead(struct binary *binary, uint64_t link_address, enum lookup_depth depth)
{
    struct source_level levels[MAX_INLINE_DEPTH];
    if (depth >= LOOK_UP_SYMBOLS)
        name_early(binary, link_address);
    if (depth >= LOOK_UP_INLINES && atomic_load(&binary->source_is_open))
        source_lookup(binary, link_address, depth == LOOK_UP_LINES, NULL, levels);
}

static void look_up_early(void *argument)
{
    AUTO_FREE struct prefetch *prefetch = argument;
    struct source_level levels[MAX_INLINE_DEPTH];
    for (size_t at = 0; at < prefetch->count && binary_is_wanted(prefetch->binary); at++) {
        name_early(prefetch->binary, prefetch->link_addresses[at]);
        source_lookup(prefetch->binary, prefetch->link_addresses[at], prefetch->with_lines, NULL, levels);
    }
    binary_end_job(prefetch->binary);
}

static bool source_needs_download(const struct binary *binary)
{
    return binary->binary_cache->debuginfod.enabled && !atomic_load(&binary->source_is_open) &&
           (!binary->files.debug || needs_shared_file(binary->files.debug));
}

void source_prefetch(struct binary *binary, const uint64_t *link_addresses, size_t count, bool with_lines)
{
    if (source_needs_download(binary))
        return;
    struct prefetch *prefetch = NEW(struct prefetch);
    *prefetch = (struct prefetch){binary, with_lines, count};
    memcpy(prefetch->link_addresses, link_addresses, count * sizeof *link_addresses);
    if (!binary_start_job(binary, look_up_early, prefetch))
        free(prefetch);
}

void source_join_prefetch(struct binary *binary)
{
    background_drain(binary->binary_cache->background);
}
