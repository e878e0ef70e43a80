"""A file that is not the recorded one gives no names, and one that is still does. Each cure is tried."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
import symbol_support
from perfdata import Recording
from support import PERFHOST, compile_c, folded, perf, record, run
from symbol_support import BASE, PID, UNKNOWN, build_id, environment, local_recording, offset_of, sampling

probe = symbol_support.probe
SOURCE = """#include <time.h>
__attribute__((noinline)) void NAME(long left) { for (volatile long at = left; at > 0;) at = at - 1; }
int main(int count, char **words) { do NAME(1000000); while (count > 1 || clock() < CLOCKS_PER_SEC / 20); }"""
# With these, no perf puts build ids in the mappings or in a table.
WITHOUT_IDS = ("--no-buildid", "--no-buildid-mmap")


def build(name, output="app", *flags):
    Path("spin.c").write_text(SOURCE)
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    return compile_c(Path("spin.c").resolve(), output, f"-DNAME={name}", *flags)


def collapse(*words, **options):
    """The names of the program's samples, and what was said of it."""
    done = run(PERFHOST, "collapse", "--dsos", "app,app (deleted)", *words, env=environment(), text=False, **options)
    names = {stack.rpartition(";")[2] for stack in folded(done.stdout.decode())} & {"first", "second"}
    return names, "".join(re.findall(r"app.*, in .*", done.stderr.decode()))


def replace(name):
    build(name, "next").rename("app")


def relink(name):
    """ext4 gives the new file the old one's inode number."""
    built = build(name, "next")
    Path("app").unlink()
    shutil.copy(built, "app")


def overwrite(name):
    Path("app").write_bytes(build(name, "next").read_bytes())


@pytest.mark.parametrize("change", [replace, relink, overwrite])
def test_a_changed_file_gives_no_names_however_the_recording_arrives(change):
    shutil.copy(build("first"), "kept")
    stream = run("cat", record("cpu-clock:u", *WITHOUT_IDS, "./app"), text=False).stdout
    piped = perf("record", "-q", "-e", "cpu-clock:u", *WITHOUT_IDS, "-o", "-", "./app", text=False)
    assert collapse() == collapse("-i-", input=piped) == ({"first"}, "")
    change("second")
    Path("copy.data").write_bytes(stream)
    for names, said in (collapse(), collapse("-i", "copy.data"), collapse("-i-", input=piped)):
        assert names == set() and "since it was mapped" in said and "--symfs" in said

    Path(f"root{Path.cwd()}").mkdir(parents=True)
    assert f"Put the recorded file at root{Path.cwd()}/app." in collapse("--symfs", "root")[1]
    shutil.copy("kept", f"root{Path.cwd()}/app")
    assert collapse("--symfs", "root") == ({"first"}, "")


def test_a_file_that_was_only_linked_read_or_moved_and_back_keeps_its_names():
    app = build("first")
    record("cpu-clock:u", *WITHOUT_IDS, app)
    time.sleep(0.02)
    os.link(app, "link")
    app.read_bytes()
    app.chmod(0o700)
    app.rename("away").rename(app)
    assert collapse() == ({"first"}, "")


def test_the_user_may_vouch_for_a_file_that_was_installed_again():
    record("cpu-clock:u", *WITHOUT_IDS, build("first"))
    replace("first")
    assert "--symfs / " in collapse()[1]
    assert collapse("--symfs", "/") == ({"first"}, "")


@pytest.mark.parametrize("ids", ["--buildid-mmap", "--no-buildid-mmap"])
def test_with_a_build_id_a_copy_will_do_and_may_be_given_through_perfs_cache(ids):
    shutil.copy(build("first"), "kept")
    record("cpu-clock:u", ids, "./app")
    shutil.copy(shutil.copy("kept", "next"), "app")
    Path("next").rename("app")
    assert collapse() == ({"first"}, "")
    replace("second")
    names, said = collapse()
    assert names == set() and "perf buildid-cache --add FILE" in said
    perf("buildid-cache", "--add", "kept", env=environment())
    assert collapse() == ({"first"}, "")


def test_a_recording_that_asked_for_build_ids_is_not_told_to():
    record("cpu-clock:u", "--buildid-mmap", build("first", "app", "-Wl,--build-id=none"))
    replace("second")
    names, said = collapse()
    assert names == set() and "--build-id=sha1" in said and "--buildid-mmap" not in said


def names_by_process(*words):
    """Of script, which names each sample as it comes."""
    text = run(PERFHOST, "script", "-F", "pid,ip,sym", "--dsos", "app", *words, env=environment()).stdout
    rows = [line.split() for line in text.splitlines()]
    pids = dict.fromkeys(row[0] for row in rows)
    return [{row[2] for row in rows if row[0] == pid} & {"first", "second"} for pid in pids]


