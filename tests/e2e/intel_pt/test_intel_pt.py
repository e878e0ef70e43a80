"""Intel PT: against what the simulated CPU did, and against perf's decoding of the same recording."""

import os
import random
import re
import struct
from collections import Counter
from pathlib import Path

import perfdata as d
import pytest
from pt import machine as m
from pt import packets as p
from pt.__main__ import write_large_trace
from pt.cpu import Features
from pt.machine import Machine
from pt.program import Program
from pt.support import decode, reading
from support import (
    PERFHOST,
    ROOT,
    SANITIZED,
    assert_same,
    counts,
    dialect,
    folded,
    perf,
    perf_version,
    perfhost,
    plugin_from,
    refusal,
    run,
    shared,
)

pytest_plugins = ["pt.fixtures"]
pytestmark = pytest.mark.usefixtures("need_decoder")
FIELDS = "comm,pid,tid,cpu,time,period,event,flags,ip,addr,sym"

TIMINGS = {
    "tsc": Features(),
    "mtc": Features(mtc_shift=0),
    "rare mtc": Features(mtc_shift=9, psb_bytes=4096),
    "cyc": Features(mtc_shift=2, cyc=True),
    "cyc alone": Features(cyc=True),
    "long tnt": Features(mtc_shift=3, bits_per_packet=47),
    "deferred tip": Features(defer_targets=True),
    "noretcomp": Features(compress_returns=False),
}


def without_host_and_guest(text):
    """The lines. perf 7.2 has other rules for H and G in the names that it makes up, so the column's width varies."""
    return (re.sub(r" +([a-z]+)(:[ukh]*)?[HG]*: ", r" \1: ", text) if perf_version() >= (7, 2) else text).splitlines()


def assert_as_in_perf(machine, itrace, fields=FIELDS):
    """Returns the text."""
    path = machine.write()
    words = ("script", *reading(machine, path), "--ns", "-F", fields, *([f"--itrace={itrace}"] if itrace else []))
    ours = perfhost(*words, *dialect())
    assert_same(*map(without_host_and_guest, (ours, perf(*words))))
    assert ours.count("\n") > 10
    return ours


def branches_of(machine, path=None):
    """Each thread's branches, the codes of the errors, and the messages."""
    threads, errors, messages = decode(machine, path or machine.write())
    return [threads.get(thread.tid, []) for thread in machine.threads], errors, messages


def assert_as_it_ran(machine, path=None):
    threads, errors, messages = branches_of(machine, path)
    for branches, thread in zip(threads, machine.threads, strict=True):
        assert_same(*([f"{source:x} {target:x}" for source, target in each] for each in (branches, thread.branches)))
    assert (errors, messages) == ([], "") and machine.branch_count > 100


def busy_machine(program, features=None, between=None, **options):
    machine = Machine(program, features, **{"cpus": 3, "threads": 5, **options})
    return machine.play(6, 300, between and (lambda core: between(machine, core))).finish()


@pytest.mark.parametrize("timing", TIMINGS)
def test_branches_are_those_that_ran_with_the_times_and_order_of_perf(program, timing):
    machine = busy_machine(program, TIMINGS[timing])
    assert_as_in_perf(machine, "be")
    assert_as_it_ran(machine)


@pytest.mark.parametrize("timing", ["tsc", "mtc", "cyc", "rare mtc"])
def test_in_the_kernel_a_thread_changes_at_the_very_switch(program, kernel, timing):
    machine = busy_machine(program, TIMINGS[timing], kernel=kernel)
    assert_as_it_ran(machine)
    # When no time passes between two switches, perf drops the rest of that CPU's trace.
    if timing in ("mtc", "cyc"):
        assert_as_in_perf(machine, "be")


@pytest.mark.parametrize(
    "itrace", [None, "c", "r", "cr", "bp", "i1i", "i0", "i7ib", "i100t", "i50ns", "i1us", "bs100", "i5is20", "bg"]
)
def test_each_letter_gives_the_samples_of_perf(program, kernel, itrace):
    assert_as_in_perf(busy_machine(program, TIMINGS["mtc"], kernel=kernel), itrace)


