"""The files behind descriptors, as io shows them. The traps are those of bcc's filetop and of sysdig's tables."""

import os
import random
import socket
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from call_support import AT_FDCWD, O_CLOEXEC, OPEN_TEXT, Calls, io_rows, written
from support import PERFHOST, compile_c, need_recording, perfhost, plugin_from, refusal, run
from tracedata import SYS_ENTER, SYS_EXIT, Tracepoint, TraceRecording

F_DUPFD, F_SETFD, F_DUPFD_CLOEXEC, FIOCLEX = 0, 2, 1030, 0x5451
DEEDS = [*["open", "write"] * 2, "pipe", "write", "close", "dup", "dup2", "fcntl", "mark", "fork", "exec", "exit"]


def unknown(descriptor, pid=1):
    return f"[unknown: fd {descriptor} of {pid}]"


class Kernel:
    """Does at random what programs do with descriptors, and knows what each stands for."""

    def __init__(self, seed):
        self.chance, self.recording = random.Random(seed), Calls()
        self.tables, self.expected, self.last_pid = {1: {}}, Counter(), 1
        self.recording.call("close_range", 0, 2**32 - 1, 0)

    def free(self, table, least=0):
        return next(number for number in range(least, 999) if number not in table)

    def step(self):
        chance, r = self.chance, self.recording
        pid = chance.choice(list(self.tables))
        table, who = self.tables[pid], {"pid": pid, "cpu": chance.randrange(2)}
        closes, old = chance.random() < 0.4, chance.choice(list(table) or [None])
        deed = chance.choice(DEEDS)
        if deed == "open" or old is None:
            path, new = f"/file{chance.randrange(9)}", self.free(table)
            r.open(path, new, O_CLOEXEC * closes, text_first=chance.random() < 0.5, **who)
            table[new] = (path, closes)
        elif deed == "pipe":
            r.call("pipe2", 0, O_CLOEXEC * closes, **who)
            for _ in range(2):
                table[self.free(table)] = ("[pipe]", closes)
        elif deed == "write":
            r.put(old, size := chance.randrange(1, 999), **who)
            self.expected[table[old][0], who["cpu"]] += size
        elif deed == "close":
            r.call("close", old, **who)
            del table[old]
        elif deed == "dup":
            r.call("dup", old, result=(new := self.free(table)), **who)
            table[new] = (table[old][0], False)
        elif deed == "dup2" and (new := chance.randrange(12)) != old:
            r.call("dup3", old, new, O_CLOEXEC * closes, result=new, **who)
            table[new] = (table[old][0], closes)
        elif deed == "fcntl":
            r.call(
                "fcntl", old, F_DUPFD_CLOEXEC if closes else F_DUPFD, 10, result=(new := self.free(table, 10)), **who
            )
            table[new] = (table[old][0], closes)
        elif deed == "mark":
            r.call(*(("ioctl", old, FIOCLEX) if closes else ("fcntl", old, F_SETFD, 0)), **who)
            table[old] = (table[old][0], closes)
        elif deed == "fork":
            self.last_pid += 1
            r.fork(self.last_pid, pid, cpu=who["cpu"])
            self.tables[self.last_pid] = dict(table)
        elif deed == "exec":
            r.comm(pid, "other", exec=True, cpu=who["cpu"])
            self.tables[pid] = {number: file for number, file in table.items() if not file[1]}
        elif deed == "exit" and len(self.tables) > 1:
            r.exit(pid, cpu=who["cpu"])
            del self.tables[pid]


@pytest.mark.parametrize("seed", range(12))
def test_random_descriptors_keep_their_files_under_a_filter_and_in_intervals(seed, monkeypatch):
    kernel = Kernel(seed)
    for _ in range(700):
        kernel.step()
    kernel.recording.write()
    assert written("--cpu", 1) == {name: size for (name, cpu), size in kernel.expected.items() if cpu == 1} != {}
    monkeypatch.setenv("PERFHOST_FORGET_ALWAYS", "1")
    in_parts = Counter()
    for row in io_rows("--interval", "50us"):
        in_parts[row["file"]] += row["written"]
    assert in_parts == written() and in_parts.total() == kernel.expected.total()


def test_a_call_keeps_the_file_that_it_began_with():
    r = Calls()
    r.open("/first", 3)
    r.enter("write", 3, tid=2)
    r.call("close", 3)
    r.open("/second", 3)
    r.leave("write", 10, tid=2)
    r.write()
    assert written() == {"/first": 10}


def test_a_number_is_free_before_its_close_returns():
    r = Calls()
    r.open("/first", 3)
    r.enter("close", 3, tid=2)
    r.open("/second", 3)
    r.leave("close", tid=2)
    r.put(3, 10)
    r.write()
    assert written() == {"/second": 10}


