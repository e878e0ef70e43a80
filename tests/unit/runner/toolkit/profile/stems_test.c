#include "unit.h"

#include "toolkit/profile/stems.h"
#include "util/memory.h"

/* A row without a second name stays as it is. */
static void check_rows(void (*shorten)(char *), const char *const rows[][2], size_t count)
{
    for (size_t at = 0; at < count; at++) {
        AUTO_FREE char *name = must_copy(rows[at][0]);
        shorten(name);
        assert_string_equal(name, rows[at][1] ?: rows[at][0]);
    }
}

TEST(decorations_are_dropped)
{
    static const char *const rows[][2] = {
        {"lex.constprop.0.isra.0", "lex"},
        {"lex.part.3.lto_priv.1", "lex"},
        {"lex.__uniq.2083.llvm.1499", "lex"},
        {"lex.cold.1", "lex"},
        {"app::lex(int) [clone .part.0] [clone .cold]", "app::lex(int)"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"memcpy@GLIBC_2.2.5@plt", "memcpy@plt"},
        {"runtime.memmove.abi0", "runtime.memmove"},
        {"app::lex::h0123456789abcdef", "app::lex"},
        {"core[a1b2c3d4e5f60718]::fmt::write", "core::fmt::write"},
        {"long Shop$$Lambda$99/0x00007f396c05a060.apply(long)", "long Shop$$Lambda.apply(long)"},
        {"long Shop$$Lambda/0x800000025.apply(long)", "long Shop$$Lambda.apply(long)"},
        {"Shop$$Lambda$3/1831932724.apply(long)", "Shop$$Lambda.apply(long)"},
        {"java.lang.invoke.LambdaForm$MH.0x0000000800c01000.invoke()", "java.lang.invoke.LambdaForm$MH.invoke()"},
        {"Shop.total_[j]", "Shop.total"},
        {"void [App] Shop::Total(int32[])[OptimizedTier1]", "void [App] Shop::Total(int32[])"},
        {"JS:*work /srv/app.js:1:14", "JS:work /srv/app.js:1:14"},
        {"JS:^get x /srv/app.js:2:15", "JS:get x /srv/app.js:2:15"},
        {"JS:+'work /srv/app.js:1:14", "JS:work /srv/app.js:1:14"},
        {"LazyCompile:~ /srv/app.js:1", "JS: /srv/app.js:1"},
        {"JS:fib-0-turbofan", "JS:fib-0"},
        {"free@plt"},
        {"Function::call"},
        {"JS:load /srv/node_modules/@Scope/index.js:1:1"},
        {"app::hash::h1"},
        {"main.partition"},
        {"app::name[abi:cxx11]"},
        {".llvm.1"},
    };
    check_rows(drop_decorations, rows, LENGTH_OF(rows));
}

TEST(bare_suffixes_are_dropped_only_at_the_end)
{
    static const char *const rows[][2] = {
        {"lex.cfi", "lex"}, {"lex.localalias.cold", "lex"}, {"main.colder"}, {"void Shop.cold(int)"}, {".cold"},
    };
    check_rows(drop_bare_suffixes, rows, LENGTH_OF(rows));
}

TEST(counters_addresses_and_lines_are_dropped)
{
    static const char *const rows[][2] = {
        {"lex.60", "lex"},
        {"main._omp_fn.2", "main._omp_fn"},
        {"Agent::Start()::{lambda(void*)#1}::_FUN", "Agent::Start()::{lambda(void*)}::_FUN"},
        {"main::$_12::operator()", "main::$_::operator()"},
        {"app::run::{closure#0}::{closure#4}", "app::run::{closure}::{closure}"},
        {"net/http.(*Server).Serve.func2.1", "net/http.(*Server).Serve.func"},
        {"main.run.gowrap1", "main.run.gowrap"},
        {"main.run-range1", "main.run-range"},
        {"boolean Shop.lambda$main$1(long)", "boolean Shop.lambda$main(long)"},
        {"void jdk.proxy.$Proxy12.run()", "void jdk.proxy.$Proxy.run()"},
        {"Shop+<>c__DisplayClass3_0::<Main>b__3_1()", "Shop+<>c__DisplayClass::<Main>b__()"},
        {"JS:work /srv/app.js:10:14", "JS:work /srv/app.js"},
        {"bpf_prog_6deef7357e7b4530_sd_fw_ingress", "bpf_prog_sd_fw_ingress"},
        {"bpf_trampoline_6442453466", "bpf_trampoline"},
        {"*ABS*+0x9f630@plt", "*ABS*@plt"},
        {"List.map_412", "List.map"},
        {"julia_sum_1234", "julia_sum"},
        {"sha256"},
        {"crc_32"},
        {"bpf_trampoline_get"},
        {"main.function1"},
        {"std::array<int, 3ul>::fill"},
        {"RegExp:ab+c:1:2"},
    };
    check_rows(drop_counters, rows, LENGTH_OF(rows));
}

TEST(only_a_script_loses_its_folder)
{
    static const char *const rows[][2] = {
        {"JS:work /ci/old/app.js", "JS:work app.js"},
        {"JS:work file:///ci/old/app.mjs", "JS:work file:app.mjs"},
        {"py::Shop.total:/ci/old/shop.py", "py::Shop.total:shop.py"},
        {"net/http.Serve"},
    };
    check_rows(drop_folder, rows, LENGTH_OF(rows));
}

TEST(a_module_loses_its_folder_version_and_pid)
{
    static const char *const rows[][2] = {
        {"/usr/lib/liblzma.so.5.4.1", "liblzma.so"},
        {"/lib/libc-2.31.so", "libc.so"},
        {"/tmp/perf-412.map", "perf.map"},
        {"/x/jitted-412-7.so", "jitted.so"},
        {"/x/deps/bench-0123456789abcdef", "bench"},
        {"python3.11"},
        {"[kernel.kallsyms]"},
    };
    check_rows(drop_from_module, rows, LENGTH_OF(rows));
}

RUN_TESTS(cmocka_unit_test(decorations_are_dropped), cmocka_unit_test(bare_suffixes_are_dropped_only_at_the_end),
          cmocka_unit_test(counters_addresses_and_lines_are_dropped), cmocka_unit_test(only_a_script_loses_its_folder),
          cmocka_unit_test(a_module_loses_its_folder_version_and_pid))
