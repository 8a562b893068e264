"""The result of an export: a budget report and, if the art fits, files."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tilewright.consoles.previous_export import PreviousExport, spectrum_record
from tilewright.errors import MapError, Place
from tilewright.formats.guard import Guard, same_file
from tilewright.formats.writing import making_folder
from tilewright.model.images import Image, Pixels
from tilewright.model.tilemap import TileMap
from tilewright.model.world import World

Art = TileMap | World | Image
"""What can be exported: a map, a world or a picture."""

COLOR_GUIDELINE = 128  # About what a 16-bit game's tileset had.


class Usage(NamedTuple):
    """One line of a budget."""

    name: str
    """What is counted."""
    used: int
    """How many the art needs."""
    allowed: int
    """How many the machine has."""
    guideline: bool = False
    """Whether the art fits even if it needs more."""
    at_least: bool = False
    """Whether `used` is only a lower bound."""

    @property
    def over(self) -> bool:
        """Whether it needs more than is allowed."""
        return self.used > self.allowed

    def __str__(self) -> str:
        used, share = f"{'at least ' * self.at_least}{self.used:,}", self.used / self.allowed
        line = f"{self.name:<17}{used:>15} of {self.allowed:<6,} {share:>5.0%}"
        remarks = ["guideline"] * self.guideline + ["over"] * self.over
        return f"{line}  {', '.join(remarks)}".rstrip()


@dataclass
class Report:
    """What art uses of a machine. `report["tiles"]` is one line of it."""

    target: str
    """The name of the machine."""
    usage: list[Usage] = field(default_factory=list)
    """The lines of the budget."""
    notes: list[str] = field(default_factory=list)
    """Everything that the export changes or leaves out."""
    problems: list[MapError] = field(default_factory=list)
    """The reasons why the art does not fit."""
    picture: Pixels | None = field(default=None, repr=False)
    """The art, with the cells that cause the problems marked."""

    def __getitem__(self, name: str) -> Usage:
        """The line of the budget that has a name."""
        return {line.name: line for line in self.usage}[name]

    @property
    def fits(self) -> bool:
        """Whether there are no problems."""
        return not self.problems

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def lines(self) -> list[str]:
        """The budget and the notes, for a terminal."""
        return [*(f"  {line}" for line in self.usage), *(f"  Note: {note}" for note in self.notes)]

    def as_data(self) -> dict[str, Any]:
        """Plain data, for JSON."""
        return {
            "format": 1,
            "target": self.target,
            "fits": self.fits,
            "usage": [line._asdict() for line in self.usage],
            "notes": self.notes,
            "problems": [
                {"place": str(each.place), "cause": each.cause, "remedy": each.remedy}
                for each in self.problems
            ],
        }


class DoesNotFit(MapError):
    """The error for art that a machine cannot hold: the first problem of its `report`."""

    report: Report
    """The whole budget, with every problem."""

    @classmethod
    def of(cls, report: Report) -> "DoesNotFit":
        """The error for a report that has problems."""
        error = cls(*report.problems[0].args)
        error.report = report
        return error


@dataclass
class Export:
    """The files for one target, with their budget."""

    report: Report
    """The budget."""
    files: dict[str, bytes] = field(default_factory=dict, repr=False)
    """The bytes of each file, by name. There are none unless the report fits."""
    name: str = ""
    """The stem of the files."""
    source: Art | None = field(default=None, repr=False)
    """The art that it was made from, whose files `write` never replaces."""
    _given: dict[Path, bytes] = field(default_factory=dict, repr=False)
    """The palette and tileset files that it read, with their bytes."""

    def write(self, folder: Path | str) -> list[Path]:
        """Write all the files or none into a folder, which is made if need be.

        It replaces only what an earlier export wrote, and removes what is then out of date.
        """
        folder = Path(folder)
        earlier = PreviousExport(folder, self.name)
        files = self.files | spectrum_record(self.name, self.files)
        # A given file may grow where it is, since nothing of it is lost.
        inputs = [
            path
            for path, old in self._given.items()
            if not any(same_file(path, folder / f) and files[f].startswith(old) for f in files)
        ]
        write_over(earlier, files, Guard(self.source, *inputs), remove=earlier.outdated_by(files))
        return [folder / name for name in self.files]


def write_over(
    earlier: PreviousExport, files: dict[str, bytes], guard: Guard, remove: Iterable[str] = ()
) -> None:
    """Write files whose names the user never typed, so they may replace only our own."""
    folder = earlier.folder
    paths = {folder / name: data for name, data in files.items()}
    guard.check(*paths)
    for path, data in paths.items():
        if os.path.lexists(path) and not earlier.may_replace(path.name, data):
            cause = "the export would replace this file, which is not as an export left it"
            remedy = "Move it away, or choose another folder or another --name (name= in code)."
            raise MapError(Place(path), cause, remedy)
    with making_folder(folder):
        guard.write(paths, [folder / name for name in remove])
