"""`tilewright new`."""

import shlex
from importlib import resources
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from tilewright.cli.common import say
from tilewright.errors import MapError, Place, quoted
from tilewright.formats.writing import making_folder, write_files

_COMPILERS = {"gbc": "sdcc", "gba": "arm-none-eabi-gcc"}


def new(
    folder: Path,
    /,
    *,
    target: Annotated[Literal["gbc", "gba"] | None, Parameter(name=["--target", "-t"])] = None,
) -> None:
    """Start a small game: a map, tilesets to paint with, a Tiled project and a game loop.

    Example: `tilewright new mygame`

    Parameters
    ----------
    folder
        A new folder, or one that holds only hidden files such as .git.
    target
        Make a game in C for this console, with a Makefile, in place of one in Python.
    """
    starter = resources.files("tilewright") / "starter"
    if target is None:
        sources = [starter]
        steps = [
            "  python game.py              Play it.",
            "  tilewright play meadow.tmx  See each change as you save it.",
            "To paint meadow.tmx, open game.tiled-project in Tiled.",
        ]
    else:
        sources = [starter / "consoles", starter / "consoles" / target]
        steps = [
            f"  make                        Build game.{target}, with {_COMPILERS[target]}.",
            "  tilewright play level.toml  See each change as you save it.",
            "README.md says what each file is for.",
        ]
    # Installing adds the folder __pycache__.
    files = [file for source in sources for file in source.iterdir() if file.is_file()]
    with making_folder(folder):
        if held := sorted(each.name for each in folder.glob("[!.]*")):
            cause = f"the folder already holds {quoted(held[0])}"
            raise MapError(Place(folder), cause, "Choose a new folder or an empty one.")
        write_files({folder / file.name: file.read_bytes() for file in files})
    say(f"Made a game in {folder}. Next:", f"  cd {shlex.quote(str(folder))}", *steps)
