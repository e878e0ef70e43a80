"""Recordings of system calls by hand, as raw_syscalls or syscalls has them."""

import json
import shlex

from support import perfhost
from tracedata import SYS_ENTER, SYS_EXIT, Tracepoint, TraceRecording

NUMBERS = {"read": 0, "write": 1, "close": 3, "ioctl": 16, "pread64": 17, "writev": 20, "dup": 32, "dup2": 33,
           "sendfile": 40, "socket": 41, "connect": 42, "recvfrom": 45, "recvmsg": 47, "listen": 50, "clone": 56,
           "execve": 59, "fcntl": 72, "fsync": 74, "chdir": 80, "fchdir": 81, "openat": 257, "splice": 275,
           "unshare": 272, "setns": 308, "socketpair": 53,
           "accept4": 288, "dup3": 292, "pipe2": 293, "sendmmsg": 307, "close_range": 436}  # fmt: skip
AT_FDCWD, O_CLOEXEC = -100, 0x80000

OPEN_TEXT = Tracepoint(
    "syscalls:sys_enter_openat",
    ["long dfd", "const char * filename", "long flags", "long mode", "__data_loc char[] __filename_val"],
)
CHDIR_TEXT = Tracepoint("syscalls:sys_enter_chdir", ["const char * filename", "__data_loc char[] __filename_val"])


class Calls(TraceRecording):
    """raw_syscalls, with the paths of openat and chdir beside it."""

    def __init__(self, *others, **options):
        super().__init__(SYS_ENTER, SYS_EXIT, OPEN_TEXT, CHDIR_TEXT, *others, **options)

    def recorded_with(self, options):
        words = ["perf", "record", *shlex.split(options)]
        self.features[11] = self.pack("I", len(words)) + b"".join(map(self.string, words))

    def enter(self, call, *arguments, pid=1, **where):
        words = [argument % 2**64 for argument in arguments]
        self.trace(SYS_ENTER, pid, id=NUMBERS.get(call, call), args=words, **where)

    def leave(self, call, result=0, pid=1, **where):
        self.trace(SYS_EXIT, pid, id=NUMBERS.get(call, call), ret=result, **where)

    def call(self, call, *arguments, result=0, **who):
        self.enter(call, *arguments, **who)
        self.leave(call, result, **who)

    def open(self, path, result, flags=0, folder=AT_FDCWD, pid=1, text_first=False, **who):
        for is_text in (True, False) if text_first else (False, True):
            if is_text:
                self.trace(OPEN_TEXT, pid, **who, **{"__filename_val": path})
            else:
                self.enter("openat", folder, 0x1000, flags, pid=pid, **who)
        self.leave("openat", result, pid, **who)

    def chdir(self, path, pid=1):
        self.enter("chdir", 0x1000, pid=pid)
        self.trace(CHDIR_TEXT, pid, **{"__filename_val": path})
        self.leave("chdir", 0, pid)

    def put(self, descriptor, size, **who):
        self.call("write", descriptor, 0, size, result=size, **who)


def io_rows(*words):
    return json.loads(perfhost("io", "--format", "json", "--top", 0, *words))


def written(*words):
    return {row["file"]: row["written"] for row in io_rows(*words) if row["written"]}
