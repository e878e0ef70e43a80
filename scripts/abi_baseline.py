"""Retakes abi/baseline.i, unless the headers differ from it by more than appends. Needs abidw and abidiff.

The baseline is preprocessed C, since abidiff cannot read what an abidw of another major version wrote.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

ABI = Path(__file__).resolve().parents[1] / "abi"
# libperfhost's interface, which no header beside abi.h includes.
LIBRARY = "perfhost/abi/reader.h"
CONSTANTS = "abi_constants"
# It has no size of its own: the descriptor's option_size tells it.
GROWS_WITHOUT_SIZE = "ph_option"
ABIDW = ("abidw", "--no-architecture", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-elf-needed",
         "--short-locs", "--type-id-style", "hash")  # fmt: skip


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def enumerator(name: str, value: str) -> str:
    """A string has no number, so its text goes into the name."""
    if value.startswith('"'):
        return f"is_{name}_{re.sub(r'[^0-9A-Za-z]', '_', value[1:-1])} = 0"
    return f"is_{name} = (long long)({name})"


def probe(includes: str, macros: str, declarations: str) -> str:
    """C that exports a variable of each type, and has each constant as an enumerator, where abidw can see them."""
    functions = set(re.findall(r"\b((?:ph|perfhost|initialize)_\w+)\(", declarations))
    types = set(re.findall(r"\bph_\w+", declarations)) - functions
    types |= {f"struct {tag}" for tag in re.findall(r"struct (new_script|processed_\w+)", declarations)}
    types |= {f"__typeof__({name})" for name in functions}
    variables = [f"{name} *abi_{re.findall(r'[a-z0-9_]+', name)[-1]};" for name in sorted(types)]
    constants = [enumerator(*macro) for macro in sorted(re.findall(r"^#define (PH_\w+) (.+)$", macros, re.M))]
    # The first enumerator fixes the enum at 64 bits, whatever values come later.
    enum = f"enum {CONSTANTS} {{ widest = -0x7fffffffffffffffLL, {', '.join(constants)} }} {CONSTANTS};"
    return "\n".join([includes, enum, *variables])


def including(headers: list[Path]) -> str:
    return "".join(f'#include "{header}"\n' for header in headers)


def preprocessed(headers: list[Path], compiler: str) -> str:
    """The declarations and macros of the headers as one file, without those of the compiler and the system."""
    words = (*shlex.split(compiler), "-E", "-dD", "-x", "c", "-")
    text = subprocess.run(words, input=including(headers), check=True, stdout=subprocess.PIPE, text=True).stdout
    lines = ["/* Made by scripts/abi-baseline. */", "#include <stddef.h>", "#include <stdint.h>"]
    ours = False
    for line in text.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            ours = Path(marker[1]).is_relative_to(headers[0].parent)
        elif ours and line.strip():
            lines.append(line.rstrip())
    return "\n".join(lines) + "\n"


def dump(headers: list[Path], compiler: str = "cc") -> str:
    """abidw's description of every type, function and constant in the headers."""
    includes = including(headers)
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(folder, "abi.c"), Path(folder, "abi.so")
        cc = shlex.split(compiler)
        source.write_text(includes)
        source.write_text(probe(includes, output_of(*cc, "-E", "-dM", source), output_of(*cc, "-E", "-P", source)))
        output_of(*cc, "-std=gnu11", "-gdwarf-4", "-shared", "-nostdlib", "-fPIC", source, "-o", library)
        return output_of(*ABIDW, library)


def structs(corpus: Element) -> dict[str, Element]:
    return {struct.attrib["name"]: struct for struct in corpus.iter("class-decl") if "size-in-bits" in struct.attrib}


def unions(corpus: Element) -> dict[str, Element]:
    return {union.attrib["name"]: union for union in corpus.iter("union-decl")}


def constants_enum(corpus: Element) -> Element:
    return next(enum for enum in corpus.iter("enum-decl") if enum.get("name") == CONSTANTS)


def constants(corpus: Element) -> dict[str, int]:
    enumerators = constants_enum(corpus).findall("enumerator")
    return {node.attrib["name"].removeprefix("is_"): int(node.attrib["value"]) for node in enumerators}


