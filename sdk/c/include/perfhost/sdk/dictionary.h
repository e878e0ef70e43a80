/* Gives each distinct key of the plugin's own (a name, a pair of ids, any bytes) a dense id, to index a table by.
 * Zero is the empty dictionary, and the host frees its memory. */
#ifndef PERFHOST_SDK_DICTIONARY_H
#define PERFHOST_SDK_DICTIONARY_H

#include "tables.h"
#include "text.h"

typedef struct ph_dictionary_entry_ {
    size_t offset;
    size_t length;
} ph_dictionary_entry_;

typedef struct ph_dictionary {
    /* The number of keys; the next new one gets this id. */
    uint32_t count;
    uint32_t slot_count;
    /* The hash in the high half, and the id plus one in the low half. */
    uint64_t *slots;
    PH_TABLE(ph_dictionary_entry_) entries;
    ph_text keys;
} ph_dictionary;

static inline uint32_t ph_hash_(const char *bytes, size_t length)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15ULL;
    uint64_t hash = length;
    uint64_t word;
    for (; length >= sizeof word; length -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash ^ word) * golden_ratio;
        hash ^= hash >> 32;
    }
    for (word = 0; length; length--)
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it cannot follow a struct's bytes.
        word = word << 8 | (unsigned char)*bytes++;
    return (uint32_t)((hash ^ word) * golden_ratio >> 32);
}

static inline void ph_dictionary_grow_(ph_host *host, ph_dictionary *dictionary)
{
    const uint32_t slot_count = dictionary->slot_count ? 2 * dictionary->slot_count : 64;
    uint64_t *slots = (uint64_t *)host->resize(host, NULL, slot_count * sizeof *slots);
    for (uint32_t old = 0; old < dictionary->slot_count; old++) {
        if (!dictionary->slots[old])
            continue;
        uint32_t at = (uint32_t)(dictionary->slots[old] >> 32);
        while (slots[at & (slot_count - 1)])
            at++;
        slots[at & (slot_count - 1)] = dictionary->slots[old];
    }
    host->resize(host, dictionary->slots, 0);
    dictionary->slots = slots;
    dictionary->slot_count = slot_count;
}

/* The bytes of a key, aligned to 8 and followed by a NUL, valid until a key is next added. An id that the dictionary
 * has not given out has an empty key. */
static inline const void *ph_dictionary_key(const ph_dictionary *dictionary, uint32_t id)
{
    /* Long enough for the structs that keys are read as. */
    static const uint64_t nothing[32] = {0};
    if (id >= dictionary->count)
        return nothing;
    return dictionary->keys.bytes + dictionary->entries.rows[id].offset;
}

static inline size_t ph_dictionary_key_length(const ph_dictionary *dictionary, uint32_t id)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an id exists only once its entry does. */
    return id < dictionary->count ? dictionary->entries.rows[id].length : 0;
}

/* The id of a key, which is added if it is new. A struct used as a key must have no padding. */
static inline uint32_t ph_dictionary_id(ph_host *host, ph_dictionary *dictionary, const void *key, size_t length)
{
    if (dictionary->count >= dictionary->slot_count / 2)
        ph_dictionary_grow_(host, dictionary);
    const uint32_t hash = ph_hash_((const char *)key, length);
    uint64_t *slot;
    for (uint32_t at = hash; *(slot = &dictionary->slots[at & (dictionary->slot_count - 1)]); at++) {
        const uint32_t id = (uint32_t)*slot - 1;
        if (*slot >> 32 == hash && ph_dictionary_key_length(dictionary, id) == length &&
            (length == 0 || memcmp(ph_dictionary_key(dictionary, id), key, length) == 0))
            return id;
    }
    *PH_APPEND(host, &dictionary->entries) = (ph_dictionary_entry_){dictionary->keys.length, length};
    ph_text_write(host, &dictionary->keys, key, length);
    ph_text_write(host, &dictionary->keys, "\0\0\0\0\0\0\0", 8 - length % 8);
    *slot = (uint64_t)hash << 32 | ++dictionary->count;
    return dictionary->count - 1;
}

/* Forgets every key, and keeps the memory for new ones. */
static inline void ph_dictionary_clear(ph_dictionary *dictionary)
{
    if (dictionary->slots)
        memset(dictionary->slots, 0, dictionary->slot_count * sizeof *dictionary->slots);
    dictionary->count = 0;
    dictionary->entries.count = dictionary->keys.length = 0;
}

/* Gives its memory back early, and leaves it empty. */
static inline void ph_dictionary_free(ph_host *host, ph_dictionary *dictionary)
{
    host->resize(host, dictionary->slots, 0);
    host->resize(host, dictionary->entries.rows, 0);
    ph_text_free(host, &dictionary->keys);
    memset(dictionary, 0, sizeof *dictionary);
}

static inline uint32_t ph_dictionary_name_id(ph_host *host, ph_dictionary *dictionary, const char *name)
{
    return ph_dictionary_id(host, dictionary, name, strlen(name));
}

static inline const char *ph_dictionary_name(const ph_dictionary *dictionary, uint32_t id)
{
    return (const char *)ph_dictionary_key(dictionary, id);
}

/* A sum for each name. Unlike ids, names mean the same in every run, so this can be saved and merged. */
typedef struct ph_totals {
    ph_dictionary names;
    ph_counts sums;
} ph_totals;

static inline void ph_totals_add(ph_host *host, ph_totals *totals, const char *name, uint64_t amount)
{
    ph_counts_add(host, &totals->sums, ph_dictionary_name_id(host, &totals->names, name), amount);
}

typedef struct ph_total {
    const char *name;
    uint64_t sum;
} ph_total;

static inline int ph_total_compare_(const void *left, const void *right)
{
    const ph_total *a = (const ph_total *)left;
    const ph_total *b = (const ph_total *)right;
    return a->sum != b->sum ? (a->sum < b->sum) - (a->sum > b->sum) : strcmp(a->name, b->name);
}

/* Largest first and then by name, so the order of merging does not show. It ends with a NULL name, and the names are
 * valid until one is next added. The host frees the array. */
static inline ph_total *ph_totals_ranked(ph_host *host, const ph_totals *totals)
{
    ph_total *ranked = (ph_total *)host->resize(host, NULL, ((size_t)totals->names.count + 1) * sizeof *ranked);
    for (uint32_t id = 0; id < totals->names.count; id++)
        ranked[id] = (ph_total){ph_dictionary_name(&totals->names, id), ph_counts_get(&totals->sums, id)};
    qsort(ranked, totals->names.count, sizeof *ranked, ph_total_compare_);
    return ranked;
}

#endif