@pytest.mark.parametrize("ids", [("--no-buildid-mmap",), WITHOUT_IDS])
def test_of_two_files_at_one_path_the_first_is_not_named_from_the_second(ids):
    build("first"), build("second", "next")
    record("cpu-clock:u", *ids, "sh", "-c", "./app; mv next app; ./app")
    assert names_by_process() == [set(), {"second"}]
    names, said = collapse()
    assert names == {"second"} and "record again with --buildid-mmap" in said


def test_with_build_ids_in_the_mappings_both_files_at_one_path_have_names():
    perf("buildid-cache", "--add", build("first"), env=environment())
    build("second", "next")
    record("cpu-clock:u", "--buildid-mmap", "sh", "-c", "./app; mv next app; ./app")
    assert names_by_process() == [{"first"}, {"second"}]


def test_a_file_that_was_overwritten_during_the_recording_does_not_name_the_earlier_run():
    build("first"), build("second", "next")
    record("cpu-clock:u", "--no-buildid-mmap", "sh", "-c", "./app; cp next app; ./app")
    assert names_by_process()[0] == set()
    assert "replaced during the recording" in collapse()[1]


def test_a_deleted_file_is_read_from_its_process_and_later_from_symfs():
    copy = build("first", f"root{Path.cwd()}/app")
    with subprocess.Popen([shutil.copy(copy, "./app"), "forever"]) as process:
        try:
            replace("second")
            record("cpu-clock:u", *WITHOUT_IDS, "-p", process.pid, "--", "sleep", "0.3")
            assert collapse() == ({"first"}, "")
        finally:
            process.kill()
    assert collapse()[0] == set()
    assert collapse("--symfs", "root") == ({"first"}, "")


def test_another_machine_gets_a_file_only_if_its_neighbours_have_their_build_ids(probe):
    app, library, stranger = build("first", "bin/app"), build("second", "lib/other"), build("third", "else/where")

    def probed(listed):
        recording = sampling(app, [offset_of(app, "first")], recording=Recording())
        for path, identity in listed.items():
            recording.list_build_id(str(path), identity)
        return probe(recording.write())

    ours = probed({})
    assert ours.names == [UNKNOWN] and "from the machine synthetic" in ours.messages
    assert probed({stranger: build_id(stranger)}).names == [UNKNOWN]
    assert probed({library: build_id(library), app.with_name("absent"): bytes(range(20))}).names == ["first"]
    assert probed({library: build_id(library), build("fourth", "bin/tool"): bytes(range(20))}).names == [UNKNOWN]


def test_a_page_that_the_kernel_maps_is_no_missing_file(probe):
    ours = probe(sampling("[uprobes]", [0]).write())
    assert (ours.names, ours.messages) == ([UNKNOWN], "")


HUGE = 2 << 20


class MovedCode:
    """A process with a program, or a library, of which a part is covered by anonymous memory."""

    def __init__(self, is_library, path="//anon"):
        self.file, self.path = build("first"), path
        self.offset = offset_of(self.file, "first")
        self.recording = local_recording()
        if is_library:
            self.recording.mmap(PID, 0x400000, 0x1000, "/nowhere/program")
        self.recording.mmap(PID, BASE, 2 * HUGE, str(self.file))

    def covered(self, size):
        self.recording.mmap(PID, BASE, size, self.path)
        self.recording.sample(PID, ip=BASE + self.offset)
        return self.recording.write()


@pytest.mark.parametrize("path", ["//anon", "/anon_hugepage (deleted)"])
@pytest.mark.parametrize(("is_library", "size"), [(False, 1 << 17), (False, HUGE), (True, HUGE)])
def test_code_that_was_moved_to_anonymous_pages_keeps_its_names(probe, is_library, size, path):
    ours = probe(MovedCode(is_library, path).covered(size))
    assert (ours.names, ours.messages) == (["first"], "")


def test_a_runtimes_memory_is_not_named_from_a_file_that_lay_there(probe):
    assert probe(MovedCode(is_library=True).covered(1 << 17)).names == [UNKNOWN]
    Path(f"perf-{PID}.map").write_text(f"{BASE:x} {1 << 17:x} compiled\n")
    assert probe(MovedCode(is_library=False).covered(1 << 17), "--jit-dir", ".").names == ["compiled"]


def test_code_that_was_moved_before_the_recording_is_a_gap_in_its_file(probe):
    app, recording = build("first"), local_recording()
    offset = offset_of(app, "first")
    recording.mmap(PID, BASE, offset, str(app))
    recording.mmap(PID, BASE + offset, 4, "//anon")
    recording.mmap(PID, BASE + offset + 4, 0x1000, str(app), offset=offset + 4)
    recording.sample(PID, ip=BASE + offset)
    assert probe(recording.write()).names == ["first"]
