"""The main table: perfhost against its peers, on the same files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inputs import ROOT, Command, Unavailable
from measuring import AS_IT_IS, Conditions, Rows, best_run, files_of, peak_memory, shown
from peers import Peer, addr2line, dlfilter, perf, python_script, report, samply
from suite import Suite

HEADING = "Work, recording | First run | Later run | Main thread | Peers | Only reading | Peak memory"


def race(
    suite: Suite, path: Path, work: Command, peers: Sequence[Peer], conditions: Conditions, warmed_by: Command = ()
) -> list[str]:
    """A cell with two figures has that of a first run, and then that of a later run."""
    ours = [*work, "-i", path]
    first = replace(conditions, first_run=True)
    later = replace(first, warmed_by=tuple(warmed_by)) if warmed_by else conditions
    times = [best_run(each, *ours) for each in (first, later)]

    def against(peer: Peer) -> str:
        try:
            name, command = peer(suite, path)
            seconds = best_run(conditions, *command).wall
        except Unavailable as reason:
            return f"a peer is skipped: {reason}"
        return f"{name} {shown(seconds)} ({' / '.join(f'**{seconds / each.wall:.1f}x**' for each in times)})"

    read_only = suite.inputs.compiled("read_only", "cc", "read_only.c")
    return [
        *(shown(each.wall) for each in times),
        " / ".join(shown(each.main_thread) for each in times),
        "<br>".join(map(against, peers)),
        shown(best_run(replace(conditions, piped=False), read_only, *files_of(path)).wall),
        " / ".join(peak_memory(ours, each) for each in (first, later)),
    ]


def rows(suite: Suite) -> Rows:
    collapse: Command = [suite.perfhost, "collapse"]

    def row(work: str, name: str, *peers: Peer, options: Command = (), piped: bool = False) -> Rows:
        def cells() -> list[str]:
            command = [suite.perfhost, *work.split(), *options]
            return race(suite, suite.recordings[name], command, peers, Conditions(piped=piped))

        return {f"`{work}`, {name}{', into a pipe' if piped else ''}": cells}

    def evicted() -> list[str]:
        path = suite.recordings["ripgrep"]
        return race(suite, path, collapse, [report, samply], Conditions(evicted=path))

    def same_build() -> list[str]:
        other = [*collapse, "-i", suite.recordings["Ceph"]]
        return race(suite, suite.recordings["Ceph-new"], collapse, [report, samply, addr2line], AS_IT_IS, other)

    def uncached() -> list[str]:
        return race(suite, suite.recordings["stacks"], ["env", "XDG_CACHE_HOME=/dev/null", *collapse], [], AS_IT_IS)

    def trace() -> list[str]:
        folder = suite.inputs.trace()
        words: Command = ["--symfs", folder, "--itrace=b"]
        return race(suite, folder / "pt.data", [suite.perfhost, "count", *words], [dlfilter(*words)], AS_IT_IS)

    def demo() -> list[str]:
        words: Command = ["-f", "--symfs", ROOT / "docs/demo/symfs"]
        peer = perf("script", options=words)
        return race(suite, ROOT / "docs/demo/perf.data", [suite.perfhost, "script", *words], [peer], AS_IT_IS)

    plain_script = perf("script", "--no-inline")
    return {
        **row("collapse", "ripgrep", report, samply),
        "`collapse`, ripgrep, not in the page cache": evicted,
        **row("collapse", "Ceph", report, samply, addr2line),
        "`collapse`, Ceph-new, later with the cache of Ceph": same_build,
        **row("collapse", "build", report, samply),
        # samply 0.13 finds no sample in the newest perf's compressed records.
        **row("collapse", "cargo", report),
        **row("collapse", "stacks", python_script("stackcollapse.py", "--no-inline"), report, samply),
        "`collapse`, stacks, kernel symbols not cached": uncached,
        **row("collapse", "threads", report),
        **row("collapse", "dwarf", plain_script, samply),
        **row("count", "syscalls", dlfilter()),
        **row("count", "zstd", dlfilter()),
        **row("syscalls", "syscalls", python_script("syscall-counts.py")),
        **row("sched-latency", "sched", perf("sched", "latency")),
        **row("script --no-inline", "stacks", plain_script, piped=True),
        **row("script", "syscalls", perf("script"), piped=True),
        **row("script", "dwarf", plain_script, piped=True),
        **row("gecko", "ripgrep", samply),
        **row("gecko", "build", samply),
        **row("gecko", "stacks", samply),
        **row("jsonl", "build"),
        **row("pprof", "build"),
        **row("pprof", "stacks"),
        **row("flamegraph", "stacks"),
        **row("sqlite", "stacks", options=["-o", suite.scratch / "out"]),
        "`count --itrace=b`, 10 million branches": trace,
        "`script`, the demo recording": demo,
    }
