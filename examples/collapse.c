/* Folded stacks, in the format and the order of perf's stackcollapse.py: "comm;main;work 42". */
#include "common/profiler.h"

struct style {
    bool comm;
    bool pid;
    bool tid;
    bool tidy_java;
    bool kernel;
};

/* A line is an array of words, so that no line is ever built as a string: with C++ names one can take many kilobytes.
 */
struct folding {
    struct style style;
    const struct profile *profile;
    ph_dictionary words;
    /* By id in the profile. */
    uint32_t *word_of_place;
    uint32_t *word_of_actor;
    ph_dictionary lines;
    ph_counts weights;
    id_table line;
    ph_text text;
};

struct line {
    struct ids words;
    uint64_t weight;
    const ph_dictionary *dictionary;
};

static struct style read_style(ph_host *host)
{
    return (struct style){.comm = !ph_option_flag(host, "no-comm"),
                          .pid = ph_option_flag(host, "include-pid"),
                          .tid = ph_option_flag(host, "include-tid"),
                          .tidy_java = ph_option_flag(host, "tidy-java"),
                          .kernel = ph_option_flag(host, "kernel")};
}

static ph_status on_configure(struct profiler *self, ph_host *host)
{
    const struct style style = read_style(host);
    if (!style.comm && (style.pid || style.tid))
        return ph_fail_as(host, PH_USAGE_ERROR, "--include-%s adds to the comm, which --no-comm leaves out. Drop one.",
                          style.pid ? "pid" : "tid");
    return profiler_configure(self, host, style.pid || style.tid ? DETAIL_THREADS : 0);
}

static void replace(ph_text *text, char old, char new)
{
    for (size_t at = 0; at < text->length; at++)
        if (text->bytes[at] == old)
            text->bytes[at] = new;
}

