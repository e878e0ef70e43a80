"""An output reaches nobody who may not read its inputs."""

import os
import stat
import struct
import subprocess
from pathlib import Path

import pytest
from perfdata import Recording
from support import PERFHOST, need_recording, perfhost, plugin_from, refusal, run

CALLER, COLLEAGUE, STRANGER, TEAM, OTHER_TEAM = range(54321, 54326)
UNDER_SUDO = {"SUDO_UID": str(CALLER), "SUDO_GID": str(CALLER)}
WRITERS = [("jsonl", "-o"), ("sqlite", "-o"), ("count", "--save-state")]
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make files of other users")


@pytest.fixture(autouse=True)
def without_sudo(monkeypatch):
    for name in UNDER_SUDO:
        monkeypatch.delenv(name, raising=False)


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def recording(path, permissions):
    made = Recording()
    made.sample()
    made.write(path).chmod(permissions)
    return path


@pytest.mark.parametrize("words", [("collapse", "-o"), ("sqlite", "-o"), ("collapse", "--save-state")])
@pytest.mark.parametrize(
    ("inputs", "expected"), [([0o600], 0o600), ([0o644], 0o644), ([0o644, 0o640], 0o640), ([0o444], 0o644)]
)
def test_an_output_lacks_what_any_input_lacks(words, inputs, expected):
    named = [word for at, each in enumerate(inputs) for word in ("-i", recording(f"{at}.data", each))]
    perfhost(*words, "out", *named, umask=0o022)
    assert mode("out") == expected


def test_a_state_and_a_base_count_as_inputs():
    perfhost("diff", "-i", recording("private.data", 0o600), "--save-state", "state", umask=0)
    perfhost("diff", "-i", recording("public.data", 0o644), "--base", "state", "-o", "out", umask=0)
    assert mode("out") == 0o600


def test_an_existing_file_keeps_the_rights_of_those_who_may_read_the_input():
    Path("out").touch()
    Path("out").chmod(0o664)
    assert run(PERFHOST, "count", "-i", recording("public.data", 0o644), "-o", "out").stderr == ""
    assert mode("out") == 0o664
    assert "chmod" in run(PERFHOST, "count", "-i", recording("team.data", 0o640), "-o", "out").stderr
    assert mode("out") == 0o660
    perfhost("count", "-i", "public.data", "-o", "out")
    assert mode("out") == 0o660


def test_a_closed_folder_guards_its_recording():
    Path("closed").mkdir(0o700)
    recording("closed/perf.data", 0o644)
    os.symlink("closed/perf.data", "link")
    perfhost("count", "-i", "link", "-o", "outside", "--plugin", "count", "-o", "closed/inside", umask=0o022)
    with open("link") as source:
        perfhost("count", "-i", "-", "-o", "redirected", stdin=source, umask=0o022)
    assert [mode(name) for name in ("outside", "redirected", "closed/inside")] == [0o600, 0o600, 0o644]


def set_acl(path, text, kind="access"):
    """`text` is in the order of getfacl, such as "u::6 u:12:4 g::0 m::4 o::0"."""
    entries = b""
    for letter, number, rights in (entry.split(":") for entry in text.split()):
        tag = {"u": 1, "g": 4, "m": 16, "o": 32}[letter] << bool(number)
        entries += struct.pack("<HHI", tag, int(rights), int(number or 0))
    try:
        os.setxattr(path, f"system.posix_acl_{kind}", struct.pack("<I", 2) + entries)
    except OSError as error:
        pytest.skip(f"this file system has no ACLs: {error}")


PEOPLE = [(user, group) for user in (COLLEAGUE, STRANGER) for group in (0, TEAM, OTHER_TEAM)]


def readers(path):
    os.chmod(".", 0o755)
    options = {"extra_groups": [], "capture_output": True}
    return {
        (user, group)
        for user, group in PEOPLE
        if subprocess.run(["cat", path], user=user, group=group, check=False, **options).returncode == 0
    }


ACLS = [
    "u::6 g::4 o::4",
    "u::6 g::0 o::4",
    f"u::6 u:{COLLEAGUE}:4 g::0 m::4 o::0",
    f"u::6 u:{STRANGER}:0 g::4 m::4 o::4",
    f"u::6 g::0 g:{TEAM}:4 m::4 o::0",
    f"u::6 g::4 g:{TEAM}:0 m::4 o::4",
    f"u::6 u:{COLLEAGUE}:6 g::6 m::2 o::0",
]


@as_root
@pytest.mark.parametrize("of_input", ACLS)
@pytest.mark.parametrize("group", [0, OTHER_TEAM])
def test_no_acl_or_group_opens_an_output(of_input, group):
    set_acl(recording("perf.data", 0o600), of_input)
    os.chown("perf.data", 0, group)
    words, before = ["count", "-o", "new"], {"new": set(PEOPLE)}
    for at, acl in enumerate(ACLS):
        Path(f"old{at}").touch()
        set_acl(f"old{at}", acl)
        Path(f"folder{at}").mkdir()
        Path(f"folder{at}").chmod(0o755)
        Path(f"folder{at}/old").touch(0o640)
        set_acl(f"folder{at}", acl, "default")
        before |= {name: readers(name) for name in (f"old{at}", f"folder{at}/old")} | {f"folder{at}/new": set(PEOPLE)}
    for name in list(before)[1:]:
        words += ["--plugin", "count", "-o", name]
    perfhost(*words, umask=0o022)
    allowed = readers("perf.data")
    assert {name: found for name in before if (found := readers(name) - (allowed & before[name]))} == {}


