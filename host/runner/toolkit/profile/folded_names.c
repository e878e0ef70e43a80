#include "toolkit/profile/folded_names.h"

#include "toolkit/profile/stems.h"

/* A function, and one of the names that list it. */
struct listing {
    uint32_t function;
    uint32_t name;
};

/* Of all the names that list one function. */
struct function {
    uint8_t sides;
    bool has_one_sided_name;
    uint32_t last_name;
};

typedef ARRAY(struct listing) listing_array;

static void list_functions(listing_array *listings, struct strings *functions, const char *text, uint32_t name)
{
    AUTO_FREE char *copy = must_copy(text);
    for (char *rest = copy; rest;)
        *ARRAY_PUSH(listings) = (struct listing){strings_intern(functions, next_folded(&rest)), name};
}

static uint32_t leader_of(uint32_t *leaders, uint32_t name)
{
    while (leaders[name] != name)
        name = leaders[name] = leaders[leaders[name]];
    return name;
}

static void join_sharers(uint32_t *leaders, const listing_array *listings, size_t function_count, const uint8_t *sides)
{
    AUTO_FREE struct function *functions = must_allocate(function_count, sizeof *functions);
    for (size_t at = 0; at < listings->count; at++) {
        const struct listing listing = listings->items[at];
        functions[listing.function].sides |= sides[listing.name];
        functions[listing.function].has_one_sided_name |= sides[listing.name] != ON_BOTH;
        functions[listing.function].last_name = listing.name;
    }
    for (size_t at = 0; at < listings->count; at++) {
        const struct function *function = &functions[listings->items[at].function];
        if (function->sides != ON_BOTH || !function->has_one_sided_name)
            continue;
        const uint32_t leader = leader_of(leaders, function->last_name);
        leaders[leader_of(leaders, listings->items[at].name)] = leader;
    }
}

/* A function of a name that has been joined with another. */
struct member {
    uint32_t leader;
    const char *function;
};

static int by_leader_and_function(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    return a->leader != b->leader ? (a->leader > b->leader) - (a->leader < b->leader)
                                  : strcmp(a->function, b->function);
}

/* Sets the new name of each leader that has members. */
static void name_groups(struct strings *strings, uint32_t *new_names, struct member *members, size_t count)
{
    qsort(members, count, sizeof *members, by_leader_and_function);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        AUTO_FREE char *list = must_copy(members[first].function);
        for (; end < count && members[end].leader == members[first].leader; end++)
            if (members[end].function != members[end - 1].function)
                append_format(&list, "|%s", members[end].function);
        new_names[members[first].leader] = strings_intern(strings, list);
    }
}

uint32_t *join_folded_names(struct strings *strings, const uint8_t *sides)
{
    const size_t count = strings->by_id.count;
    uint32_t *new_names = must_allocate(count, sizeof *new_names);
    AUTO_FREE uint32_t *leaders = must_allocate(count, sizeof *leaders);
    struct strings functions = {0};
    listing_array listings = {0};
    for (uint32_t name = 0; name < count; name++) {
        new_names[name] = leaders[name] = name;
        if (sides[name])
            list_functions(&listings, &functions, strings->by_id.items[name], name);
    }
    join_sharers(leaders, &listings, functions.by_id.count, sides);

    AUTO_FREE bool *has_followers = must_allocate(count, sizeof *has_followers);
    for (uint32_t name = 0; name < count; name++)
        has_followers[leader_of(leaders, name)] |= leaders[name] != name;
    AUTO_FREE struct member *members = must_allocate(listings.count, sizeof *members);
    size_t member_count = 0;
    for (size_t at = 0; at < listings.count; at++) {
        const uint32_t leader = leader_of(leaders, listings.items[at].name);
        if (has_followers[leader])
            members[member_count++] = (struct member){leader, functions.by_id.items[listings.items[at].function]};
    }
    name_groups(strings, new_names, members, member_count);
    for (uint32_t name = 0; name < count; name++)
        new_names[name] = new_names[leader_of(leaders, name)];
    strings_free(&functions);
    free(listings.items);
    return new_names;
}
