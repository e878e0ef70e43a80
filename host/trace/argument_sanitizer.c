/* Sanitizing the arguments of a print format. The grammar is narrower than C's in just the ways that perf 6.1's is,
 * so what perf prints as "[FAILED TO PARSE]" fails here too, whichever libtraceevent is installed. */
#include "trace/format_sanitizer.h"

/* For one argument, or one entry of a table of names. It bounds the depth of every recursion over the tree. */
enum { MAX_EXPRESSION_TOKENS = 2048 };

struct sanitizing {
    struct tokens *tokens;
    struct sanitized_format *sanitized;
    size_t tokens_left;
    /* Inside a table of names, which libtraceevent computes as it parses. */
    bool constant;
};

/* NOLINTBEGIN(misc-no-recursion) */
static bool expression(struct sanitizing *self);
static bool term(struct sanitizing *self);

static bool at(const struct sanitizing *self, const char *spelling)
{
    return token_is(self->tokens, spelling);
}

static bool take(struct sanitizing *self)
{
    if (self->tokens_left == 0)
        return false;
    self->tokens_left--;
    sanitize_copy_token(self->tokens, self->sanitized);
    return true;
}

static bool take_if(struct sanitizing *self, const char *spelling)
{
    return at(self, spelling) && take(self);
}

static void add_quoted(struct sanitized_format *sanitized, const char *content)
{
    text_write(&sanitized->text, (const char[]){'"', QUOTED_MARK}, 2);
    text_decimal(&sanitized->text, strings_intern(&sanitized->quoted, content));
    text_add(&sanitized->text, "\" ");
}

/* The content of the current token, which lasts as long as `sanitized`; NULL if it is not quoted. */
static const char *take_quoted(struct tokens *tokens, struct sanitized_format *sanitized)
{
    if (tokens->kind != TOKEN_QUOTED)
        return NULL;
    text_buffer content = {0};
    token_unquote(tokens, &content);
    const uint32_t id = strings_intern(&sanitized->quoted, text_string(&content));
    free(content.items);
    tokens_advance(tokens);
    return sanitized->quoted.by_id.items[id];
}

static bool quoted(struct sanitizing *self)
{
    const char *content = take_quoted(self->tokens, self->sanitized);
    if (content)
        add_quoted(self->sanitized, content);
    return content != NULL;
}

/* The index of the field that the current token names, or NO_ID. */
static uint32_t named_field(const struct sanitized_format *sanitized, const struct tokens *tokens)
{
    struct word word;
    return token_word(tokens, &word) ? strings_find(&sanitized->field_names, word.text) : NO_ID;
}

/* The name after "REC->" or in "__get_str(...)". perf prints an unknown field as 0 or as nothing, as it does "". */
static bool field_or_blank(struct sanitizing *self, size_t start, const char *closing)
{
    const bool known = named_field(self->sanitized, self->tokens) != NO_ID;
    if (self->tokens->kind != TOKEN_WORD || !take(self) || (closing && !take_if(self, closing)))
        return false;
    if (!known) {
        self->sanitized->text.count = start;
        add_quoted(self->sanitized, "");
    }
    return true;
}

static bool at_unary(const struct sanitizing *self)
{
    return at(self, "-") || at(self, "+") || at(self, "~") || (!self->constant && at(self, "!"));
}

static bool at_binary(const struct sanitizing *self)
{
    static const char *const anywhere[] = {"|",  "&",  "||", "&&", "<<", ">>", "<", ">",
                                           "<=", ">=", "==", "!=", "+",  "-",  NULL};
    static const char *const not_in_tables[] = {"*", "/", "%", "^", NULL};
    return token_is_among(self->tokens, anywhere) || (!self->constant && token_is_among(self->tokens, not_in_tables));
}

static bool at_known_field(const struct sanitizing *self)
{
    struct tokens ahead = *self->tokens;
    return tokens_skip(&ahead, "REC") && tokens_skip(&ahead, "->") && named_field(self->sanitized, &ahead) != NO_ID;
}

/* libtraceevent divides constants as it parses, even by zero. It does not look through a cast. */
static bool divisor(struct sanitizing *self)
{
    if (at_known_field(self))
        return term(self);
    text_add(&self->sanitized->text, "( u64 ) ( ");
    const bool passed = term(self);
    text_add(&self->sanitized->text, ") ");
    return passed;
}

/* The operators and operands after a first term. After one of them, a ']' or '}' is taken for an unknown operator. */
static bool operations(struct sanitizing *self, bool applied)
{
    for (bool may_index = true;; applied = true) {
        bool passed;
        if (at_binary(self)) {
            const bool divides = at(self, "/") || at(self, "%");
            passed = may_index = take(self) && (divides ? divisor(self) : term(self));
        } else if (!self->constant && take_if(self, "?")) {
            passed = expression(self) && take_if(self, ":") && term(self);
            may_index = false;
        } else if (!self->constant && may_index && take_if(self, "[")) {
            passed = term(self) && take_if(self, "]");
            may_index = false;
        } else {
            return !applied || at(self, ":") || at(self, ",") || at(self, ")") || self->tokens->kind == TOKEN_END;
        }
        if (!passed)
            return false;
    }
}

