#include "binary/dwarf/source.h"

#include <dwarf.h>

#include "binary/binary_cache_private.h"
#include "binary/binary_parts.h"
#include "binary/dwarf/prefetch.h"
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
        size_t header_size;
        if (dwarf_nextcu(turn->reader->dwarf, turn->unit->offset, &(Dwarf_Off){0}, &header_size, NULL, NULL, NULL) !=
                0 ||
            !dwarf_offdie(turn->reader->dwarf, turn->unit->offset + header_size, &turn->entry) ||
            dwarf_cuoffset(&turn->entry) != header_size || !debug_data_load_unit(turn->index->data, &turn->entry))
            turn->entry.addr = NULL;
    }
    return turn->entry.addr ? &turn->entry : NULL;
}

static Dwarf_Die *full_unit_entry(void *context)
{
    struct turn *turn = context;
    char **failure = &turn->unit->split_failure;
    if (!turn->full_entry.addr && !*failure && unit_entry(turn)) {
        debug_data_full_unit(turn->index->data, turn->reader, &turn->entry, &turn->full_entry, failure);
        turn->unit->is_split = turn->full_entry.addr != turn->entry.addr;
    }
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
        unit->lines = line_table_read(
            sections, offset, debug_data_string(turn->index->data, dwarf_attr(entry, DW_AT_comp_dir, &attribute)),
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

static void end_turn(const struct turn *turn)
{
    if (turn->reader)
        debug_data_give_back(turn->index->data, turn->reader);
}

void source_prepare(struct source_index *index, uint64_t address)
{
    struct turn turn = {index, source_index_find_listed(index, address)};
    scopes_prepare(&turn.unit->scopes, (struct unit_access){full_unit_entry, &turn}, address);
    end_turn(&turn);
}

/* Asks the debug data itself. Returns why the answer may be missing or partial, or NULL. */
static const char *read_answer(struct source_index *index, uint64_t address, struct answer *answer)
{
    const char *failure;
    struct turn turn = {.index = index, .unit = source_index_find(index, address, &failure)};
    answer->may_be_saved = true;
    if (turn.unit) {
        pthread_mutex_lock(&turn.unit->lock);
        answer->count = look_up(&turn, address, answer->has_lines, answer->levels, &failure);
        answer->may_be_saved = !turn.unit->is_split;
        pthread_mutex_unlock(&turn.unit->lock);
    }
    end_turn(&turn);
    if (!failure && debug_data_is_lost(index->data))
        failure = index->damage;
    if (!failure)
        answers_add(index->answers, address, answer);
    return failure;
}

/* Go's own table says all that its debug data does, once it has the lines on which functions start. */
static size_t ask_go_first(struct binary *binary, uint64_t link_address, bool with_lines, struct source_level *levels)
{
    return binary->go.has_start_lines ? go_table_source(&binary->go, link_address, with_lines, levels) : 0;
}

bool source_is_absent(struct binary *binary)
{
    return !binary->go.function_count && !source_index_of(binary)->data;
}

bool source_is_known(struct binary *binary, uint64_t link_address, bool with_lines)
{
    struct source_level levels[MAX_INLINE_DEPTH];
    if (ask_go_first(binary, link_address, false, levels))
        return true;
    struct source_index *index = source_index_of(binary);
    return !index->data || (index->answers && answers_find(index->answers, link_address - index->displacement,
                                                           &(struct answer){.has_lines = with_lines}));
}

static size_t find_levels(struct binary *binary, uint64_t link_address, bool with_lines, struct account *account,
                          struct source_level levels[static MAX_INLINE_DEPTH])
{
    struct answer answer = {with_lines, .count = ask_go_first(binary, link_address, with_lines, levels), levels};
    if (answer.count)
        return answer.count;
    struct source_index *index = source_index_of(binary);
    const uint64_t address = link_address - index->displacement;
    const char *failure = index->failure;
    if (index->data && !(index->answers && answers_find(index->answers, address, &answer))) {
        /* Workers that look ahead have no account. */
        if (account)
            source_join_prefetch(binary);
        failure = read_answer(index, address, &answer);
    }
    if (failure && account && !binary_changed_file(binary, LOOK_QUICKLY))
        binary_report_failure(binary, account, GAP_BAD_SOURCE_DATA, failure);
    return answer.count ?: go_table_source(&binary->go, link_address, with_lines, levels);
}

size_t source_lookup(struct binary *binary, uint64_t link_address, bool with_lines, struct account *account,
                     struct source_level levels[static MAX_INLINE_DEPTH])
{
    const size_t count = find_levels(binary, link_address, with_lines, account, levels);
    return count && binary_changed_file(binary, LOOK_BACK) ? 0 : count;
}

bool source_md5(struct binary *binary, uint64_t link_address, const char *file, uint8_t md5[static MD5_SIZE])
{
    struct source_index *index = source_index_of(binary);
    const char *failure;
    struct turn turn = {index,
                        index->data ? source_index_find(index, link_address - index->displacement, &failure) : NULL};
    if (!turn.unit)
        return false;
    pthread_mutex_lock(&turn.unit->lock);
    /* The answer that named the file may be from an earlier run, and the table makes a path only when asked. */
    struct source_level levels[MAX_INLINE_DEPTH];
    look_up(&turn, link_address - index->displacement, true, levels, &failure);
    const uint8_t *found = turn.unit->lines ? line_table_md5(turn.unit->lines, file) : NULL;
    pthread_mutex_unlock(&turn.unit->lock);
    end_turn(&turn);
    if (found)
        memcpy(md5, found, MD5_SIZE);
    return found;
}
