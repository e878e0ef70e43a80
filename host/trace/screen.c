/* Screening a format's field declarations. */
#include "trace/screen.h"

void screen_copy_token(struct tokens *tokens, struct screened *screened)
{
    text_write(&screened->text, tokens->start, tokens->length);
    text_add(&screened->text, " ");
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

static bool screen_brackets(struct tokens *line, struct screened *screened)
{
    while (!token_is(line, "]")) {
        if (line->kind != TOKEN_WORD && line->kind != TOKEN_SIGN)
            return false;
        screen_copy_token(line, screened);
    }
    screen_copy_token(line, screened);
    return true;
}

/* "TYPE NAME", "TYPE NAME[...]" or "TYPE TYPE[...] NAME". */
static bool screen_declaration(struct tokens *line, struct screened *screened, struct tokens *name)
{
    size_t count = 0;
    for (; skip_attributes(line), line->kind == TOKEN_WORD || (count && token_is(line, "*")); count++) {
        *name = *line;
        screen_copy_token(line, screened);
    }
    if (count < 2 || name->kind != TOKEN_WORD)
        return false;
    if (!token_is(line, "["))
        return true;
    if (!screen_brackets(line, screened))
        return false;
    if (line->kind == TOKEN_WORD) {
        *name = *line;
        screen_copy_token(line, screened);
    }
    return true;
}

/* "KEY:NUMBER;" */
static bool screen_property(struct tokens *line, struct screened *screened, const char *key)
{
    uint64_t value;
    if (!tokens_take_number(line, key, &value))
        return false;
    text_add(&screened->text, key);
    text_add(&screened->text, ":");
    text_decimal(&screened->text, value);
    text_add(&screened->text, "; ");
    return value < MAX_PAYLOAD_SIZE && tokens_skip(line, ";");
}

static bool screen_field(struct tokens *line, struct screened *screened)
{
    struct tokens name = {.start = ""};
    text_add(&screened->text, "field:");
    if (!tokens_skip(line, ":") || !screen_declaration(line, screened, &name) || !token_is(line, ";"))
        return false;
    screen_copy_token(line, screened);
    if (!screen_property(line, screened, "offset") || !screen_property(line, screened, "size") ||
        (line->kind != TOKEN_END && !screen_property(line, screened, "signed")))
        return false;
    text_add(&screened->text, "\n");

    struct word word;
    const size_t count = screened->field_names.by_id.count;
    return count < MAX_FORMAT_FIELDS && token_word(&name, &word) &&
           strings_intern(&screened->field_names, word.text) == count;
}

static struct bytes next_line(struct cursor *in)
{
    const uint8_t *newline = memchr(in->at, '\n', in->left);
    const size_t size = newline ? (size_t)(newline - in->at) + 1 : in->left;
    return (struct bytes){cursor_bytes(in, size), size};
}

/* Stops at the line of the print format. False if a field had to be left out. */
static bool screen_fields(struct cursor *in, struct screened *screened)
{
    enum { LONGEST_LINE = 1024 };
    bool whole = true;
    bool in_common = true;
    for (struct cursor next = *in; next.left; *in = next) {
        const struct bytes bytes = next_line(&next);
        struct tokens line = tokens_over(bytes);
        const size_t start = screened->text.count;
        if (token_is(&line, "print"))
            break;
        if (line.kind == TOKEN_END && in_common) {
            in_common = false;
            text_add(&screened->text, "\n");
        } else if (tokens_skip(&line, "field") && (bytes.size > LONGEST_LINE || !screen_field(&line, screened))) {
            screened->text.count = start;
            whole = false;
        }
        if (in_common)
            screened->common_count = screened->field_names.by_id.count;
    }
    text_add(&screened->text, in_common ? "\n\n" : "\n");
    return whole;
}

void screen_format(struct bytes source, struct screened *screened)
{
    struct cursor in = cursor_over(source.data, MIN(source.size, MAX_FORMAT_SIZE), false);
    text_add(&screened->text, "name: screened\nID: 1\nformat:\n");
    const bool whole = screen_fields(&in, screened) && source.size <= MAX_FORMAT_SIZE;
    text_add(&screened->text, "print fmt: \"\"");

    const size_t arguments_start = screened->text.count;
    struct tokens tokens = tokens_over((struct bytes){in.at, in.left});
    if (!whole || !screen_print_format(&tokens, screened)) {
        screened->text.count = arguments_start;
        screened->print_string = NULL;
    }
    text_add(&screened->text, "\n");
}

void screened_free(struct screened *screened)
{
    free(screened->text.items);
    strings_free(&screened->quoted);
    strings_free(&screened->field_names);
}

const char *screened_atom(const struct screened *screened, const char *atom)
{
    return atom[0] == QUOTED_MARK ? screened->quoted.by_id.items[strtoul(atom + 1, NULL, 10)] : atom;
}