@pytest.mark.parametrize(("itrace", "field"), [("i9ig", "dso"), ("i9ig3", "dso"), ("i30il5", "brstack")])
def test_call_stacks_and_branch_stacks_are_those_of_perf(program, kernel, itrace, field):
    assert_as_in_perf(busy_machine(program, TIMINGS["mtc"], kernel=kernel), itrace, f"tid,period,event,ip,sym,{field}")


def test_a_sample_has_the_bytes_of_its_instruction(program):
    plugin = plugin_from(
        """
        static ph_status on_sample(int *self, const ph_sample *sample, ph_host *host)
        {
            ph_printf(host, "%" PRIx64 " insn:", sample->ip);
            for (uint32_t at = 0; at < sample->instruction_size; at++)
                ph_printf(host, " %02x", sample->instruction[at]);
            ph_print(host, "\\n");
            return PH_CONTINUE;
        }
        PH_PLUGIN(int, .name = "probe", .summary = "Prints instructions", .sample = on_sample);
        """
    )
    machine = busy_machine(program)
    words = (*reading(machine, machine.write()), "--itrace=i1i")
    assert_same(perfhost("--plugin", plugin, *words).split(), perf("script", *words, "-F", "ip,insn").split())


@pytest.mark.parametrize("switches", [m.TASK_SWITCHES, m.TRACEPOINT_SWITCHES])
def test_threads_are_followed_through_each_kind_of_switch_record(program, switches):
    tracepoint = d.Event("sched:sched_switch", d.USUAL | d.RAW, type=2, config=7)
    machine = busy_machine(program, switches=switches, events=[tracepoint] * (switches == m.TRACEPOINT_SWITCHES))
    formats = b"name: sched_switch\nID: 7\nformat:\n\tfield:pid_t next_pid;\toffset:56;\tsize:4;\tsigned:1;\n"
    machine.recording.features[d.TRACING_DATA] = formats
    assert_as_it_ran(machine)


@pytest.mark.parametrize("timed", [False, True])
def test_a_buffer_for_each_thread(program, timed):
    machine = busy_machine(program, Features(tsc=timed), threads=3, switches=m.NO_SWITCHES)
    assert_as_it_ran(machine)
    assert_as_in_perf(machine, "be", "comm,tid,event,flags,ip,addr" + timed * ",time")


def test_z_decodes_each_buffer_whole(program):
    assert_as_in_perf(busy_machine(program, threads=3, switches=m.NO_SWITCHES), "bZ", "tid,event,flags,ip,addr")


def test_a_32_bit_program(tmp_path):
    machine = busy_machine(Program(tmp_path / "app", bits=32))
    assert_as_it_ran(machine)
    assert_as_in_perf(machine, "be")


def test_ordinary_samples_take_their_place_among_the_branches(program):
    def sample(machine, core):
        machine.recording.sample(m.PID, core.thread.tid, event=2, ip=core.thread.ip, **machine.now(core))

    machine = busy_machine(program, TIMINGS["mtc"], sample, events=[d.Event()])
    assert assert_as_in_perf(machine, "b", "tid,time,event,ip").count("cpu-clock") == 18
    assert counts(perfhost("count", *reading(machine, "perf.data"), "--no-itrace")) == {"cpu-clock": 18}


@pytest.mark.parametrize("how", ["pipe", "no index", "false index"])
def test_without_an_index_the_pieces_are_decoded_as_they_come(program, kernel, how):
    machine = busy_machine(program, TIMINGS["mtc"], kernel=kernel)
    words = ("script", "--itrace=be", "--ns", "-F", "tid,cpu,time,flags,ip")
    expected = perfhost(*words, *reading(machine, machine.write()))
    if how == "false index":
        machine.recording.features[m.AUXTRACE_FEATURE] = machine.recording.words(1, 104, 48)
    data = (
        machine.recording.file_layout()
        if how == "false index"
        else machine.write(pipe=how == "pipe", index=False).read_bytes()
    )
    Path("other.data").write_bytes(data)
    source = "-" if how == "pipe" else "other.data"
    assert perfhost(*words, *reading(machine, source), input=data, text=False).decode() == expected


