"""Ceph's osdmaptool, whose library has much debug data. Debian's packages are unpacked, not installed."""

import os
import re
from pathlib import Path

from inputs import Command, Inputs, Unavailable, build_id, make

PACKAGES = ("ceph-base", "librados2", "librados2-dbg")


def library(root: Path) -> Path:
    for path in root.glob("usr/lib/*/ceph/libceph-common.so.?"):
        return path
    raise Unavailable("these packages of Ceph have no libceph-common")


def debug_file(root: Path) -> Path:
    name = build_id(library(root))
    return root / f"usr/lib/debug/.build-id/{name[:2]}/{name[2:]}.debug"


def unpack(root: Path) -> None:
    root.mkdir(exist_ok=True)
    plan = make("apt-get", "--simulate", "--no-install-recommends", "install", *PACKAGES)
    missing_libraries = re.findall(r"^Inst (lib\S+)", plan, re.MULTILINE)
    make("apt-get", "download", *{*PACKAGES, *missing_libraries}, cwd=root)
    for package in root.glob("*.deb"):
        make("dpkg-deb", "--extract", package, root)
        package.unlink()
    # Beside the library, every tool finds the debug file by its .gnu_debuglink.
    os.link(debug_file(root), library(root).with_name(debug_file(root).name))


def tree(inputs: Inputs) -> Path:
    return inputs.kept("ceph-packages", unpack)


def balancing(inputs: Inputs, moves: int) -> Command:
    """Makes a map of 400 disks, then looks for `moves` changes that balance it."""
    root = tree(inputs)
    folders = [library(root).parent, *root.glob("usr/lib/*-linux-*"), *root.glob("lib/*-linux-*")]
    script = f"""set -e
        "$@" --clobber --createsimple 400 --with-default-pool --pg-bits 6
        "$@" --mark-up-in --upmap /dev/null --upmap-max {moves} --dump json"""
    tool: Command = [root / "usr/bin/osdmaptool", "-c", "/dev/null", inputs.folder / "osdmap"]
    return ["env", f"LD_LIBRARY_PATH={':'.join(map(str, folders))}", "sh", "-c", script, "sh", *tool]
