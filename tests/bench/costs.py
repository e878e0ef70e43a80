"""What single things cost: a call into a plugin, a program on the library, and a probe."""

import json
from functools import partial

from inputs import HERE, ROOT, make
from measuring import Rows, best_time, peak_memory, shown
from suite import Suite


def call_cost(suite: Suite, plugin: str, *words: str) -> list[str]:
    seconds = best_time(*suite.plugin(HERE / plugin), *words, "-i", suite.recordings["syscalls"])
    return [f"{seconds * 1000:.1f} ms"]


def hottest(suite: Suite, language: str) -> list[str]:
    """The examples of libperfhost, as the tree of the program has them."""
    prefix, program = suite.perfhost.parents[1], suite.scratch / "release/hottest"
    examples, lib = prefix / "share/perfhost/examples/reader", prefix / "lib"
    if language == "C":
        linking = (f"-L{lib}", "-lperfhost", f"-Wl,-rpath,{lib}")
        make("cc", "-O2", f"-I{prefix}/include", examples / "hottest.c", "-o", suite.scratch / "hottest", *linking)
        program = suite.scratch / "hottest"
    else:
        manifest = examples / "rust/Cargo.toml"
        make("cargo", "build", "--release", "--offline", "--manifest-path", manifest, "--target-dir", suite.scratch)
    path = suite.recordings["stacks"]
    plugin = [*suite.plugin(ROOT / "docs/demo/hottest.c"), "-i", path]
    return [shown(best_time(program, path)), shown(best_time(*plugin)), peak_memory([program, path])]


def probe_cost(suite: Suite) -> list[str]:
    program, figure = suite.inputs.compiled("probed", "cc", "probed.c"), suite.scratch / "nanoseconds"
    table = suite.scratch / "latency.json"
    make(suite.perfhost, "latency", "--format=json", "-o", table, f"--probe={program}:probed", "--", program, figure)
    (row,) = json.loads(table.read_text())
    return [f"{float(figure.read_text()) / 1000:.1f} µs", f"{row['p50_us']:.1f} µs"]


def tables(suite: Suite) -> dict[str, Rows]:
    calls: dict[str, tuple[str, ...]] = {
        "C, `sample`": ("dispatch/dispatch.c",),
        "Rust, `sample`": ("dispatch/dispatch.rs",),
    }
    calls |= {f"typed, `{how}`": ("typed/typed.c", "--call", how) for how in ("none", "direct", "libffi", "handles")}
    calls |= {"an aggregate": ("grouping.c",), "a hash table by hand": ("grouping.c", "--by-hand")}
    return {
        "Kind of call, syscalls | Whole run": {
            name: partial(call_cost, suite, *words) for name, words in calls.items()
        },
        "A program on libperfhost, stacks | Whole run | As a plugin in C | Peak memory": {
            f"`hottest` in {language}": partial(hottest, suite, language) for language in ("C", "Rust")
        },
        "`latency --probe` | CPU time of a call | Its duration, as reported": {
            "the cost of a probe": partial(probe_cost, suite)
        },
    }
