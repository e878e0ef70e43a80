"""Where symbols are found, and that a file of another build is never used."""

import http.server
import lzma
import os
import re
import shutil
import socket
import subprocess
import threading
from pathlib import Path

import pytest
import symbol_support
from perfdata import OS_RELEASE, Recording
from support import PERFHOST, compile_c, need, need_recording, perf, run
from symbol_support import BASE, UNKNOWN, build_id, environment, local_recording, offset_of, perf_names, sampling

probe = symbol_support.probe
PRIVATE = "private_function"


class Program:
    """A program and a recording of its private function."""

    def __init__(self, *flags):
        Path("bin").mkdir()
        self.path = compile_c("symbol_calls.c", "bin/program", *flags)
        self.id, self.offset = build_id(self.path), offset_of(self.path, PRIVATE)
        self.recording = sampling(self.path, [self.offset], self.id).write()

    def fill(self, pattern):
        digits = self.id.hex() if self.id else ""
        path = Path(pattern.format(path=self.path, bin=self.path.parent, id=f"{digits[:2]}/{digits[2:]}"))
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def split(self, pattern, link=False):
        debug = self.fill(pattern)
        run("objcopy", "--only-keep-debug", self.path, debug)
        run("objcopy", "--strip-all", *[f"--add-gnu-debuglink={debug}"] * link, self.path)
        return debug

    def rebuild(self, *flags):
        compile_c("symbol_calls.c", self.path, "-DPRIVATE_NAME=impostor", *flags)


def test_a_rebuilt_file_gives_no_names_and_is_reported(probe):
    program = Program()
    assert probe(program.recording).messages == ""
    program.rebuild()
    ours = probe(program.recording)
    assert ours.right == [UNKNOWN]
    assert ours.code == [""]
    assert "another build" in ours.messages and program.id.hex() in ours.messages


def test_a_file_without_a_build_id_is_not_the_one_that_had_one(probe):
    program = Program()
    program.rebuild("-Wl,--build-id=none")
    assert probe(program.recording).names == [UNKNOWN]


def test_without_a_recorded_build_id_only_a_later_change_or_another_machine_raises_doubt(probe):
    program = Program()
    path = sampling(program.path, [program.offset]).write()
    assert probe(path).messages == ""
    os.utime(path, (0, program.path.stat().st_mtime - 10))
    assert "has changed since it was mapped" in probe(path).messages

    path = sampling(program.path, [program.offset], recording=Recording()).write()
    ours = probe(path)
    assert ours.names == [UNKNOWN]
    assert ours.messages.count("from the machine synthetic") == 1
    assert probe(path, "--symfs", "/").names == [PRIVATE]


def test_a_stripped_file_is_reported(probe):
    program = Program()
    run("strip", program.path)
    ours = probe(program.recording)
    assert ours.names == [UNKNOWN]
    assert "stripped" in ours.messages


@pytest.mark.parametrize("kind", ["fifo", "folder", "text", "device"])
def test_a_path_that_is_no_elf_file_is_explained(probe, kind):
    make = {"fifo": os.mkfifo, "folder": os.mkdir, "text": lambda name: Path(name).write_text("words"),
            "device": lambda name: os.symlink("/dev/zero", name)}  # fmt: skip
    make[kind]("thing")
    ours = probe(sampling("thing", [0]).write())
    assert ours.names == [UNKNOWN]
    assert ("not an ELF file" if kind == "text" else "not a regular file") in ours.messages


@pytest.mark.parametrize(
    "place", ["root/usr/lib/debug/.build-id/{id}.debug", "root/usr/lib/debug{path}.debug", "root/usr/lib/debug{path}",
              "root{bin}/.debug/program", "root/.debug/.build-id/{id}/debug"])  # fmt: skip
