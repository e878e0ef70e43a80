#include "symbols/kernel/kallsyms.h"

#include <elf.h>

#include "util/sort.h"
#include "util/text.h"

/* Change it with the layout of the block. Releases that differ in it replace each other's cache on every run. */
#define BLOCK_VERSION 0x70686b73796d7301ULL

enum { PERF_PAGE_SIZE = 4096 };

static const char *const landmark_names[] = {"_text", "_stext", "_etext", "_edata"};

struct entry {
    uint64_t start;
    uint32_t length;
    /* An offset in the text that follows the entries: a type letter, the name, a NUL, the module and a NUL. */
    uint32_t label;
};

/* The text ends with it. The NULs end the strings of a label at any offset, should a saved block be damaged. */
struct trailer {
    /* Of all that comes before it. */
    uint8_t checksum[sizeof(uint64_t)];
    char nuls[3];
};

struct kallsyms {
    uint64_t version;
    uint64_t stamp;
    uint64_t landmarks[LENGTH_OF(landmark_names)];
    uint32_t count;
    uint32_t text_size;
    struct entry entries[];
};

struct parser {
    /* Addresses and their labels. */
    ARRAY(struct keyed) lines;
    ARRAY(char) labels;
    uint64_t landmarks[LENGTH_OF(landmark_names)];
};

static void put_string(struct parser *parser, struct cursor string)
{
    const size_t length = string.left ? strnlen((const char *)string.at, string.left) : 0;
    ARRAY_RESERVE(&parser->labels, parser->labels.count + length + 1);
    cursor_copy(&string, parser->labels.items + parser->labels.count, length);
    parser->labels.count += length;
    parser->labels.items[parser->labels.count++] = '\0';
}

static void note_landmark(struct parser *parser, struct cursor name, uint64_t address)
{
    for (size_t at = 0; name.left <= strlen("_stext") && at < LENGTH_OF(landmark_names); at++) {
        if (!parser->landmarks[at] && name.left == strlen(landmark_names[at]) &&
            memcmp(name.at, landmark_names[at], name.left) == 0)
            parser->landmarks[at] = address;
    }
}

static bool is_code(char type)
{
    return (type | ' ') == 't' || (type | ' ') == 'w';
}

/* A line is like "ffffffffc0a01000 t ext4_read_folio\t[ext4]". */
static void parse_line(struct parser *parser, struct cursor line)
{
    uint64_t address;
    if (!take_hex(&line, &address) || address == 0)
        return;
    const char type = (char)cursor_u8(&line);
    if (!skip_blanks(&line))
        return;
    const struct cursor name = take_field(&line);
    skip_blanks(&line);
    const bool in_module = cursor_u8(&line) == '[' && line.left > 1;
    if (!in_module)
        note_landmark(parser, name, address);
    /* These are the types that perf keeps. ARM's mapping symbols begin with '$'. */
    if (!(is_code(type) || (type | ' ') == 'd' || (type | ' ') == 'b') || name.left == 0 || name.at[0] == '$')
        return;
    *ARRAY_PUSH(&parser->lines) = (struct keyed){address, (uint32_t)parser->labels.count};
    *ARRAY_PUSH(&parser->labels) = type;
    put_string(parser, name);
    put_string(parser, cursor_part(&line, in_module ? line.left - 1 : 0));
}

static const char *module_in(const char *label)
{
    return label + 1 + strlen(label + 1) + 1;
}

/* As perf has it: to the next symbol, but not across the gap between the kernel and its modules. */
static uint64_t length_of(const struct parser *parser, size_t at)
{
    const struct keyed *line = &parser->lines.items[at];
    const uint64_t to_end_of_next_page = -line->key % PERF_PAGE_SIZE + PERF_PAGE_SIZE;
    if (at + 1 == parser->lines.count)
        return to_end_of_next_page;
    const uint64_t gap = line[1].key - line->key;
    const char *labels = parser->labels.items;
    if (gap > to_end_of_next_page && !*module_in(labels + line->id) != !*module_in(labels + line[1].id))
        return to_end_of_next_page;
    return gap;
}

static const char *text_of(const struct kallsyms *symbols)
{
    return (const char *)(symbols->entries + symbols->count);
}

static size_t block_size(size_t count, size_t text_size)
{
    return sizeof(struct kallsyms) + count * sizeof(struct entry) + text_size;
}

