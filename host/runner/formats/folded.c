/* Folded stacks, in the format and the order of perf's stackcollapse.py: "comm;main;work 42".
 *
 * No line is ever built as a string: with C++ names one can take many kilobytes. A line is a sequence of words, each
 * with the ';' that follows it or else the end. No such token is the start of another, so lines sort as the ranks of
 * their tokens do. */
#include <endian.h>

#include "formats/formats.h"

struct word {
    const char *text;
    uint32_t length;
    /* From 1: of the word at the end of a line, and before a ';'. */
    uint32_t ranks[2];
};

struct folding {
    ph_host *host;
    /* A copy, which spares the sort a load for each word. */
    ph_profile_tables tables;
    uint32_t style;
    /* Those of the places, then those of the labels. */
    struct word *words;
    ph_text text;
};

static void replace(ph_text *text, char old, char new)
{
    for (size_t at = 0; at < text->length; at++)
        if (text->bytes[at] == old)
            text->bytes[at] = new;
}

static ph_text *start_word(struct folding *folding, const char *name)
{
    folding->text.length = 0;
    ph_text_add_escaped(folding->host, &folding->text, PH_AS_LINE, name);
    replace(&folding->text, ';', ':');
    return &folding->text;
}

/* Most words are spelled as their names are, and need no copy. */
static struct word end_word(struct folding *folding, const char *name)
{
    const size_t length = folding->text.length;
    const char *text = ph_text_string(folding->host, &folding->text);
    if (strcmp(text, name) != 0)
        name = memcpy(folding->host->resize(folding->host, NULL, length + 1), text, length);
    return (struct word){name, (uint32_t)length};
}

/* "Ljava/util/Map:.<init>(I)V" becomes "java/util/Map:.init". */
static void tidy_java(ph_text *text)
{
    const bool is_class = text->length && text->bytes[0] == 'L' && memchr(text->bytes, '/', text->length);
    size_t kept = 0;
    for (size_t at = is_class; at < text->length && text->bytes[at] != '('; at++)
        if (text->bytes[at] != '<' && text->bytes[at] != '>')
            text->bytes[kept++] = text->bytes[at];
    text->length = kept;
}

static struct word place_word(struct folding *folding, const ph_profile_place *place)
{
    const char *const *strings = folding->tables.strings;
    const char *name = folding->style & PH_FOLDED_MODULES ? place->label : strings[place->function];
    ph_text *text = start_word(folding, name);
    if (folding->style & PH_FOLDED_TIDY_JAVA)
        tidy_java(text);
    if (folding->style & PH_FOLDED_MARK_KERNEL && place->flags & PH_PLACE_KERNEL && *strings[place->module])
        ph_text_add(folding->host, text, "_[k]");
    return end_word(folding, name);
}

static struct word thread_word(struct folding *folding, const ph_profile_labels *labels)
{
    ph_host *host = folding->host;
    const char *name = folding->tables.strings[labels->comm];
    ph_text *text = start_word(folding, name);
    replace(text, ' ', '_');
    if (folding->style & PH_FOLDED_PID)
        ph_text_printf(host, text, "-%" PRId32, labels->pid);
    if (folding->style & PH_FOLDED_TID)
        ph_text_printf(host, text, "%c%" PRId32, folding->style & PH_FOLDED_PID ? '/' : '-', labels->tid);
    return end_word(folding, name);
}

/* A token's id is twice its word's, plus one if a ';' follows. Its sequence is its bytes, eight at a time. */
static uint64_t bytes_of_token(const void *words, uint32_t token, size_t at)
{
    const struct word *word = (const struct word *)words + token / 2;
    uint64_t bytes = 0;
    if (word->length >= 8 * (at + 1)) {
        memcpy(&bytes, word->text + 8 * at, sizeof bytes);
    } else if (word->length >= 8 * at) {
        memcpy(&bytes, word->text + 8 * at, word->length % 8);
        ((char *)&bytes)[word->length % 8] = token % 2 ? ';' : '\0';
    }
    return be64toh(bytes);
}

static inline void sort_ids(ph_host *host, ph_keyed *items, uint32_t count, ph_sequence_reader word_at,
                            const void *context)
{
    ph_keyed *spare = host->resize(host, NULL, count * sizeof *spare);
    ph_sort_by_sequence(items, spare, count, word_at, context);
    host->resize(host, spare, 0);
}

