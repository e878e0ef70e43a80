#include "run/gaps.h"

#include <endian.h>
#include <inttypes.h>

#include "output/output.h"
#include "system/messages.h"

enum { MODULES_SHOWN = 5, GAPS_SHOWN_OF_A_KIND = 20, GAPS_KEPT = 1000 };

static const char smaller_gaps[] = "%n smaller gap%s had no room in the account.";

void gaps_free(struct gaps *gaps)
{
    for (size_t at = 0; at < gaps->list.count; at++) {
        free(gaps->list.items[at].pattern);
        free(gaps->list.items[at].example);
    }
    free(gaps->list.items);
    hash_index_free(&gaps->index);
    *gaps = (struct gaps){0};
}

char *gap_literal(const char *text)
{
    char *pattern = must_allocate(strlen(text) + 1, 2);
    for (char *end = pattern; *text; *end++ = *text++)
        if (*text == '%')
            *end++ = '%';
    return pattern;
}

static struct gap *find_or_add(struct gaps *gaps, enum gap_kind kind, const char *pattern)
{
    const uint64_t hash = hash_bytes(pattern, strlen(pattern), kind);
    EACH_CANDIDATE(id, &gaps->index, hash) {
        if (gaps->list.items[id].kind == kind && strcmp(gaps->list.items[id].pattern, pattern) == 0)
            return &gaps->list.items[id];
    }
    hash_index_add(&gaps->index, hash, (uint32_t)gaps->list.count);
    struct gap *gap = ARRAY_PUSH(&gaps->list);
    *gap = (struct gap){.kind = kind, .pattern = must_copy(pattern), .example = must_copy("")};
    return gap;
}

static struct gap *add(struct gaps *gaps, const struct gap *part)
{
    struct gap *gap = find_or_add(gaps, part->kind, part->pattern);
    for (size_t at = 0; at < GAP_AMOUNTS; at++)
        gap->amounts[at] = saturating_add(gap->amounts[at], part->amounts[at]);
    gap->recordings = saturating_add(gap->recordings, part->recordings);
    if (*part->example && (!*gap->example || strcmp(part->example, gap->example) < 0)) {
        free(gap->example);
        gap->example = must_copy(part->example);
    }
    return gap;
}

void gaps_add(struct gaps *gaps, const char *label, enum gap_kind kind, const char *pattern, const uint64_t *amounts)
{
    struct gap gap = {.kind = kind, .pattern = (char *)pattern, .example = (char *)label};
    if (amounts)
        memcpy(gap.amounts, amounts, sizeof gap.amounts);
    add(gaps, &gap)->recordings = 1;
}

void gaps_add_left_out(struct gaps *gaps, const char *label, uint64_t count)
{
    add(gaps, &(struct gap){GAP_LEFT_OUT, (char *)"Left out, as it could not be used.", {0}, count, (char *)label});
    gaps->recordings = saturating_add(gaps->recordings, count);
}

static int largest_first(const void *left, const void *right)
{
    const struct gap *a = left;
    const struct gap *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->amounts[0] != b->amounts[0])
        return a->amounts[0] > b->amounts[0] ? -1 : 1;
    if (a->recordings != b->recordings)
        return a->recordings > b->recordings ? -1 : 1;
    return strcmp(a->pattern, b->pattern);
}

/* The caller frees the array alone. */
static struct gap *sorted(const struct gaps *gaps)
{
    struct gap *copy = must_allocate(gaps->list.count, sizeof *copy);
    for (size_t at = 0; at < gaps->list.count; at++)
        copy[at] = gaps->list.items[at];
    qsort(copy, gaps->list.count, sizeof *copy, largest_first);
    return copy;
}

/* A fleet has gaps of its own for each process with a JIT, and for each file that a message names. */
static void drop_smallest(struct gaps *gaps)
{
    AUTO_FREE struct gap *all = sorted(gaps);
    struct gaps kept = {.recordings = gaps->recordings, .samples = gaps->samples};
    ARRAY_RESERVE(&kept.list, GAPS_KEPT);
    for (size_t at = 0, rank = 0; at < gaps->list.count; at++) {
        rank = at && all[at].kind == all[at - 1].kind ? rank + 1 : 0;
        const struct gap counted = {GAP_OTHER, (char *)smaller_gaps, {1}, 0, (char *)""};
        add(&kept, rank < GAPS_KEPT / (GAP_OTHER + 1) ? &all[at] : &counted);
    }
    gaps_free(gaps);
    *gaps = kept;
}

void gaps_merge(struct gaps *total, const struct gaps *part)
{
    total->recordings = saturating_add(total->recordings, part->recordings);
    total->samples = saturating_add(total->samples, part->samples);
    for (size_t at = 0; at < part->list.count; at++)
        add(total, &part->list.items[at]);
    if (total->list.count > 2 * GAPS_KEPT)
        drop_smallest(total);
}

