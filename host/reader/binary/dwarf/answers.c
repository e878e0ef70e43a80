/* An entry has a header, the answers, all their levels in turn, and the strings. */
#include "binary/dwarf/answers.h"

#include <pthread.h>
#include <unistd.h>

#include "util/number_map.h"
#include "util/os/files.h"
#include "util/strings.h"

/* Every run reads the whole entry. Past the first size it keeps only what the latest run used. */
enum { USUAL_MOST_LEVELS = 1 << 18, MAX_ENTRY_SIZE = 256 << 20 };

struct header {
    /* Of all that follows it. */
    uint64_t checksum;
    uint32_t answer_count;
    uint32_t level_count;
};

struct kept_answer {
    uint64_t address;
    uint32_t first_level;
    uint16_t count;
    uint16_t flags;
};

enum { HAS_LINES = 1, MAY_BE_SAVED = 2, WAS_USED = 4 };

struct kept_level {
    uint32_t function;
    uint32_t file;
    uint32_t line;
    uint32_t column;
    uint32_t discriminator;
    uint32_t function_line;
};

typedef ARRAY(struct kept_answer) answer_list;
typedef ARRAY(struct kept_level) level_list;

struct answers {
    struct cache_entry entry;
    pthread_mutex_t lock;
    bool has_new;
    struct number_map by_address;
    answer_list list;
    level_list levels;
    struct strings strings;
    /* The same long names come again and again. */
    struct number_map string_by_pointer;
};

static uint64_t checksum_of(const struct answers *answers, const uint8_t *entry, size_t size)
{
    return hash_bytes(entry + sizeof(uint64_t), size - sizeof(uint64_t), answers->entry.seed);
}

static void keep(struct answers *answers, struct kept_answer answer)
{
    const uint32_t known = number_map_get(&answers->by_address, answer.address);
    if (known == NO_ID)
        number_map_set(&answers->by_address, answer.address, (uint32_t)answers->list.count);
    *(known == NO_ID ? ARRAY_PUSH(&answers->list) : &answers->list.items[known]) = answer;
}

static void take_entry(struct answers *answers, struct cursor in)
{
    struct header header;
    const struct bytes whole = {in.at, in.left};
    cursor_copy(&in, &header, sizeof header);
    const struct kept_answer *list = cursor_array(&in, header.answer_count, sizeof *list);
    const struct kept_level *levels = cursor_array(&in, header.level_count, sizeof *levels);
    if (in.overran || header.checksum != checksum_of(answers, whole.data, whole.size))
        return;
    while (in.left)
        strings_intern(&answers->strings, cursor_string(&in));
    bool is_sound = !in.overran;
    for (size_t at = 0; at < header.level_count; at++)
        is_sound &= MAX(levels[at].function, levels[at].file) < answers->strings.by_id.count;
    for (size_t at = 0; at < header.answer_count; at++)
        is_sound &=
            list[at].count <= MAX_INLINE_DEPTH && (size_t)list[at].first_level + list[at].count <= header.level_count;
    ARRAY_RESERVE(&answers->levels, header.level_count);
    for (size_t at = 0; is_sound && at < header.level_count; at++)
        *ARRAY_PUSH(&answers->levels) = levels[at];
    for (size_t at = 0; is_sound && at < header.answer_count; at++)
        keep(answers, list[at]);
}

struct answers *answers_new(struct cache_entry entry)
{
    struct answers *answers = NEW(struct answers);
    answers->entry = entry;
    pthread_mutex_init(&answers->lock, NULL);
    uint64_t size;
    const int descriptor = debug_cache_open(&entry, &size);
    if (descriptor < 0)
        return answers;
    AUTO_FREE uint8_t *bytes = size <= MAX_ENTRY_SIZE ? must_resize(NULL, size, 1) : NULL;
    if (bytes && read(descriptor, bytes, size) == (ssize_t)size)
        take_entry(answers, cursor_over(bytes, size, false));
    close(descriptor);
    return answers;
}

/* The parts of an entry, which has only the strings that it needs. */
struct draft {
    answer_list list;
    level_list levels;
    ARRAY(char) text;
    /* By a string's id in the table: its id in the entry, plus one. */
    uint32_t *ids;
    uint32_t string_count;
};

static uint32_t draft_string(struct draft *draft, const struct answers *answers, uint32_t id)
{
    if (!draft->ids[id]) {
        const char *string = answers->strings.by_id.items[id];
        const size_t size = strlen(string) + 1;
        ARRAY_RESERVE(&draft->text, draft->text.count + size);
        memcpy(draft->text.items + draft->text.count, string, size);
        draft->text.count += size;
        draft->ids[id] = ++draft->string_count;
    }
    return draft->ids[id] - 1;
}

static void draft_answer(struct draft *draft, const struct answers *answers, const struct kept_answer *answer)
{
    *ARRAY_PUSH(&draft->list) =
        (struct kept_answer){answer->address, (uint32_t)draft->levels.count, answer->count, answer->flags & ~WAS_USED};
    for (size_t at = 0; at < answer->count; at++) {
        struct kept_level level = answers->levels.items[answer->first_level + at];
        level.function = draft_string(draft, answers, level.function);
        level.file = draft_string(draft, answers, level.file);
        *ARRAY_PUSH(&draft->levels) = level;
    }
}

