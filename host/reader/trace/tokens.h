/* Splitting a format's text into the tokens of C. */
#ifndef PERFHOST_TRACE_TOKENS_H
#define PERFHOST_TRACE_TOKENS_H

#include "trace/text.h"
#include "util/arena.h"
#include "util/cursor.h"

enum { LONGEST_TOKEN = 255 };

enum token_kind {
    TOKEN_END,
    /* Letters, digits and '_'. */
    TOKEN_WORD,
    /* A character in quotes, or a run of strings. */
    TOKEN_QUOTED,
    /* An operator or a delimiter. */
    TOKEN_SIGN,
    /* It is never passed. */
    TOKEN_BAD,
};

struct tokens {
    /* The current token, as it is spelled. */
    enum token_kind kind;
    const char *start;
    size_t length;
    const char *end;
};

struct word {
    char text[LONGEST_TOKEN + 1];
};

struct tokens tokens_over(struct bytes source);
void tokens_advance(struct tokens *tokens);

bool token_is(const struct tokens *tokens, const char *spelling);
/* `spellings` ends with NULL. */
bool token_is_among(const struct tokens *tokens, const char *const *spellings);
/* Advances if the current token is spelled so. */
bool tokens_skip(struct tokens *tokens, const char *spelling);
/* Copies the current token, if it is a word. */
bool token_word(const struct tokens *tokens, struct word *word);
/* Advances past "KEY: NUMBER", and returns whether that is what came. */
bool tokens_take_number(struct tokens *tokens, const char *key, uint64_t *number);
/* Consumes a quoted token, and returns the text that it stands for. */
const char *tokens_take_quoted(struct tokens *tokens, struct arena *arena);

#endif
