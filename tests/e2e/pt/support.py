"""Helpers for the tests that decode traces."""

import functools
from collections import defaultdict

from support import PERFHOST, run


@functools.cache
def has_decoder():
    return b"libipt.so" in PERFHOST.read_bytes()


def reading(machine, path):
    """The options with which perf and perfhost find the machine's code."""
    symfs = machine.program.path.parent
    if not machine.kernel:
        return ["-i", path, "--symfs", symfs]
    # perf reads the kernel's symbols from the path as it is, and its code from that path under --symfs.
    link = symfs / machine.kernel.path.relative_to("/")
    if not link.exists():
        link.parent.mkdir(parents=True)
        link.symlink_to(machine.kernel.path)
    return ["-i", path, "--symfs", symfs, "--vmlinux", machine.kernel.path]


def decode(machine, path):
    """The branches (from, to) by thread, the codes of the errors, and standard error."""
    done = run(PERFHOST, "script", *reading(machine, path), "--itrace=be", "-G", "-F", "tid,event,ip,addr")
    threads, errors = defaultdict(list), []
    for words in map(str.split, done.stdout.splitlines()):
        if "error" in words:
            errors.append(int(words[words.index("code") + 1].rstrip(":")))
        elif words[1].startswith("branches"):
            threads[int(words[0])].append((int(words[2], 16), int(words[-1], 16)))
    return threads, errors, done.stderr
