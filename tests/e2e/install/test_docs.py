"""Every example in the docs is run: c and rust blocks as plugins, and sh blocks as they stand."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import DEMO, PERFHOST, ROOT, SANITIZED, SDK_FLAGS, need, run

TUTORIAL = ROOT / "docs/tutorial.md"
# library/test_library.py runs the programs on this page.
PROGRAMS = ROOT / "docs/reader.md"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(*languages):
    return [
        pytest.param(language, text, id=f"{page.name}:{number}")
        for page in PAGES
        for number, (language, text) in enumerate(re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S), 1)
        if language in languages and page not in (TUTORIAL, PROGRAMS)
    ]


@pytest.fixture(autouse=True)
def as_a_reader_has_it(empty_folder, monkeypatch):
    shutil.copy(DEMO / "perf.data", "perf.data")
    monkeypatch.setenv("PATH", f"{PERFHOST.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("language, text", blocks("c", "rust"))
def test_a_plugin_in_the_docs_compiles_and_runs(language, text, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "docs-cache"))
    source = Path("example.c" if language == "c" else "example.rs")
    source.write_text(text)
    if language == "c":
        run("cc", "-fsyntax-only", "-Wall", "-Werror", *SDK_FLAGS, source)
    else:
        need("rustc")
    done = run(PERFHOST, "--plugin", source, "--symfs", DEMO / "symfs", status=None)
    # The demo recording has no tracepoints; the tests of those run the same examples on one that has.
    assert (done.returncode == 0 and done.stdout) or "Record with" in done.stderr, done.stderr


@pytest.mark.parametrize("language, text", blocks("sh"))
def test_a_command_in_the_docs_runs(language, text):
    need(*(program for program in ("go", "jq", "perf", "sqlite3") if re.search(rf"(^|\| ){program} ", text, re.M)))
    if re.search(r"\.rs\b|\bcargo\b", text):
        need("cargo", "rustc")
    if SANITIZED and "cargo" in text:
        pytest.skip("the release build's run covers cargo")
    run("bash", "-e", "-o", "pipefail", "-c", text)


def test_the_tutorial_runs_from_top_to_bottom():
    need("cargo", "rustc", "make")
    if SANITIZED:
        pytest.skip("the release build's run covers cargo")
    text = "".join(re.findall(r"^```sh\n(.*?)^```", TUTORIAL.read_text(), re.M | re.S))
    shown = re.search(r"^```text\n(.*?)^```", TUTORIAL.read_text(), re.M | re.S)[1]
    printed = run("bash", "-e", "-o", "pipefail", "-c", text).stdout
    assert printed.count(shown) == 2 and '"samples": 1722' in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text()
