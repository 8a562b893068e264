"""`tilewright new`."""

import shlex
from importlib import resources
from pathlib import Path

from tilewright.cli.common import say
from tilewright.errors import MapError, Place, quoted
from tilewright.formats.writing import making_folder, write_files


def new(folder: Path, /) -> None:
    """Start a small game: a map, tilesets to paint with, a Tiled project and a game loop.

    Example: `tilewright new mygame`

    Parameters
    ----------
    folder
        A new folder, or one that holds only hidden files such as .git.
    """
    starter = (resources.files("tilewright") / "starter").iterdir()
    with making_folder(folder):
        if held := sorted(each.name for each in folder.glob("[!.]*")):
            cause = f"the folder already holds {quoted(held[0])}"
            raise MapError(Place(folder), cause, "Choose a new folder or an empty one.")
        # Installing adds the folder __pycache__.
        write_files({folder / file.name: file.read_bytes() for file in starter if file.is_file()})
    say(
        f"Made a game in {folder}. Next:",
        f"  cd {shlex.quote(str(folder))}",
        "  python game.py              Play it.",
        "  tilewright play meadow.tmx  See each change as you save it.",
        "To paint meadow.tmx, open game.tiled-project in Tiled.",
    )
