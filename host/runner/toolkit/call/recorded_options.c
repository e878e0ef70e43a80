#include "toolkit/call/recorded_options.h"

#include "util/memory.h"

/* The word after any long option passes for its value, so some of the command's own options may pass for perf's. */
bool was_recorded_with(const ph_recording *recording, char letter, const char *name)
{
    bool may_be_value = false;
    bool has_begun = false;
    for (uint32_t at = 0; at < recording->command_count && strcmp(recording->command[at], "--") != 0; at++) {
        const char *word = recording->command[at];
        if (*word != '-' && has_begun && !may_be_value)
            return false;
        has_begun |= *word == '-' || strcmp(word, "record") == 0;
        may_be_value = false;
        if (starts_with(word, "--")) {
            if (starts_with(word + 2, name) && strcspn(word + 2, "=") == strlen(name))
                return true;
            may_be_value = !strchr(word, '=');
        } else if (*word == '-') {
            const char *last = word + strcspn(word, LETTERS_WITH_VALUE LETTERS_WITH_OPTIONAL_VALUE);
            if (letter && *last == letter)
                return true;
            may_be_value = *last && !last[1] && strchr(LETTERS_WITH_VALUE, *last);
        }
    }
    return false;
}