static uint8_t *put(uint8_t *to, const void *bytes, size_t size)
{
    return size ? mempcpy(to, bytes, size) : to;
}

static void write_entry(const struct answers *answers, const struct draft *draft)
{
    const size_t list_size = draft->list.count * sizeof *draft->list.items;
    const size_t levels_size = draft->levels.count * sizeof *draft->levels.items;
    const size_t size = sizeof(struct header) + list_size + levels_size + draft->text.count;
    struct cache_draft file;
    if (size > MAX_ENTRY_SIZE || !debug_cache_begin(&answers->entry, &file, size))
        return;
    AUTO_FREE struct header *header = must_resize(NULL, size, 1);
    *header = (struct header){0, (uint32_t)draft->list.count, (uint32_t)draft->levels.count};
    uint8_t *next = put((uint8_t *)(header + 1), draft->list.items, list_size);
    put(put(next, draft->levels.items, levels_size), draft->text.items, draft->text.count);
    header->checksum = checksum_of(answers, (uint8_t *)header, size);
    debug_cache_end(&answers->entry, &file, write_all(file.descriptor, header, size));
    close(file.descriptor);
}

bool answers_have_news(const struct answers *answers)
{
    return answers->has_new && answers->entry.path;
}

void answers_save(struct answers *answers)
{
    answers->has_new = false;
    const unsigned needed = MAY_BE_SAVED | (answers->levels.count > USUAL_MOST_LEVELS ? WAS_USED : 0);
    struct draft draft = {.ids = must_allocate(answers->strings.by_id.count, sizeof *draft.ids)};
    ARRAY_RESERVE(&draft.levels, answers->levels.count);
    for (size_t at = 0; at < answers->list.count; at++)
        if ((answers->list.items[at].flags & needed) == needed)
            draft_answer(&draft, answers, &answers->list.items[at]);
    write_entry(answers, &draft);
    free(draft.list.items);
    free(draft.levels.items);
    free(draft.text.items);
    free(draft.ids);
}

void answers_free(struct answers *answers)
{
    if (!answers)
        return;
    free(answers->entry.path);
    pthread_mutex_destroy(&answers->lock);
    number_map_free(&answers->by_address);
    number_map_free(&answers->string_by_pointer);
    free(answers->list.items);
    free(answers->levels.items);
    strings_free(&answers->strings);
    free(answers);
}

static void copy_out(const struct answers *answers, const struct kept_answer *kept, struct answer *answer)
{
    const char *const *strings = answers->strings.by_id.items;
    answer->count = kept->count;
    for (size_t at = 0; answer->levels && at < kept->count; at++) {
        const struct kept_level *level = &answers->levels.items[kept->first_level + at];
        answer->levels[at] =
            answer->has_lines
                ? (struct source_level){strings[level->function], strings[level->file], level->line, level->column,
                                        level->discriminator,     level->function_line}
                : (struct source_level){strings[level->function], ""};
    }
}

bool answers_find(struct answers *answers, uint64_t address, struct answer *answer)
{
    pthread_mutex_lock(&answers->lock);
    const uint32_t id = number_map_get(&answers->by_address, address);
    const bool found = id != NO_ID && (!answer->has_lines || answers->list.items[id].flags & HAS_LINES);
    if (found) {
        answers->list.items[id].flags |= WAS_USED;
        copy_out(answers, &answers->list.items[id], answer);
    }
    pthread_mutex_unlock(&answers->lock);
    return found;
}

static uint32_t string_id(struct answers *answers, const char *string)
{
    uint32_t id = number_map_get(&answers->string_by_pointer, (uintptr_t)string);
    if (id == NO_ID)
        number_map_set(&answers->string_by_pointer, (uintptr_t)string, id = strings_intern(&answers->strings, string));
    return id;
}

void answers_add(struct answers *answers, uint64_t address, struct answer *answer)
{
    pthread_mutex_lock(&answers->lock);
    const struct kept_answer kept = {address, (uint32_t)answers->levels.count, (uint16_t)answer->count,
                                     WAS_USED | (answer->has_lines ? HAS_LINES : 0) |
                                         (answer->may_be_saved ? MAY_BE_SAVED : 0)};
    for (const struct source_level *level = answer->levels; level < answer->levels + answer->count; level++)
        *ARRAY_PUSH(&answers->levels) = (struct kept_level){string_id(answers, level->function),
                                                            string_id(answers, level->file),
                                                            level->line,
                                                            level->column,
                                                            level->discriminator,
                                                            level->function_line};
    /* Another thread may have added one meanwhile. */
    const uint32_t id = number_map_get(&answers->by_address, address);
    if (id == NO_ID || answer->has_lines)
        keep(answers, kept);
    answers->has_new |= answer->may_be_saved;
    copy_out(answers, &kept, answer);
    pthread_mutex_unlock(&answers->lock);
}