static ph_text *start_word(struct folding *folding, ph_host *host, uint32_t string)
{
    folding->text.length = 0;
    ph_text_add_escaped(host, &folding->text, PH_AS_LINE, profile_string(folding->profile, string));
    replace(&folding->text, ';', ':');
    return &folding->text;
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

static uint32_t place_word(struct folding *folding, ph_host *host, const struct place *place)
{
    ph_text *text = start_word(folding, host, place->function);
    if (folding->style.tidy_java)
        tidy_java(text);
    if (folding->style.kernel && place->flags & PLACE_KERNEL && *profile_string(folding->profile, place->module))
        ph_text_add(host, text, "_[k]");
    return ph_dictionary_id(host, &folding->words, text->bytes, text->length);
}

static uint32_t actor_word(struct folding *folding, ph_host *host, const struct actor *actor)
{
    ph_text *text = start_word(folding, host, actor->comm);
    replace(text, ' ', '_');
    if (folding->style.pid)
        ph_text_printf(host, text, "-%" PRId32, actor->pid);
    if (folding->style.tid)
        ph_text_printf(host, text, "%c%" PRId32, folding->style.pid ? '/' : '-', actor->tid);
    return ph_dictionary_id(host, &folding->words, text->bytes, text->length);
}

static void make_words(struct folding *folding, ph_host *host)
{
    const struct profile *profile = folding->profile;
    folding->word_of_place = host->resize(host, NULL, profile->places.count * sizeof(uint32_t));
    folding->word_of_actor = host->resize(host, NULL, profile->actors.count * sizeof(uint32_t));
    for (uint32_t place = 0; place < profile->places.count; place++)
        folding->word_of_place[place] = place_word(folding, host, profile_place(profile, place));
    for (uint32_t actor = 0; actor < profile->actors.count; actor++)
        folding->word_of_actor[actor] = actor_word(folding, host, profile_actor(profile, actor));
}

static void fold(struct folding *folding, ph_host *host, const struct cost *cost, uint64_t weight)
{
    const struct ids places = ids_of(&folding->profile->stacks, cost->stack);
    PH_ROW(host, &folding->line, places.count);
    uint32_t *words = folding->line.rows;
    size_t count = 0;
    if (folding->style.comm)
        words[count++] = folding->word_of_actor[cost->actor];
    for (size_t at = 0; at < places.count; at++)
        words[count++] = folding->word_of_place[places.at[at]];
    uint64_t *sum =
        PH_ROW(host, &folding->weights, ph_dictionary_id(host, &folding->lines, words, count * sizeof *words));
    *sum = saturating_sum(*sum, weight);
}

/* As strcmp would order the two lines, were they strings. */
static int compare_lines(const void *left, const void *right)
{
    const struct line *a = left;
    const struct line *b = right;
    const size_t shared = ids_shared(a->words, b->words);
    if (shared == a->words.count || shared == b->words.count)
        return (a->words.count > b->words.count) - (a->words.count < b->words.count);
    const unsigned char *x = ph_dictionary_key(a->dictionary, a->words.at[shared]);
    const unsigned char *y = ph_dictionary_key(b->dictionary, b->words.at[shared]);
    const size_t x_length = ph_dictionary_key_length(a->dictionary, a->words.at[shared]);
    const size_t y_length = ph_dictionary_key_length(b->dictionary, b->words.at[shared]);
    const size_t common = x_length < y_length ? x_length : y_length;
    const int order = memcmp(x, y, common);
    if (order)
        return order;
    /* One word is the start of the other, so what follows it in its line decides. */
    const int x_next = common == x_length && shared + 1 < a->words.count ? ';' : x[common];
    const int y_next = common == y_length && shared + 1 < b->words.count ? ';' : y[common];
    return x_next - y_next;
}

static void write_lines(const struct folding *folding, ph_host *host)
{
    const uint32_t count = folding->lines.count;
    struct line *lines = host->resize(host, NULL, (count + 1ULL) * sizeof *lines);
    for (uint32_t id = 0; id < count; id++)
        lines[id] = (struct line){ids_of(&folding->lines, id), folding->weights.rows[id], &folding->words};
    qsort(lines, count, sizeof *lines, compare_lines);
    for (const struct line *line = lines; line < lines + count; line++) {
        for (size_t at = 0; at < line->words.count; at++) {
            const uint32_t word = line->words.at[at];
            ph_write(host, ph_dictionary_key(&folding->words, word), ph_dictionary_key_length(&folding->words, word));
            ph_print_char(host, at + 1 < line->words.count ? ';' : ' ');
        }
        ph_print_unsigned(host, line->weight);
        ph_print_char(host, '\n');
    }
}

static ph_status on_end(struct profiler *self, ph_host *host)
{
    const struct profile *profile = profiler_finish(self, host);
    const event_list events = profile_events(host, profile);
    note_events_left_out(host, &events);
    struct folding folding = {.style = read_style(host), .profile = profile};
    make_words(&folding, host);
    for (size_t at = 0; at < profile->costs.list.count; at++) {
        const struct cost *cost = &profile->costs.list.rows[at];
        if (profile_actor(profile, cost->actor)->event == events.rows[0].name)
            fold(&folding, host, cost, profiler_weigh(self, cost));
    }
    write_lines(&folding, host);
    return PH_CONTINUE;
}

PH_PLUGIN(struct profiler, .name = "collapse", .summary = "Folded stacks, one line for each, as flame graph tools read",
          .flags = PH_PLUGIN_USES_SYMBOLS, PROFILER_SLOTS, .configure = on_configure, .end = on_end,
          .options = PH_OPTIONS(PROFILER_OPTIONS("samples"),
                                PH_FLAG("include-pid", "Add the pid to the comm", .flags = PH_OPTION_SHAPES_STATE),
                                PH_FLAG("include-tid", "Add the tid to the comm", .flags = PH_OPTION_SHAPES_STATE),
                                PH_FLAG("no-comm", "Do not start each line with the comm"),
                                PH_FLAG("kernel", "Add _[k] to the kernel's functions"),
                                PH_FLAG("tidy-java", "Shorten Java signatures to the class and the method")));
