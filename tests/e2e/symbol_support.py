"""What the tests of symbols share: recordings that sample chosen addresses, and the names that come out."""

import os
import re
from pathlib import Path
from typing import NamedTuple

import pytest
from perfdata import HOSTNAME, KERNEL_MODE, Recording
from support import PERFHOST, build_plugin, perf, plugin_from, run

BASE = 0x7F0000000000
PID = 2**22 + 5  # Above the kernel's limit, so that no real process has it.
UNKNOWN = "[unknown]"


class Probed(NamedTuple):
    right: list[str]
    link_addresses: list[int]
    code: list[str]
    messages: str

    @property
    def names(self):
        return [name.rpartition("+0x")[0] or name for name in self.right]


@pytest.fixture(scope="session")
def probe(tmp_path_factory):
    plugin = build_plugin("symbol_probe.c", output=tmp_path_factory.mktemp("probe") / "probe.so")

    def probed(path, *options, **variables):
        done = run(PERFHOST, "-i", path, *options, "--plugin", plugin, env=environment(**variables))
        right, as_perf, link, code = zip(*(line.split("\t") for line in done.stdout.split("\n")[:-1]), strict=True)
        assert right == as_perf
        return Probed(list(right), [int(each, 16) for each in link], list(code), done.stderr)

    return probed


def namer_that_runs(command):
    """A plugin that prints the innermost function of each sample, and runs a command after the first that it sees."""
    return plugin_from(f"""
        static ph_status sample(char *self, const ph_sample *s, ph_host *host) {{
            static int seen;
            uint32_t count;
            const ph_frame_id *frames = host->frame_inlines(host, host->sample_frame(host, s), &count);
            ph_printf(host, "%s\\n", ph_frame_name(host, frames[0]));
            return seen++ || system("{command}; sleep 0.02") == 0 ? PH_CONTINUE : PH_ERROR;
        }}
        static ph_status save(char *self, ph_host *host) {{ return PH_CONTINUE; }}
        static ph_status merge(char *self, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host) {{
            return PH_CONTINUE;
        }}
        PH_PLUGIN(char, .name = "namer", .sample = sample, .save = save, .merge = merge, .state_version = 1);
    """)


def environment(**variables):
    """The test's folder is the home, so the build-id cache is ./.debug."""
    return {**os.environ, "HOME": str(Path.cwd()), **variables}


def perf_names(path, *options):
    text = perf("script", "-f", "-i", path, "-F", "ip,sym,symoff", *options, env=environment())
    # For a symbol of length 0, perf takes the mapping's address from the offset.
    return [line.split(None, 1)[1].replace(f"+{2**64 - BASE:#x}", "+0x0") for line in text.splitlines()]


def build_id(path):
    found = re.search(r"Build ID: (\w+)", run("readelf", "-nW", path, status=None).stdout)
    return bytes.fromhex(found[1]) if found else None


def sections(path):
    """The address, offset and size of each section of code."""
    rows = re.findall(r"\] (\S+) +PROGBITS +(\w+) (\w+) (\w+) \w+ +W?AX", run("readelf", "-SW", path).stdout)
    return {name: tuple(int(number, 16) for number in numbers) for name, *numbers in rows}


def address_of(path, name):
    return int(re.search(rf"^(\w+) \w {name}$", run("nm", path).stdout, re.M)[1], 16)


def file_offset(path, address):
    return next(address - at + offset for at, offset, size in sections(path).values() if at <= address < at + size)


def offset_of(path, name):
    return file_offset(path, address_of(path, name))


def local_recording(*events, **options):
    recording = Recording(*events, **options)
    del recording.features[HOSTNAME]
    return recording


def sampling(path, offsets, identity=None, recording=None):
    """A recording with a sample at each offset of a file."""
    recording = recording or local_recording()
    path = str(path) if str(path).startswith("[") else str(Path(path).absolute())
    recording.comm(PID, "app")
    recording.mmap(PID, BASE, 1 << 30, path)
    if identity:
        recording.list_build_id(path, identity)
    for offset in offsets:
        recording.sample(PID, ip=BASE + offset)
    return recording


def kernel_sampling(start, size, addresses, identity=None, modules=()):
    """`modules` has each one's path, start and size."""
    recording = local_recording(arch=os.uname().machine)
    recording.kernel_mmap(start, size)
    for path, module_start, module_size in modules:
        recording.kernel_mmap(module_start, module_size, str(path), offset=0)
    if identity:
        recording.list_build_id("[kernel.kallsyms]", identity, mode=KERNEL_MODE)
    for address in addresses:
        recording.sample(PID, ip=address, mode=KERNEL_MODE)
    return recording
