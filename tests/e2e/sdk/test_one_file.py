"""--plugin script.c and script.rs, and their cache."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from perfdata import Recording
from support import PERFHOST, ROOT, SANITIZED, need, perfhost, refusal, run

SOURCE = """#include <perfhost/plugin.h>
#include "my words.h"
static ph_status on_end(int *self, ph_host *host) { ph_print(host, WORDS); return PH_CONTINUE; }
PH_PLUGIN(int, .name = "script", .summary = "Says some words", .end = on_end);
"""


@pytest.fixture(autouse=True)
def script(empty_folder, monkeypatch):
    made = Recording()
    made.sample(1)
    made.write()
    Path("script.c").write_text(SOURCE)
    say("one")
    Path("logging-cc").write_text(f"""#!/bin/sh
        [ "$1" != --version ] || exec echo "$RELEASE"
        echo >>"{Path.cwd()}/runs"
        echo chatter
        cc "$@" && eval "$AFTER"
    """)
    Path("logging-cc").chmod(0o755)
    monkeypatch.setenv("CC", str(Path.cwd() / "logging-cc"))


def say(words):
    Path("my words.h").write_text(f'#define WORDS "{words}"\n')


def compiler_runs():
    return Path("runs").read_text().count("\n")


def cached_build():
    (build,) = Path(os.environ["XDG_CACHE_HOME"]).rglob("script.so")
    return build


def copy_of_the_tree():
    for part in ("include", "share/perfhost/rust"):
        shutil.copytree(PERFHOST.parents[1] / part, Path("tree", part))
    Path("tree/bin").mkdir()
    return Path(shutil.copy(PERFHOST, "tree/bin")).resolve()


def test_a_script_is_compiled_once_even_when_runs_race():
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: perfhost("--plugin", "script.c"), range(3))) == ["one"] * 3
    Path("script.c").touch()
    assert perfhost("--plugin", "script.c") == "one" and compiler_runs() == 1


def test_an_edit_is_noticed_though_size_and_time_are_the_same():
    perfhost("--plugin", "script.c")
    before = os.stat("my words.h")
    say("two")
    os.utime("my words.h", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert perfhost("--plugin", "script.c") == "two"
    assert cached_build().exists()


def test_an_edit_during_the_compilation_is_not_lost(monkeypatch):
    monkeypatch.setenv("AFTER", "sed -i s/one/two/ 'my words.h'")
    assert [perfhost("--plugin", "script.c") for _ in range(2)] == ["one", "two"]


def test_the_cache_follows_the_sdk_and_the_flags(monkeypatch):
    host = copy_of_the_tree()
    Path("my words.h").write_text('#ifndef WORDS\n#define WORDS "none"\n#endif\n')
    assert run(host, "--plugin", "script.c").stdout == "none"
    with open("tree/include/perfhost/sdk/text.h", "a") as header:
        header.write('#ifndef WORDS\n#define WORDS "sdk"\n#endif\n')
    assert run(host, "--plugin", "script.c").stdout == "sdk"
    monkeypatch.setenv("PERFHOST_CFLAGS", "'-DWORDS=\"a flag\"'")
    assert run(host, "--plugin", "script.c").stdout == "a flag"


def test_the_cache_follows_the_compiler_behind_a_launcher(monkeypatch):
    for release in ("12", "12", "14", "14"):
        monkeypatch.setenv("RELEASE", release)
        perfhost("--plugin", "script.c")
    assert compiler_runs() == 2


def test_the_cache_follows_the_compiler_that_a_name_leads_to(monkeypatch):
    Path("my words.h").write_text("")
    monkeypatch.setenv("CC", "./chosen")
    for name in ("old", "new"):
        Path(name).write_text(f"""#!/bin/sh\nexec cc '-DWORDS="{name}"' "$@"\n""")
        Path(name).chmod(0o755)
        Path("chosen").unlink(missing_ok=True)
        Path("chosen").symlink_to(name)
        assert perfhost("--plugin", "script.c") == name


def test_with_the_cache_off_a_script_runs_and_leaves_nothing(monkeypatch):
    Path("tmp").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null")
    monkeypatch.setenv("TMPDIR", str(Path("tmp").resolve()))
    assert perfhost("--plugin", "script.c") == "one"
    Path("script.c").write_text("oops")
    assert "was not compiled" in refusal("--plugin", "script.c")
    assert not os.listdir("tmp")


