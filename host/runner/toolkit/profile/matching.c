/* A counter or a line number changes with an edit nearby, but it may also be all that tells two closures apart. So the
 * names that share a stem are joined only if it looks as if they were numbered anew. */
#include "toolkit/profile/matching.h"

#include <math.h>

#include "toolkit/profile/folded_names.h"
#include "toolkit/profile/stems.h"
#include "util/os/files.h"

/* Below this share of a family's weight, what its members gain from each other is not taken for a renumbering. */
#define LEAST_MOVED_SHARE 0.05

enum { BASE, NEW, SIDES, LONGEST_COMM = 15 };

/* Where a name is found, and the weight of the stacks that have it. */
struct presence {
    bool is_on[SIDES];
    double weight[SIDES];
};

struct family {
    struct presence sum;
    bool stem_is_member;
    bool has_one_sided_member;
    double gained;
    double lost;
};

struct matching {
    struct profile *profile;
    uint32_t place_count;
    struct presence *of_place;
};

/* Which of a place's strings is being matched. NULL if the place has no part in it. */
typedef uint32_t *name_getter(const struct profile *profile, struct place *place);

static uint32_t *function_of(const struct profile *profile, struct place *place)
{
    return is_unnamed(profile, place) ? NULL : &place->function;
}

/* Code without a name is called after its module. */
static uint32_t *module_of_unnamed(const struct profile *profile, struct place *place)
{
    return is_unnamed(profile, place) ? &place->module : NULL;
}

static struct place *place_at(const struct matching *matching, uint32_t id)
{
    return (struct place *)matching->profile->places.words.items + id;
}

static void add_presence(struct presence *to, const struct presence *more)
{
    for (int side = 0; side < SIDES; side++) {
        to->is_on[side] |= more->is_on[side];
        to->weight[side] += more->weight[side];
    }
}

static struct presence presence_of(const struct profile_view *view, const struct cost *cost)
{
    const int side = profile_labels(view->profile, cost->labels)->flags & LABEL_BASE ? BASE : NEW;
    struct presence presence = {0};
    presence.is_on[side] = true;
    if (is_of_main_event(view, cost))
        presence.weight[side] = (double)view_weight(view, cost) * (side == BASE ? base_scale(view->profile) : 1);
    return presence;
}

static struct presence *weigh_places(const struct profile_view *view)
{
    const struct profile *profile = view->profile;
    AUTO_FREE struct presence *of_stack = must_allocate(tuples_count(&profile->stacks), sizeof *of_stack);
    EACH_COST(cost, profile) {
        const struct presence presence = presence_of(view, cost);
        add_presence(&of_stack[cost->stack], &presence);
    }
    struct presence *of_place = must_allocate(tuples_count(&profile->places), sizeof *of_place);
    for (uint32_t id = 0; id < tuples_count(&profile->stacks); id++) {
        const struct ids stack = tuples_get(&profile->stacks, id);
        for (size_t at = 0; at < stack.count; at++)
            add_presence(&of_place[stack.at[at]], &of_stack[id]);
    }
    return of_place;
}

static uint32_t shortened(struct profile *profile, uint32_t name, name_shortener *shorten)
{
    AUTO_FREE char *text = must_copy(profile_string(profile, name));
    shorten_functions(text, shorten);
    return strings_intern(&profile->strings, text);
}

static void shorten_all(const struct matching *matching, name_getter *get, name_shortener *shorten)
{
    for (uint32_t place = 0; place < matching->place_count; place++) {
        uint32_t *name = get(matching->profile, place_at(matching, place));
        if (name)
            *name = shortened(matching->profile, *name, shorten);
    }
}

static void add_member(struct family *family, const struct presence *member, bool is_stem)
{
    const double change = member->weight[NEW] - member->weight[BASE];
    add_presence(&family->sum, member);
    family->stem_is_member |= is_stem;
    family->has_one_sided_member |= member->is_on[BASE] != member->is_on[NEW];
    *(change > 0 ? &family->gained : &family->lost) += fabs(change);
}

/* One of its names has come or gone, and weight has moved from some of them to others. */
static bool was_renumbered(const struct family *family)
{
    return family->sum.is_on[BASE] && family->sum.is_on[NEW] && family->has_one_sided_member &&
           MIN(family->gained, family->lost) >= LEAST_MOVED_SHARE * family->sum.weight[BASE];
}

/* So Go's "main.cold" stays what it is: there is no "main". */
static bool is_one_function(const struct family *family)
{
    return family->stem_is_member || was_renumbered(family);
}