def test_a_process_keeps_its_descriptors_when_its_main_thread_ends_and_shares_them_with_a_clone():
    r = Calls()
    r.fork(1, 1, tid=2)
    r.open("/log", 3)
    r.exit(1)
    r.enter("clone", 0x400, tid=2)
    r.fork(7, 1)
    r.leave("clone", 7, tid=2)
    r.put(3, 10, tid=2)
    r.write()
    assert written() == {"/log": 10}
    r = Calls()
    r.enter("clone", 0x400)
    r.fork(7, 1)
    r.leave("clone", 7)
    r.open("/shared", 3, pid=7)
    r.put(3, 10)
    r.write()
    assert written() == {"/shared": 10}


def test_paths_start_from_their_folders_and_say_what_they_lack():
    r = Calls()
    cut = "/" + "x" * 62 + "..."
    for size, (path, folder) in enumerate([("a", AT_FDCWD), ("b", 9), (cut, AT_FDCWD)], 1):
        r.open(path, 3, folder=folder)
        r.put(3, size)
    r.chdir("/srv")
    r.chdir("./www/")
    r.open("logs", 4)
    r.open("./..//c", 3, folder=4)
    r.put(3, 4)
    r.call("fchdir", 4)
    r.open("d", 3)
    r.put(3, 5)
    r.write()
    assert written() == {"./a": 1, f"{unknown(9)}/b": 2, cut: 3, "/srv/www/logs/../c": 4, "/srv/www/logs/d": 5}
    assert "only the start of the path for 1 use" in refusal("io", "--strict")


def test_a_kernel_without_paths_says_so_and_takes_them_from_perfs_probe():
    probe = Tracepoint("probe:vfs_getname", ["__data_loc char[] pathname"])
    r = Calls(probe)
    r.call("openat", AT_FDCWD, 1, result=3)
    r.put(3, 1)
    r.enter("openat", AT_FDCWD, 1)
    r.trace(probe, pathname="/whole")
    r.leave("openat", 4)
    r.put(4, 2)
    r.write()
    assert written() == {unknown(3): 1, "/whole": 2}
    assert "has no path for 1 use" in refusal("io", "--strict")


@pytest.mark.parametrize("doubt", ["loss", "passed descriptor"])
def test_a_descriptor_that_may_be_another_has_no_name(doubt):
    r = Calls()
    r.call("close_range", 0, 99, 0)
    r.open("/old", 0)
    if doubt == "loss":
        r.lost(5, cpu=3)
    else:
        r.call("socket", 1, 1, result=1)
        r.call("close", 0)
        r.call("recvmsg", 1, result=0)
        r.call("pipe2", 0, 0)
    r.put(0, 10)
    r.write()
    assert written() == {unknown(0): 10}


def test_a_recording_without_close_names_no_file():
    points = [OPEN_TEXT, Tracepoint("syscalls:sys_enter_write", ["long fd"])]
    exits = [Tracepoint(f"syscalls:sys_exit_{call}", ["long ret"]) for call in ("openat", "write")]
    close = Tracepoint("syscalls:sys_enter_close", ["long fd"])
    for others, name in ([], unknown(3)), ([close], "/log"):
        r = TraceRecording(*points, *exits, *others)
        r.trace(OPEN_TEXT, dfd=AT_FDCWD, filename=1, **{"__filename_val": "/log"})
        r.trace(exits[0], ret=3)
        r.trace(points[1], fd=3)
        r.trace(exits[1], ret=10)
        r.write()
        assert written() == {name: 10}
    said = refusal("io", "--strict")
    assert "were not recorded: read, pread64" in said and "were not recorded: dup2, fcntl" in said


def test_a_copy_counts_for_both_files_and_a_peek_for_neither():
    r = Calls()
    r.open("/from", 3)
    r.open("/to", 4)
    r.call("sendfile", 4, 3, result=100)
    r.call("splice", 3, 0, 4, result=20)
    r.call("recvfrom", 3, 0, 5, 2, result=5)
    r.call("read", 3, result=-11)
    r.write()
    found = {row["file"]: (row["read"], row["written"], row["calls"]) for row in io_rows()}
    assert found == {"/from": (120, 0, 4), "/to": (0, 120, 2)}
    assert [(row["read"], row["written"], row["calls"]) for row in io_rows("--by", "comm")] == [(120, 120, 4)]


def test_a_cut_datagram_counts_as_far_as_it_was_read_and_a_temporary_file_is_not_its_folder():
    r = Calls()
    r.open("/tmp", 3, flags=os.O_TMPFILE)
    r.call("recvfrom", 3, 0, 5, int(socket.MSG_TRUNC), result=1000)
    r.write()
    assert [(row["file"], row["read"]) for row in io_rows()] == [("/tmp/[unnamed]", 5)]


def test_messages_are_not_taken_for_bytes():
    lengths = [Tracepoint(f"sock:sock_{way}_length", ["int ret"]) for way in ("send", "recv")]
    for others, size in ([], None), (lengths, 300):
        r = Calls(*others)
        r.call("socket", 2, 2, result=3)
        r.enter("sendmmsg", 3)
        for length in (100, 200) if others else ():
            r.trace(lengths[0], ret=length)
        r.leave("sendmmsg", 2)
        r.write()
        assert [(row["file"], row["written"]) for row in io_rows()] == [("[udp socket]", size)]
        assert ("1 call of sendmmsg" in run(PERFHOST, "io").stderr) == (size is None)


