"""Files that keep their build id but not their layout, and libraries that lie in a zip file."""

import re
import shutil
import struct
import zipfile
from pathlib import Path

import pytest
from programs import BASE, PID, functions, local_recording, samples, stacks
from support import PERFHOST, compile_c, folded, need, perfhost, record, run
from symbol_support import build_id

PAGE = 4096
LONG_PATH = "/" + "x" * 2 * PAGE
SAME_ID = "-Wl,--build-id=0x" + "12" * 20
NAMES = [f"part{number}" for number in range(48)]


def build(output, *flags, count=None):
    """A program with three pages of code, in which each function has another inlined."""
    lines = ["volatile long sink;"]
    for number, name in enumerate(NAMES[:count]):
        lines.append(f"static inline __attribute__((always_inline)) void in_{name}(void) {{ sink += {number + 1}; }}")
        lines.append(f"__attribute__((aligned(256))) void {name}(void) {{ in_{name}(); }}")
    Path("app.c").write_text("\n".join(lines) + "\nint main(void) { return 0; }\n")
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    return compile_c(Path("app.c").resolve(), output, "-fcf-protection=none", SAME_ID, *flags)


def load(recording, file, path, pid=PID, page=PAGE, more_code_at=None):
    """Maps a file as a loader does, under the name `path`, and samples the start of each function."""
    base = 0 if "EXEC" in run("readelf", "-h", file).stdout else BASE
    for row in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", run("readelf", "-lW", file).stdout):
        offset, address, size = (int(number, 16) for number in row)
        length = -(-(offset % page + size) // page) * page
        recording.mmap(pid, base + address - offset % page, length, path, offset & -page, build_id=build_id(file))
    if more_code_at:
        recording.mmap(pid, base + 0x800000, page, path, more_code_at, build_id=build_id(file))
    placed = functions(file)
    for name in NAMES:
        if name in placed:
            recording.sample(pid, ip=base + placed[name][0])


def record_run_of(file, path="/app", **options):
    recording = local_recording()
    load(recording, file, path, **options)
    recording.write()


def assert_right_names(*words, runs=1):
    assert [stack for stack, _ in stacks("--strict", *words)] == [f"{name};in_{name}" for name in NAMES] * runs
    lines = perfhost("script", "-F", "ip,sym,symoff,srcline", *words)
    assert re.findall(r"(part\d+)\+0x0\n +app\.c:(\d+)", lines)[:2] == [("part0", "2"), ("part1", "4")]


def complaint_without_names(*words):
    done = run(PERFHOST, "collapse", *words)
    assert "part" not in done.stdout and run(PERFHOST, "collapse", "--strict", *words, status=None).returncode
    return " ".join(done.stderr.split())


def patched(file, output):
    need("patchelf")
    run("patchelf", "--set-rpath", LONG_PATH, "--output", output, file)
    assert build_id(output) == build_id(file)
    return Path(output)


def put(file, place):
    """Makes `file` the only one that can be found for /app. Gives the options that find it."""
    digits = build_id(file).hex()
    path = {
        "symfs": "root/app",
        "cache": f"root/.debug/.build-id/{digits[:2]}/{digits[2:]}/elf",
        "debug file": f"root/usr/lib/debug/.build-id/{digits[:2]}/{digits[2:]}.debug",
    }[place]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    run(*(("objcopy", "--only-keep-debug") if place == "debug file" else ("cp",)), file, path)
    return "--symfs", "root"


@pytest.mark.parametrize("place", ["symfs", "cache", "debug file"])
@pytest.mark.parametrize(
    "flags", ["-no-pie", "-no-pie -Wl,-z,noseparate-code", "-no-pie -fuse-ld=lld", "-pie", "-shared -fPIC"]
)
def test_a_patched_file_is_named_from_the_file_as_built(flags, place):
    need(*["ld.lld"] * ("lld" in flags))
    built = build("built", *flags.split())
    record_run_of(patched(built, "patched"))
    assert_right_names(*put(built, place))


def test_a_program_that_was_patched_after_it_ran_keeps_its_names():
    program = build("app", "-no-pie")
    record_run_of(program, str(program))
    shutil.copy(patched(program, "patched"), program)
    assert_right_names()


def test_one_path_may_have_two_layouts_in_one_recording():
    built = build("built", "-no-pie")
    recording = local_recording()
    load(recording, built, "/app")
    load(recording, patched(built, "patched"), "/app", pid=PID + 1)
    recording.write()
    assert_right_names(*put(built, "symfs"), runs=2)


def test_a_patched_program_is_unwound_with_the_file_as_built():
    built = compile_c("script_workload.c", "built", "-no-pie", "-pthread", "-Wl,--build-id")
    program = patched(built, "app").resolve()
    record("cpu-clock:u", "--call-graph", "dwarf", "-F", "999", program)
    expected = perfhost("collapse")
    assert ";main;descend;" in expected
    shutil.copy(built, program)
    assert perfhost("collapse") == expected


def test_pages_of_64_kb_are_a_loaders_too():
    built = build("built", "-Wl,-z,separate-code,-z,max-page-size=65536")
    record_run_of(built, page=16 * PAGE)
    assert_right_names(*put(built, "symfs"))


def test_whole_pages_of_a_pie_may_move_in_the_file():
    record_run_of(build("moved", "-Wl,-z,separate-code,-rpath," + LONG_PATH * 9))
    assert_right_names(*put(build("built", "-Wl,-z,separate-code"), "symfs"))


@pytest.mark.parametrize("place", ["symfs", "cache", "debug file"])
@pytest.mark.parametrize("flags", ["-no-pie", "-pie"])
@pytest.mark.parametrize("counts", [(8, 48), (48, 8)])
def test_code_of_another_size_gives_no_names(flags, place, counts):
    ran, found = (build(f"app{count}", flags, "-Wl,-z,separate-code", count=count) for count in counts)
    record_run_of(ran)
    assert "has its code in another place than the file that ran" in complaint_without_names(*put(found, place))


def test_the_search_goes_on_past_a_file_with_another_layout():
    ran = build("ran", "-Wl,-z,separate-code")
    record_run_of(ran)
    put(build("other", "-Wl,-z,separate-code", count=8), "symfs")
    assert_right_names(*put(ran, "cache"))


def test_code_that_was_added_after_the_link_gives_no_names():
    built = build("built", "-no-pie")
    record_run_of(built, more_code_at=0x400000)
    assert "another place" in complaint_without_names(*put(built, "symfs"))


def test_a_relocated_library_is_named_from_the_debug_file_as_built():
    """prelink gives a library other link addresses, as this second link does."""
    moved = build("moved", "-shared", "-fPIC", "-Wl,-Ttext-segment=0x3000000")
    record_run_of(moved)
    run("strip", moved)
    put(moved, "symfs")
    assert_right_names(*put(build("built", "-shared", "-fPIC"), "debug file"))


def test_a_debug_file_of_code_that_was_rewritten_is_not_used():
    ran = build("ran")
    record_run_of(ran)
    run("strip", ran)
    put(ran, "symfs")
    assert "was rewritten after the link" in complaint_without_names(*put(build("built", count=8), "debug file"))


LIBRARY = """volatile long sink;
static inline __attribute__((always_inline)) void NAME_step(long at) { sink /= at | 1, sink *= at, sink += at; }
static __attribute__((noinline)) void NAME_spin(void) { for (long at = 0; at < 10000000; at++) NAME_step(at); }
void NAME(void) { NAME_spin(); sink++; }
"""
# It loads each library from the archive as Android's loader does. The words are pairs: a member's offset, an entry.
LOADER = """#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
int main(int count, char **words) {
    const int archive = open(words[1], O_RDONLY);
    const long page = getpagesize();
    for (int word = 2; word < count; word += 2) {
        const long member = atol(words[word]);
        char *base = mmap(0, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        const ElfW(Ehdr) *header = mmap(0, page, PROT_READ, MAP_PRIVATE, archive, member);
        const ElfW(Phdr) *segment = (const void *)((const char *)header + header->e_phoff);
        for (int left = header->e_phnum; left > 0; left--, segment++)
            if (segment->p_type == PT_LOAD)
                mmap(base + (segment->p_vaddr & -page), segment->p_memsz + segment->p_vaddr % page,
                     PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : PROT_WRITE), MAP_PRIVATE | MAP_FIXED, archive,
                     member + (segment->p_offset & -page));
        ((void (*)(void))(base + atol(words[word + 1])))();
    }
}
"""


def record_archive(name, *options):
    words = []
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("classes.dex", bytes(9 * PAGE), zipfile.ZIP_DEFLATED)
        for library in ("first", "second"):
            Path(f"{library}.c").write_text(LIBRARY.replace("NAME", library))
            flags = ("-shared", "-fPIC", "-nostdlib", "-fvisibility=hidden", "-Wl,--build-id")
            file = compile_c(Path(f"{library}.c").resolve(), f"{library}.so", *flags)
            member = zipfile.ZipInfo(f"lib/{file.name}")
            unpadded = archive.fp.tell() + 30 + len(member.filename) + 4
            padding = -unpadded % (4 * PAGE)
            member.extra = struct.pack("<HH", 0xD935, padding) + bytes(padding)
            archive.writestr(member, file.read_bytes())
            words += [unpadded + padding, functions(file)[library][0]]
    Path("loader.c").write_text(LOADER)
    loader = compile_c(Path("loader.c").resolve(), "loader")
    record("cpu-clock:u", "--call-graph", "dwarf,2048", *options, loader, name, *words)


@pytest.mark.parametrize(("name", "options"), [("app.apk", ""), ("bundle", "--buildid-mmap")])
def test_libraries_in_a_zip_have_names_lines_and_callers(name, options):
    record_archive(name, *options.split())
    found = {stack.partition(";main;")[2] for stack in folded(perfhost("collapse"))}
    assert {f"{each};{each}_spin;{each}_step" for each in ("first", "second")} <= found
    text = perfhost("script", "-F", "ip,sym,srcline")
    assert {("first", "first.c:4"), ("second", "second.c:4")} <= set(re.findall(r" (\w+)\n +(\S+)", text))


@pytest.mark.parametrize(("name", "options"), [("app.apk", ""), ("bundle", "--buildid-mmap")])
def test_the_cure_for_a_replaced_zip_asks_for_no_build_id(name, options):
    record_archive(name, *options.split())
    kept = Path("root" + str(Path(name).resolve()))
    kept.parent.mkdir(parents=True)
    Path(name).rename(kept)
    Path(name).write_bytes(kept.read_bytes())
    said = run(PERFHOST, "collapse").stderr
    assert "--symfs" in said and "perf records no build id" in said and "--build" not in said
    assert "first_step" in perfhost("collapse", "--symfs", "root")


def test_a_zip_that_was_written_again_gives_no_names():
    record_archive("app.apk")
    content = Path("app.apk").read_bytes()
    Path("app.apk").unlink()
    Path("app.apk").write_bytes(content)
    assert not any("first" in name for row in samples("--stack", "names") for name in row["stack"])
