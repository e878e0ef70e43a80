#include "binary/demangle.h"

#include "unit.h"

static void assert_demangles(const char *name, const char *expected)
{
    AUTO_FREE char *plain = demangle(name);
    assert_string_equal(plain ? plain : "left alone", expected);
}

TEST(cplusplus_names_lose_their_parameters)
{
    assert_demangles("_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector<int, std::allocator<int> >::push_back");
    assert_demangles("_ZN12_GLOBAL__N_11FclEv", "(anonymous namespace)::F::operator()");
    assert_demangles("_Z4workv.cold", "work");
    assert_demangles("_Znwm@@GLIBCXX_3.4", "operator new");
}

TEST(rust_names_of_both_schemes_lose_their_hashes)
{
    assert_demangles("_ZN4core3ptr28drop_in_place$LT$$RF$str$GT$17h0123456789abcdefE",
                     "core::ptr::drop_in_place<&str>");
    assert_demangles("_RNvNtCs1234_5tools4text5split", "tools::text::split");
}

TEST(ocaml_and_java_names_read_as_in_their_languages)
{
    assert_demangles("camlStdlib__list__$2b_12", "Stdlib.list.+_12");
    assert_demangles("Ljava/lang/String;find([BLa/B;I)Z", "java.lang.String.find(byte[], a.B, int)");
    assert_demangles("La;run()V", "a.run()");
}

TEST(d_names_lose_their_parameters)
{
    assert_demangles("_D3app4Grid5sweepMFlZv", "app.Grid.sweep");
    assert_demangles("_D3app4Grid4sizeMxFPFiZvZl.part.0", "app.Grid.size");
    assert_demangles("_D3app__T4walkTiZQiFiZv", "app.walk!(int).walk");
    assert_demangles("_D3app5countl", "app.count");
    assert_demangles("_Dmain", "D main");
    assert_demangles("_DYNAMIC", "left alone");
}

/* Each parameter is a table from the type of the one before to that type. */
static char *doubling_d_name(unsigned parts)
{
    char *name = must_copy("_D1fFHiiHQeQg");
    for (unsigned part = 0; part < parts; part++)
        append_format(&name, "HQgQi");
    append_format(&name, "Zv");
    return name;
}

TEST(a_d_name_that_doubles_with_each_part_is_left_alone)
{
    AUTO_FREE char *modest = doubling_d_name(3);
    AUTO_FREE char *endless = doubling_d_name(60);
    assert_demangles(modest, "f");
    assert_demangles(endless, "left alone");
    AUTO_FREE char *nested = must_copy("_D1f");
    for (unsigned part = 0; part < 60; part++)
        append_format(&nested, "FS1a");
    assert_demangles(nested, "left alone");
}

TEST(other_names_are_left_alone)
{
    static const char *const names[] = {"", "main", "_start", "_Z", "_R", "caml_alloc", "Lookup", "La;b(", "La;b(Q)V"};
    for (size_t at = 0; at < LENGTH_OF(names); at++)
        assert_demangles(names[at], "left alone");
}

TEST(a_name_that_doubles_with_each_part_is_left_alone)
{
    AUTO_FREE char *name = must_copy("_Z1fI1AIiiE");
    for (const char *last = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++)
        append_format(&name, "S0_IS%c_S%c_E", *last, *last);
    append_format(&name, "Evv");
    assert_demangles(name, "left alone");
    assert_demangles("_Z1fI1AIiiES0_IS1_S1_EEvv", "f<A<int, int>, A<A<int, int>, A<int, int> > >");
}

RUN_TESTS(cmocka_unit_test(cplusplus_names_lose_their_parameters),
          cmocka_unit_test(rust_names_of_both_schemes_lose_their_hashes),
          cmocka_unit_test(ocaml_and_java_names_read_as_in_their_languages),
          cmocka_unit_test(d_names_lose_their_parameters),
          cmocka_unit_test(a_d_name_that_doubles_with_each_part_is_left_alone),
          cmocka_unit_test(other_names_are_left_alone),
          cmocka_unit_test(a_name_that_doubles_with_each_part_is_left_alone))
