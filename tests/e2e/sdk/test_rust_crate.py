"""The Rust crate as cargo sees it, its template and its examples."""

import os
import re
import shutil
import tarfile
from pathlib import Path

import perfdata as d
import pytest
from library_support import LIB
from rust_plugins import CRATE, rust_plugin, rustc, sdk
from support import ROOT, SANITIZED, build_plugin, need, need_recording, perfhost, record, run

HOTTEST = ROOT / "examples/rust/hottest.rs"


def cargo(command, *words, **variables):
    need("cargo")
    folders = {"CARGO_TARGET_DIR": str(Path("target").resolve()), "CARGO_HOME": str(Path("home").resolve())}
    return run("cargo", command, *words, env={**os.environ, **folders, **variables}).stdout


def test_the_crate_passes_its_own_tests_and_each_misuse_fails_for_its_own_reason():
    # A sanitized library cannot be loaded into a plain program.
    features, misuses = ([], "src/misuse.rs") if SANITIZED else (["--features=reader"], "src/**/misuse.rs")
    variables = {"RUSTC_BOOTSTRAP": "1", "LIBRARY_PATH": str(LIB), "LD_LIBRARY_PATH": str(LIB)}
    report = cargo("test", "--offline", "--manifest-path", CRATE / "Cargo.toml", *features, **variables)
    cases = sum(file.read_text().count("compile_fail,") for file in CRATE.glob(misuses))
    assert report.count("compile fail ... ok") == cases > 10


def test_each_table_of_the_crate_can_grow():
    sources = "".join(file.read_text() for file in CRATE.glob("src/**/*.rs"))
    assert sources.count("const GROWS: bool = true;") == sources.count("impl Extension for") > 0


def test_the_crate_packages_with_its_licences_and_no_dependency():
    cargo("package", "--offline", "--allow-dirty", "--manifest-path", CRATE / "Cargo.toml")
    (package,) = Path("target/package").glob("*.crate")
    with tarfile.open(package) as archive:
        files = {member.name.split("/", 1)[1]: archive.extractfile(member).read() for member in archive}
    assert files["LICENSE-MIT"] == (ROOT / "LICENSE-MIT").read_bytes() and "LICENSE-APACHE" in files
    assert b"[dependencies" not in files["Cargo.toml"] and "build.rs" not in files
    assert package.stem == "-".join(perfhost("--version").split()[:2])


def busy_recording(path="perf.data", **layout):
    recording = d.Recording(d.Event("first"), d.Event("second"))
    recording.comm(1, "app")
    recording.add(200, bytes(range(248)), misc=0xABCD)
    for number in range(100):
        recording.sample(event=number % 3 == 0, ip=number)
    return recording.write(path, **layout)


def test_the_crate_works_as_a_git_dependency():
    need("git")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    run("git", "-c", "safe.directory=*", "clone", "-q", ROOT.as_uri(), "clone")
    manifest = Path(shutil.copytree(ROOT / "templates/rust", "plugin"), "Cargo.toml")
    text, edits = re.subn(r'path = "[^"]*"', f'git = "{Path("clone").resolve().as_uri()}"', manifest.read_text())
    manifest.write_text(text)
    cargo("build", "--manifest-path", manifest)
    busy_recording()
    assert edits == 1 and perfhost("--plugin", "target/debug/libheaders.so") == perfhost("headers")


@pytest.mark.parametrize("pipe", [False, True])
def test_the_two_templates_print_the_same(pipe):
    busy_recording(pipe=pipe)
    text = perfhost("--plugin", rust_plugin(ROOT / "templates/rust/src/lib.rs"))
    assert text == perfhost("--plugin", build_plugin(ROOT / "templates/c/plugin.c"))
    assert "type 200, misc 0xabcd, size 256" in text


def test_a_plugin_exports_its_descriptor_alone():
    need("nm")
    symbols = run("nm", "-D", "--defined-only", "-j", rust_plugin(ROOT / "templates/rust/src/lib.rs")).stdout
    assert symbols.split() == ["perfhost_plugin"]


def test_the_two_plugins_of_the_dispatch_benchmark_count_alike():
    busy_recording()
    source = ROOT / "tests/bench/dispatch/dispatch"
    for plugin in (build_plugin(source.with_suffix(".c")), rust_plugin(source.with_suffix(".rs"))):
        assert perfhost("--plugin", plugin) == "66 first\n34 second\n"