static void append_share(char **text, uint64_t part, uint64_t whole)
{
    const double percent = 100.0 * (double)part / (double)MAX(whole, MAX(part, 1));
    if (percent < 0.1)
        append_format(text, "under 0.1%%");
    else
        append_format(text, "%.1f%%", percent);
}

static void append_gap(char **text, const struct gap *gap, uint64_t samples)
{
    size_t used = 0;
    for (const char *at = gap->pattern; *at;) {
        const size_t plain = strcspn(at, "%");
        append_format(text, "%.*s", (int)plain, at);
        at += plain;
        if (!*at || !*++at)
            break;
        const char placeholder = *at++;
        if (placeholder == 'n' && used < GAP_AMOUNTS)
            append_format(text, "%" PRIu64, gap->amounts[used++]);
        else if (placeholder == 's')
            append_format(text, "%s", used && gap->amounts[used - 1] == 1 ? "" : "s");
        else if (placeholder == 'p')
            append_share(text, gap->amounts[0], samples);
        else
            append_format(text, "%c", placeholder);
    }
}

static void append_recordings(char **text, const struct gap *gap)
{
    if (gap->recordings == 1 && *gap->example)
        append_format(text, "%s: ", gap->example);
    else if (*gap->example)
        append_format(text, "%s and %" PRIu64 " more: ", gap->example, gap->recordings - 1);
    else if (gap->recordings)
        append_format(text, "%" PRIu64 " recording%s: ", gap->recordings, gap->recordings == 1 ? "" : "s");
}

char *gaps_describe(const struct gaps *gaps, bool name_recordings)
{
    AUTO_FREE struct gap *all = sorted(gaps);
    char *text = NULL;
    for (size_t first = 0, end = 0; first < gaps->list.count; first = end) {
        const bool of_modules = all[first].kind == GAP_MODULE;
        const size_t shown = of_modules ? MODULES_SHOWN : GAPS_SHOWN_OF_A_KIND;
        for (; end < gaps->list.count && all[end].kind == all[first].kind; end++) {
            if (end - first >= shown)
                continue;
            append_format(&text, "\n");
            if (name_recordings)
                append_recordings(&text, &all[end]);
            append_gap(&text, &all[end], gaps->samples);
        }
        if (end - first > shown)
            append_format(&text, "\n%zu more %s%s%s.", end - first - shown, of_modules ? "module" : "gap",
                          end - first - shown == 1 ? "" : "s",
                          of_modules ? ", with fewer samples, lacked symbols" : "");
    }
    return text;
}

enum exit_code gaps_exit_code(const struct gaps *gaps)
{
    enum exit_code code = EXIT_DONE;
    for (size_t at = 0; at < gaps->list.count; at++) {
        const enum gap_kind kind = gaps->list.items[at].kind;
        code = worse_exit_code(code, kind == GAP_LEFT_OUT ? EXIT_FAILED
                                     : kind == GAP_DAMAGE ? EXIT_DAMAGED
                                                          : EXIT_DONE);
    }
    return code;
}

bool gaps_fail_strict(const struct gaps *gaps)
{
    for (size_t at = 0; at < gaps->list.count; at++)
        if (gaps->list.items[at].kind > GAP_DAMAGE)
            return true;
    return false;
}

static void write_number(struct output *output, uint64_t number)
{
    output_write(output, &(uint64_t){htole64(number)}, sizeof number);
}

void gaps_write(const struct gaps *gaps, struct output *output)
{
    AUTO_FREE struct gap *all = sorted(gaps);
    write_number(output, gaps->recordings);
    write_number(output, gaps->samples);
    write_number(output, gaps->list.count);
    for (const struct gap *gap = all; gap < all + gaps->list.count; gap++) {
        write_number(output, gap->kind);
        write_number(output, gap->recordings);
        for (size_t at = 0; at < GAP_AMOUNTS; at++)
            write_number(output, gap->amounts[at]);
        output_write(output, gap->pattern, strlen(gap->pattern) + 1);
        output_write(output, gap->example, strlen(gap->example) + 1);
    }
}

void gaps_read(struct gaps *gaps, struct cursor *in)
{
    gaps->recordings = cursor_u64(in);
    gaps->samples = cursor_u64(in);
    for (uint64_t left = cursor_u64(in); left && !in->overran; left--) {
        const uint64_t kind = cursor_u64(in);
        struct gap gap = {.kind = (enum gap_kind)MIN(kind, GAP_OTHER), .recordings = cursor_u64(in)};
        for (size_t at = 0; at < GAP_AMOUNTS; at++)
            gap.amounts[at] = cursor_u64(in);
        gap.pattern = (char *)cursor_string(in);
        gap.example = (char *)cursor_string(in);
        add(gaps, &gap);
    }
}
