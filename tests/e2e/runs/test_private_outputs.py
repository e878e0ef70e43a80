"""A new output is no more open to others than its inputs."""

import os
import stat
from pathlib import Path

import pytest
from perfdata import Recording
from support import need_recording, perfhost


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def recording(path, permissions):
    made = Recording()
    made.sample()
    made.write(path).chmod(permissions)
    return path


@pytest.mark.parametrize("words", [("collapse", "-o"), ("sqlite", "-o"), ("collapse", "--save-state")])
@pytest.mark.parametrize(
    ("inputs", "expected"), [([0o600], 0o600), ([0o644], 0o644), ([0o644, 0o640], 0o640), ([0o444], 0o644)]
)
def test_an_output_lacks_what_any_input_lacks(words, inputs, expected):
    named = [word for at, each in enumerate(inputs) for word in ("-i", recording(f"{at}.data", each))]
    perfhost(*words, "out", *named, umask=0o022)
    assert mode("out") == expected


def test_a_state_and_a_base_count_as_inputs_and_an_existing_file_keeps_its_mode():
    perfhost("diff", "-i", recording("private.data", 0o600), "--save-state", "state", umask=0)
    perfhost("diff", "-i", recording("public.data", 0o644), "--base", "state", "-o", "out", umask=0)
    assert mode("out") == 0o600
    Path("out").chmod(0o664)
    perfhost("count", "-i", "private.data", "-o", "out")
    assert mode("out") == 0o664


def test_a_live_runs_files_are_private_and_under_sudo_the_callers():
    need_recording()
    perfhost(
        "count",
        "-o",
        "out",
        "--keep",
        "kept.data",
        "--",
        "true",
        umask=0,
        env={**os.environ, "SUDO_UID": "1234", "SUDO_GID": "1234"},
    )
    assert mode("out") == mode("kept.data") == 0o600
    assert os.stat("out").st_uid == (1234 if os.geteuid() == 0 else os.geteuid())
