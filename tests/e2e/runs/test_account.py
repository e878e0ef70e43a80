"""A saved state carries what its recordings lacked, and a merge reports it and exits as they would have."""

from pathlib import Path

import perfdata as pd
import pytest
from support import PERFHOST, perfhost, plugin_from, refusal, run

STRICT = "--strict makes"


def recording(samples=10, module=None):
    r = pd.Recording()
    if module:
        r.mmap(1, 0x1000, 0x1000, module)
    for _ in range(samples):
        r.sample(ip=0x1010 if module else 0)
    return r


def lossy(name, lost):
    r = recording()
    r.lost(lost)
    r.write(name)


def throttled(name):
    r = recording()
    r.side_band(5, r.words(r.time, 100, 100), 1)
    r.write(name)


def cut(name):
    Path(name).write_bytes(recording().pipe_layout()[:-1])


def save(state, *words, plugin="count"):
    run(PERFHOST, plugin, *words, "--save-state", state, status=None)
    return f"--merge-state={state}"


@pytest.mark.parametrize(
    "make, codes",
    [
        (lambda name: recording().write(name), (0, 0)),
        (lambda name: lossy(name, 5), (0, 1)),
        (lambda name: recording(module="/absent/lib.so").write(name), (0, 1)),
        (throttled, (0, 1)),
        (cut, (3, 3)),
        (lambda name: Path(name).write_text("no recording"), (1, 1)),
    ],
    ids=["whole", "lossy", "nameless", "throttled", "cut", "unreadable"],
)
def test_a_state_exits_as_its_recordings_do_however_often_it_is_saved_again(make, codes):
    make("a.data")
    recording(module="").write("b.data")
    inputs = ("-i", "a.data", "-i", "b.data")
    plugin = "collapse" if codes == (0, 1) else "count"
    again = save("again", save("first", *inputs, plugin=plugin), plugin=plugin)
    for strict, code in zip(([], ["--strict"]), codes, strict=True):
        direct, merged = (run(PERFHOST, plugin, *words, *strict, status=code) for words in (inputs, [again]))
        assert merged.stdout == direct.stdout != ""
        assert ("a.data" in merged.stderr) == (codes != (0, 0))
        assert (STRICT in merged.stderr) == (STRICT in direct.stderr)


def test_a_merge_sums_the_gaps_in_any_order():
    lossy("a.data", 5)
    lossy("b.data", 2**64 - 1)
    lossy("c.data", 7)
    recording(70).write("d.data")
    a, b, c, d = (save(name, "-i", f"{name}.data") for name in "abcd")
    said = run(PERFHOST, "count", c, d, a).stderr
    assert "3 recordings" in said and "a.data and 1 more: Lost while recording: 12 records in 2 chunks." in said
    assert said == run(PERFHOST, "count", a, save("dc", d, c)).stderr
    assert f"{2**64 - 1} records in 3 chunks" in run(PERFHOST, "count", a, b, c).stderr


def test_a_module_s_share_is_of_all_the_merged_samples_and_its_name_stays_text():
    recording(10, "/absent/%n%p%.so").write("a.data")
    recording(30, "/absent/other.so").write("b.data")
    states = [save(name, "-i", f"{name}.data", plugin="collapse") for name in "ab"]
    assert "a.data: %n%p%.so, in 25.0% of the samples" in run(PERFHOST, "collapse", *states).stderr


def test_a_plugin_s_own_gap_travels_too():
    plugin = plugin_from("""
        static ph_status save(int *self, ph_host *host) {
            if (*self) host->note(host, PH_NOTE_INCOMPLETE, "half is missing");
            return PH_CONTINUE;
        }
        static ph_status begin(int *self, ph_host *host) { return *self = 1, PH_CONTINUE; }
        static ph_status merge(int *s, const uint8_t *d, uint64_t n, uint32_t v, ph_host *h) { return PH_CONTINUE; }
        PH_PLUGIN(int, .name = "probe", .begin = begin, .save = save, .merge = merge);
    """)
    recording().write()
    assert "perf.data: " in refusal(plugin, "--strict", save("state", plugin=plugin))


def test_a_fleet_s_account_stays_small_and_keeps_its_largest_gaps():
    states = []
    for number in range(3):
        r = recording(50, "/absent/hot.so")
        for module in range(1500):
            r.mmap(1, 0x10000 + 0x1000 * module, 0x1000, f"/absent/{number}-{module}.so")
            r.sample(ip=0x10000 + 0x1000 * module)
        states.append(save(f"{number}.state", "-i", r.write(), plugin="collapse"))
    merged = save("all", *states, plugin="collapse")
    said = run(PERFHOST, "collapse", merged).stderr
    assert "and 2 more: hot.so, in 3.2% of the samples" in said and "no room" in said and said.count("\n") < 12
    assert Path("all").read_bytes().count(b"was not found") in range(900, 2001)


def test_recordings_that_a_scheduler_could_not_read_are_counted():
    recording().write()
    state = save("with", save("whole"), "--left-out", "2")
    done = run(PERFHOST, "count", state, status=1)
    assert done.stdout == "10 cpu-clock\n" and "stand for 3 recordings" in done.stderr
    assert "2 recordings: Left out" in done.stderr
    assert "--merge-state" in refusal("count", "--left-out", "2", status=2)


def test_an_option_that_no_longer_shapes_a_state_is_left_to_the_plugin():
    def plugin(name, flags):
        return plugin_from(f"""
            static ph_status save(int *self, ph_host *host) {{ return PH_CONTINUE; }}
            static ph_status merge(int *s, const uint8_t *d, uint64_t n, uint32_t v, ph_host *h) {{ return 0; }}
            PH_PLUGIN(int, .name = "probe", .save = save, .merge = merge, .options = PH_OPTIONS(
                PH_TEXT("title", "TEXT", "", .flags = {flags}), PH_FLAG("fine", "", .flags = PH_OPTION_SHAPES_STATE)));
        """, name)  # fmt: skip

    recording().write()
    state = save("state", "--title", "two words", "--fine", plugin=plugin("old", "PH_OPTION_SHAPES_STATE"))
    perfhost(plugin("new", 0), "--fine", state)
    assert "saved with --fine," in refusal("new.so", state)
