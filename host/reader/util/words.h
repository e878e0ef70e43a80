/* Command lines that own their words, and splitting text into them. */
#ifndef PERFHOST_UTIL_WORDS_H
#define PERFHOST_UTIL_WORDS_H

#include "util/error.h"
#include "util/memory.h"

/* Zero is the empty list. Once it has a word, `items` ends with NULL. */
typedef ARRAY(char *) word_list;

PRINTF_LIKE(2, 3) void words_add(word_list *words, const char *format, ...);
/* Splits as a shell does at blanks, quotes and backslashes, but expands nothing. False when a quote is left open. */
bool words_split(word_list *words, const char *text);
bool words_have(const word_list *words, const char *word);
void words_free(word_list *words);

/* Frees a word_list when it leaves its scope. */
#define AUTO_WORDS __attribute__((cleanup(words_free)))

/* Cuts the blanks off both ends, in place. */
char *trimmed(char *text);

/* The word as a shell would need it, quoted only if it must be. The caller frees it. */
char *shell_quoted(const char *word);
/* The words as one line for a shell. The caller frees it. */
char *words_joined(const word_list *words);

#endif
