"""What every table of the benchmark works with."""

from dataclasses import dataclass
from pathlib import Path

from inputs import Command, Inputs, make
from measuring import cache_folder
from recordings import Recordings


@dataclass
class Suite:
    perfhost: Path
    inputs: Inputs
    scratch: Path

    @property
    def recordings(self) -> Recordings:
        return Recordings(self.inputs)

    def plugin(self, source: Path) -> Command:
        """Runs the build of a source. Given the source, perfhost would ask the compiler for its version each time."""
        library = self.scratch / f"{source.name}.so"
        if not library.exists():
            make(self.perfhost, "--force", "--plugin", source, "--help")
            (built,) = cache_folder().glob(f"*/{source.stem}.so")
            built.rename(library)
        return [self.perfhost, "--force", "--plugin", library]