def can_grow(struct: Element, corpus: Element) -> bool:
    """Whether it starts with `uint32_t size`, which tells the other side how much of it there is."""
    uint32 = {typedef.get("id") for typedef in corpus.iterfind(".//typedef-decl[@name='uint32_t']")}
    first = struct.findall("data-member/var-decl")[0]
    return struct.get("name") == GROWS_WITHOUT_SIZE or (first.get("name") == "size" and first.get("type-id") in uint32)


def drop_appended_members(current: Element, baseline: Element) -> None:
    """A member in the old struct's tail padding stays, and so fails: `size` could not tell whether it is there."""
    now = structs(current)
    for name, old in structs(baseline).items():
        old_size = int(old.attrib["size-in-bits"])
        if name in now and can_grow(old, baseline) and int(now[name].attrib["size-in-bits"]) > old_size:
            for member in now[name].findall("data-member"):
                if int(member.attrib["layout-offset-in-bits"]) >= old_size:
                    now[name].remove(member)
            now[name].set("size-in-bits", str(old_size))
    # A union may gain members. Its size is still compared.
    for name, old in unions(baseline).items():
        if name in unions(current):
            del unions(current)[name][len(old) :]


def changed_constants(current: Element, baseline: Element) -> list[str]:
    """abidiff overlooks an enumerator that takes a value which another has, so constants are compared here."""
    now = constants(current)
    return [
        f"{name} was {value}, and is {now.get(name, 'gone')}"
        for name, value in constants(baseline).items()
        if now.get(name) != value and not (name == "PH_ABI_MINOR" and now.get(name, 0) > value)
    ]


def drop_integer_typedefs_in_signatures(corpus: Element) -> None:
    """abidw keeps one of the signatures that differ only in such typedefs, and an append can change which."""
    named = {node.get("id"): node.attrib["type-id"] for node in corpus.iter("typedef-decl")}
    basic = {node.get("id") for node in corpus.iter("type-decl")}
    for node in (*corpus.iter("parameter"), *corpus.iter("return")):
        plain = node.get("type-id")
        while plain in named:
            plain = named[plain]
        if plain and plain in basic:
            node.set("type-id", plain)


def changed_types(current: Element, baseline: Element) -> list[str]:
    """abidiff's report of all but the appends. They are cut off first, as a suppression would hide real breaks too."""
    drop_appended_members(current, baseline)
    constants_enum(current)[:] = constants_enum(baseline)[:]
    with tempfile.TemporaryDirectory() as folder:
        paths = (Path(folder, "baseline.xml"), Path(folder, "current.xml"))
        for corpus, path in zip((baseline, current), paths, strict=True):
            drop_integer_typedefs_in_signatures(corpus)
            # A newer abidw adds a hash of each type, which these changes make stale.
            for node in corpus.iter():
                node.attrib.pop("hash", None)
            ElementTree.ElementTree(corpus).write(path)
        words = ("abidiff", "--no-default-suppression", "--harmless", "--no-added-syms", *paths)
        done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return [done.stdout or f"abidiff ended with {done.returncode}"] if done.returncode else []


def breaks(baseline_path: Path, headers: list[Path], compiler: str) -> str:
    baseline, current = (ElementTree.fromstring(dump(files, compiler)) for files in ([baseline_path], headers))
    return "\n".join(changed_constants(current, baseline) + changed_types(current, baseline))


def main() -> int:
    parser = argparse.ArgumentParser(prog="abi-baseline", description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="only compare")
    mode.add_argument("--force", action="store_true", help="retake it even after a break, as for a new major version")
    parser.add_argument("--abi", type=Path, default=ABI, help="the folder with the baseline and perfhost/*.h")
    parser.add_argument("--cc", default=os.environ.get("CC", "cc"), help="the C compiler, which may be a cross one")
    options = parser.parse_args()

    baseline = options.abi.resolve() / "baseline.i"
    headers = [*sorted(baseline.parent.glob("perfhost/*.h")), baseline.parent / LIBRARY]
    if not options.force and (report := breaks(baseline, headers, options.cc)):
        print(f"{report}\nThis breaks what is built. Only append to the ABI, or raise PH_ABI_MAJOR.", file=sys.stderr)
        return 1
    if not options.check:
        baseline.write_text(preprocessed(headers, options.cc))
    return 0


if __name__ == "__main__":
    sys.exit(main())