@pytest.mark.parametrize("seed", range(4))
def test_pieces_may_end_anywhere_even_inside_a_packet(program, seed):
    machine = Machine(program, Features(mtc_shift=1, defer_targets=True, psb_bytes=200), seed=seed)
    core, cuts = machine.cores[0], random.Random(seed)
    machine.run(core, 3000)
    while core.drained < len(core.unit.data):
        machine.drain(core, end=core.drained + cuts.randint(1, 20))
    assert_as_it_ran(machine.finish(), machine.write(pipe=True))


def test_an_overflow_is_reported_and_decoding_goes_on(program):
    def overflow(machine, core):
        if core.unit.enabled:
            core.unit.flush()
            core.paused, core.unit.enabled = True, False
            machine.run(core, 50)
            core.paused = False
            core.unit.overflow(core.thread.ip)

    machine = busy_machine(program, TIMINGS["mtc"], overflow)
    overflows = assert_as_in_perf(machine, "be").count("code 7: Overflow packet")
    assert overflows > 10
    assert "Overflow" not in assert_as_in_perf(machine, "be-o")
    words = ("count", *reading(machine, "perf.data"), "--itrace=b")
    assert f"overflow ({overflows})" in refusal(*words, status=0)
    refusal(*words, "--strict")


def test_lost_data_is_reported(program):
    def lose(machine, core):
        machine.log(core, m.AUX_RECORD, machine.recording.words(0, 0, 1))

    machine = busy_machine(program, between=lose)
    assert assert_as_in_perf(machine, "be").count("code 8: Lost trace data") == 18
    assert "Lost" not in assert_as_in_perf(machine, "be-l")


def test_after_a_missing_piece_decoding_resumes_at_the_next_sync_point(program):
    machine = Machine(program, Features(psb_bytes=100))
    core = machine.cores[0]
    machine.run(core, 5000)
    machine.drain(core, end=300)
    machine.drain(core, start=650)
    (branches,), errors, message = branches_of(machine.finish())
    ran = machine.threads[0].branches
    assert errors == [8] and "lost data (1)" in message
    assert branches[:100] == ran[:100] and branches[-100:] == ran[-100:] and len(branches) < len(ran)


@pytest.mark.parametrize("timed", [False, True])
def test_overlapping_snapshots_are_decoded_once(program, timed):
    machine = Machine(program, Features(tsc=timed, psb_bytes=100), snapshots=True, switches=timed * m.CPU_SWITCHES)
    core = machine.cores[0]
    for _ in range(8):
        machine.run(core, 1000)
        machine.interrupt(core)
        machine.drain(core, start=max(0, core.drained - 301))
    assert_as_it_ran(machine)


def test_snapshots_that_leave_holes_start_afresh(program):
    machine = Machine(program, Features(psb_bytes=100), snapshots=True)
    core = machine.cores[0]
    for _ in range(4):
        machine.run(core, 5000)
        machine.interrupt(core)
        machine.drain(core, start=len(core.unit.data) - 400)
    assert "error" not in assert_as_in_perf(machine, "be")
    assert_as_in_perf(machine, "i20ig", "tid,ip,sym")


def test_a_trace_inside_samples_comes_before_each_sample(program):
    machine = Machine(program, Features(psb_bytes=100), events=[d.Event(fields=d.USUAL | d.AUX)])
    core = machine.cores[0]
    for _ in range(5):
        machine.run(core, 1000)
        machine.interrupt(core)
        machine.recording.sample(m.PID, event=2, aux=d.pad(bytes(core.unit.data[-1000:])), **machine.now(core))
    data = bytearray(machine.write().read_bytes())
    (attrs,) = struct.unpack_from("<Q", data, 24)
    struct.pack_into("<I", data, attrs + 2 * 144 + 112, 1000)  # aux_sample_size
    Path("perf.data").write_bytes(data)
    assert_as_it_ran(machine, "perf.data")


