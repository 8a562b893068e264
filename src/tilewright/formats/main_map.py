"""Choosing the map that the name of a whole zip archive means."""

from pathlib import Path

from tilewright.errors import MapError, Place, quoted, shortest_name
from tilewright.formats.files import Files
from tilewright.formats.rules import RULES_SUFFIX

# A world comes before its rooms, and suffixes that other files share come last.
_KINDS = (
    (".world", ".ldtk"),
    (".tmx", ".tmj"),
    (".toml",),
    (".packed", ".console", ".mage", ".map"),
    (".csv",),
    (".json",),
)
_USUAL_NAMES = ("main", "start")


def main_map(archive: Path, files: Files) -> Path:
    """The map that an archive stands for.

    It is the only one of the foremost kind, or that named `main`, `start` or as the archive is.
    """
    # macOS adds a `._` twin of each file.
    contents = sorted(path for path in files.contents_of(archive) if not path.name.startswith("."))
    for suffixes in _KINDS:
        maps = [
            each for each in contents if each.suffix.lower() in suffixes and _is_map(each, files)
        ]
        names = (archive.stem.casefold(), *_USUAL_NAMES)
        chosen = [path for path in maps if path.stem.casefold() in names] or maps
        if len(chosen) == 1:
            return chosen[0]
        if maps:
            listed = quoted([path.relative_to(archive).as_posix() for path in maps], 400)
            remedy = f"Name one, as in {shortest_name(chosen[0])}."
            raise MapError(Place(archive), f"the archive holds several maps: {listed}", remedy)
    raise MapError(Place(archive), "the archive holds no map", "Name one that does.")


def _is_map(path: Path, files: Files) -> bool:
    """Rules and settings are TOML too."""
    if path.name.lower().endswith(RULES_SUFFIX):
        return False
    return path.suffix.lower() != ".toml" or b"rooms" in files.read(path, "map")