static void make_words(struct folding *folding)
{
    ph_host *host = folding->host;
    const ph_profile_tables *tables = &folding->tables;
    const uint32_t places = tables->place_count;
    const uint32_t count = places + tables->labels_count;
    folding->words = host->resize(host, NULL, count * sizeof *folding->words);
    for (uint32_t id = 0; id < count; id++)
        folding->words[id] = id < places ? place_word(folding, ph_tables_place(tables, id))
                                         : thread_word(folding, ph_tables_labels(tables, id - places));

    ph_keyed *tokens = host->resize(host, NULL, 2 * (size_t)count * sizeof *tokens);
    for (uint32_t token = 0; token < 2 * count; token++)
        tokens[token].id = token;
    sort_ids(host, tokens, 2 * count, bytes_of_token, folding->words);
    for (uint32_t at = 0, rank = 0; at < 2 * count; at++) {
        rank += !tokens[at].key;
        folding->words[tokens[at].id / 2].ranks[tokens[at].id % 2] = rank;
    }
    host->resize(host, tokens, 0);
}

static const struct word *word_of_thread(const struct folding *folding, const ph_profile_cost *cost)
{
    return &folding->words[folding->tables.place_count + cost->labels];
}

static inline uint64_t rank_in_line(const void *context, uint32_t id, size_t at)
{
    const struct folding *folding = context;
    const ph_profile_cost *cost = ph_tables_cost(&folding->tables, id);
    if (!(folding->style & PH_FOLDED_NO_COMM) && at-- == 0)
        return word_of_thread(folding, cost)->ranks[1];
    const ph_place_list stack = ph_tables_stack(&folding->tables, cost->stack);
    return at < stack.count ? folding->words[stack.at[at]].ranks[at + 1 < stack.count] : 0;
}

static inline void write_word(ph_host *host, const struct word *word, char after)
{
    ph_write(host, word->text, word->length);
    ph_print_char(host, after);
}

static void write_line(const struct folding *folding, const ph_profile_cost *cost, uint64_t weight)
{
    ph_host *host = folding->host;
    const ph_place_list stack = ph_tables_stack(&folding->tables, cost->stack);
    if (!(folding->style & PH_FOLDED_NO_COMM))
        write_word(host, word_of_thread(folding, cost), ';');
    for (size_t at = 0; at < stack.count; at++)
        write_word(host, &folding->words[stack.at[at]], at + 1 < stack.count ? ';' : ' ');
    ph_print_unsigned(host, weight);
    ph_print_char(host, '\n');
}

/* Each step reads what the one before it fetched for that line. */
static void prefetch_lines(const struct folding *folding, const ph_keyed *lines, size_t left)
{
    const ph_profile_tables *tables = &folding->tables;
    if (left <= 5)
        return;
    __builtin_prefetch(ph_tables_cost(tables, lines[5].id));
    __builtin_prefetch(&tables->stack_ends[ph_tables_cost(tables, lines[4].id)->stack]);
    const ph_place_list third = ph_tables_stack(tables, ph_tables_cost(tables, lines[3].id)->stack);
    __builtin_prefetch(third.at);
    __builtin_prefetch(third.at + third.count - 1);
    const ph_place_list second = ph_tables_stack(tables, ph_tables_cost(tables, lines[2].id)->stack);
    for (size_t at = 0; at < second.count; at++)
        __builtin_prefetch(&folding->words[second.at[at]]);
    const ph_place_list next = ph_tables_stack(tables, ph_tables_cost(tables, lines[1].id)->stack);
    for (size_t at = 0; at < next.count; at++)
        __builtin_prefetch(folding->words[next.at[at]].text);
}

void write_folded(ph_host *host, uint32_t style)
{
    const ph_profile_tables *tables =
        ph_profile_read_tables(host, PH_TABLES_PREFER_COUNTS | PH_TABLES_NOTE_LEFT_OUT, 0);
    struct folding folding = {host, *tables, style};
    make_words(&folding);
    ph_keyed *lines = host->resize(host, NULL, tables->cost_count * sizeof *lines);
    uint32_t count = 0;
    for (uint32_t id = 0; id < tables->cost_count; id++)
        if (ph_cost_is_of_main_event(tables, ph_tables_cost(tables, id)))
            lines[count++].id = id;
    sort_ids(host, lines, count, rank_in_line, &folding);

    uint64_t weight = 0;
    for (uint32_t at = 0; at < count; at++) {
        const ph_profile_cost *cost = ph_tables_cost(tables, lines[at].id);
        prefetch_lines(&folding, lines + at, count - at);
        weight = ph_saturating_add(lines[at].key ? weight : 0, ph_cost_weight(tables, cost));
        if (at + 1 == count || !lines[at + 1].key)
            write_line(&folding, cost, weight);
    }
    host->resize(host, lines, 0);
    host->resize(host, folding.words, 0);
    ph_text_free(host, &folding.text);
}
