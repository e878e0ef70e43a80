#include "trace/tokens.h"

static bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static bool is_word_character(char character)
{
    const int letter = character | 0x20;
    return character == '_' || (character >= '0' && character <= '9') || (letter >= 'a' && letter <= 'z');
}

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && is_space(*at))
        at++;
    return at;
}

/* NULL when there is none. */
static const char *closing_quote(const char *opening, const char *end)
{
    for (const char *at = opening + 1; at < end && *at; at += *at == '\\' && at + 1 < end ? 2 : 1)
        if (*at == *opening)
            return at;
    return NULL;
}

static enum token_kind scan_quoted(struct tokens *tokens)
{
    const char *opening = tokens->start;
    do {
        const char *closing = closing_quote(opening, tokens->end);
        if (!closing)
            return TOKEN_BAD;
        tokens->length = (size_t)(closing + 1 - tokens->start);
        opening = skip_spaces(closing + 1, tokens->end);
    } while (*tokens->start == '"' && opening < tokens->end && *opening == '"');
    return TOKEN_QUOTED;
}

static enum token_kind scan_word(struct tokens *tokens)
{
    /* libtraceevent turns these into strings. */
    static const char *const replaced[] = {"LOCAL_PR_FMT", "STA_PR_FMT", "VIF_PR_FMT", NULL};
    while (tokens->start + tokens->length < tokens->end && is_word_character(tokens->start[tokens->length]))
        tokens->length++;
    return tokens->length > LONGEST_TOKEN || token_is_among(tokens, replaced) ? TOKEN_BAD : TOKEN_WORD;
}

static enum token_kind scan_sign(struct tokens *tokens)
{
    static const char *const pairs[] = {"->", "++", "--", "||", "&&", ">>", "<<", ">=", "<=", "==", "!=", NULL};
    tokens->length = MIN(2, (size_t)(tokens->end - tokens->start));
    if (!token_is_among(tokens, pairs))
        tokens->length = 1;
    return *tokens->start > ' ' && *tokens->start < 0x7f ? TOKEN_SIGN : TOKEN_BAD;
}

void tokens_advance(struct tokens *tokens)
{
    if (tokens->kind == TOKEN_BAD)
        return;
    tokens->start = skip_spaces(tokens->start + tokens->length, tokens->end);
    tokens->length = 0;
    if (tokens->start == tokens->end)
        tokens->kind = TOKEN_END;
    else if (*tokens->start == '"' || *tokens->start == '\'')
        tokens->kind = scan_quoted(tokens);
    else
        tokens->kind = is_word_character(*tokens->start) ? scan_word(tokens) : scan_sign(tokens);
}

struct tokens tokens_over(struct bytes source)
{
    const char *start = source.data ? (const char *)source.data : "";
    struct tokens tokens = {.start = start, .end = start + source.size};
    tokens_advance(&tokens);
    return tokens;
}

bool token_is(const struct tokens *tokens, const char *spelling)
{
    return tokens->length == strlen(spelling) && memcmp(tokens->start, spelling, tokens->length) == 0;
}

bool token_is_among(const struct tokens *tokens, const char *const *spellings)
{
    while (*spellings && !token_is(tokens, *spellings))
        spellings++;
    return *spellings != NULL;
}

bool tokens_skip(struct tokens *tokens, const char *spelling)
{
    if (!token_is(tokens, spelling))
        return false;
    tokens_advance(tokens);
    return true;
}

bool token_word(const struct tokens *tokens, struct word *word)
{
    if (tokens->kind == TOKEN_WORD)
        *(char *)mempcpy(word->text, tokens->start, tokens->length) = '\0';
    return tokens->kind == TOKEN_WORD;
}

bool tokens_take_number(struct tokens *tokens, const char *key, uint64_t *number)
{
    struct word word;
    if (!tokens_skip(tokens, key) || !tokens_skip(tokens, ":") || !token_word(tokens, &word))
        return false;
    char *end;
    *number = strtoull(word.text, &end, 0);
    tokens_advance(tokens);
    return !*end;
}

static char unescaped(char letter)
{
    return (char)(letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : letter == '0' ? '\0' : letter);
}

const char *tokens_take_quoted(struct tokens *tokens, struct arena *arena)
{
    char *text = arena_allocate(arena, tokens->length);
    char *to = text;
    const char *end = tokens->start + tokens->length;
    for (const char *opening = tokens->start; opening < end;) {
        const char *closing = closing_quote(opening, end);
        for (const char *at = opening + 1; at < closing; at++)
            *to++ = (char)(*at == '\\' ? unescaped(*++at) : *at);
        opening = skip_spaces(closing + 1, end);
    }
    *to = '\0';
    tokens_advance(tokens);
    return text;
}
