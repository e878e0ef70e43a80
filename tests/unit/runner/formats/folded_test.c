#include "runner/made_profile.h"

static void assert_folded(struct hosted *hosted, uint32_t style, const char *expected)
{
    write_folded(hosted->host, style);
    ph_print_char(hosted->host, '\0');
    assert_string_equal(hosted->output->buffer, expected);
    hosted->output->room.cursor = hosted->output->buffer;
}

TEST(lines_sort_as_their_bytes_do_and_equal_ones_are_added)
{
    struct profile *profile = profile_in(*state);
    const struct labels app = labels_for(profile, "cycles", "my app");
    add_cost(profile, app, "main,lex", 1, 10);
    add_cost(profile, app, "main.cold", 2, 20);
    add_cost(profile, app, "main", 3, 30);
    add_cost(profile, app, "a;b", 4, 40);
    add_cost(profile, labels_for(profile, "cycles", "my_app"), "a:b", 5, 50);
    assert_folded(*state, 0, "my_app;a:b 9\nmy_app;main 3\nmy_app;main.cold 2\nmy_app;main;lex 1\n");
}

TEST(styles_respell_words_without_changing_the_profile)
{
    struct profile *profile = profile_in(*state);
    struct labels labels = labels_for(profile, "cycles", "java");
    labels.pid = 7;
    labels.tid = 8;
    add_cost(profile, labels, "Ljava/Map;.<init>(I)V,[unknown]", 1, 1);
    assert_folded(*state, PH_FOLDED_NO_COMM | PH_FOLDED_TIDY_JAVA | PH_FOLDED_MODULES, "java/Map:.init;[app.so] 1\n");
    assert_folded(*state, PH_FOLDED_PID | PH_FOLDED_TID, "java-7/8;Ljava/Map:.<init>(I)V;[unknown] 1\n");
}

TEST(uneven_periods_are_summed_and_saturate)
{
    struct profile *profile = profile_in(*state);
    add_cost(profile, labels_for(profile, "cycles", "a"), "main", 1, UINT64_MAX - 1);
    add_cost(profile, labels_for(profile, "cycles", "b"), "main", 1, 5);
    assert_folded(*state, PH_FOLDED_NO_COMM, "main 18446744073709551615\n");
}

RUN_TESTS(PROFILE_TEST(lines_sort_as_their_bytes_do_and_equal_ones_are_added),
          PROFILE_TEST(styles_respell_words_without_changing_the_profile),
          PROFILE_TEST(uneven_periods_are_summed_and_saturate))