@as_root
def test_a_colleague_who_may_read_the_input_keeps_the_output():
    acl = f"u::6 u:{COLLEAGUE}:4 g::0 m::4 o::0"
    set_acl(recording("perf.data", 0o600), acl)
    Path("old").touch()
    set_acl("old", acl)
    Path("folder").mkdir()
    Path("folder").chmod(0o755)
    set_acl("folder", acl, "default")
    perfhost("count", "-o", "old", "--plugin", "sqlite", "-o", "folder/new")
    assert readers("old") == readers("folder/new") == readers("perf.data") != set()


def given(path, user):
    os.lchown(path, user, user)
    return path


def folder(path, permissions, user=0):
    os.mkdir(path)
    os.chmod(given(path, user), permissions)


@as_root
@pytest.mark.parametrize("words", WRITERS)
def test_what_a_stranger_put_in_a_sticky_folder_is_refused(words):
    recording("perf.data", 0o600)
    folder("tmp", 0o1777)
    folder("theirs", 0o755, STRANGER)
    Path("tmp/file").touch()
    os.mkfifo("tmp/fifo")
    os.symlink("../theirs/out", "tmp/link")
    os.symlink("../theirs", "tmp/way")
    os.symlink("tmp/file", "ours")
    for name in os.listdir("tmp"):
        given(f"tmp/{name}", STRANGER)
    for path in ("tmp/file", "tmp/fifo", "tmp/link", "tmp/way/out", "ours"):
        assert f"another user (uid {STRANGER})" in refusal(*words, path)
    assert os.listdir("theirs") == [] and Path("tmp/file").read_text() == ""
    perfhost(*words, given("tmp/file", CALLER), env=os.environ | UNDER_SUDO)
    assert os.stat("tmp/file").st_uid == CALLER


@as_root
@pytest.mark.parametrize("words", WRITERS)
def test_another_users_file_stays_theirs_only_if_they_may_read_the_input(words):
    folder("theirs", 0o755, STRANGER)
    Path("theirs/out").touch()
    perfhost(*words, given("theirs/out", STRANGER), "-i", recording("public.data", 0o644))
    assert os.stat("theirs/out").st_uid == STRANGER
    perfhost(*words, "theirs/out", "-i", recording("private.data", 0o600))
    assert readers("theirs/out") == set() and os.listdir("theirs") == ["out"]
    os.mkfifo("theirs/fifo")
    assert "may not read" in refusal(*words, given("theirs/fifo", STRANGER), "-i", "private.data")


@as_root
@pytest.mark.parametrize("owner", [CALLER, STRANGER])
def test_root_follows_a_users_link_only_to_where_that_user_may_write(owner):
    recording("perf.data", 0o600)
    folder("home", 0o755, owner)
    folder("etc", 0o755)
    Path("etc/passwd").write_text("root")
    links = {"old": "../etc/passwd", "new": "../etc/new", "way": "../etc", "own": "result"}
    for name, target in links.items():
        os.symlink(target, f"home/{name}")
        given(f"home/{name}", owner)
    for path in ("home/old", "home/new", "home/way/new"):
        assert "that user may not write" in refusal("count", "-o", path, env=os.environ | UNDER_SUDO)
    assert os.listdir("etc") == ["passwd"] and Path("etc/passwd").read_text() == "root"
    perfhost("count", "-o", "home/own", env=os.environ | UNDER_SUDO)
    assert (os.stat("home/result").st_uid, mode("home/result")) == (CALLER, 0o600)


def test_a_folder_that_is_exchanged_during_the_run_does_not_lead_the_output_astray():
    recording("perf.data", 0o600)
    os.mkdir("here")
    os.mkdir("elsewhere")
    exchanging = plugin_from("""
        #include <unistd.h>
        static ph_status end(int *self, ph_host *host) { return rename("here", "moved") | symlink("elsewhere", "here"); }
        PH_PLUGIN(int, .name = "exchanging", .end = end);
    """)  # noqa: E501
    perfhost(exchanging, "-o", "here/out")
    assert (os.listdir("moved"), os.listdir("elsewhere")) == (["out"], [])


@pytest.mark.parametrize(("permissions", "in_place"), [(0o755, True), (0o1777, True), (0o777, False)])
def test_a_library_gets_a_private_file_that_nobody_can_exchange(permissions, in_place):
    recording("perf.data", 0o644)
    os.mkdir("folder")
    os.chmod("folder", permissions)
    by_name = plugin_from("""
        #include <sys/stat.h>
        static ph_status end(int *self, ph_host *host) {
            struct stat status;
            const char *path = host->output_path(host);
            FILE *file = fopen(path, "w");
            stat(path, &status);
            fprintf(file, "%o %s", status.st_mode & 0777, path);
            return fclose(file);
        }
        PH_PLUGIN(int, .name = "by-name", .end = end);
    """)
    perfhost(by_name, "-o", "folder/out", umask=0o022)
    meanwhile, path = Path("folder/out").read_text().split(" ", 1)
    assert (meanwhile, Path(path).parent.samefile("folder"), mode("folder/out")) == ("600", in_place, 0o644)


def test_a_live_runs_files_are_private_and_under_sudo_the_callers():
    need_recording()
    perfhost(
        "count",
        "-o",
        "out",
        "--keep",
        "kept.data",
        "--",
        "true",
        umask=0,
        env={**os.environ, "SUDO_UID": "1234", "SUDO_GID": "1234"},
    )
    assert mode("out") == mode("kept.data") == 0o600
    assert os.stat("out").st_uid == (1234 if os.geteuid() == 0 else os.geteuid())
