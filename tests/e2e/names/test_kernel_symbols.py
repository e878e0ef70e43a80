"""Names and code of the kernel and its modules. tests/unit/symbols covers the running kernel's finer points."""

import gzip
import lzma
import os
import random
import struct
from pathlib import Path

import pytest
import symbol_support
from perfdata import KERNEL_MODE
from support import assert_same, need, run
from symbol_support import UNKNOWN, address_of, build_id, kernel_sampling, perf_names

probe = symbol_support.probe
TEXT, MOVED, MODULES = 0xFFFFFFFF81000000, 0xFFFFFFFF9A000000, 0xFFFFFFFFC0000000
OTHER_KERNEL = bytes(range(20))


def test_the_running_kernels_names_are_perfs_with_and_without_the_cache(probe):
    rows = (line.split() for line in Path("/proc/kallsyms").read_text().splitlines())
    marks = {row[2]: int(row[0], 16) for row in rows if row[2] in ("_text", "_etext")}
    if not marks.get("_text"):
        pytest.skip("/proc/kallsyms shows no _text")
    start, end = marks["_text"], marks["_etext"]
    path = kernel_sampling(start, end - start, random.Random(3).sample(range(start, end), 20000)).write()
    theirs = perf_names(path)
    assert len(set(theirs)) > 10000
    assert_same(probe(path).right, theirs)
    assert Path(os.environ["XDG_CACHE_HOME"], "perfhost/kernel-symbols").exists()
    assert_same(probe(path).right, theirs)

    ours = probe(kernel_sampling(start, end - start, [start + 0x10000], OTHER_KERNEL).write())
    assert ours.right == [UNKNOWN]
    assert "--kallsyms" in ours.messages


@pytest.mark.parametrize("start", [TEXT, MOVED])
def test_a_given_kallsyms_with_modules_is_read_as_perf_reads_it(probe, start):
    chosen = random.Random(4)
    lines = [f"{TEXT:x} T _text"]
    for base, suffix in ((TEXT, ""), (MODULES, "\t[ext4]"), (MODULES + 0x2000, "\t[snd_pcm]")):
        places = sorted(base + chosen.randrange(1, 200) * 16 for _ in range(150))
        lines += [f"{at:x} {chosen.choice('TttWwDbrRA')} {chosen.choice(['', '_', '$'])}f{number}{suffix}"
                  for number, at in enumerate(places)]  # fmt: skip
    Path("kallsyms").write_text("\n".join(lines) + "\n")
    modules = [("/nowhere/ext4.ko", MODULES, 0x2000), ("/nowhere/snd-pcm.ko.xz", MODULES + 0x2000, 0x2000)]
    addresses = [*range(start, start + 0x1000, 8), *range(MODULES, MODULES + 0x4000, 8)]
    path = kernel_sampling(start, 0x1000, addresses, OTHER_KERNEL, modules).write()
    ours = probe(path, "--kallsyms", "kallsyms")
    assert len(set(ours.names)) > 50
    assert_same(ours.right, perf_names(path, "--kallsyms", "kallsyms"))


def test_a_kallsyms_copied_without_permission_is_explained(probe):
    Path("zeros").write_text("0000000000000000 T _text\n")
    ours = probe(kernel_sampling(TEXT, 0x1000, [TEXT]).write(), "--kallsyms", "zeros")
    assert ours.names == [UNKNOWN]
    assert "zeros shows no addresses" in ours.messages


def assemble(output, text, *flags):
    Path("source.s").write_text(text)
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    run("cc", "-nostdlib", "-Wa,--noexecstack", "-Wl,--build-id", "source.s", "-o", output, *flags)
    return Path(output).resolve()


def function(name, size, byte=0):
    return f".globl {name}\n.type {name}, %function\n{name}: .fill {size}, 1, {byte}\n.size {name}, {size}\n"


