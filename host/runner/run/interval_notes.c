#include "run/interval_notes.h"

#include <ctype.h>
#include <inttypes.h>

#include "system/messages.h"

enum { MOST_NOTES = 1000 };

/* "1 sample" and "25 samples" are one note. */
static uint64_t hash_without_numbers(const char *message)
{
    uint64_t hash = 0;
    for (const char *at = message; *at; at++)
        if (!isdigit((unsigned char)*at) && !strchr(".,s", *at))
            hash = hash_pair(hash, (unsigned char)*at);
    return hash;
}

static void take_note(void *context, const char *message)
{
    struct interval_notes *notes = context;
    const uint64_t hash = hash_without_numbers(message);
    const uint32_t first_round = number_map_get(&notes->first_round, hash);
    if (first_round != NO_ID && first_round != notes->round)
        return;
    if (MAX(notes->first_round.count, notes->held.count) == MOST_NOTES) {
        notes->left_out++;
        return;
    }
    number_map_set(&notes->first_round, hash, notes->round);
    if (notes->are_held)
        words_add(&notes->held, "%s", message);
    else
        print_note(message);
}

void interval_notes_start(struct interval_notes *notes)
{
    intercept_notes(take_note, notes);
}

void interval_notes_end(struct interval_notes *notes)
{
    intercept_notes(NULL, NULL);
    for (size_t at = 0; at < notes->held.count; at++)
        print_note(notes->held.items[at]);
    if (notes->left_out)
        note("%" PRIu64 " notes after the first %d are left out.", notes->left_out, MOST_NOTES);
    words_free(&notes->held);
    number_map_free(&notes->first_round);
}
