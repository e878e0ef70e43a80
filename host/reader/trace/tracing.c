/* The tracing data has the layout of a trace-cmd file's header. What stands before any damage in it is used. */
#include "trace/tracing.h"

#include "trace/tokens.h"

struct tracepoint {
    const char *name;
    struct bytes source;
    struct trace_layout layout;
    /* NULL until it is asked for. */
    struct format *format;
};

struct tracing {
    const struct recording *recording;
    /* The section that has been indexed. In a pipe it comes late, and may come again. */
    const uint8_t *indexed;
    ARRAY(struct tracepoint) tracepoints;
    struct number_map tracepoint_by_id;
    /* The lines of the kernel's table of strings that are not yet in `strings`. */
    struct cursor unread_strings;
    string_list strings;
    struct number_map string_by_address;
    struct arena arena;
};

struct tracing *tracing_new(const struct recording *recording)
{
    struct tracing *tracing = NEW(struct tracing);
    tracing->recording = recording;
    return tracing;
}

void tracing_free(struct tracing *tracing)
{
    if (!tracing)
        return;
    for (size_t at = 0; at < tracing->tracepoints.count; at++)
        format_free(tracing->tracepoints.items[at].format);
    free(tracing->tracepoints.items);
    free(tracing->strings.items);
    number_map_free(&tracing->tracepoint_by_id);
    number_map_free(&tracing->string_by_address);
    arena_free(&tracing->arena);
    free(tracing);
}

static struct bytes next_file(struct cursor *in)
{
    const struct cursor file = cursor_part(in, cursor_u64(in));
    return (struct bytes){file.at, file.left};
}

/* The header gives the size of perf's `long`. The kernel's is that of the page header's field "commit". */
static uint8_t kernel_long_size(struct bytes page_header, uint8_t perf_long_size)
{
    uint64_t size = perf_long_size;
    bool in_commit = false;
    for (struct tokens tokens = tokens_over(page_header); tokens.kind != TOKEN_END && tokens.kind != TOKEN_BAD;
         tokens_advance(&tokens)) {
        in_commit |= token_is(&tokens, "commit");
        if (in_commit && tokens_take_number(&tokens, "size", &size))
            break;
    }
    return size == sizeof(uint32_t) ? sizeof(uint32_t) : sizeof(uint64_t);
}

static void index_format(struct tracing *tracing, const char *system, struct bytes source, struct trace_layout layout)
{
    struct tokens tokens = tokens_over(source);
    if (!tokens_skip(&tokens, "name") || !tokens_skip(&tokens, ":") || tokens.kind != TOKEN_WORD)
        return;
    AUTO_FREE char *name = must_format("%.*s:%.*s", LONGEST_TOKEN, system, (int)tokens.length, tokens.start);
    tokens_advance(&tokens);
    uint64_t id;
    if (!tokens_take_number(&tokens, "ID", &id) || number_map_get(&tracing->tracepoint_by_id, id) != NO_ID)
        return;
    number_map_set(&tracing->tracepoint_by_id, id, (uint32_t)tracing->tracepoints.count);
    *ARRAY_PUSH(&tracing->tracepoints) = (struct tracepoint){arena_string(&tracing->arena, name), source, layout, NULL};
}

static void index_system(struct tracing *tracing, struct cursor *in, const char *system, struct trace_layout layout)
{
    for (uint32_t left = cursor_u32(in); left && !in->overran; left--)
        index_format(tracing, system, next_file(in), layout);
}

static void index_section(struct tracing *tracing, struct cursor in)
{
    static const char magic[] = "\027\010\104tracing";
    const uint8_t *start = cursor_bytes(&in, strlen(magic));
    if (!start || memcmp(start, magic, strlen(magic)) != 0)
        return;
    cursor_string(&in); /* The version. */
    struct trace_layout layout = {.big_endian = cursor_u8(&in)};
    in.swapped = layout.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    const uint8_t perf_long_size = cursor_u8(&in);
    cursor_u32(&in); /* The size of a page. */
    if (strcmp(cursor_string(&in), "header_page") != 0)
        return;
    layout.long_size = kernel_long_size(next_file(&in), perf_long_size);
    if (strcmp(cursor_string(&in), "header_event") != 0)
        return;
    next_file(&in);

    index_system(tracing, &in, "ftrace", layout);
    for (uint32_t left = cursor_u32(&in); left && !in.overran; left--)
        index_system(tracing, &in, cursor_string(&in), layout);
    cursor_bytes(&in, cursor_u32(&in)); /* Kernel symbols, which perf stopped writing and reading. */
    tracing->unread_strings = cursor_part(&in, cursor_u32(&in));
}

static void update_index(struct tracing *tracing)
{
    const struct cursor section = recording_feature(tracing->recording, FEATURE_TRACING_DATA);
    if (section.at != tracing->indexed)
        index_section(tracing, section);
    tracing->indexed = section.at;
}

static struct tracepoint *find_tracepoint(struct tracing *tracing, uint64_t id)
{
    update_index(tracing);
    const uint32_t index = number_map_get(&tracing->tracepoint_by_id, id);
    return index == NO_ID ? NULL : &tracing->tracepoints.items[index];
}

const char *tracing_event_name(struct tracing *tracing, uint64_t tracepoint_id)
{
    const struct tracepoint *tracepoint = find_tracepoint(tracing, tracepoint_id);
    return tracepoint ? tracepoint->name : NULL;
}

const struct format *tracing_format(struct tracing *tracing, uint64_t tracepoint_id)
{
    struct tracepoint *tracepoint = find_tracepoint(tracing, tracepoint_id);
    if (tracepoint && !tracepoint->format)
        tracepoint->format = format_parse(tracepoint->name, tracepoint->source, tracepoint->layout);
    return tracepoint ? tracepoint->format : NULL;
}

/* A line is `0xADDRESS : "TEXT"`. perf drops the quotes and an escaped newline at the end. */
static void add_string(struct tracing *tracing, char *line)
{
    char *text = strstr(line, ": ");
    if (!text)
        return;
    text += strlen(": ");
    text += *text == '"';
    if (ends_with(text, "\""))
        text[strlen(text) - 1] = '\0';
    if (ends_with(text, "\\n"))
        text[strlen(text) - 2] = '\0';
    number_map_set(&tracing->string_by_address, strtoull(line, NULL, 16), (uint32_t)tracing->strings.count);
    *ARRAY_PUSH(&tracing->strings) = text;
}

const char *tracing_string(struct tracing *tracing, uint64_t address)
{
    update_index(tracing);
    if (tracing->unread_strings.left) {
        char *lines = arena_copy(&tracing->arena, tracing->unread_strings.at, tracing->unread_strings.left);
        tracing->unread_strings.left = 0;
        while (lines)
            add_string(tracing, strsep(&lines, "\n"));
    }
    const uint32_t index = number_map_get(&tracing->string_by_address, address);
    return index == NO_ID ? NULL : tracing->strings.items[index];
}