static struct kallsyms *make_block(const struct parser *parser)
{
    const size_t text_size = parser->labels.count + sizeof(struct trailer);
    struct kallsyms *symbols = must_allocate(1, block_size(parser->lines.count, text_size));
    symbols->version = BLOCK_VERSION;
    symbols->text_size = (uint32_t)text_size;
    memcpy(symbols->landmarks, parser->landmarks, sizeof symbols->landmarks);
    for (size_t at = 0; at < parser->lines.count; at++) {
        /* Of several at one address only the last gets a length, and so perf prefers it. */
        const uint64_t length = MIN(length_of(parser, at), UINT32_MAX);
        if (length > 0)
            symbols->entries[symbols->count++] =
                (struct entry){parser->lines.items[at].key, (uint32_t)length, parser->lines.items[at].id};
    }
    if (parser->labels.count)
        memcpy(symbols->entries + symbols->count, parser->labels.items, parser->labels.count);
    return symbols;
}

struct kallsyms *kallsyms_parse(struct bytes text)
{
    struct parser parser = {0};
    for (struct cursor in = cursor_over(text.data, MIN(text.size, INT32_MAX), false); in.left > 0;)
        parse_line(&parser, take_line(&in));
    sort_by_key(parser.lines.items, parser.lines.count);
    struct kallsyms *symbols = make_block(&parser);
    free(parser.lines.items);
    free(parser.labels.items);
    return symbols;
}

static struct trailer trailer_for(struct bytes block)
{
    const uint64_t checksum = hash_bytes(block.data, block.size - sizeof(struct trailer), 0);
    struct trailer trailer = {0};
    memcpy(trailer.checksum, &checksum, sizeof checksum);
    return trailer;
}

struct bytes kallsyms_to_block(struct kallsyms *symbols, uint64_t stamp)
{
    symbols->stamp = stamp;
    const struct bytes block = {(const uint8_t *)symbols, block_size(symbols->count, symbols->text_size)};
    *((struct trailer *)((char *)symbols + block.size) - 1) = trailer_for(block);
    return block;
}

const struct kallsyms *kallsyms_in_block(struct bytes block, uint64_t stamp)
{
    const struct kallsyms *symbols = (const struct kallsyms *)block.data;
    if (block.size < sizeof *symbols || symbols->version != BLOCK_VERSION || symbols->stamp != stamp ||
        symbols->text_size < sizeof(struct trailer) || block.size != block_size(symbols->count, symbols->text_size))
        return NULL;
    const struct trailer expected = trailer_for(block);
    return memcmp(block.data + block.size - sizeof expected, &expected, sizeof expected) == 0 ? symbols : NULL;
}

bool kallsyms_is_empty(const struct kallsyms *symbols)
{
    return symbols->count == 0;
}

uint64_t kallsyms_landmark(const struct kallsyms *symbols, const char *name)
{
    for (size_t at = 0; at < LENGTH_OF(landmark_names); at++) {
        if (strcmp(name, landmark_names[at]) == 0)
            return symbols->landmarks[at];
    }
    return 0;
}

/* The label of an entry, if there is such an entry and it belongs to `module`. */
static const char *label_in(const struct kallsyms *symbols, size_t index, const char *module)
{
    if (index >= symbols->count || symbols->entries[index].label > symbols->text_size - sizeof(struct trailer))
        return NULL;
    const char *label = text_of(symbols) + symbols->entries[index].label;
    return strcmp(module_in(label), module) == 0 ? label : NULL;
}

static size_t entries_up_to(const struct kallsyms *symbols, uint64_t address)
{
    return count_up_to(symbols->entries, symbols->count, sizeof(struct entry), address);
}

bool kallsyms_find(const struct kallsyms *symbols, const char *module, uint64_t address, struct symbol_match *match)
{
    const size_t index = entries_up_to(symbols, address) - 1;
    const char *label = label_in(symbols, index, module);
    if (!label || address - symbols->entries[index].start >= symbols->entries[index].length)
        return false;
    const uint8_t binding = *label == 'W' ? STB_WEAK : *label < 'a' ? STB_GLOBAL : STB_LOCAL;
    *match = (struct symbol_match){
        label + 1, label + 1, symbols->entries[index].start, symbols->entries[index].length, binding, .is_alone = true};
    return true;
}

bool kallsyms_module_starts_in(const struct kallsyms *symbols, const char *module, uint64_t start, uint64_t room)
{
    const size_t index = entries_up_to(symbols, start - 1);
    const char *before = label_in(symbols, index - 1, module);
    return label_in(symbols, index, module) && symbols->entries[index].start - start < room &&
           !(before && is_code(*before));
}
