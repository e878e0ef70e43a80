"""What a plugin sees of intervals."""

from pathlib import Path

from interval_support import START, counted, numbered, ticks
from profile_support import MS
from rust_plugins import rust_plugin
from support import perfhost, plugin_from, refusal

STEPS = """
    struct probe { unsigned samples; };
    #define STEP(name) \\
        static ph_status name(struct probe *self, ph_host *host) { \\
            ph_printf(host, #name "%u ", self->samples); \\
            return PH_CONTINUE; \\
        }
    STEP(begin) STEP(finish) STEP(end)
    static ph_status header(struct probe *self, const ph_processed_file_header *header, ph_host *host) {
        ph_printf(host, "header ");
        return PH_CONTINUE;
    }
    static ph_status sample(struct probe *self, const ph_sample *sample, ph_host *host) {
        self->samples++;
        return sample->period == 2 ? PH_STOP : PH_CONTINUE;
    }
    #define SLOTS .name = "probe", .begin = begin, .finish = finish, .end = end, .sample = sample, \\
                  .process_file_header = header
"""
CALLBACK = """
    static ph_status interval(struct probe *self, const ph_interval *it, ph_host *host) {
        ph_printf(host, "[%d %d-%d %d] ", (int)it->number, (int)(it->start / 1000000), (int)(it->end / 1000000),
                  (int)it->flags);
        return it->origin == 2000000000 ? PH_CONTINUE : PH_ERROR;
    }
    PH_PLUGIN(struct probe, SLOTS, .interval = interval);
"""


def parts():
    return [path.read_text().strip() for path in numbered("part").values()]


def test_an_interval_is_a_life_from_a_state_of_zeros():
    ticks(0, 1, 25).write()
    perfhost(plugin_from(STEPS + "PH_PLUGIN(struct probe, SLOTS);"), "--interval", "10ms", "-o", "part{n}")
    assert parts() == [f"begin0 header finish{count} end{count}" for count in (2, 0, 1)]


def test_a_plugin_with_the_callback_has_one_life():
    ticks(0, 1, 25).write()
    plugin = plugin_from(STEPS + CALLBACK)
    assert perfhost(plugin) == "begin0 header finish3 end3 "
    assert perfhost(plugin, "--interval", "10ms") == "begin0 header [0 0-10 4] [1 10-20 6] finish3 [2 20-25 3] end3 "
    perfhost(plugin, "--interval", "10ms", "-o", "part{n}")
    assert parts() == ["begin0 header [0 0-10 0]", "[1 10-20 0]", "finish3 [2 20-25 1] end3"]


def test_a_plugin_that_stops_has_no_further_interval_and_the_others_go_on():
    recording = ticks(0)
    recording.sample(1, time=START + 10 * MS, period=2)
    for time in 11, 20, 30:
        recording.sample(1, time=START + time * MS)
    recording.write()
    lives = plugin_from(STEPS + "PH_PLUGIN(struct probe, SLOTS);", "lives")
    words = "--plugin", lives, "-o", "part{n}", "--plugin", plugin_from(STEPS + CALLBACK), "-o", "one"
    assert counted(perfhost("--interval", "10ms", *words, "--plugin", "count")) == {0: 1, 1: 2, 2: 1, 3: 1}
    assert parts() == ["begin0 header finish1 end1"] * 2
    assert Path("one").read_text() == "begin0 header [0 0-10 4] finish2 [1 10-20 3] end2 "


def test_a_plugin_with_the_callback_saves_a_state_for_each_interval():
    ticks(0, 1, 15).write()
    perfhost("count", "--interval", "10ms", "--save-state", "part{n}")
    merged = [perfhost("count", "--merge-state", path) for path in numbered("part").values()]
    assert merged == ["2 cpu-clock\n", "1 cpu-clock\n"]


def test_the_callback_does_not_go_with_results_in_the_toolkit():
    plugin = plugin_from(STEPS + CALLBACK.replace("SLOTS,", "SLOTS, .flags = PH_PLUGIN_AGGREGATES,"))
    assert "Leave out the callback" in refusal(plugin)


def test_info_names_the_flag_of_intervals():
    ticks(0).write()
    perfhost("info", "--interval", "1s", "-o", "part{n}")
    assert "layout: in intervals" in " ".join(Path("part0").read_text().split())


def test_rust_has_the_callback():
    ticks(0, 1, 25).write()
    shown = perfhost(rust_plugin("intervals.rs"), "--interval", "10ms").splitlines()
    assert shown == [f"0 0 {10 * MS} 2 false", f"1 {10 * MS} {20 * MS} 0 false", f"2 {20 * MS} {25 * MS} 1 true"]
