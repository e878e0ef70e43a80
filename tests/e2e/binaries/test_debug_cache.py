"""The debug cache saves work and changes no output, whatever happens to its files or to the debug data."""

import os
import random
import re
import resource
import shutil
import signal
import stat
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from programs import BASE, PID, functions, local_recording, map_program
from support import FIXTURES, PERFHOST, SANITIZED, assert_same, build_plugin, compile_c, need, refusal, run
from symbol_support import build_id

MB = 1 << 20
# The smallest section that gets an entry, and the least stored .debug_info whose answers get one.
LARGE, WORTH_ANSWERS = 8 * MB, 64 << 10
KINDS = ["answers", "info", "str"]
COMPRESSION_HEADER = 24
LONG_AGO = 10**9


def section(path, name):
    """Its offset and size in the file."""
    found = re.search(rf"\] {name} +\w+ +\w+ (\w+) (\w+)", run("readelf", "-SW", path).stdout)
    return int(found[1], 16), int(found[2], 16)


def contents(path, name):
    offset, size = section(path, name)
    return Path(path).read_bytes()[offset : offset + size]


def pad(path):
    """Make the entries and the strings large, with one more unit whose only attribute is a block of bytes."""
    abbreviations = contents(path, ".debug_abbrev")
    block = random.Random(1).randbytes(WORTH_ANSWERS) + bytes(LARGE)
    unit = struct.pack("<HIBBI", 4, len(abbreviations), 8, 1, len(block)) + block
    # Code 1 is a DW_TAG_compile_unit without children, with a DW_AT_const_value in DW_FORM_block4.
    additions = {"abbrev": b"\1\x11\0\x1c\4\0\0\0", "info": struct.pack("<I", len(unit)) + unit, "str": bytes(LARGE)}
    # dwz may have moved all the strings away.
    if ".debug_str " not in run("readelf", "-SW", path).stdout:
        del additions["str"]
    for name, addition in additions.items():
        Path(f"{path}.{name}").write_bytes(contents(path, f".debug_{name}") + addition)
    run("objcopy", *(f"--update-section=.debug_{name}={path}.{name}" for name in additions), path)
    for name in additions:
        os.remove(f"{path}.{name}")


def compress(path, method="zlib"):
    if run("objcopy", f"--compress-debug-sections={method}", path, status=None).returncode:
        pytest.skip(f"objcopy lacks {method}")


def compile_program(output, command="g++"):
    need(command.split()[0])
    run(*command.split(), "-O2", "-g", "-Wl,--build-id", FIXTURES / "inlined.cc", "-o", output)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    compile_program(folder / "small")
    pad(shutil.copy(folder / "small", folder / "plain"))
    compress(shutil.copy(folder / "plain", folder / "packed"))
    build_plugin("source_probe.c", output=folder / "probe.so")
    compile_c("failing_calls.c", folder / "failing.so", "-shared", "-fPIC", "-w", *["-DSANITIZED"] * SANITIZED)
    return folder


@pytest.fixture(autouse=True)
def program(empty_folder, built):
    """./program is large and compressed, and ./perf.data samples it. Entries are too large to leave behind."""
    for name in ("probe.so", "failing.so"):
        os.symlink(built / name, name)
    shutil.copy(built / "packed", "program")
    sample()
    yield
    empty_cache()


def sample(seed=1):
    every = sorted({start + at for start, size in functions("program").values() for at in range(size)})
    recording = local_recording()
    map_program(recording, "program")
    # Without it, a program that is written after the recording counts as another build.
    if identity := build_id("program"):
        recording.list_build_id(os.path.abspath("program"), identity)
    for address in random.Random(seed).sample(every, 300):
        recording.sample(PID, ip=BASE + address)
    recording.write()


def cache():
    return Path(os.environ["XDG_CACHE_HOME"], "perfhost/binaries")


def empty_cache():
    shutil.rmtree(cache(), ignore_errors=True)


def kinds():
    """Of the entries. Any other file has its whole name here."""
    return sorted(re.sub(r"^\w+-(\w+)-\w{16}\.cached$", r"\1", path.name) for path in cache().glob("*"))


def entry(kind):
    (path,) = cache().glob(f"*-{kind}-*.cached")
    return path


def stored():
    return {path: path.read_bytes() for path in cache().glob("*.cached")}


def restore(entries, *, without=None):
    empty_cache()
    cache().mkdir()
    for path, data in entries.items():
        if f"-{without}-" not in path.name:
            path.touch(0o600)
            path.write_bytes(data)


