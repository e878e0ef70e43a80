/* A plugin in its `end`, whose profile the test fills by name. */
#ifndef PERFHOST_TESTS_MADE_PROFILE_H
#define PERFHOST_TESTS_MADE_PROFILE_H

#include "toolkit/profile/profiles_private.h"

/* After the SDK, since cmocka has a macro named fail. */
#include "hosted.h"
#include "unit.h"

static inline int start_profile(void **state)
{
    struct hosted *hosted = *state = hosted_new((ph_script){0}, "");
    hosted->plugin.descriptor.flags = PH_PLUGIN_SAMPLE_PROFILE;
    toolkit_of(hosted->host)->concluding = true;
    profiles_of(toolkit_of(hosted->host))->profile.recordings = 1;
    return 0;
}

static inline int stop_profile(void **state)
{
    hosted_free(*state);
    return 0;
}

#define PROFILE_TEST(name) cmocka_unit_test_setup_teardown(name, start_profile, stop_profile)

static inline struct profile *profile_in(const struct hosted *hosted)
{
    return &toolkit_of(hosted->host)->profiles->profile;
}

static inline struct labels labels_for(struct profile *profile, const char *event, const char *comm)
{
    return (struct labels){
        strings_intern(&profile->strings, event), strings_intern(&profile->strings, comm), -1, -1, 0, -1, -1, -1, -1};
}

/* `stack` has its functions from the root, with commas between. All lie in /lib/app.so. */
static inline void add_cost(struct profile *profile, struct labels labels, const char *stack, uint64_t samples,
                            uint64_t period)
{
    AUTO_FREE char *names = must_copy(stack);
    const uint32_t none = strings_intern(&profile->strings, "");
    const uint32_t module = strings_intern(&profile->strings, "/lib/app.so");
    id_array places = {0};
    for (char *rest = names; rest;) {
        const struct place place = {strings_intern(&profile->strings, strsep(&rest, ",")), module, none, none, none};
        *ARRAY_PUSH(&places) = tuples_intern(&profile->places, &place, sizeof place);
    }
    costs_add(&profile->costs,
              (struct cost){tuples_intern(&profile->labels, &labels, sizeof labels),
                            tuples_intern(&profile->stacks, places.items, places.count * sizeof(uint32_t)), samples,
                            period});
    free(places.items);
}

#endif