/* A family is the names that have one stem. Where `joins` holds, they all take that stem as their name. */
static void join_families(const struct matching *matching, name_getter *get, name_shortener *shorten,
                          bool (*joins)(const struct family *))
{
    struct profile *profile = matching->profile;
    const size_t count = profile->strings.by_id.count;
    AUTO_FREE struct presence *of_name = must_allocate(count, sizeof *of_name);
    AUTO_FREE uint32_t *stem_of = must_allocate(count, sizeof *stem_of);
    for (uint32_t place = 0; place < matching->place_count; place++) {
        const uint32_t *name = get(profile, place_at(matching, place));
        if (name)
            add_presence(&of_name[*name], &matching->of_place[place]);
    }
    for (uint32_t name = 0; name < count; name++)
        stem_of[name] =
            of_name[name].is_on[BASE] || of_name[name].is_on[NEW] ? shortened(profile, name, shorten) : NO_ID;

    AUTO_FREE struct family *families = must_allocate(profile->strings.by_id.count, sizeof *families);
    for (uint32_t name = 0; name < count; name++)
        if (stem_of[name] != NO_ID)
            add_member(&families[stem_of[name]], &of_name[name], stem_of[name] == name);
    for (uint32_t place = 0; place < matching->place_count; place++) {
        uint32_t *name = get(profile, place_at(matching, place));
        if (name && stem_of[*name] != NO_ID && joins(&families[stem_of[*name]]))
            *name = stem_of[*name];
    }
}

static void join_folded(const struct matching *matching)
{
    struct profile *profile = matching->profile;
    AUTO_FREE uint8_t *sides = must_allocate(profile->strings.by_id.count, sizeof *sides);
    bool has_list = false;
    for (uint32_t place = 0; place < matching->place_count; place++) {
        const uint32_t *name = function_of(profile, place_at(matching, place));
        const bool *is_on = matching->of_place[place].is_on;
        if (!name)
            continue;
        sides[*name] |= (is_on[BASE] ? ON_BASE : 0) | (is_on[NEW] ? ON_NEW : 0);
        has_list |= strchr(profile_string(profile, *name), '|') != NULL;
    }
    if (!has_list)
        return;
    AUTO_FREE uint32_t *new_names = join_folded_names(&profile->strings, sides);
    for (uint32_t place = 0; place < matching->place_count; place++) {
        uint32_t *name = function_of(profile, place_at(matching, place));
        if (name)
            *name = new_names[*name];
    }
}

static void drop_counters_and_folder(char *name)
{
    drop_counters(name);
    drop_folder(name);
}

static void drop_counters_and_script(char *name)
{
    drop_counters(name);
    drop_script(name);
}

/* The kernel calls a process after its program's file. */
static uint32_t comm_of_program(const struct profile *profile, uint32_t module)
{
    char comm[LONGEST_COMM + 1];
    snprintf(comm, sizeof comm, "%.*s", LONGEST_COMM, base_name(profile_string(profile, module)));
    return *comm ? strings_find(&profile->strings, comm) : NO_ID;
}

/* "./old" and "./new" are one program, if each is the busiest of its side and is not found on the other. */
static void match_programs(const struct matching *matching, const struct profile_view *view)
{
    struct profile *profile = matching->profile;
    AUTO_FREE struct presence *of_comm = must_allocate(profile->strings.by_id.count, sizeof *of_comm);
    EACH_COST(cost, profile) {
        const struct presence presence = presence_of(view, cost);
        add_presence(&of_comm[profile_labels(profile, cost->labels)->comm], &presence);
    }
    uint32_t comms[SIDES] = {NO_ID, NO_ID};
    uint32_t modules[SIDES] = {NO_ID, NO_ID};
    for (uint32_t place = 0; place < matching->place_count; place++) {
        const uint32_t module = place_at(matching, place)->module;
        const uint32_t comm = comm_of_program(profile, module);
        for (int side = 0; side < SIDES && comm != NO_ID; side++) {
            if (of_comm[comm].weight[side] > (comms[side] == NO_ID ? 0 : of_comm[comms[side]].weight[side])) {
                comms[side] = comm;
                modules[side] = module;
            }
        }
    }
    if (comms[BASE] == NO_ID || comms[NEW] == NO_ID || of_comm[comms[BASE]].is_on[NEW] ||
        of_comm[comms[NEW]].is_on[BASE])
        return;
    for (uint32_t place = 0; place < matching->place_count; place++)
        if (place_at(matching, place)->module == modules[BASE])
            place_at(matching, place)->module = modules[NEW];
    EACH_LABELS(labels, profile)
        labels->comm = labels->comm == comms[BASE] ? comms[NEW] : labels->comm;
}

void match_names(const struct profile_view *view)
{
    AUTO_FREE struct presence *of_place = weigh_places(view);
    const struct matching matching = {view->profile, tuples_count(&view->profile->places), of_place};
    shorten_all(&matching, function_of, drop_decorations);
    join_families(&matching, function_of, drop_bare_suffixes, is_one_function);
    join_folded(&matching);
    join_families(&matching, function_of, drop_counters, was_renumbered);
    join_families(&matching, function_of, drop_counters_and_folder, was_renumbered);
    join_families(&matching, function_of, drop_counters_and_script, was_renumbered);
    match_programs(&matching, view);
    join_families(&matching, module_of_unnamed, drop_from_module, was_renumbered);
}
