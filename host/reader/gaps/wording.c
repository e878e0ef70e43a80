#include "gaps/wording.h"

#include <inttypes.h>

#include "util/error.h"

enum { MEGABYTE = 1 << 20, LEAST_ADVISED_BUFFER = 16, LEAST_ADVISED_TRACE_BUFFER = 64 };

struct wording {
    const struct gaps *gaps;
    const struct gap *gap;
    char *text;
    /* The number that was written last. */
    uint64_t number;
};

void append_share(char **text, double share)
{
    if (share < 0.001)
        append_format(text, "under 0.1%%");
    else
        append_format(text, "%.1f%%", 100 * share);
}

static void append_number(struct wording *wording, uint64_t number)
{
    wording->number = number;
    append_format(&wording->text, "%" PRIu64, number);
}

/* perf takes powers of two. */
static uint64_t megabytes_to_advise(const struct gap *gap, uint64_t least)
{
    uint64_t megabytes = least;
    while (megabytes / 4 < gap->buffer_size / MEGABYTE)
        megabytes *= 2;
    return megabytes;
}

static void append_ways_to_lose_less(struct wording *wording)
{
    const uint32_t circumstances = wording->gap->circumstances;
    append_format(&wording->text, "%s%s%s--record-args '-m %" PRIu64 "M'%s",
                  circumstances & COPIES_STACKS ? "--call-graph fp, " : "",
                  circumstances & HAS_FREQUENCY ? "a lower --freq, " : "",
                  circumstances & (COPIES_STACKS | HAS_FREQUENCY) ? "or " : "",
                  megabytes_to_advise(wording->gap, LEAST_ADVISED_BUFFER),
                  circumstances & IS_ROOT ? "" : " with a ulimit -l that allows as much for each CPU");
}

static const char *losses_of(const struct gap *gap)
{
    return !gap->amounts[1]  ? "%2 sample%s"
           : gap->amounts[2] ? "%0 record%s in %1 chunk%s; %2 sample%s"
                             : "%0 record%s in %1 chunk%s";
}

/* %s is the "s" of a plural, and %p the share. Anything else stands for itself. */
static void append_common_mark(struct wording *wording, char mark)
{
    if (mark == 's')
        append_format(&wording->text, "%s", wording->number == 1 ? "" : "s");
    else if (mark == 'p')
        append_share(&wording->text, gap_share(wording->gaps, wording->gap));
    else
        append_format(&wording->text, "%c", mark);
}

/* Copies up to the next mark, and returns that; 0 at the end. */
static char next_mark(struct wording *wording, const char **pattern)
{
    const size_t plain = strcspn(*pattern, "%");
    append_format(&wording->text, "%.*s", (int)plain, *pattern);
    const char *mark = *pattern + plain + ((*pattern)[plain] != '\0');
    *pattern = mark + (*mark != '\0');
    return *mark;
}

/* There, %n is the next amount. */
static void append_sentence_of_1_1(struct wording *wording, const char *pattern)
{
    size_t used = 0;
    for (char mark; (mark = next_mark(wording, &pattern));) {
        if (mark == 'n' && used < GAP_AMOUNTS)
            append_number(wording, wording->gap->amounts[used++]);
        else
            append_common_mark(wording, mark);
    }
}

static void append_pattern(struct wording *wording, const char *pattern)
{
    const struct gap *gap = wording->gap;
    for (char mark; (mark = next_mark(wording, &pattern));) {
        switch (mark) {
        case 'o':
            append_format(&wording->text, "%s", gap->owner ?: "");
            break;
        case 'u':
            append_format(&wording->text, "%s", gap->subject ?: "");
            break;
        case 'd':
            append_format(&wording->text, "%s", gap->detail ?: "");
            break;
        case 'l':
            append_format(&wording->text, "%s", gap->place ?: "");
            break;
        case 'n':
            append_number(wording, gap->samples);
            break;
        case '0':
        case '1':
        case '2':
            append_number(wording, gap->amounts[mark - '0']);
            break;
        case 'L':
            append_pattern(wording, losses_of(gap));
            break;
        case 'R':
            append_ways_to_lose_less(wording);
            break;
        case 'B':
            append_format(&wording->text, "%" PRIu64 "M", megabytes_to_advise(gap, LEAST_ADVISED_TRACE_BUFFER));
            break;
        case 'w':
            append_sentence_of_1_1(wording, gap->detail ?: "");
            break;
        default:
            append_common_mark(wording, mark);
        }
    }
}

/* The caller frees it. It is without the ':' or ';' that would lead to the cure, which `*link` is set to, or to "". */
static char *sentence_of(const struct gaps *gaps, const struct gap *gap, const char **link)
{
    const struct cause *cause = cause_of(gap);
    struct wording wording = {gaps, gap};
    if (cause->owner_kind == PH_OWNER_MODULE &&
        (cause->code == PH_GAP_NO_SYMBOLS || cause->code == PH_GAP_MISSING_NAMES))
        append_pattern(&wording, gap->is_counted ? "%o, in %p of the samples: " : "%o: ");
    append_pattern(&wording, cause->sentence);
    *link = ends_with(cause->sentence, ":") ? ":" : ends_with(cause->sentence, ";") ? ";" : "";
    wording.text[strlen(wording.text) - strlen(*link)] = '\0';
    return wording.text;
}

/* The caller frees it. It is "" if there is none. */
static char *cure_of(const struct gaps *gaps, const struct gap *gap)
{
    const uint32_t circumstances = gap->circumstances | (gap->place && *gap->place ? HAS_PLACE : 0);
    const struct cure *cures = cause_of(gap)->cures;
    for (const struct cure *cure = cures; cure < cures + MOST_CURES && cure->text; cure++) {
        if (cure->when & ~circumstances || cure->unless & circumstances)
            continue;
        struct wording wording = {gaps, gap};
        append_pattern(&wording, cure->text);
        return wording.text;
    }
    return must_copy("");
}

char *gap_line(const struct gaps *gaps, const struct gap *gap)
{
    const char *link;
    char *line = sentence_of(gaps, gap, &link);
    AUTO_FREE char *cure = cure_of(gaps, gap);
    if (*cure)
        append_format(&line, "%s %s", link, cure);
    return line;
}

ph_gap gap_view(const struct gaps *gaps, const struct gap *gap, struct arena *arena)
{
    const char *link;
    AUTO_FREE char *sentence = sentence_of(gaps, gap, &link);
    AUTO_FREE char *cure = cure_of(gaps, gap);
    ph_gap view = {.size = sizeof view,
                   .code = cause_of(gap)->code,
                   .owner_kind = cause_of(gap)->owner_kind,
                   .flags = gap->is_counted ? PH_GAP_HAS_SHARE : 0,
                   .name = gap_code_name(gap),
                   .owner = arena_string(arena, gap->owner),
                   .subject = arena_string(arena, gap->subject),
                   .samples = gap->is_counted ? gap->samples : 0,
                   .share = gap->is_counted ? gap_share(gaps, gap) : 0,
                   .message = arena_string(arena, sentence),
                   .cure = arena_string(arena, cure)};
    /* The amounts of a sentence from 1.1 mean what its words say, and not what the code does. */
    if (gap->cause < GAP_SAID_OF_NAMES)
        memcpy(view.amounts, gap->amounts, sizeof view.amounts);
    return view;
}