LINES, INLINES = ("--plugin", "./probe.so"), ("collapse",)


def outcome(words=LINES, *, launcher=(), preexec_fn=None, **variables):
    """The lines of the output, those of the messages, and the exit code."""
    options = {"env": {**os.environ, **variables}, "status": None, "preexec_fn": preexec_fn}
    done = run(*launcher, PERFHOST, *words, "--strict", **options)
    return [*done.stdout.splitlines(), *done.stderr.splitlines(), done.returncode]


def uncached(words=LINES):
    return outcome(words, PERFHOST_CACHE_MB="0")


def names(result, function="weigh"):
    """Whether it has a function that is only ever inlined, and so is known only from the debug data."""
    return any(function in line for line in result[:-1])


def whole(words=LINES):
    expected = uncached(words)
    assert names(expected) and expected[-1] == 0, expected[-5:]
    return expected


def assert_cold_and_warm(expected, words=LINES):
    """The third run has only the sections to go by."""
    assert_same(outcome(words), expected)
    assert_same(outcome(words), expected)
    for path in cache().glob("*-answers-*"):
        path.unlink()
    assert_same(outcome(words), expected)


def warm():
    """Fill the cache, and return what every run must give."""
    expected = whole()
    assert_same(outcome(), expected)
    assert kinds() == KINDS
    return expected


def flip(data, at, bit=0):
    return data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :]


@pytest.mark.parametrize("words", [LINES, INLINES], ids=["lines", "inlines"])
@pytest.mark.parametrize("method", ["none", "zlib", "zlib-gnu", "zstd"])
def test_output_is_the_same_with_no_cache_an_empty_one_and_a_warm_one(built, method, words):
    shutil.copy(built / "small", "program")
    expected = whole(words)
    compress(shutil.copy(built / "plain", "program"), method)
    assert_same(uncached(words), expected)
    assert not cache().exists()
    assert_cold_and_warm(expected, words)
    assert kinds() == (["answers"] if method == "none" else KINDS)


@pytest.mark.parametrize("command", ["g++ -gdwarf-4 -flto", "clang++ -gdwarf-5"])
def test_each_compilers_data_reads_the_same_a_page_at_a_time(command):
    compile_program("program", command)
    sample()
    expected = whole()
    pad("program")
    compress("program")
    assert_cold_and_warm(expected)
    assert {"info", "str"} <= set(kinds())


def test_answers_without_lines_do_not_stand_in_for_those_with_lines():
    expected = {words: whole(words) for words in (INLINES, LINES)}
    for words in (INLINES, LINES, INLINES, LINES):
        assert_same(outcome(words), expected[words])


def test_the_answers_of_earlier_recordings_add_up_and_spare_the_debug_data():
    expected = {}
    for seed in (1, 2):
        sample(seed)
        expected[seed] = warm()
    assert expected[1] != expected[2]
    restore({entry("answers"): entry("answers").read_bytes()})
    # A run that opened the debug data would unpack the sections into the cache again.
    for seed in (1, 2):
        sample(seed)
        assert_same(outcome(), expected[seed])
        assert kinds() == ["answers"]
    sample(3)
    warm()


def test_new_addresses_are_read_from_the_cached_sections():
    warm()
    inodes = {}
    for kind in ("info", "str"):
        os.utime(entry(kind), (LONG_AGO, LONG_AGO))
        inodes[kind] = entry(kind).stat().st_ino
    sample(2)
    warm()
    for kind, inode in inodes.items():
        assert entry(kind).stat().st_ino == inode and entry(kind).stat().st_mtime > LONG_AGO


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_entry_is_made_anew(built, kind):
    expected, entries, path = warm(), stored(), entry(kind)
    # libdw always reads the first entry and the last string.
    damaged = flip(entries[path], LARGE + section(built / "small", ".debug_str")[1] - 1 if kind == "str" else 100)
    restore({**entries, path: damaged}, without=None if kind == "answers" else "answers")
    assert_same(outcome(), expected)
    assert stored().get(path) != damaged
    sample(2)
    warm()


def mutations(data, in_use, generator):
    """Only the first `in_use` bytes and the checksums at the end are sure to be read."""
    page = 4096
    for _ in range(6):
        yield flip(data, generator.randrange(in_use), generator.randrange(8))
    for _ in range(3):
        start, size = generator.randrange(in_use), generator.randrange(1, page)
        yield (data[:start] + generator.choice([bytes, generator.randbytes])(size) + data[start + size :])[: len(data)]
    yield flip(data, len(data) - 1)
    yield data[page : 2 * page] + data[:page] + data[2 * page :]
    yield from (data[:size] for size in (0, 7, generator.randrange(len(data)), len(data) - 1))
    yield from (data + b"\0", bytes(len(data)))


