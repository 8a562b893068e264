"""`tilewright new`."""

import shlex
from importlib import resources
from pathlib import Path

from tilewright.cli.common import say
from tilewright.errors import MapError, Place, quoted
from tilewright.formats.writing import write_file


def new(folder: Path, /) -> None:
    """Start a small game: a map, tilesets to paint with, a Tiled project and a game loop.

    Example: `tilewright new mygame`

    Parameters
    ----------
    folder
        A new folder, or one that holds only hidden files such as .git.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = sorted(each.name for each in folder.iterdir() if not each.name.startswith("."))
    except OSError as error:
        cause = f"cannot make the folder: {error.strerror or error}"
        raise MapError(Place(folder), cause, "Choose another name.") from None
    if held:
        cause = f"the folder already holds {quoted(held[0])}"
        raise MapError(Place(folder), cause, "Choose a new folder or an empty one.")
    for file in (resources.files("tilewright") / "starter").iterdir():
        if file.is_file():  # Installing adds __pycache__.
            write_file(folder / file.name, file.read_bytes())
    say(
        f"Made a game in {folder}. Next:",
        f"  cd {shlex.quote(str(folder))}",
        "  python game.py              Play it.",
        "  tilewright play meadow.tmx  See each change as you save it.",
        "To paint meadow.tmx, open game.tiled-project in Tiled.",
    )