def test_an_address_filter_ends_the_trace_at_direct_branches_too(program):
    machine = Machine(program, only=range(program.labels["f2"], program.labels["f8"])).play(3, 2000).finish()
    assert "error" not in assert_as_in_perf(machine, "be", "tid,time,flags,addr")
    assert_as_it_ran(machine)


def test_transactions(program):
    if perf_version() >= (7, 2):
        pytest.skip("this perf prints () where a branch in a transaction has (x)")

    def transact(machine, core):
        unit = core.unit
        for aborts in (False, True):
            machine.run(core, 1)
            if unit.enabled:
                unit.event_at(core.thread.ip, p.transaction(True))
                unit.in_transaction = True
                machine.run(core, 10)
                unit.in_transaction = False
                if unit.enabled:
                    unit.event_at(core.thread.ip, p.transaction(False, aborts))
                    unit.data += unit.address(p.TIP, core.thread.ip) if aborts else b""

    text = assert_as_in_perf(busy_machine(Program("app", specials=()), between=transact), "bxe")
    assert "tx abrt" in text and "transactions" in text and "error" not in text


def test_ptwrite_and_power_events():
    def sleep(machine, core):
        unit = core.unit
        states = p.packet(p.MWAIT, "II", 0x20, 1) + p.packet(p.PWRE, "BBB", 2, 1, 0) + p.packet(p.EXSTOP, "B", 1)
        unit.event_at(core.thread.ip, states)
        unit.ratio = machine.random.randint(8, 40)
        unit.write(p.packet(p.CBR, "B", unit.ratio) + p.packet(p.PWRX, "BBB", 1, 5, 1))

    machine = busy_machine(Program("app", specials=("ptwrite",)), TIMINGS["mtc"], sleep)
    text = assert_as_in_perf(machine, "wpe", "tid,time,event,ip,synth")
    assert all(f" {name}:" in text for name in ("ptwrite", "mwait", "pwre", "exstop", "pwrx", "cbr", "psb"))


def test_packets_newer_than_libipt_are_skipped(program):
    def add_pebs_record(machine, core):
        block = b"\x02\x63\x01" + b"\x04" + bytes(range(8)) + b"\x02\x63\x82" + b"\x0c\xff\xff\xff\xff" + b"\x02\xb3"
        core.unit.event_at(core.thread.ip, block)
        core.unit.event_at(core.thread.ip, b"\x02\x53\x00" + bytes(8) + b"\x02\x13\x82\x00")

    assert_as_it_ran(busy_machine(program, between=add_pebs_record))


def test_triggers_are_skipped_whether_or_not_libipt_knows_them(program):
    def add_triggers(machine, core):
        core.unit.event_at(core.thread.ip, b"\xd9\x00\x01" + b"\xd9\x40\x01\x07\x05" + b"\xd9\x80\x02")
        core.unit.event_at(core.thread.ip, b"\xd9\xc0\x01\x07\x05")

    assert_as_it_ran(busy_machine(program, between=add_triggers))


def test_an_address_in_a_sync_point_while_tracing_is_off(program):
    assert_as_it_ran(busy_machine(program, Features(address_in_idle_psb=True, psb_bytes=10)))


def test_code_that_the_kernel_patches_is_decoded_anew(program):
    kernel = Program("vmlinux", kernel=True, specials=())
    machine = Machine(program, TIMINGS["cyc"], kernel=kernel).play(2, 500)
    call = kernel.code[0]
    call.kind = "plain"
    poke = struct.pack("<QHH", call.address, 0, 5) + b"\x0f\x1f\x44\x00\x00"
    machine.interrupt(machine.cores[0])
    machine.run(machine.cores[0], 0)
    machine.log(machine.cores[0], m.TEXT_POKE, poke)
    machine.align_clocks()
    assert_as_it_ran(machine.play(2, 500).finish())
    assert {target for source, target in machine.threads[0].branches if source == call.end}


