"""Builds Rust plugins with rustc alone, each once for a test run. RUSTC picks the compiler."""

import functools
import os
import tempfile
from pathlib import Path

from support import FIXTURES, ROOT, need, run

CRATE = ROOT / "sdk/rust"
RUSTC = os.environ.get("RUSTC", "rustc")


@functools.cache
def build_folder():
    return tempfile.TemporaryDirectory(prefix="perfhost-rust-")


def rustc(source, kind, name, *flags):
    need(RUSTC)
    output = Path(build_folder().name, name)
    run(RUSTC, "--edition", "2021", "-D", "warnings", "--crate-type", kind, source, "-o", output, *flags)
    return output


@functools.cache
def sdk():
    flags = ("--crate-name", "perfhost", "--cfg", 'feature="testing"')
    return "--extern", f"perfhost={rustc(CRATE / 'src/lib.rs', 'rlib', 'libperfhost.rlib', *flags)}"


@functools.cache
def rust_plugin(source, *flags):
    """`source` is a path, or the name of a file in fixtures/rust."""
    return rustc(FIXTURES / "rust" / source, "cdylib", f"{rust_plugin.cache_info().misses}.so", *sdk(), *flags)
