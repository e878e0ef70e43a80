"""Recordings of calls that were damaged or reordered at random end in a result or a refusal. SEEDS asks for more."""

import os
import random
from pathlib import Path

import pytest
from call_support import AT_FDCWD, CHDIR_TEXT, NUMBERS, OPEN_TEXT, Calls
from support import PERFHOST, plugin_from, run
from tracedata import Tracepoint

PATH = Tracepoint("probe:vfs_getname", ["__data_loc char[] pathname"])
LENGTHS = [Tracepoint(f"sock:sock_{way}_length", ["int ret"]) for way in ("send", "recv")]
STATE = Tracepoint(
    "sock:inet_sock_set_state",
    ["int newstate", "u16 sport", "u16 dport", "u16 family", "u8 saddr[4]", "u8 daddr[4]",
     "u8 saddr_v6[16]", "u8 daddr_v6[16]"],
)  # fmt: skip
WORDS = [*range(8), *range(8), AT_FDCWD, -1, -9, 300, 0x400, 0x600, 0x20000, 0x80000, 2**31 - 1, 2**32 - 1, -(2**63)]


def add_at_random(r, chance):
    pid = chance.choice([0, 1, 1, 1, 2, 3])
    tid, call = pid + chance.choice([0, 0, 10]), chance.choice([*NUMBERS, -1, 9999])
    where = {"tid": tid, "cpu": chance.randrange(3), "time": r.time + chance.choice([1000] * 9 + [0, -3000])}
    deed, path = chance.randrange(40), chance.choice(["", "/a", "b/../c", "x" * 40 + "..."])
    if deed < 28:
        r.enter(call, *chance.choices(WORDS, k=6), pid=pid, **where)
    if deed % 3 == 0:
        point, fields = chance.choice(
            [(OPEN_TEXT, {"__filename_val": path}), (CHDIR_TEXT, {"__filename_val": path}), (PATH, {"pathname": path}),
             (LENGTHS[0], {"ret": 5}),
             (STATE, {"newstate": chance.choice([2, 10]), "sport": 1, "dport": 2, "family": 10})]
        )  # fmt: skip
        r.trace(point, pid, tid=tid, **fields)
    if 4 < deed < 32:
        r.leave(call, chance.choice(WORDS), pid, tid=tid)
    elif deed in (0, 1, 32, 33):
        r.fork(chance.randrange(4), pid, tid=chance.choice([None, tid]))
    elif deed in (34, 35):
        r.exit(pid, **where)
    elif deed in (2, 36):
        r.comm(pid, "other", exec=True)
    elif deed == 37:
        r.lost(1, pid, **where)
    elif deed == 38:
        r.round()


def meddler():
    """Its handlers of calls, locals and spans call back into all three, and into the files."""
    return plugin_from("""
        struct self { ph_aggregate table; ph_locals keys; ph_spans spans; };
        static ph_status meddle(struct self *self, ph_host *host, int32_t descriptor, const char *held)
        {
            uint64_t *key = PH_LOCAL(host, self->keys, uint64_t);
            PH_ADD(host, self->table, *key ? *key : PH_NO_VALUE);
            *key = ph_file_of(host, descriptor)->key;
            return PH_ADD(host, self->table, ph_text_key(host, held));
        }
        PH_CALL_HANDLER(on_call, struct self *self, const ph_call *call, ph_host *host)
        {
            if (call->sample)
                ph_span_begin(host, self->spans, call->sample, call->arguments[0]);
            return meddle(self, host, (int32_t)call->arguments[1], call->file->name);
        }
        static ph_status on_end(struct self *self, const ph_ended_local *local, ph_host *host)
        { return meddle(self, host, 1, ph_file_of(host, 2)->name); }
        static ph_status on_left(struct self *self, const ph_span *span, ph_host *host)
        { return meddle(self, host, 3, ph_file_of(host, 3)->name); }
        static ph_status configure(struct self *self, ph_host *host)
        {
            self->table = PH_AGGREGATE(host, "names", PH_BY_TEXT("name"), PH_COUNT("count"));
            self->keys = ph_locals_new(host, PH_PER_THREAD, PH_LOCALS_INHERITED, sizeof(uint64_t));
            self->spans = ph_spans_new(host, 0, 0);
            PH_ON_LOCAL_END(host, self->keys, on_end);
            PH_ON_UNFINISHED(host, self->spans, on_left);
            return PH_ADD_CALL_HANDLER(host, on_call, .syscalls = "*", .flags = PH_CALLS_FILES);
        }
        PH_PLUGIN(struct self, .name = "probe", .flags = PH_PLUGIN_AGGREGATES, .configure = configure);""")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "6"))))
def test_no_order_of_calls_and_no_damage_crashes(seed, monkeypatch):
    chance, r = random.Random(seed), Calls(PATH, STATE, *LENGTHS)
    for _ in range(800):
        add_at_random(r, chance)
    r.write()
    if seed % 2:
        data = bytearray(Path("perf.data").read_bytes())
        digits = [at for at in range(data.index(b"name: sys_enter"), len(data)) if data[at : at + 1].isdigit()]
        for at in chance.sample(digits, 4):
            data[at] = chance.choice(b"0123456789")
        for _ in range(seed % 8):
            data[chance.randrange(len(data))] = chance.randrange(256)
        Path("perf.data").write_bytes(data)
    monkeypatch.setenv("PERFHOST_FORGET_ALWAYS", "1")
    in_parts = ["--interval", "100us"]
    for words in [
        ["io"],
        ["io", "--cpu", 1, *in_parts],
        ["syscalls", "--by", "process", *in_parts],
        ["--plugin", meddler(), *in_parts],
    ]:
        done = run(PERFHOST, *words, status=None, timeout=60)
        assert done.returncode in ((0, 1, 2, 3) if seed % 2 else (0,)) and "crash" not in done.stderr, done.stderr
