#include "trace/format_sanitizer.h"

static void copy_token(struct tokens *tokens, struct sanitized_format *sanitized)
{
    text_write(&sanitized->text, tokens->start, tokens->length);
    text_add(&sanitized->text, " ");
    tokens_advance(tokens);
}

/* Nothing depends on an attribute, and libtraceevent mishandles some. */
static void skip_attributes(struct tokens *line)
{
    while (tokens_skip(line, "__attribute__")) {
        for (int depth = 0; line->kind != TOKEN_END && line->kind != TOKEN_BAD;) {
            depth += token_is(line, "(") - token_is(line, ")");
            tokens_advance(line);
            if (depth <= 0)
                break;
        }
    }
}

static bool sanitize_brackets(struct tokens *line, struct sanitized_format *sanitized)
{
    while (!token_is(line, "]")) {
        if (line->kind != TOKEN_WORD && line->kind != TOKEN_SIGN)
            return false;
        copy_token(line, sanitized);
    }
    copy_token(line, sanitized);
    return true;
}

/* "TYPE NAME", "TYPE NAME[...]" or "TYPE TYPE[...] NAME". */
static bool sanitize_declaration(struct tokens *line, struct sanitized_format *sanitized, struct tokens *name)
{
    size_t count = 0;
    for (; skip_attributes(line), line->kind == TOKEN_WORD || (count && token_is(line, "*")); count++) {
        *name = *line;
        copy_token(line, sanitized);
    }
    if (count < 2 || name->kind != TOKEN_WORD)
        return false;
    if (!token_is(line, "["))
        return true;
    if (!sanitize_brackets(line, sanitized))
        return false;
    if (line->kind == TOKEN_WORD) {
        *name = *line;
        copy_token(line, sanitized);
    }
    return true;
}

/* "KEY:NUMBER;" */
static bool sanitize_property(struct tokens *line, struct sanitized_format *sanitized, const char *key)
{
    uint64_t value;
    if (!tokens_take_number(line, key, &value))
        return false;
    text_add(&sanitized->text, key);
    text_add(&sanitized->text, ":");
    text_decimal(&sanitized->text, value);
    text_add(&sanitized->text, "; ");
    return value < MAX_PAYLOAD_SIZE && tokens_skip(line, ";");
}

static bool sanitize_field(struct tokens *line, struct sanitized_format *sanitized)
{
    struct tokens name = {.start = ""};
    text_add(&sanitized->text, "field:");
    if (!tokens_skip(line, ":") || !sanitize_declaration(line, sanitized, &name) || !token_is(line, ";"))
        return false;
    copy_token(line, sanitized);
    if (!sanitize_property(line, sanitized, "offset") || !sanitize_property(line, sanitized, "size") ||
        (line->kind != TOKEN_END && !sanitize_property(line, sanitized, "signed")))
        return false;
    text_add(&sanitized->text, "\n");

    struct word word;
    const size_t count = sanitized->field_names.by_id.count;
    return count < MAX_FORMAT_FIELDS && token_word(&name, &word) &&
           strings_intern(&sanitized->field_names, word.text) == count;
}

static struct bytes next_line(struct cursor *in)
{
    const uint8_t *newline = memchr(in->at, '\n', in->left);
    const size_t size = newline ? (size_t)(newline - in->at) + 1 : in->left;
    return (struct bytes){cursor_bytes(in, size), size};
}

/* Stops at the line of the print format. */
static void sanitize_fields(struct cursor *in, struct sanitized_format *sanitized)
{
    enum { LONGEST_LINE = 1024 };
    bool in_common = true;
    for (struct cursor next = *in; next.left; *in = next) {
        const struct bytes bytes = next_line(&next);
        struct tokens line = tokens_over(bytes);
        const size_t start = sanitized->text.count;
        if (token_is(&line, "print"))
            break;
        if (line.kind == TOKEN_END && in_common) {
            in_common = false;
            text_add(&sanitized->text, "\n");
        } else if (tokens_skip(&line, "field") && (bytes.size > LONGEST_LINE || !sanitize_field(&line, sanitized))) {
            sanitized->text.count = start;
        }
    }
    text_add(&sanitized->text, in_common ? "\n\n" : "\n");
}

void sanitize_format(struct bytes source, struct sanitized_format *sanitized)
{
    struct cursor in = cursor_over(source.data, MIN(source.size, MAX_FORMAT_SIZE), false);
    text_add(&sanitized->text, "name: sanitized\nID: 1\nformat:\n");
    sanitize_fields(&in, sanitized);
    text_add(&sanitized->text, "print fmt: \"\"\n");
    sanitized->print_format = (struct bytes){in.at, source.size <= MAX_FORMAT_SIZE ? in.left : 0};
}

void sanitized_free(struct sanitized_format *sanitized)
{
    free(sanitized->text.items);
    strings_free(&sanitized->field_names);
}
