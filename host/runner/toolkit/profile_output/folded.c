/* Folded stacks, in the format and the order of perf's stackcollapse.py: "comm;main;work 42".
 *
 * No line is ever built as a string: with C++ names one can take many kilobytes. A line is a sequence of words, each
 * with the ';' that follows it or else the end. No such token is the start of another, so lines sort as the ranks of
 * their tokens do. */
#include "toolkit/profile_output/writers.h"
#include "util/sort.h"

struct word {
    const char *text;
    uint32_t length;
    /* From 1: of the word at the end of a line, and before a ';'. */
    uint32_t ranks[2];
};

struct folding {
    const struct profile_view *view;
    const struct profile *profile;
    uint32_t style;
    /* Those of the places, then those of the labels. */
    struct word *words;
    struct arena arena;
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
    ph_text_add_escaped(folding->view->host, &folding->text, PH_AS_LINE, name);
    replace(&folding->text, ';', ':');
    return &folding->text;
}

static struct word end_word(struct folding *folding)
{
    const ph_text *text = &folding->text;
    return (struct word){arena_copy(&folding->arena, text->bytes, text->length), (uint32_t)text->length};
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

static struct word place_word(struct folding *folding, const struct place *place)
{
    AUTO_FREE char *label = folding->style & PH_FOLDED_MODULES ? place_label(folding->profile, place) : NULL;
    ph_text *text = start_word(folding, label ?: profile_string(folding->profile, place->function));
    if (folding->style & PH_FOLDED_TIDY_JAVA)
        tidy_java(text);
    if (folding->style & PH_FOLDED_MARK_KERNEL && place->flags & PLACE_KERNEL &&
        *profile_string(folding->profile, place->module))
        ph_text_add(folding->view->host, text, "_[k]");
    return end_word(folding);
}

static struct word thread_word(struct folding *folding, const struct labels *labels)
{
    ph_host *host = folding->view->host;
    ph_text *text = start_word(folding, profile_string(folding->profile, labels->comm));
    replace(text, ' ', '_');
    if (folding->style & PH_FOLDED_PID)
        ph_text_printf(host, text, "-%" PRId32, labels->pid);
    if (folding->style & PH_FOLDED_TID)
        ph_text_printf(host, text, "%c%" PRId32, folding->style & PH_FOLDED_PID ? '/' : '-', labels->tid);
    return end_word(folding);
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

static void make_words(struct folding *folding)
{
    const struct profile *profile = folding->profile;
    const uint32_t places = tuples_count(&profile->places);
    const uint32_t count = places + tuples_count(&profile->labels);
    folding->words = must_allocate(count, sizeof *folding->words);
    for (uint32_t id = 0; id < count; id++)
        folding->words[id] = id < places ? place_word(folding, profile_place(profile, id))
                                         : thread_word(folding, profile_labels(profile, id - places));

    AUTO_FREE struct keyed *tokens = must_allocate(2 * (size_t)count, sizeof *tokens);
    for (uint32_t token = 0; token < 2 * count; token++)
        tokens[token].id = token;
    sort_by_sequence(tokens, 2 * (size_t)count, bytes_of_token, folding->words);
    for (uint32_t at = 0, rank = 0; at < 2 * count; at++) {
        rank += !tokens[at].key;
        folding->words[tokens[at].id / 2].ranks[tokens[at].id % 2] = rank;
    }
}

static const struct word *word_of_thread(const struct folding *folding, const struct cost *cost)
{
    return &folding->words[tuples_count(&folding->profile->places) + cost->labels];
}

static uint64_t rank_in_line(const void *context, uint32_t id, size_t at)
{
    const struct folding *folding = context;
    const struct cost *cost = &folding->profile->costs.list.items[id];
    if (!(folding->style & PH_FOLDED_NO_COMM) && at-- == 0)
        return word_of_thread(folding, cost)->ranks[1];
    const struct ids stack = tuples_get(&folding->profile->stacks, cost->stack);
    return at < stack.count ? folding->words[stack.at[at]].ranks[at + 1 < stack.count] : 0;
}

static inline void write_word(ph_host *host, const struct word *word, char after)
{
    ph_write(host, word->text, word->length);
    ph_print_char(host, after);
}

static void write_line(const struct folding *folding, const struct cost *cost, uint64_t weight)
{
    ph_host *host = folding->view->host;
    const struct ids stack = tuples_get(&folding->profile->stacks, cost->stack);
    if (!(folding->style & PH_FOLDED_NO_COMM))
        write_word(host, word_of_thread(folding, cost), ';');
    for (size_t at = 0; at < stack.count; at++)
        write_word(host, &folding->words[stack.at[at]], at + 1 < stack.count ? ';' : ' ');
    ph_print_unsigned(host, weight);
    ph_print_char(host, '\n');
}

/* Each step reads what the one before it fetched for that line. */
static void prefetch_lines(const struct folding *folding, const struct keyed *lines, size_t left)
{
    const struct cost *costs = folding->profile->costs.list.items;
    const struct tuples *stacks = &folding->profile->stacks;
    if (left <= 5)
        return;
    __builtin_prefetch(&costs[lines[5].id]);
    __builtin_prefetch(&stacks->ends.items[costs[lines[4].id].stack]);
    const struct ids third = tuples_get(stacks, costs[lines[3].id].stack);
    __builtin_prefetch(third.at);
    __builtin_prefetch(third.at + third.count - 1);
    const struct ids second = tuples_get(stacks, costs[lines[2].id].stack);
    for (size_t at = 0; at < second.count; at++)
        __builtin_prefetch(&folding->words[second.at[at]]);
    const struct ids next = tuples_get(stacks, costs[lines[1].id].stack);
    for (size_t at = 0; at < next.count; at++)
        __builtin_prefetch(folding->words[next.at[at]].text);
}

void write_folded(const struct profile_view *view, uint32_t style)
{
    const struct profile *profile = view->profile;
    struct folding folding = {view, profile, style};
    make_words(&folding);
    AUTO_FREE struct keyed *lines = must_allocate(profile->costs.list.count, sizeof *lines);
    size_t count = 0;
    EACH_COST(cost, profile) {
        if (is_of_main_event(view, cost))
            lines[count++].id = (uint32_t)(cost - profile->costs.list.items);
    }
    sort_by_sequence(lines, count, rank_in_line, &folding);

    uint64_t weight = 0;
    for (size_t at = 0; at < count; at++) {
        const struct cost *cost = &profile->costs.list.items[lines[at].id];
        prefetch_lines(&folding, lines + at, count - at);
        weight = saturating_add(lines[at].key ? weight : 0, view_weight(view, cost));
        if (at + 1 == count || !lines[at + 1].key)
            write_line(&folding, cost, weight);
    }
    free(folding.words);
    arena_free(&folding.arena);
    ph_text_free(view->host, &folding.text);
}