def test_a_missing_binary_is_named_and_is_not_an_error_at_every_visit(program):
    machine = busy_machine(program)
    words = ("script", "-i", machine.write(), "--symfs", ".", "--itrace=be", "--ns", "-F", FIELDS)
    done = run(PERFHOST, *words, *dialect())
    assert done.stdout == perf(*words) and done.stdout.count("code 5") == 2
    assert "no code was found for /app" in done.stderr and "--symfs" in done.stderr


def test_with_the_wrong_binary_the_errors_are_those_of_perf(program):
    machine = busy_machine(program)
    machine.program = Program("app", seed=5)
    # perf reads on through bytes that are no instruction. The trace leads into these: fe d9 has no meaning.
    code = bytearray(Path("app").read_bytes())
    assert code[0x1216:0x1219] == b"\x48\xfe\xd9"
    words = ("script", *reading(machine, machine.write()), "--itrace=be", "-F", "ip")
    assert "ip 0x401216 code 5" in perfhost(*words)
    code[0x1218] = 0xC9
    Path("app").write_bytes(code)
    assert "code 6" in assert_as_in_perf(machine, "be", "tid,event,flags,ip,addr")


def test_a_loop_that_needs_no_packet_is_an_error(program):
    machine = Machine(program)
    machine.program = Program("app")
    code = bytearray(Path("app").read_bytes())
    code[0x1000:0x1002] = b"\xeb\xfe"
    Path("app").write_bytes(code)
    _, errors, message = branches_of(machine.play(1, 50).finish())
    assert errors[0] == 10 and "endless loop" in message


@pytest.mark.parametrize("seed", range(6))
def test_decoding_recovers_from_damaged_bytes(program, seed):
    machine = Machine(program, Features(mtc_shift=2, psb_bytes=200), seed=seed)
    core, damage = machine.cores[0], random.Random(seed)
    machine.run(core, 5000)
    for _ in range(40):
        core.unit.data[damage.randrange(100, len(core.unit.data))] = damage.randrange(256)
    machine.run(core, 5000)
    (branches,), errors, _ = branches_of(machine.finish())
    assert errors and branches[-300:] == machine.threads[0].branches[-300:]


def test_collapse_gives_the_stack_of_each_instruction(program):
    machine = busy_machine(program)
    ran = Counter(";".join(["app", *stack]) for thread in machine.threads for stack in thread.stacks)
    assert folded(perfhost("collapse", *reading(machine, machine.write()), "--itrace=i1ig100+m")) == ran


def test_without_options_a_trace_is_a_profile_with_whole_stacks(program):
    machine = Machine(program, TIMINGS["mtc"], cpus=2, threads=3).play(10, 10000).finish()
    words = reading(machine, machine.write())
    stacks = folded(perfhost("collapse", *words))
    assert stacks and all(stack.startswith("app;_start") for stack in stacks)
    assert list(counts(perfhost("count", *words))) == ["instructions:uh"]
    assert "<html" in perfhost("flamegraph", *words)


def test_calls_have_stacks_on_request(program):
    machine = Machine(program).play(1, 1000).finish()
    stacks = folded(perfhost("collapse", *reading(machine, machine.write()), "--itrace=cg"))
    assert all(stack.startswith("app;_start") for stack in stacks) and max(stack.count(";") for stack in stacks) > 2


def test_the_plugin_in_the_manual_counts_calls(program):
    source = (ROOT / "docs/intel-pt.md").read_text().split("```c\n")[1].split("```")[0]
    machine = busy_machine(program)
    calls = [
        to for thread in machine.threads for at, to in thread.branches if at and to and "call" in machine.code[at].text
    ]
    _, rows = perfhost("--plugin", plugin_from(source, "calls"), *reading(machine, machine.write())).split("\n", 1)
    assert counts(rows) == Counter(machine.code[target].function for target in calls)


