"""A stripped Go program has its names and lines in .gopclntab."""

import os
import random
import re
from pathlib import Path

import pytest
from support import need, perfhost, run
from symbol_support import file_offset, sampling, sections

SOURCE = 'package main\nimport "fmt"\nfunc main() {\n\tfmt.Println("hello")\n}\n'


def places(program, addresses):
    sampling(program, [file_offset("whole", address) for address in addresses]).write()
    text = perfhost("script", "-F", "ip,sym,srcline", "--full-source-path")
    return re.findall(r"^ +7f\w+ (.*)\n(?:  (/.*)\n)?", text, re.M)


@pytest.mark.parametrize("mode", ["exe", "pie"])
def test_a_stripped_program_has_the_names_and_lines_that_gos_own_tool_finds(mode, tmp_path_factory):
    need("go")
    cache = tmp_path_factory.getbasetemp().parent / "go-cache"
    environment = {**os.environ, "GOTOOLCHAIN": "local", "CGO_ENABLED": "0", "GOCACHE": str(cache)}
    Path("main.go").write_text(SOURCE)
    run("go", "build", f"-buildmode={mode}", "-o", "whole", "main.go", env=environment)
    run("strip", "-o", "stripped", "whole")
    start, _, size = sections("whole")[".text"]
    addresses = random.Random(1).sample(range(start, start + size - 64), 40)
    asked = "".join(f"{address:#x}\n" for address in addresses)
    told = run("go", "tool", "addr2line", "whole", input=asked, env=environment).stdout.splitlines()
    expected = list(zip(told[0::2], told[1::2], strict=True))
    # The padding after a function has no line.
    pairs = [pair for pair in zip(places("stripped", addresses), expected, strict=True) if pair[1][1][0] == "/"]
    assert len(pairs) > 25 and all(ours == theirs for ours, theirs in pairs), pairs