def test_a_debug_file_is_found_under_symfs(probe, place):
    program = Program()
    debug = program.split(place)
    program.path.rename(program.fill("root{path}"))
    ours = probe(program.recording, "--symfs", "root")
    assert ours.right == [PRIVATE + "+0x0"]
    program.rebuild()
    program.path.rename(debug)
    assert probe(program.recording, "--symfs", "root").names == [UNKNOWN]


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
@pytest.mark.parametrize("place", ["{bin}/names.dbg", "{bin}/.debug/names.dbg"])
def test_a_debuglink_is_followed_only_to_its_own_file(probe, place, flags):
    program = Program(*flags)
    debug = program.split(place, link=True)
    program.recording = sampling(program.path, [program.offset], program.id).write()
    assert probe(program.recording).names == [PRIVATE]
    compile_c("symbol_calls.c", debug, "-DPRIVATE_NAME=impostor", *flags)
    assert probe(program.recording).names == [UNKNOWN]


@pytest.mark.parametrize("flags", [[], ["-no-pie"], ["-fuse-ld=lld"], ["-fuse-ld=mold"]])
def test_a_debug_file_alone_gives_names_but_no_code(probe, flags):
    need(*(flag.replace("-fuse-ld=", "ld.") for flag in flags if "fuse" in flag))
    program = Program("-Wl,--build-id", *flags)
    program.split(".debug/.build-id/{id}/debug")
    program.path.unlink()
    ours = probe(program.recording)
    assert (ours.right, ours.code) == ([PRIVATE + "+0x0"], [""])


def test_the_build_id_cache_that_perf_fills_outlasts_a_rebuild(probe):
    program = Program()
    perf("buildid-cache", "--add", program.path, env=environment())
    program.rebuild()
    assert probe(program.recording).names == [PRIVATE]
    Path(".debug").rename("elsewhere")
    assert probe(program.recording, "--buildid-dir", "elsewhere").names == [PRIVATE]


def test_a_perf_archive_takes_the_names_to_another_machine(probe):
    program = Program()
    perf("buildid-cache", "--add", program.path, env=environment())
    if run("perf", "archive", env=environment(), status=None).returncode:
        pytest.skip("this perf has no archive command")
    program.path.unlink()
    shutil.rmtree(".debug")
    Path(".debug").mkdir()
    run("tar", "xf", "perf.data.tar.bz2", "-C", ".debug")
    assert probe(program.recording).names == [PRIVATE]


@pytest.mark.parametrize("recorded_id", [True, False])
def test_a_running_container_has_the_right_file_at_the_path(probe, recorded_id):
    need("unshare", "mount")
    program = Program()
    shutil.copy(program.path, "contained")
    program.rebuild()
    script = "mount -t tmpfs none bin && cp contained bin/program && echo ready && cat"
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as container:
        if not container.stdout.readline():
            pytest.skip("no permission to make namespaces")
        recording = local_recording()
        recording.mmap(container.pid, BASE, 1 << 20, str(program.path), build_id=program.id if recorded_id else None)
        recording.sample(container.pid, ip=BASE + program.offset)
        assert probe(recording.write()).names == [PRIVATE]


def test_a_deleted_file_is_found_again_by_its_build_id(probe):
    program = Program()
    assert probe(sampling(f"{program.path} (deleted)", [program.offset], program.id).write()).names == [PRIVATE]
    assert probe(sampling(f"{program.path} (deleted)", [program.offset]).write()).names == [UNKNOWN]


def test_gnu_debugdata_adds_to_the_exported_symbols(probe):
    program = Program("-rdynamic")
    path = sampling(program.path, [program.offset, offset_of(program.path, "main")], program.id).write()
    run("objcopy", "--strip-all", "--keep-symbol", PRIVATE, program.split("mini"))
    Path("mini.xz").write_bytes(lzma.compress(Path("mini").read_bytes()))
    run("objcopy", "--add-section", ".gnu_debugdata=mini.xz", program.path)
    assert probe(path).names == [PRIVATE, "main"]


@pytest.fixture
def server():
    """A debuginfod server on loopback, for the files under ./served. It keeps the paths that were asked for."""
    if "libdebuginfod.so.1" not in run(shutil.which("ldconfig") or "/sbin/ldconfig", "-p").stdout:
        pytest.skip("libdebuginfod is not installed")

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            self.server.asked.append(self.path)

    folder = Path("served").resolve()
    with http.server.HTTPServer(("127.0.0.1", 0), lambda *words: Handler(*words, directory=folder)) as listener:
        listener.asked = []
        listener.variables = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{listener.server_port}", "no_proxy": "127.0.0.1",
                              "DEBUGINFOD_CACHE_PATH": str(Path("fetched").resolve())}  # fmt: skip
        threading.Thread(target=listener.serve_forever, args=(0.02,)).start()
        yield listener
        listener.shutdown()


