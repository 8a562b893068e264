"""The file that `play --keys` reads."""

from pathlib import Path

from tilewright import Controls, Limits, MapError, Place
from tilewright.formats.files import Files, absolute


def read_keys(path: Path) -> list[Controls]:
    """A line for each step. An empty line holds no key; `#` starts a comment."""
    place = Place(absolute(path))
    try:
        text = Files(Limits()).read(absolute(path), "key script").decode("utf-8-sig")
    except UnicodeDecodeError:
        raise MapError(place, "the script is not UTF-8 text", "Save it as UTF-8.") from None
    steps = []
    for number, line in enumerate(text.splitlines(), 1):
        names = line.partition("#")[0].lower().replace(",", " ").split()
        try:
            steps += [] if line.lstrip().startswith("#") else [Controls.held(*names)]
        except ValueError as error:
            raise MapError(place._replace(line=number), f"the key {error}", "Correct it.") from None
    return steps