def vmlinux(output="vmlinux.built", name="schedule"):
    text = ".text\n.globl _text\n_text:\n" + function("startup", 64) + function(name, 64, 0xAB) + f'.ascii "{name}"\n'
    return assemble(output, text, "-static", "-no-pie", f"-Wl,-Ttext={TEXT:#x},-e,_text")


def test_vmlinux_gives_names_addresses_and_code_wherever_the_kernel_lay(probe):
    image = vmlinux()
    path = kernel_sampling(MOVED, 128, [MOVED + 8, MOVED + 72], build_id(image)).write()
    ours = probe(path, "--vmlinux", image)
    assert ours.right == perf_names(path, "--vmlinux", image) == ["startup+0x8", "schedule+0x8"]
    assert ours.link_addresses[1] == address_of(image, "schedule") + 8
    assert ours.code == ["00000000", "abababab"]

    ours = probe(path, "--vmlinux", vmlinux(name="impostor"))
    assert ours.names == [UNKNOWN] * 2
    assert "another build" in ours.messages


def test_vmlinux_is_found_by_itself_under_symfs(probe):
    image = vmlinux("root/boot/vmlinux")
    path = kernel_sampling(MOVED, 128, [MOVED + 72], build_id(image)).write()
    assert probe(path, "--symfs", "root").names == ["schedule"]


def packed(data, suffix):
    if suffix == ".zst":
        need("zstd")
        return run("zstd", input=data, text=False).stdout
    return {"": bytes, ".xz": lzma.compress, ".gz": gzip.compress}[suffix](data)


@pytest.mark.parametrize("suffix", ["", ".xz", ".gz", ".zst"])
def test_a_ko_file_names_its_module_as_the_kernel_lays_it_out(probe, suffix):
    text = ".text\n" + function("first", 20) + function("second", 20)
    text += '.section .init.text, "ax"\n' + function("setup", 64)
    text += '.section .text.unlikely, "ax"\n.balign 64\n' + function("rare", 100000)
    module = Path("my-fs.ko" + suffix).resolve()
    module.write_bytes(packed(assemble("plain.ko", text, "-r").read_bytes(), suffix))
    addresses = [MODULES + 4, MODULES + 24, MODULES + 44, MODULES + 68]
    recording = kernel_sampling(TEXT, 128, addresses, OTHER_KERNEL, [(module, MODULES, 0x20000)])
    recording.list_build_id(str(module), build_id("plain.ko"), mode=KERNEL_MODE)
    assert probe(recording.write()).right == ["first+0x4", "second+0x4", UNKNOWN, "rare+0x4"]

    module.write_bytes(module.read_bytes()[:-40])
    assert probe(recording.write()).names == [UNKNOWN] * 4


def test_a_directory_brings_its_own_kallsyms_and_kernel_code(probe):
    Path("perf.data/kcore_dir").mkdir(parents=True)
    recording = kernel_sampling(MOVED, 128, [MOVED + 66, MODULES + 1], OTHER_KERNEL, [("[ext4]", MODULES, 64)])
    recording.write("perf.data/data")
    symbols = f"{MOVED:x} T _text\n{MOVED + 64:x} t copied\n{MODULES:x} t ext4_read\t[ext4]\n"
    Path("perf.data/kcore_dir/kallsyms").write_text(symbols)
    core = b"\x7fELF\2\1\1" + bytes(9) + struct.pack("<HHIQQQI6H", 4, 62, 1, 0, 64, 0, 0, 64, 56, 2, 0, 0, 0)
    core += struct.pack("<II6Q", 1, 7, 176, MOVED, 0, 128, 128, 1)
    core += struct.pack("<II6Q", 1, 7, 304, MODULES, 0, 64, 64, 1)
    Path("perf.data/kcore_dir/kcore").write_bytes(core + bytes(range(192)))
    ours = probe("perf.data")
    assert ours.right == ["copied+0x2", "ext4_read+0x1"]
    assert ours.code == ["42434445", "81828384"]
