#include "filter/wanted_names.h"

#include <pthread.h>
#include <stdatomic.h>

#include "filter/filter_lists.h"
#include "util/nearest.h"
#include "util/number_map.h"
#include "util/words.h"

enum { COMM_LENGTH = 15, MOST_REPORTED = 5 };

static const char *const option_names[NAME_KINDS] = {"--comms", "--dsos", "--symbols", "--in-stack"};

struct name_list {
    /* As they were typed, less the blanks around them. */
    struct strings entries;
    /* What is compared. Several entries may have one key. */
    struct strings keys;
    uint32_t *key_of_entry;
    atomic_bool *key_has_matched;
    /* The names that the recordings have, among which the nearest is sought. */
    struct strings seen;
    /* Keys that stand for each other, in pairs. */
    word_list twins;
};

struct wanted_names {
    struct name_list lists[NAME_KINDS];
    /* From an entry of --symbols that can be read as an address to its key. */
    struct number_map addresses;
    pthread_mutex_t lock_of_seen;
};

/* Spellings that profiles do not keep apart have one key. The caller frees it. */
static char *key_of(enum name_kind kind, const char *name)
{
    char *key = kind == WANTED_COMMS ? must_format("%.*s", COMM_LENGTH, name) : must_copy(name);
    const char *trimmed = trim_blanks(key);
    memmove(key, trimmed, strlen(trimmed) + 1);
    for (char *at = key; *at; at++) {
        if (*at == ';')
            *at = ':';
        else if (*at == ' ' && kind == WANTED_COMMS)
            *at = '_';
    }
    return key;
}

static struct error *parse_list(struct wanted_names *wanted, enum name_kind kind, const char *text)
{
    struct name_list *list = &wanted->lists[kind];
    const bool has_functions = kind == WANTED_SYMBOLS || kind == WANTED_IN_STACK;
    TRY(name_list_parse(&list->entries, option_names[kind], text,
                        has_functions ? QUOTED_BY_BRACKETS : QUOTED_BY_NOTHING));
    list->key_of_entry = must_allocate(list->entries.by_id.count, sizeof *list->key_of_entry);
    list->key_has_matched = must_allocate(list->entries.by_id.count, sizeof *list->key_has_matched);
    for (size_t entry = 0; entry < list->entries.by_id.count; entry++) {
        AUTO_FREE char *key = key_of(kind, list->entries.by_id.items[entry]);
        list->key_of_entry[entry] = strings_intern(&list->keys, key);
        char *end;
        const uint64_t address = strtoull(key, &end, 16);
        if (kind == WANTED_SYMBOLS && !*end)
            number_map_set(&wanted->addresses, address, list->key_of_entry[entry]);
    }
    return NULL;
}

struct error *wanted_names_parse(const struct filter_options *options, struct wanted_names **result)
{
    const char *const texts[NAME_KINDS] = {options->comms, options->dsos, options->symbols, options->in_stack};
    *result = NEW(struct wanted_names);
    pthread_mutex_init(&(*result)->lock_of_seen, NULL);
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        if (texts[kind])
            TRY(parse_list(*result, kind, texts[kind]));
    return NULL;
}

void wanted_names_free(struct wanted_names *wanted)
{
    if (!wanted)
        return;
    for (struct name_list *list = wanted->lists; list < wanted->lists + NAME_KINDS; list++) {
        strings_free(&list->entries);
        strings_free(&list->keys);
        strings_free(&list->seen);
        words_free(&list->twins);
        free(list->key_of_entry);
        free(list->key_has_matched);
    }
    number_map_free(&wanted->addresses);
    pthread_mutex_destroy(&wanted->lock_of_seen);
    free(wanted);
}

void wanted_names_equate(struct wanted_names *wanted, enum name_kind kind, const char *one, const char *other)
{
    if (!wanted)
        return;
    AUTO_FREE char *first = key_of(kind, one);
    AUTO_FREE char *second = key_of(kind, other);
    words_add(&wanted->lists[kind].twins, "%s", first);
    words_add(&wanted->lists[kind].twins, "%s", second);
}

bool wanted_names_has_list(const struct wanted_names *wanted, enum name_kind kind)
{
    return wanted && wanted->lists[kind].keys.by_id.count;
}

static bool mark_matched(struct name_list *list, uint32_t key)
{
    if (key != NO_ID)
        atomic_store_explicit(&list->key_has_matched[key], true, memory_order_relaxed);
    return key != NO_ID;
}

bool wanted_names_match(struct wanted_names *wanted, enum name_kind kind, const char *name)
{
    struct name_list *list = &wanted->lists[kind];
    AUTO_FREE char *key = key_of(kind, name);
    pthread_mutex_lock(&wanted->lock_of_seen);
    /* A mangled name is no help as a suggestion. */
    if (!starts_with(name, "_Z") && !starts_with(name, "_R"))
        strings_intern(&list->seen, name);
    pthread_mutex_unlock(&wanted->lock_of_seen);
    bool has_matched = mark_matched(list, strings_find(&list->keys, key));
    for (size_t at = 0; at < list->twins.count; at++)
        if (strcmp(list->twins.items[at], key) == 0)
            has_matched |= mark_matched(list, strings_find(&list->keys, list->twins.items[at ^ 1]));
    return has_matched;
}

bool wanted_names_match_address(struct wanted_names *wanted, uint64_t address)
{
    return mark_matched(&wanted->lists[WANTED_SYMBOLS], number_map_get(&wanted->addresses, address));
}

static void report_entry(const struct name_list *list, const char *option, const char *entry, struct account *account)
{
    const char *nearest = nearest_name(entry, &list->seen.by_id);
    account_report(account, &(struct gap){GAP_UNMATCHED_NAME, .subject = entry, .detail = option, .place = nearest});
}

void wanted_names_report(const struct wanted_names *wanted, struct account *account)
{
    for (enum name_kind kind = 0; wanted && kind < NAME_KINDS; kind++) {
        const struct name_list *list = &wanted->lists[kind];
        size_t unmatched = 0;
        for (size_t entry = 0; entry < list->entries.by_id.count; entry++)
            if (!list->key_has_matched[list->key_of_entry[entry]] && ++unmatched <= MOST_REPORTED)
                report_entry(list, option_names[kind], list->entries.by_id.items[entry], account);
        if (unmatched > MOST_REPORTED)
            account_report(account,
                           &(struct gap){GAP_UNMATCHED_NAMES, .detail = option_names[kind], .amounts = {unmatched}});
    }
}