def hottest(*words):
    """(self, total) by (event, function), in the order printed."""
    rows = {}
    for line in perfhost("--plugin", rust_plugin(HOTTEST), "--top", 100_000, *words).splitlines():
        if line.split()[0] == "self":
            event = line.split(None, 2)[2]
        else:
            own, _, total, _, name = line.split(None, 4)
            rows[event, name] = (int(own), int(total))
    return rows


def hottest_in_c():
    lines = perfhost("--plugin", build_plugin("hottest.c")).splitlines()
    return {(event, name): (int(own), int(total)) for own, total, event, name in (line.split("\t") for line in lines)}


@pytest.fixture
def recursive():
    """The options to read a recording of main > walk > walk > leaf, whose names are in a perf map."""
    names = ["main", "walk", "leaf"]
    Path("tmp").mkdir()
    Path("tmp/perf-7.map").write_text("".join(f"{at + 1}000 100 {name}\n" for at, name in enumerate(names)))
    main, walk, leaf = 0x1010, 0x2010, 0x3010
    recording = d.Recording(*(d.Event(name, d.USUAL | d.CALLCHAIN) for name in ("cycles", "faults")))
    recording.mmap(7, 0x1000, 0x3000, "//anon")
    for event, period, chain in [(0, 60, [leaf, walk, walk, main]), (0, 30, [walk, walk, main]), (1, 5, [leaf, main])]:
        recording.sample(7, event=event, period=period, ip=chain[0], callchain=[d.USER, *chain])
    recording.sample(7, period=10, ip=main, callchain=[d.USER, main])
    recording.write()
    return "--symfs", Path.cwd()


def test_hottest_counts_a_recursive_function_once_and_keeps_events_apart(recursive):
    assert perfhost("--plugin", rust_plugin(HOTTEST), *recursive, "-n", 2).splitlines() == [
        "                  self                  total  cycles",
        "            60  60.00%             60  60.00%  leaf",
        "            30  30.00%             90  90.00%  walk",
        "                  self                  total  faults",
        "             5 100.00%              5 100.00%  leaf",
        "             0   0.00%              5 100.00%  main",
    ]
    assert [name for _, name in hottest(*recursive, "--sort", "total")][:3] == ["main", "walk", "leaf"]


def test_hottest_merges_files_and_states(recursive):
    doubled = {key: (2 * own, 2 * total) for key, (own, total) in hottest(*recursive).items()}
    shutil.copy("perf.data", "other.data")
    assert hottest(*recursive, "-i", "perf.data", "-i", "other.data", "--jobs", 2) == doubled
    for name in ("perf", "other"):
        hottest(*recursive, "-i", f"{name}.data", "--save-state", f"{name}.state")
    assert hottest("--merge-state", "perf.state", "--merge-state", "other.state") == doubled


def test_hottest_gives_the_numbers_of_its_c_twin():
    record("cpu-clock:u,page-faults:u", "-g", "sh", "-c", "seq 300000 | sort -r | gzip > /dev/null")
    rows = hottest()
    assert rows == hottest_in_c() and len(rows) > 5


def count_loop(*words, library=True, status=0):
    program = rustc(ROOT / "examples/rust/count_loop.rs", "bin", "count-loop", "-O", *sdk())
    environment = {**os.environ, "LD_LIBRARY_PATH": str(LIB) if library else ""}
    return run(program, *words, env=environment, status=status)


@pytest.mark.skipif(SANITIZED, reason="a sanitized library cannot be loaded into a plain program")
def test_a_plain_program_counts_around_its_loop():
    need_recording()
    done = count_loop()
    rows = re.findall(r"^For ([\w-]+)(?::u)? val: (\d+) enable: (\d+) run: (\d+)$", done.stdout, re.M)
    assert [row[0] for row in rows] == ["cpu-clock", "task-clock"] and "78498 primes" in done.stderr
    assert all(int(value) > 0 and int(enabled) >= int(running) > 0 for _, value, enabled, running in rows)
    assert "no-such-event" in count_loop("no-such-event", status=1).stderr


def test_a_plain_program_says_how_to_find_the_library():
    if "libperfhost-counters" in run("/sbin/ldconfig", "-p").stdout:
        pytest.skip("the library is installed on this machine")
    assert re.search(r"libperfhost-counters.so.1.*LD_LIBRARY_PATH", count_loop(library=False, status=1).stderr)
