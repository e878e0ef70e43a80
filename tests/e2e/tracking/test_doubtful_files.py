"""Where the calls do not tell what a descriptor stands for, it gets no name rather than a wrong one."""

import pytest
from call_support import Calls, written
from support import PERFHOST, run
from tracedata import SYS_ENTER, SYS_EXIT

CLONE_FS, CLONE_FILES, CLONE_PIDFD, CLONE_NEWNS, RANGE_UNSHARES, ENOSYS = 0x200, 0x400, 0x1000, 0x20000, 2, 38


def emptied():
    r = Calls()
    r.call("close_range", 0, 99, 0)
    return r


def test_a_pipe_has_no_numbers_while_another_thread_holds_one_for_its_accept():
    r = emptied()
    r.call("socket", 2, 1, result=0)
    r.enter("accept4", 0, tid=2)
    r.call("pipe2")
    r.call("socketpair", 1, 1)
    r.put(3, 10)
    r.write()
    assert written() == {"[unknown: fd 3 of 1]": 10}


def test_a_pipe_has_no_numbers_if_another_thread_freed_one_meanwhile():
    r = emptied()
    r.open("/old", 0)
    r.enter("pipe2")
    r.call("close", 0, tid=2)
    r.leave("pipe2")
    r.call("socketpair", 1, 1)
    r.put(0, 10)
    r.write()
    assert written() == {"[unknown: fd 0 of 1]": 10}


def test_a_number_that_a_failed_call_held_is_free():
    r = Calls()
    r.enter("accept4", 9, tid=2)
    r.open("/log", 1)
    r.leave("accept4", -4, tid=2)
    r.call("close_range", 2, 99, 0)
    r.call("pipe2")
    r.call("socketpair", 1, 1)
    r.put(3, 10)
    r.write()
    assert written() == {"[unknown: fd 3 of 1]": 10}


@pytest.mark.parametrize("call", [("close_range", 0, 99, 0, -ENOSYS), ("clone", CLONE_PIDFD, 7)])
def test_a_pipe_does_not_take_the_number_of_a_descriptor_that_was_not_seen(call):
    r = emptied()
    if call[0] == "close_range":
        r.open("/log", 0)
    r.call(*call[:-1], result=call[-1])
    r.call("pipe2")
    r.put(0, 10)
    r.write()
    assert written() == {"[unknown: fd 0 of 1]": 10}


@pytest.mark.parametrize("call", [("unshare", CLONE_FILES), ("close_range", 9, 99, RANGE_UNSHARES)])
def test_a_task_that_unshares_its_descriptors_changes_no_others(call):
    for who, expected in ({"pid": 7}, {"/first": 1, "/second": 2}), ({"tid": 7}, {"[unknown: fd 3 of 1]": 3}):
        r = Calls()
        r.open("/first", 3)
        r.enter("clone", CLONE_FILES | CLONE_FS | 0x10000 * ("tid" in who))
        r.fork(who.get("pid", 1), 1, tid=7)
        r.leave("clone", 7)
        r.call(*call, **who)
        r.call("close", 3, **who)
        r.open("/second", 3, **who)
        r.put(3, 1)
        r.put(3, 2, **who)
        r.write()
        assert written() == expected


@pytest.mark.parametrize("way", ["clone", "unshare", "setns"])
def test_a_working_folder_that_may_be_another_is_unknown(way):
    r = Calls()
    r.chdir("/first")
    if way == "clone":
        r.enter("clone", CLONE_FILES)
        r.fork(7, 1)
        r.leave("clone", 7)
        r.chdir("/second", pid=7)
    elif way == "unshare":
        r.fork(1, 1, tid=2)
        r.call("unshare", CLONE_NEWNS, tid=2)
        r.open("/second", 4, tid=2)
        r.call("fchdir", 4, tid=2)
    else:
        r.call("setns", 9, CLONE_NEWNS)
    r.open("log", 3)
    r.put(3, 10)
    r.write()
    assert written() == {"[unknown: folder of 1]/log": 10}


def test_tasks_outside_the_pid_namespace_share_no_descriptors():
    r = Calls()
    r.open("/log", 3, pid=0)
    r.trace(SYS_ENTER, 0, common_pid=0, id=1, args=[3])
    r.trace(SYS_EXIT, 0, common_pid=0, id=1, ret=10)
    r.write()
    assert written() == {"[unknown: fd 3 of 0]": 10}


@pytest.mark.parametrize(
    ("options", "name", "gap"),
    [("-e raw_syscalls:* -gC0", None, "other CPUs"), ("--cpu=0 sleep 1", None, "other CPUs"),
     ("-e raw_syscalls:* --filter 'id==1||id==257'", None, "perf's --filter"), ("-t 1", "/log", "other threads"),
     ("-e raw_syscalls:* --filter 'common_pid != 5' -g make -C src -t", "/log", None)],
)  # fmt: skip
def test_a_recording_that_may_lack_a_close_says_so(options, name, gap):
    r = Calls()
    r.recorded_with(options)
    r.open("/log", 3)
    r.put(3, 10)
    r.write()
    assert written() == {name or "[unknown: fd 3 of 1]": 10}
    said = run(PERFHOST, "io").stderr
    assert gap in " ".join(said.split()) if gap else "cannot follow" not in said