@pytest.mark.parametrize("kind", KINDS)
def test_a_mutated_entry_changes_no_output(built, kind):
    expected, entries, path = warm(), stored(), entry(kind)
    in_use = len(entries[path]) if kind == "answers" else section(built / "small", f".debug_{kind}")[1]
    for mutated in mutations(entries[path], in_use, random.Random(kind)):
        path.touch(0o600)
        path.write_bytes(mutated)
        if kind != "answers":
            entry("answers").unlink()
        assert_same(outcome(), expected)


def rename_function(path):
    """Other debug data for the same build id, in the same inode, with the same size and time."""
    status = os.stat(path)
    data = Path(path).read_bytes()
    assert b"weigh" in data
    Path(path).write_bytes(data.replace(b"weigh", b"count"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_another_files_entries_are_not_believed_under_this_ones_names(built):
    warm()
    foreign = {kind: entry(kind).read_bytes() for kind in KINDS}
    empty_cache()
    rename_function(shutil.copy(built / "plain", "program"))
    compress("program")
    expected = uncached()
    assert not names(expected)
    assert_same(outcome(), expected)
    paths = [entry(kind) for kind in KINDS]
    for shift in range(len(KINDS)):
        restore({path: foreign[KINDS[at - shift]] for at, path in enumerate(paths)})
        assert_same(outcome(), expected)


def give_away(path):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    os.chown(path, 54321, 54321)


def replace_with_fifo(path):
    path.unlink()
    os.mkfifo(path)


@pytest.mark.parametrize(
    "spoil",
    [lambda path: path.chmod(0o620), lambda path: path.chmod(0o602), give_away, replace_with_fifo],
    ids=["group-writable", "world-writable", "foreign", "fifo"],
)
def test_an_entry_that_is_no_private_file_is_replaced(spoil):
    expected = warm()
    for kind in KINDS:
        spoil(entry(kind))
    assert_same(outcome(), expected)
    found = [(path.stat().st_mode, path.stat().st_uid) for path in cache().iterdir()]
    assert found == [(stat.S_IFREG | 0o600, os.geteuid())] * len(KINDS)


def test_the_cache_is_private_whatever_the_umask():
    assert_same(outcome(preexec_fn=lambda: os.umask(0)), whole())
    assert [stat.S_IMODE(entry(kind).stat().st_mode) for kind in KINDS] == [0o600] * len(KINDS)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache(), *cache().parents[:2])] == [0o700] * 3
    assert entry("answers").name.startswith(build_id("program").hex())


def test_nothing_is_left_in_another_users_folder():
    cache().parents[1].mkdir()
    give_away(cache().parents[1])
    assert_same(outcome(), whole())
    assert not list(cache().parents[1].iterdir())


@pytest.mark.parametrize("value", ["", "relative"])
def test_without_an_absolute_xdg_cache_home_the_cache_is_in_the_home(monkeypatch, value):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path(".cache").resolve()))
    assert_same(outcome(XDG_CACHE_HOME=value, HOME=os.getcwd()), whole())
    assert kinds() == KINDS and not Path("relative").exists()


def test_a_cache_folder_that_cannot_be_made_costs_no_output():
    assert_same(outcome(XDG_CACHE_HOME="/dev/null"), whole())


def test_a_binary_without_a_build_id_has_no_entries():
    run("objcopy", "--remove-section=.note.gnu.build-id", "program")
    sample()
    assert_same(outcome(), whole())
    assert not kinds()


def split_off_debug_file(source):
    run("objcopy", "--only-keep-debug", source, "program.debug")
    run("objcopy", "--strip-debug", "--add-gnu-debuglink=program.debug", source, "program")


def assert_noticed(before):
    expected = uncached()
    assert expected != before
    assert_cold_and_warm(expected)


@pytest.mark.parametrize("changed", ["program", "program.debug"])
def test_debug_data_that_is_rewritten_in_place_is_noticed(built, changed):
    shutil.copy(built / "plain", "program")
    if changed == "program.debug":
        split_off_debug_file(built / "plain")
    before = whole()
    assert_same(outcome(), before)
    assert kinds() == ["answers"]
    rename_function(changed)
    assert_noticed(before)