def test_debuginfod_is_asked_only_when_it_is_named_and_needed(probe, server):
    program = Program()
    assert probe(program.recording, **server.variables).names == [PRIVATE]
    program.split(f"served/buildid/{program.id.hex()}/debuginfo")
    assert probe(program.recording).names == [UNKNOWN]
    assert server.asked == []
    assert probe(program.recording, **server.variables).names == [PRIVATE]
    assert server.asked == [f"/buildid/{program.id.hex()}/debuginfo"]


def test_debuginfod_gives_a_file_that_is_gone(probe, server):
    program = Program()
    program.path.rename(program.fill(f"served/buildid/{program.id.hex()}/executable"))
    ours = probe(program.recording, **server.variables)
    assert ours.names == [PRIVATE]
    assert ours.code != [""]


def test_another_build_from_debuginfod_is_not_used(probe, server):
    program = Program()
    program.rebuild()
    program.path.rename(program.fill(f"served/buildid/{program.id.hex()}/debuginfo"))
    assert probe(program.recording, **server.variables).names == [UNKNOWN]
    assert f"/buildid/{program.id.hex()}/debuginfo" in server.asked


def test_a_debuginfod_server_that_is_down_is_reported_once(probe, server):
    recording = local_recording()
    for number in (1, 2):
        sampling(f"gone{number}", [0], bytes([number]) * 20, recording)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        variables = {**server.variables, "DEBUGINFOD_URLS": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        assert probe(recording.write(), **variables).messages.count("asking debuginfod failed") == 1


def test_a_debuginfod_server_that_is_down_hides_no_stripped_file(server):
    program = Program()
    run("strip", program.path)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        variables = {**server.variables, "DEBUGINFOD_URLS": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        said = run(PERFHOST, "collapse", "-i", program.recording, env=os.environ | variables).stderr
    assert said.count("asking debuginfod failed") == 1 and "in 100.0% of the samples" in said and "stripped" in said


def running_vdso():
    start, end = re.search(r"(\w+)-(\w+) .*\[vdso\]", Path("/proc/self/maps").read_text()).groups()
    with open("/proc/self/mem", "rb") as memory:
        memory.seek(int(start, 16))
        Path("vdso.so").write_bytes(memory.read(int(end, 16) - int(start, 16)))
    found = re.search(r"^(\w+) T __\w+_clock_gettime", run("nm", "-D", "vdso.so").stdout, re.M)
    return build_id("vdso.so"), symbol_support.file_offset("vdso.so", int(found[1], 16))


def test_the_running_vdso_is_used_only_for_its_own_build_id(probe):
    identity, offset = running_vdso()
    path = sampling("[vdso]", [offset], identity).write()
    ours = probe(path)
    assert ours.names[0].endswith("_clock_gettime")
    assert probe(sampling("[vdso]", [offset], bytes(range(20))).write()).names == [UNKNOWN]


def test_without_a_build_id_the_running_vdso_needs_the_same_release(probe):
    _, offset = running_vdso()
    recording = local_recording(arch=os.uname().machine)
    recording.features[OS_RELEASE] = recording.string(os.uname().release)
    path = sampling("[vdso]", [offset], recording=recording).write()
    ours = probe(path)
    assert ours.right == perf_names(path) != [UNKNOWN]
    recording.features[OS_RELEASE] = recording.string("2.6.32")
    assert probe(recording.write()).names == [UNKNOWN]


def test_a_real_recording_through_a_pipe_raises_no_doubt():
    need_recording()
    loop = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done"
    done = run("sh", "-c", 'perf record -q -e cpu-clock:u -o - sh -c "$1" | "$0" collapse -i -', PERFHOST, loop)
    assert done.stdout
    assert "may be wrong" not in done.stderr
