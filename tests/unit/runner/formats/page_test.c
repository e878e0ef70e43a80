#include "runner/made_profile.h"

static const char *page_of(struct hosted *hosted)
{
    write_page(hosted->host, &(struct graph_style){"<title>"});
    ph_print_char(hosted->host, '\0');
    return hosted->output->buffer;
}

TEST(a_stack_lists_only_what_it_does_not_share_with_the_one_before)
{
    struct profile *profile = profile_in(*state);
    add_cost(profile, labels_for(profile, "cycles", "app"), "a,c", 1, 7);
    add_cost(profile, labels_for(profile, "cycles", "app"), "a,b", 3, 3);
    const char *page = page_of(*state);
    assert_non_null(strstr(page, "\"stacks\":[2,0,0,1,2,1,2],\n\"costs\":[0,0,3,3,0,1,1,7]"));
    assert_non_null(strstr(page, "<title>&#60;title&#62;</title>"));
}

TEST(steps_grow_longer_until_the_page_is_small)
{
    enum { STACKS = 500, STEPS = 128 };
    struct profile *profile = profile_in(*state);
    struct labels labels = labels_for(profile, "cycles", "app");
    profile->step = 1000;
    profile->end = STEPS * profile->step;
    labels.doublings = 0;
    for (int at = 0; at < STACKS * STEPS; at++) {
        AUTO_FREE char *function = must_format("f%d", at / STEPS);
        labels.step = at % STEPS;
        add_cost(profile, labels, function, 1, 1);
    }
    assert_non_null(strstr(page_of(*state), "\"step\":2000,\"stepCount\":64,"));
}

RUN_TESTS(PROFILE_TEST(a_stack_lists_only_what_it_does_not_share_with_the_one_before),
          PROFILE_TEST(steps_grow_longer_until_the_page_is_small))