def test_a_files_new_entries_replace_its_old_ones_and_not_those_of_a_copy():
    expected = warm()
    os.utime("program", (LONG_AGO, LONG_AGO))
    warm()
    os.makedirs(f"root{os.getcwd()}")
    shutil.copy("program", f"root{os.getcwd()}")
    assert_same(outcome((*LINES, "--symfs=root")), expected)
    assert kinds() == sorted(KINDS * 2)


def test_a_debug_file_that_is_installed_replaced_or_removed_is_noticed(built):
    split_off_debug_file(built / "plain")
    rename_function(shutil.copy("program.debug", "other.debug"))
    os.rename("program.debug", "first.debug")
    before = outcome()
    assert not names(before)
    for name in ("first.debug", "other.debug"):
        compress(name)
        os.rename(name, "program.debug")
        assert_noticed(before)
        before = outcome()
    os.remove("program.debug")
    assert_noticed(before)


@pytest.mark.parametrize("options", ["", "--dwarf-5"])
def test_a_dwz_file_that_is_installed_replaced_or_removed_is_noticed(built, options):
    need("dwz")
    for name in ("program", "twin"):
        shutil.copy(built / "small", name)
    expected = whole()
    run("dwz", *options.split(), "-m", "first.debug", "-M", "shared.debug", "program", "twin")
    for name in ("program", "first.debug"):
        pad(name)
    rename_function(shutil.copy("first.debug", "other.debug"))
    for name in ("program", "first.debug", "other.debug"):
        compress(name)
    assert_noticed(expected)
    os.rename("first.debug", "shared.debug")
    assert_cold_and_warm(expected)
    # A file in DWARF 5's form has no build id.
    assert kinds().count("info") == (1 if options else 2) and "answers" in kinds()
    os.rename("other.debug", "shared.debug")
    assert_noticed(expected)
    before = outcome()
    os.remove("shared.debug")
    assert_noticed(before)


def test_a_dwo_file_that_is_replaced_or_removed_is_noticed():
    compile_program("program", "g++ -gsplit-dwarf")
    pad("program")
    compress("program")
    sample()
    before = whole()
    assert_cold_and_warm(before)
    (split,) = Path().glob("*.dwo")
    rename_function(split)
    assert_noticed(before)
    before = outcome()
    split.unlink()
    assert_noticed(before)


def test_several_runs_at_once_leave_whole_entries():
    expected = warm()
    sections = {kind: entry(kind).read_bytes() for kind in ("info", "str")}
    for _ in range(3):
        empty_cache()
        with ThreadPoolExecutor(4) as pool:
            for result in pool.map(outcome, [LINES] * 4):
                assert_same(result, expected)
        assert kinds() == KINDS
        assert all(entry(kind).read_bytes() == data for kind, data in sections.items())


def failing(kind, at):
    variables = {"LD_PRELOAD": os.path.abspath("failing.so"), "FAIL_KIND": kind, "FAIL_AT": str(at)}
    return outcome(**variables, FAIL_COUNT="count", ASAN_OPTIONS="verify_asan_link_order=0")


def calls(kind):
    """The number of each call of a family, in a run that starts with the cache as it is."""
    assert failing(kind, 0)[-1] == 0
    count = int(Path("count").read_text())
    assert count >= len(KINDS)
    return range(1, count + 1)


def test_a_disk_that_fills_up_at_any_step_costs_only_that_entry():
    expected = whole()
    for at in calls("store"):
        empty_cache()
        assert_same(failing("store", at), expected)
        assert len(kinds()) == len(KINDS) - 1 and set(kinds()) < set(KINDS)


def test_a_kill_at_any_step_leaves_only_whole_entries():
    expected = whole()
    steps = calls("kill")
    entries = stored()
    for at in steps:
        empty_cache()
        assert failing("kill", at)[-1] == -signal.SIGKILL
        assert all(data == entries[path] for path, data in stored().items())
        assert_same(outcome(), expected)


def test_a_failed_read_of_an_entry_changes_no_output():
    expected, entries = warm(), stored()
    restore(entries, without="answers")
    tried = 0
    for at in calls("read")[::-3]:
        restore(entries, without="answers")
        result = failing("read", at)
        # The earliest reads are those of the recording, without which no sample is printed.
        if "" in result:
            assert_same(result, expected)
            tried += kinds() != KINDS
    assert tried


