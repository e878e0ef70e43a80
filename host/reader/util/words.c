#include "util/words.h"

#include <ctype.h>

static const char blanks[] = " \t\n";

void words_add(word_list *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ARRAY_RESERVE(words, words->count + 2);
    words->items[words->count++] = must_vformat(format, arguments);
    words->items[words->count] = NULL;
    va_end(arguments);
}

/* Copies the word at `at` without its quotes. Returns its end, or NULL when a quote is left open. */
static const char *read_word(const char *at, char *word)
{
    char quote = 0;
    for (; *at && (quote || !strchr(blanks, *at)); at++) {
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            *word++ = *++at;
        else
            *word++ = *at;
    }
    *word = '\0';
    return quote ? NULL : at;
}

bool words_split(word_list *words, const char *text)
{
    AUTO_FREE char *word = must_allocate(strlen(text) + 1, 1);
    for (text += strspn(text, blanks); *text; text += strspn(text, blanks)) {
        text = read_word(text, word);
        if (!text)
            return false;
        words_add(words, "%s", word);
    }
    return true;
}

bool words_have(const word_list *words, const char *word)
{
    for (size_t at = 0; at < words->count; at++)
        if (strcmp(words->items[at], word) == 0)
            return true;
    return false;
}

void words_free(word_list *words)
{
    for (size_t at = 0; at < words->count; at++)
        free(words->items[at]);
    free(words->items);
    *words = (word_list){0};
}

char *trimmed(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

char *shell_quoted(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=,.:/@%";
    if (*word && !word[strspn(word, plain)])
        return must_copy(word);
    char *quoted = must_copy("'");
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
        append_format(&quoted, "%.*s'\\''", (int)(quote - word), word);
    append_format(&quoted, "%s'", word);
    return quoted;
}

char *words_joined(const word_list *words)
{
    char *line = must_copy("");
    for (size_t at = 0; at < words->count; at++) {
        AUTO_FREE char *word = shell_quoted(words->items[at]);
        append_format(&line, "%s%s", at ? " " : "", word);
    }
    return line;
}