def test_the_same_name_in_another_folder_is_another_plugin(monkeypatch):
    perfhost("--plugin", "script.c")
    Path("other").mkdir()
    monkeypatch.chdir("other")
    Path("script.c").write_text(SOURCE)
    say("two")
    assert perfhost("--plugin", "script.c", "-i", "../perf.data") == "two"


def test_a_damaged_build_is_made_again():
    perfhost("--plugin", "script.c")
    os.truncate(cached_build(), 100)
    assert perfhost("--plugin", "script.c") == "one"


def test_compiler_errors_come_through_and_the_old_build_does_not_run():
    perfhost("--plugin", "script.c")
    Path("script.c").write_text(SOURCE + "oops\n")
    done = run(PERFHOST, "--plugin", "script.c", status=1)
    assert "\nscript.c:5:" in done.stderr and "script.c was not compiled" in done.stderr and not done.stdout


def test_a_missing_compiler_or_source_is_named(monkeypatch):
    monkeypatch.setenv("CC", "absent-cc")
    monkeypatch.setenv("RUSTC", "absent-rustc")
    Path("script.rs").touch()
    assert "Install gcc or clang" in refusal("--plugin", "script.c")
    assert "Install rustc" in refusal("--plugin", "script.rs")
    assert "absent.c" in refusal("--plugin", "absent.c")


def test_the_compiler_leaves_standard_input_to_the_recording(monkeypatch):
    monkeypatch.setenv("AFTER", "cat >/dev/null")
    assert perfhost("--plugin", "script.c", "-i", "-", input=Recording().pipe_layout(), text=False) == b"one"


def test_the_cache_is_private_whatever_the_umask():
    perfhost("--plugin", "script.c", umask=0)
    build = cached_build()
    assert {stat.S_IMODE(path.stat().st_mode) for path in (build, *build.parents[:2])} == {0o700}


def test_without_a_home_the_cache_is_a_private_temporary_folder(monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setenv("HOME", "/nonexistent")
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    assert perfhost("--plugin", "script.c") == "one"
    assert list(Path(f"perfhost-cache-{os.geteuid()}").rglob("script.so"))


@pytest.mark.parametrize("level", ["build", "folder"])
def test_a_cache_that_others_can_write_is_refused_unless_forced(level):
    if level == "build" and os.geteuid() != 0:
        pytest.skip("only root checks who can write a plugin")
    perfhost("--plugin", "script.c")
    path = cached_build() if level == "build" else cached_build().parents[1]
    path.chmod(0o777)
    assert str(path) in refusal("--plugin", "script.c")
    assert perfhost("--plugin", "script.c", "-f") == "one"


def test_a_rust_script_follows_its_modules_and_the_sdk():
    need("rustc")
    host = copy_of_the_tree()
    Path("my script.rs").write_text((ROOT / "templates/rust/src/lib.rs").read_text() + "\nmod more;\n")
    Path("more.rs").write_text("")
    words = (host, "--plugin", "my script.rs")
    assert run(*words).stdout == perfhost("headers")
    assert run(*words, env={**os.environ, "PATH": "/nonexistent"}).stdout == perfhost("headers")
    Path("more.rs").write_text("oops")
    assert "--> more.rs:1" in run(*words, status=1).stderr
    Path("more.rs").write_text("")
    with open("tree/share/perfhost/rust/src/lib.rs", "a") as sdk:
        sdk.write('compile_error!("the SDK changed");\n')
    assert "the SDK changed" in run(*words, status=1).stderr


@pytest.mark.skipif(SANITIZED, reason="this perfhost has a sanitizer of its own")
def test_a_plugin_runs_under_the_address_sanitizer_which_finds_no_leak_in_the_host(monkeypatch):
    runtime = run("cc", "-print-file-name=libasan.so").stdout.strip()
    if not Path(runtime).is_absolute():
        pytest.skip("the compiler has no libasan")
    monkeypatch.delenv("CC")
    sanitizing = {**os.environ, "PERFHOST_CFLAGS": "-fsanitize=address", "LD_PRELOAD": runtime}
    assert perfhost("--plugin", "script.c", env=sanitizing) == "one"