def test_the_large_trace_has_the_branches_that_its_generator_counts():
    branches = write_large_trace(Path.cwd(), 20_000, functions=50)
    assert counts(perfhost("count", "-i", "pt.data", "--symfs", ".", "--itrace=b")).total() == branches >= 20_000


def test_a_plugin_that_stops_ends_the_decoding(program):
    plugin = plugin_from(
        """
        static ph_status on_sample(int *seen, const ph_sample *sample, ph_host *host)
        {
            ph_printf(host, "%d\\n", ++*seen);
            return *seen == 3 ? PH_STOP : PH_CONTINUE;
        }
        PH_PLUGIN(int, .name = "probe", .summary = "Stops early", .sample = on_sample);
        """
    )
    machine = busy_machine(program)
    assert perfhost("--plugin", plugin, *reading(machine, machine.write()), "--itrace=b") == "1\n2\n3\n"


def test_a_plugin_that_stops_hears_of_the_faults_before_that(program):
    plugin = plugin_from(
        """
        static ph_status on_sample(int *seen, const ph_sample *sample, ph_host *host)
        {
            return ++*seen == atoi(getenv("LAST")) ? PH_STOP : PH_CONTINUE;
        }
        PH_PLUGIN(int, .name = "probe", .sample = on_sample);
        """
    )
    machine = Machine(program, Features(psb_bytes=100))
    core = machine.cores[0]
    machine.run(core, 5000)
    machine.drain(core, end=300)
    machine.drain(core, start=650)
    (branches,), _, _ = branches_of(machine.finish())
    words = (PERFHOST, "--strict", "--plugin", plugin, *reading(machine, "perf.data"), "--itrace=b")
    assert run(*words, env=os.environ | {"LAST": "10"}).stderr == ""
    assert "lost data (1)" in run(*words, env=os.environ | {"LAST": str(len(branches) - 10)}, status=1).stderr


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under a cap on memory")
def test_a_long_pipe_is_decoded_in_bounded_memory(program):
    machine = Machine(program)
    core = machine.cores[0]
    for _ in range(40):
        machine.run(core, 50)
        core.unit.write(p.packet(p.MNT, "Q", 0) * 700_000)
        machine.drain(core, end=len(core.unit.data))
    path = machine.finish().write(pipe=True)
    command = 'ulimit -d 200000; cat "$1" | "$0" count -i - --itrace=b --symfs "$2"'
    rows = counts(run("sh", "-c", command, PERFHOST, path, program.path.parent).stdout)
    assert path.stat().st_size > 300e6 and rows.total() == machine.branch_count
    assert "Set TMPDIR" in run("sh", "-c", f"export TMPDIR=absent; {command}", PERFHOST, path, ".", status=1).stderr
    path.unlink()


def test_a_buffer_number_past_the_limit_is_refused(program):
    machine = Machine(program)
    machine.run(machine.cores[0], 100)
    machine.cores[0].number = 1 << 16
    assert "limit of 65536 buffers" in refusal("count", *reading(machine, machine.finish().write()), status=3)


def test_a_trace_that_is_described_wrongly_leaves_the_ordinary_samples():
    recording = d.Recording()
    recording.add(m.AUXTRACE_INFO, recording.words(1, 8, 31))
    recording.sample()
    done = run(PERFHOST, "count", "-i", recording.write())
    assert counts(done.stdout) == {"cpu-clock": 1} and "AUXTRACE_INFO record is too short" in done.stderr


def test_a_real_trace_without_its_binaries_decodes_as_in_perf():
    path = shared("corpus/perf.data.intel_pt-4.14")
    words = ("script", "-f", "-i", path, "--itrace=bep", "--ns", "-F", "comm,tid,time,event,flags,ip")
    assert_same(*map(without_host_and_guest, (perfhost(*words, *dialect()), perf(*words))))
    assert counts(perfhost("count", "-f", "-i", path)) == {"cycles": 15}
