/* What the SDKs' test builders hand the host: words that each end with a NUL. A word KEY=VALUE belongs to the entry
 * before it, and any other word starts an entry of that kind. Numbers are decimal. Kinds and keys are only ever added,
 * since a built test may meet a later host. */
#ifndef PERFHOST_SCAFFOLD_TEST_RECORDING_DESCRIPTION_H
#define PERFHOST_SCAFFOLD_TEST_RECORDING_DESCRIPTION_H

#include "util/error.h"
#include "util/memory.h"

enum entry_kind {
    ENTRY_RECORDING,
    ENTRY_SAMPLE,
    /* These two follow their sample. */
    ENTRY_FIELD,
    ENTRY_BRANCH,
    ENTRY_COMM,
    ENTRY_EXEC,
    ENTRY_FORK,
    ENTRY_EXIT,
    ENTRY_MAPPING,
    ENTRY_SWITCH,
    ENTRY_LOSS,
    /* It follows the last. */
    ENTRY_END,
};

struct entry {
    enum entry_kind kind;
    /* Its words KEY=VALUE. */
    const char *first;
    const char *end;
};

typedef ARRAY(struct entry) entry_list;

/* The entries borrow `words`. Free their items whatever the result. */
MUST_USE struct error *description_parse(const char *words, size_t size, entry_list *entries);

const char *entry_text(const struct entry *entry, const char *key, const char *otherwise);
/* A negative number is extended with its sign. */
uint64_t entry_number(const struct entry *entry, const char *key, uint64_t otherwise);

static inline bool entry_has(const struct entry *entry, const char *key)
{
    return entry_text(entry, key, NULL) != NULL;
}

/* The next field or branch of a sample, after the sample or an earlier one; NULL after the last. */
const struct entry *next_part(const struct entry *after, enum entry_kind kind);

#endif
