"""Builds programs on the libperfhost that lies beside the program under test."""

import functools
import os
import re
from pathlib import Path

from rust_plugins import CRATE, build_folder, rustc
from support import PERFHOST, SDK_FLAGS, compile_c, run

LIB = PERFHOST.parents[1] / "lib"
LIBRARY = LIB / "libperfhost.so"


@functools.cache
def sanitizers():
    """Those that the library was built with, by their runtimes. A program must load those first."""
    names = {"asan": "address", "ubsan": "undefined", "tsan": "thread"}
    return {name: names[name] for name in re.findall(r"\[lib(\w+san)\.so", run("readelf", "-d", LIBRARY).stdout)}


@functools.cache
def c_program(source, *flags):
    """`source` is a path, or the name of a file in fixtures/."""
    output = Path(build_folder().name, f"{Path(source).stem}-{c_program.cache_info().misses}")
    sanitize = [f"-fsanitize={name}" for name in sanitizers().values()]
    linking = ("-L", LIB, "-lperfhost", f"-Wl,-rpath,{LIB}", "-pthread")
    return compile_c(source, output, "-Wall", "-Werror", *sanitize, *SDK_FLAGS, *flags, *linking)


@functools.cache
def crate():
    flags = ("--crate-name", "perfhost", "--cfg", 'feature="reader"')
    return "--extern", f"perfhost={rustc(CRATE / 'src/lib.rs', 'rlib', 'libperfhost_reader.rlib', *flags)}"


@functools.cache
def rust_program(source):
    """The words that start it."""
    name = f"{source.stem}-rs-{rust_program.cache_info().misses}"
    program = rustc(source, "bin", name, *crate(), "-L", LIB, f"-Clink-arg=-Wl,-rpath,{LIB}")
    runtimes = [run("cc", f"-print-file-name=lib{name}.so").stdout.strip() for name in sanitizers()]
    return ["env", f"LD_PRELOAD={os.pathsep.join(runtimes)}", program]
