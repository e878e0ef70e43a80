"""What the tests of --interval share."""

import csv
import io
from collections import Counter
from pathlib import Path

from perfdata import Recording
from profile_support import MS
from support import folded

START = 2000 * MS
CLOCK_DATA = 29


def ticks(*milliseconds, events=(), **values):
    """A recording with a sample at each of these times, which count from START."""
    recording = Recording(*events)
    recording.comm(1, "app", time=START - MS)
    for time in milliseconds:
        recording.sample(1, time=START + round(time * MS), **values)
    return recording


def set_date(recording, wall_time):
    """Says what the wall clock showed at START."""
    recording.features[CLOCK_DATA] = recording.pack("IiQQ", 1, 1, wall_time, START)


def counted(text):
    """What `count` printed, as the samples of each interval."""
    return {int(line.split()[0]): int(line.split()[1]) for line in text.splitlines()}


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def numbered(prefix):
    """The files that `prefix` + "{n}" gave, by their numbers."""
    return dict(sorted((int(path.name[len(prefix) :]), path) for path in Path().glob(prefix + "[0-9]*")))


def sum_of(prefix):
    return sum((folded(path.read_text()) for path in numbered(prefix).values()), Counter())
