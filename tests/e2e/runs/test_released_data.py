"""What earlier releases stored keeps opening, and keeps its meaning."""

import gzip
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from profile_support import Story
from support import DEMO, FIXTURES, ROOT, folded, perfhost, refusal

STATES = FIXTURES / "states"
ROWS = [line.split() for line in (STATES / "commands").read_text().splitlines() if line[0] != "#"]
COMMANDS = {name: words for name, *words in ROWS}


def varint(data):
    number = shift = 0
    for byte in data:
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            return number
    return None


def message(data):
    """The values of each field of a protocol buffer."""
    fields, rest = {}, iter(data)
    while (key := varint(rest)) is not None:
        value = varint(rest)
        fields.setdefault(key >> 3, []).append(bytes(next(rest) for _ in range(value)) if key & 7 else value)
    return fields


def packed(values):
    rest = iter(b"".join(values))
    return list(iter(lambda: varint(rest), None))


def pprof_weights(data):
    """The default value of each stack of function names."""
    profile = message(gzip.decompress(data))
    strings = profile[6]
    functions = {function[1][0]: strings[function[2][0]] for function in map(message, profile[5])}
    locations = {
        place[1][0]: [functions[message(line)[1][0]] for line in place[4]] for place in map(message, profile[4])
    }
    column = [message(kind)[1] for kind in profile[1]].index(profile[14])
    weights = Counter()
    for sample in map(message, profile[2]):
        weights[tuple(name for place in packed(sample[1]) for name in locations[place])] += packed(sample[2])[column]
    return weights


def meaning(plugin, output):
    """A picture and a pprof file may be laid out anew. Text that programs parse stays as it is."""
    if plugin == "flamegraph":
        return sorted(re.findall(rb"<title>(\S+) \(.*?([\d.]+%)", output))
    return pprof_weights(output) if plugin == "pprof" else output.decode()


def merged(name, *states):
    return perfhost(*COMMANDS[name], *(f"--merge-state={state}" for state in states), "--strict", text=False)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_released_state_gives_what_its_release_gave(name):
    plugin, state = COMMANDS[name][0], STATES / f"{name}.state"
    expected = meaning(plugin, (STATES / f"{name}.out").read_bytes())
    assert expected and meaning(plugin, merged(name, state)) == expected
    perfhost(*COMMANDS[name], "--merge-state", state, "--save-state", "again")
    assert meaning(plugin, merged(name, "again")) == expected
    assert meaning(plugin, merged(name, "again", state)) == meaning(plugin, merged(name, state, state))


def test_every_bundled_plugin_that_could_merge_has_a_released_state():
    plugins = {words[0] for name, words in COMMANDS.items() if name.startswith("1.0/")}
    assert plugins == {"count", "collapse", "flamegraph", "pprof", "syscalls", "page-sizes"}
    assert {str(path.relative_to(STATES).with_suffix("")) for path in STATES.glob("*/*.state")} == set(COMMANDS)


@pytest.mark.parametrize("name, words", [("1.0/collapse", ["--weight", "samples"]), ("1.0/pprof", ["--weight=period"])])
def test_naming_the_default_of_its_release_changes_nothing(name, words):
    plugin = COMMANDS[name][0]
    output = perfhost(plugin, *words, "--merge-state", STATES / f"{name}.state", text=False)
    assert meaning(plugin, output) == meaning(plugin, (STATES / f"{name}.out").read_bytes())


def test_a_released_state_adds_up_with_a_recording():
    recording = Story().at("main;emit", 2, period=7).at("main;nap").input()
    words = ("collapse", "--weight", "period")
    both = perfhost(*words, *recording, "--merge-state", STATES / "1.0/collapse-period.state")
    assert folded(both) == folded(perfhost(*words, *recording)) + folded(
        (STATES / "1.0/collapse-period.out").read_text()
    )


@pytest.mark.parametrize(
    "name, words",
    [
        ("collapse-wall", ["collapse"]),
        ("collapse", ["collapse", "--weight=wall"]),
        ("syscalls-by-process", ["syscalls"]),
    ],
)
def test_a_released_state_that_measured_something_else_is_refused(name, words):
    assert f"{name}.state" in refusal(*words, "--merge-state", STATES / f"1.0/{name}.state")


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def test_a_released_database_answers_as_a_new_one_of_its_recording_does():
    released = shutil.copy(STATES / "1.0/export.db", Path())
    perfhost("sqlite", "-i", DEMO / "perf.data", "--symfs", DEMO / "symfs", "-o", "new.db")
    assert query(released, "PRAGMA integrity_check") == [("ok",)]
    columns = "SELECT m.name, c.name FROM sqlite_schema m, pragma_table_info(m.name) c"
    assert set(query(released, columns)) <= set(query("new.db", columns))
    samples = "SELECT id, time, event, comm, pid, tid, cpu, period, ip, function, module, line FROM samples ORDER BY id"
    assert len(query(released, samples)) == 861 and query(released, samples) == query("new.db", samples)
    first_query = re.search(r"```sql\n(.*?)```", (ROOT / "docs/exports.md").read_text(), re.S)[1]
    assert sorted(query(released, first_query)) == sorted(query("new.db", first_query))
