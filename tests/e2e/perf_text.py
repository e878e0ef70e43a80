"""Compares script's text with perf's, line by line. They may differ only in the named ways below.

Each is a mistake of perf's, and script/test_differences.py pins our side of it against an independent source.
"""

import os
import re
from typing import NamedTuple

from support import perf_version

PERF_MAX_STACK = 127
END = "<end>"
SOURCE_LINE = re.compile(r"  \S*:\d+( \(inlined\))?|  [^ ].*\[[0-9a-f]+\]( \(inlined\))?")
NO_SOURCE_LINE = re.compile(r"  \S*:0( \(inlined\))?|  [^ ].*\[[0-9a-f]+\]")
# How many of our lines and of perf's a difference stands for.
BOTH, ONLY_OURS, ONLY_PERFS = (1, 1), (1, 0), (0, 1)


class Lines(NamedTuple):
    ours: str
    perfs: str
    # How many frames of this sample perf printed before its line.
    depth: int

    def differing_words(self):
        """Pairs of our words and perf's. A name with spaces in it is one word."""
        ours, perfs = self.ours.split(" "), self.perfs.split(" ")
        if len(ours) == len(perfs):
            return [pair for pair in zip(ours, perfs, strict=True) if pair[0] != pair[1]]
        start = len(os.path.commonprefix([ours, perfs]))
        end = len(os.path.commonprefix([ours[start:][::-1], perfs[start:][::-1]]))
        return [tuple(" ".join(words[start : len(words) - end]) for words in (ours, perfs))]

    def differ_only_in_names(self, is_allowed):
        def is_name(word):
            return not re.fullmatch(r"[0-9a-f]*|\(.*\)", word)

        return all(is_name(ours) and is_allowed(ours, perfs) for ours, perfs in self.differing_words())


def is_frame(line):
    return line.startswith("\t")


def name_of_a_caller(lines):
    """perf names a return address itself. After a call that ends its function, that is the next function, or none."""
    is_caller = lines.depth and is_frame(lines.ours) and is_frame(lines.perfs)
    if is_caller and lines.differ_only_in_names(lambda ours, perfs: perfs.endswith("+0x0") or perfs == "[unknown]"):
        return BOTH


def return_to_a_label(lines):
    """In assembly that runs on from one label into the next, we keep an unwound return address, and its label."""
    addresses = [re.match(r"\t *([0-9a-f]+) ", line) for line in (lines.ours, lines.perfs)]
    if all(addresses) and int(addresses[0][1], 16) == int(addresses[1][1], 16) + 1 and "+0x0 " in lines.ours + " ":
        return BOTH


def line_of_a_caller(lines):
    """perf gives the source line of a return address itself, which may be the one after the call.

    Allow it only where caller_lines.py has checked our side.
    """
    if lines.depth > 1 and SOURCE_LINE.fullmatch(lines.ours) and SOURCE_LINE.fullmatch(lines.perfs):
        return BOTH


def file_of_a_line(lines):
    """perf's addr2line may put a line of a header in the file that includes it."""
    numbers = [re.fullmatch(r"  \S+:(\d+)( \(inlined\))?", line) for line in (lines.ours, lines.perfs)]
    if all(numbers) and numbers[0][1] == numbers[1][1] and (".h:" in lines.ours or bool(numbers[1][2])):
        return BOTH


def alias_taken_for_inlined(lines):
    """perf calls a function inlined, and leaves out its file, if the debug data and the symbol name it differently."""
    ours = re.fullmatch(r"(\t *\w+ )[^ ]+?(\+0x\w+)? \(/.*\)", lines.ours)
    perfs = re.fullmatch(r"(\t *\w+ )[^ ]+?(\+0x\w+)?( \(inlined\))?", lines.perfs)
    if ours and perfs and ours.group(1, 2) == perfs.group(1, 2):
        return BOTH


def is_among_folded(ours, perfs):
    """Whether ours is a list of folded functions that has perf's name, or ends before it."""
    (listed, offset), (name, perfs_offset) = (re.fullmatch(r"(.*?)(\+0x\w+)?", each).groups() for each in (ours, perfs))
    # A list has one variant of each constructor.
    listed, name = (re.sub(r"([CD])[12]E", r"\1E", each) for each in (listed, name))
    is_listed = "|" in listed and f"|{name}|" in f"|{listed}|"
    return offset == perfs_offset and (is_listed or bool(re.search(r"\|\+\d+$", listed)))


def one_of_folded_functions(lines):
    """perf picks one of the identical functions at an address, which may never have run."""
    if lines.differ_only_in_names(is_among_folded):
        return BOTH


def name_near_the_plt(lines):
    """perf gives a PLT stub no name or another stub's, and stretches _init over what follows it."""

    def is_allowed(ours, perfs):
        return re.search(r"@plt\b|^\.plt", ours) or (ours == "[unknown]" and re.match(r"_(init|fini)\b", perfs))

    if lines.differ_only_in_names(is_allowed):
        return BOTH


def name_in_the_vdso(lines):
    """perf names the vdso's functions only from the build-id cache."""
    if lines.ours.endswith("([vdso])") and lines.differ_only_in_names(lambda _, perfs: perfs == "[unknown]"):
        return BOTH