static bool expression(struct sanitizing *self)
{
    return term(self) && operations(self, false);
}

/* ", { VALUE, NAME }, ... )" */
static bool names(struct sanitizing *self)
{
    for (;;) {
        struct sanitizing entry = {self->tokens, self->sanitized, MAX_EXPRESSION_TOKENS, true};
        if (!take_if(&entry, ","))
            return false;
        if (!take_if(&entry, "{"))
            return take_if(self, ")");
        if (!(expression(&entry) && take_if(&entry, ",") && term(&entry) && take_if(&entry, "}")))
            return false;
        if (take_if(self, ")"))
            return true;
    }
}

static bool terms(struct sanitizing *self, int count)
{
    while (count--)
        if (!term(self) || !take_if(self, count ? "," : ")"))
            return false;
    return true;
}

static bool dynamic_array(struct sanitizing *self)
{
    const uint32_t field = named_field(self->sanitized, self->tokens);
    return field != NO_ID && field >= self->sanitized->common_count && take(self) && take_if(self, ")");
}

/* `name` has been taken, from `start` in the text, and so has its '('. */
static bool call(struct sanitizing *self, const struct tokens *name, size_t start)
{
    static const char *const getters[] = {"__get_str", "__get_rel_str", "__get_bitmask", "__get_rel_bitmask", NULL};
    if (token_is_among(name, getters))
        return field_or_blank(self, start, ")");
    if (token_is(name, "__print_flags"))
        return expression(self) && take_if(self, ",") && quoted(self) && names(self);
    if (token_is(name, "__print_symbolic"))
        return expression(self) && names(self);
    if (token_is(name, "__print_hex") || token_is(name, "__print_hex_str"))
        return terms(self, 2);
    if (token_is(name, "__print_array"))
        return terms(self, 3);
    if (token_is(name, "__get_dynamic_array") || token_is(name, "__get_rel_dynamic_array"))
        return dynamic_array(self) && !at(self, "[");
    if (token_is(name, "__get_dynamic_array_len") || token_is(name, "__get_rel_dynamic_array_len"))
        return dynamic_array(self);
    if (token_is(name, "__builtin_expect"))
        return term(self) && take_if(self, ",") && self->tokens->kind == TOKEN_WORD && take(self) && take_if(self, ")");
    return false;
}

/* A field, a call, a number, or the words of a type. */
static bool words(struct sanitizing *self)
{
    const struct tokens first = *self->tokens;
    const size_t start = self->sanitized->text.count;
    if (!take(self))
        return false;
    if (token_is(&first, "REC"))
        return !self->constant && take_if(self, "->") && field_or_blank(self, start, NULL);
    if (at(self, "("))
        return !self->constant && take(self) && call(self, &first, start);
    while (self->tokens->kind == TOKEN_WORD)
        if (!take(self))
            return false;
    return true;
}

/* How many tokens a type such as "unsigned long *)" or "(u8))" has up to its last ')', or 0 if none follows. */
static size_t type_length(struct tokens ahead)
{
    size_t depth = 1;
    size_t length = 0;
    for (; depth < MAX_EXPRESSION_TOKENS && tokens_skip(&ahead, "("); length++)
        depth++;
    if (ahead.kind != TOKEN_WORD || token_is(&ahead, "REC"))
        return 0;
    for (; ahead.kind == TOKEN_WORD; length++)
        tokens_advance(&ahead);
    length += tokens_skip(&ahead, "*");
    for (; depth && tokens_skip(&ahead, ")"); length++)
        depth--;
    return depth ? 0 : length;
}

static bool parentheses(struct sanitizing *self)
{
    size_t length = type_length(*self->tokens);
    const bool is_type = length > 0;
    if (!is_type && !(expression(self) && take_if(self, ")")))
        return false;
    while (length--)
        if (!take(self))
            return false;
    const bool is_cast = self->tokens->kind == TOKEN_WORD || self->tokens->kind == TOKEN_QUOTED || at(self, "(");
    return !is_cast || (is_type && term(self));
}

static bool term(struct sanitizing *self)
{
    if (self->tokens->kind == TOKEN_WORD)
        return words(self);
    if (at_unary(self))
        return take(self) && term(self) && operations(self, true);
    return at(self, "(") ? take(self) && parentheses(self) : quoted(self);
}
/* NOLINTEND(misc-no-recursion) */

bool sanitize_print_format(struct tokens *tokens, struct sanitized_format *sanitized)
{
    if (!tokens_skip(tokens, "print") || !tokens_skip(tokens, "fmt") || !tokens_skip(tokens, ":"))
        return false;
    sanitized->print_string = take_quoted(tokens, sanitized);
    while (sanitized->print_string && token_is(tokens, ",")) {
        struct sanitizing argument = {tokens, sanitized, MAX_EXPRESSION_TOKENS, false};
        if (!take(&argument) || !expression(&argument))
            return false;
    }
    return sanitized->print_string && tokens->kind == TOKEN_END;
}