def test_a_32_bit_architecture_has_its_own_numbers_and_variants():
    r = TraceRecording(SYS_ENTER, SYS_EXIT, OPEN_TEXT, arch="i686", long_size=4)
    for number, arguments, result in [(295, [2**32 - 100, 1], 3), (221, [3, F_DUPFD, 9], 9), (239, [9, 0], 64)]:
        r.trace(SYS_ENTER, id=number, args=arguments)
        if number == 295:
            r.trace(OPEN_TEXT, **{"__filename_val": "/log"})
        r.trace(SYS_EXIT, id=number, ret=result)
    r.write()
    assert written() == {"/log": 64}


def test_any_plugin_can_ask_for_a_descriptor():
    plugin = plugin_from(r"""
        PH_HANDLER(on_use, int *self, const ph_sample *sample, ph_host *host, int32_t fd)
        {
            const ph_file *file = ph_file_of(host, fd);
            ph_printf(host, "%u %s\n", file->kind, file->name);
            return PH_CONTINUE;
        }
        static ph_status configure(int *self, ph_host *host)
        {
            ph_track_files(host);
            return PH_ADD_HANDLER(host, "demo:use", on_use);
        }
        PH_PLUGIN(int, .name = "probe", .configure = configure);""")
    use = Tracepoint("demo:use", ["int fd"])
    r = Calls(use)
    r.open("/log", 3, cpu=1)
    for descriptor in 3, -1, 8:
        r.trace(use, fd=descriptor)
    r.write()
    assert perfhost("--plugin", plugin, "--cpu", 0) == f"2 /log\n0 \n1 {unknown(8)}\n"


def need_paths():
    need_recording("raw_syscalls:sys_enter")
    if "_val;" not in Path("/sys/kernel/tracing/events/syscalls/sys_enter_openat/format").read_text():
        pytest.skip("this kernel records no paths")


def test_a_real_program_has_its_bytes_by_every_way_and_a_kept_recording_says_what_it_lacks():
    need_paths()
    compile_c("descriptors.c", "descriptors")
    found = {
        row["file"]: (row["read"], row["written"]) for row in io_rows("--keep", "perf.data", "--", "./descriptors")
    }
    sockets = {name.partition(":")[0]: sizes for name, sizes in found.items() if name.startswith("[tcp")}
    assert sockets == {"[tcp to 127.0.0.1": (0, 70), "[tcp on 127.0.0.1": (70, 0)}
    here = Path.cwd()
    assert (found[f"{here}/first"], found[f"{here}/second"], found["[pipe]"]) == ((430, 1000), (0, 405), (30, 30))
    assert written()["./second"] == 405
    assert "misses the system calls" in refusal("syscalls", "--strict")


def test_an_attach_names_the_descriptors_that_were_open_already():
    need_recording("raw_syscalls:sys_enter")
    program = """if True:
        import os, socket, time
        server = socket.create_server(("127.0.0.1", 0))
        client = socket.create_connection(server.getsockname())
        accepted, log = server.accept()[0], os.open("long" * 30, os.O_WRONLY | os.O_CREAT)
        print(flush=True)
        while True:
            os.write(log, accepted.recv(client.send(b"x")))
            time.sleep(0.01)"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as target:
        try:
            target.stdout.readline()
            names = {row["file"] for row in io_rows("--pid", target.pid, "--duration", "1.5s")}
        finally:
            target.kill()
    known = {name.partition(":")[0] for name in names if "an fd" not in name}
    assert known == {str(Path("long" * 30).resolve()), "[tcp to 127.0.0.1", "[tcp on 127.0.0.1"}


def test_an_attach_names_the_connections_and_the_folder_of_children_that_end_at_once():
    need_paths()
    program = """if True:
        import os, socket, time
        server = socket.socket(socket.AF_UNIX)
        server.bind("app.sock")
        server.listen()
        print(flush=True)
        while True:
            with socket.socket(socket.AF_UNIX) as client:
                client.connect("app.sock")
                with server.accept()[0] as accepted:
                    if not os.fork():
                        server.close()
                        os.write(os.open("log", os.O_WRONLY | os.O_CREAT), b"x" * accepted.send(b"x"))
                        os._exit(0)
                    os.wait()
            time.sleep(0.02)"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as target:
        try:
            target.stdout.readline()
            rows = io_rows("--pid", target.pid, "--duration", "2s")
        finally:
            target.kill()
    calls = Counter({row["file"]: row["calls"] for row in rows})
    # One child may have been born before perf attached.
    assert calls["[unix on app.sock]"] > 1 and calls[str(Path("log").resolve())] > 1 and calls["./log"] <= 1