def end_of_the_longest_alias(lines):
    """glibc has versions of a few tables at one address. perf keeps one, and has no name past its end."""
    if lines.differ_only_in_names(lambda ours, perfs: perfs == "[unknown]" and re.match(r"_?sys_(err|sig)", ours)):
        return BOTH


def name_after_the_unwind_data(lines):
    """perf stretches the label of the last four bytes of .eh_frame over what follows, where newer linkers put notes."""

    def is_allowed(ours, perfs):
        return ours == "[unknown]" and re.fullmatch(r"__FRAME_END__(\+0x(?![0-3]$)\w+)?", perfs)

    if lines.differ_only_in_names(is_allowed):
        return BOTH


def perf_map_of_a_child(lines):
    """perf names a forked process's JIT code from its parent's map. names/test_jit.py pins ours."""
    if len({re.sub(r"/perf-\d+\.map|  perf-\d+\.map", "", line) for line in (lines.ours, lines.perfs)}) == 1:
        return BOTH


def code_without_lines(lines):
    """Where there is no line table, perf prints nothing, an address, or line 0 of a file that it guesses."""
    unknown = tuple(int(bool(NO_SOURCE_LINE.fullmatch(line))) for line in (lines.ours, lines.perfs))
    if any(unknown):
        return unknown


def frames_that_perf_drops(lines):
    """perf stops at 127 frames, and prints none for a chain that is empty or has a marker that it does not know."""
    if not 0 < lines.depth < PERF_MAX_STACK:
        return frames_after_perf_gives_up(lines)


def frame_that_perf_invents(lines):
    """perf ends a stack that it could not unwind with the address 0, less one."""
    if re.match(r"\tf{16}\b", lines.perfs):
        return ONLY_PERFS


def inlines_of_a_caller(lines):
    """perf 7.2 gives the functions inlined at a return address itself, which may be those after the call."""
    if lines.depth and perf_version() >= (7, 2):
        sides = (lines.ours, lines.perfs)
        inlined = tuple(int(line.endswith(" (inlined)")) for line in sides)
        return inlined if any(inlined) else None


def name_after_an_exit(lines):
    """Newer perfs forget a thread at its exit record, though more of its records may follow."""
    nameless = re.fullmatch(r" *:(\d+)( +\1 .*?)( \[unknown\] \(\[unknown\]\))?", lines.perfs)
    if nameless and nameless[2] in lines.ours and perf_version() > (6, 1):
        return BOTH


def name_of_a_nameless_event(lines):
    """Where a recording has no name for an event, perf 7.2 adds a modifier to the one that it makes up."""
    if (
        re.sub(r" +", " ", lines.perfs.replace(":H: ", ": ")) == re.sub(r" +", " ", lines.ours)
        and ":H: " in lines.perfs
    ):
        return BOTH


def comments_of_a_newer_perf(lines):
    """--header keeps the form of perf 6.1. Newer perfs explain an event's numbers, and list more features."""

    def plain(line):
        return re.sub(r", (type|config) = \w+( \([^)]*\))?|(?<=^# missing features: ).*", "", line)

    if lines.ours.startswith("# ") and plain(lines.ours) == plain(lines.perfs) and perf_version() > (6, 1):
        return BOTH
    if re.match(
        r"# +(bpf_prog_info empty|btf info empty|e_machine|e_flags|cacheline size|CPU_DOMAIN_INFO)", lines.perfs
    ):
        return ONLY_PERFS


def frames_after_perf_gives_up(lines):
    """perf's unwinder stops at some frames that ours gets past."""
    ours, perfs = (is_frame(line) or SOURCE_LINE.fullmatch(line) for line in (lines.ours, lines.perfs))
    if ours and not perfs:
        return ONLY_OURS


# These are always allowed. The others would hide too much, so a test must ask for them.
DIFFERENCES = (
    frame_that_perf_invents,
    code_without_lines,
    inlines_of_a_caller,
    name_of_a_caller,
    return_to_a_label,
    one_of_folded_functions,
    file_of_a_line,
    alias_taken_for_inlined,
    name_near_the_plt,
    name_in_the_vdso,
    end_of_the_longest_alias,
    name_after_the_unwind_data,
    perf_map_of_a_child,
    frames_that_perf_drops,
    name_after_an_exit,
    name_of_a_nameless_event,
    comments_of_a_newer_perf,
)


def assert_same_lines(ours, perfs, words=(), also=()):
    """`also` has further differences to allow, and `words` is for the message."""
    ours, perfs = ([*text.split("\n"), END] for text in (ours, perfs))
    our_at = perfs_at = depth = 0
    while our_at < len(ours) or perfs_at < len(perfs):
        lines = Lines(ours[min(our_at, len(ours) - 1)], perfs[min(perfs_at, len(perfs) - 1)], depth)
        step = BOTH
        if lines.ours != lines.perfs:
            step = next(filter(None, (difference(lines) for difference in (*DIFFERENCES, *also))), None)
            assert step, f"our line {our_at + 1}\nours {lines.ours!r}\nperf {lines.perfs!r}\nof {words}"
        if step[1] and not SOURCE_LINE.fullmatch(lines.perfs):
            depth = depth + 1 if is_frame(lines.perfs) else 0
        our_at, perfs_at = our_at + step[0], perfs_at + step[1]
