"""A compiler's warning stops a developer's build, and never a user's."""

import os
import shutil
from pathlib import Path

import pytest
from perfdata import Recording
from support import PERFHOST, ROOT, SANITIZED, need, run

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer adds nothing to it")
# Every compiler warns of this, in every file, as a newer one would of something else.
WARNING = "-DTWICE=1 -DTWICE=2"
PLUGIN = Path("build/release/lib/perfhost/plugins/count.so")


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A copy of the sources that installs no package. To be quick it builds one plugin, and borrows the program."""
    need("cmake", "ninja", "make")
    copy, tools = tmp_path / "checkout", tmp_path / "tools"
    shutil.copytree(
        ROOT, copy, symlinks=True, ignore=lambda folder, _: ("build", "target", ".git") * (folder == str(ROOT))
    )
    write_script(copy / "scripts/setup", "")
    tools.mkdir()
    write_script(
        tools / "cmake", f'[ "$1" != --build ] || set -- "$@" --target plugin_count\nexec {shutil.which("cmake")} "$@"'
    )
    (tools / "perfhost").symlink_to(PERFHOST)
    monkeypatch.setenv("PATH", str(tools), prepend=os.pathsep)
    monkeypatch.setenv("CFLAGS", WARNING)
    monkeypatch.chdir(copy)


def test_the_demo_builds_and_the_tests_do_not_in_either_order(checkout):
    version = run("cmake", "--version").stdout.split()[2]
    if tuple(map(int, version.split(".")[:2])) < (3, 24):
        pytest.skip(f"CMake {version} cannot make warnings errors")
    run("scripts/demo")
    PLUGIN.unlink()
    refused = run("scripts/test", "release", status=1).stderr
    assert "TWICE" in refused and "-Werror" in refused and not PLUGIN.exists()
    run("scripts/demo")
    assert PLUGIN.exists()


def test_the_build_of_the_manual_only_warns(checkout):
    run("cmake", "-S", ".", "-B", "build/install")
    assert "TWICE" in run("cmake", "--build", "build/install").stderr
    assert "-Werror" not in Path("build/install/compile_commands.json").read_text()


def test_the_build_of_a_plugin_only_warns():
    need("make")
    Recording().write()
    run(PERFHOST, "new", "mine", "--lang", "c")
    assert "TWICE" in run("make", "-C", "mine", f"CPPFLAGS={WARNING}").stderr
    assert "TWICE" in run(PERFHOST, "--plugin", "mine/mine.c", env={**os.environ, "PERFHOST_CFLAGS": WARNING}).stderr