def test_a_small_disk_is_left_to_the_runs_own_outputs():
    need("unshare", "mount")
    Path("disk").mkdir()
    script = 'mount -t tmpfs -o size=20m none disk && "$@" && ls disk/perfhost/binaries >listed'
    launcher = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh")
    if run(*launcher, "mkdir", "-p", "disk/perfhost/binaries", status=None).returncode:
        pytest.skip("no permission to make namespaces")
    assert_same(outcome(launcher=launcher, XDG_CACHE_HOME=os.path.abspath("disk")), whole())
    assert re.findall(r"-(\w+)-", Path("listed").read_text()) == ["answers"]


@pytest.mark.parametrize("limit, kept", [(0, []), (MB, ["answers"])])
def test_a_limit_on_file_sizes_costs_only_the_entries_above_it(limit, kept):
    if SANITIZED and not limit:
        pytest.skip("the thread sanitizer writes a file of its own")
    assert_same(outcome(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))), whole())
    assert kinds() == kept


def plant(name, megabytes, age):
    cache().mkdir(parents=True, exist_ok=True)
    (cache() / name).touch()
    os.truncate(cache() / name, megabytes * MB)
    os.utime(cache() / name, (LONG_AGO - age, LONG_AGO - age))


def test_past_the_limit_the_entries_that_were_used_longest_ago_go():
    warm()
    for kind in KINDS:
        os.utime(entry(kind), (1, 1))
    for age, name in enumerate(["newer.cached", "older.cached", ".perfhost-killed", "notes.txt"]):
        plant(name, 10, age)
    sample(2)
    assert_same(outcome(PERFHOST_CACHE_MB="30"), whole())
    assert kinds() == sorted([*KINDS, "newer.cached", "notes.txt"])


def test_the_number_of_entries_is_limited_too():
    for age in range(1100):
        plant(f"{age}.cached", 0, age)
    assert_same(outcome(), whole())
    assert {*KINDS, "0.cached", "900.cached"} <= set(kinds()) and len(kinds()) <= 1000


@pytest.mark.parametrize(
    "value, kept",
    [("", KINDS), (" 100 ", KINDS), ("100\n", KINDS), ("9" * 12, KINDS), ("16", ["answers"]), ("0", []), (" 00", [])],
)
def test_the_limit_is_a_number_of_megabytes_of_which_an_entry_may_take_half(value, kept):
    assert_same(outcome(PERFHOST_CACHE_MB=value), whole())
    assert kinds() == kept


def test_a_limit_of_zero_leaves_the_entries_unread_and_in_place():
    warm()
    for kind in KINDS:
        os.utime(entry(kind), (LONG_AGO, LONG_AGO))
    whole()
    assert [entry(kind).stat().st_mtime for kind in KINDS] == [LONG_AGO] * len(KINDS)


@pytest.mark.parametrize("value", ["off", "-1", "1.5", "2G", "1 0", "0x10", "9" * 30])
def test_a_limit_that_is_no_number_is_a_usage_error(monkeypatch, value):
    monkeypatch.setenv("PERFHOST_CACHE_MB", value)
    assert f"PERFHOST_CACHE_MB takes a whole number of megabytes, not '{value}'" in refusal(*LINES, status=2)
    assert not kinds()


@pytest.mark.parametrize("name", [".debug_info", ".debug_str"])
@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_a_damaged_section_gives_the_same_gap_with_and_without_the_cache(built, method, name):
    compress(shutil.copy(built / "plain", "program"), method)
    data, (offset, size) = Path("program").read_bytes(), section("program", name)
    # The plain size, the stream's header, its middle, and its end.
    places = [8, *range(COMPRESSION_HEADER, COMPRESSION_HEADER + 2), size // 7, size // 2, size - 1]
    gaps = 0
    for at in places:
        empty_cache()
        Path("program").write_bytes(flip(data, offset + at))
        expected = uncached()
        assert_cold_and_warm(expected)
        if any(f"{name} of {Path('program').resolve()} is damaged" in line for line in expected[:-1]):
            assert name.removeprefix(".debug_") not in kinds() and "answers" not in kinds()
            gaps += 1
    assert gaps >= 3


@pytest.fixture(scope="module")
def cache_of_shared_fixtures():
    return os.environ.get("XDG_CACHE_HOME", "")


def test_the_tests_and_their_fixtures_leave_the_users_cache_alone(cache_of_shared_fixtures, tmp_path_factory):
    for folder in (cache(), Path(cache_of_shared_fixtures)):
        assert folder.is_relative_to(tmp_path_factory.getbasetemp())
