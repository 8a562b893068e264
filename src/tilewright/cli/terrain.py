"""`tilewright terrain`."""

import math
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tilewright.cli.common import UsageError, check_suffix, say, whole_numbers
from tilewright.cli.explorer.snapshots import opening_camera, unused_name
from tilewright.errors import quoted
from tilewright.formats.guard import Guard
from tilewright.formats.image_writer import save_picture
from tilewright.formats.writing import write_file
from tilewright.terrain import Landscape, TerrainView, to_glb

MAX_SIDE = 16384


def terrain(
    landscape: str = "9153",
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    size: str = "1280x720",
    first_person: bool = False,
    bare: bool = False,
    tiles: int = 127,
    height: float = 20,
) -> None:
    """Explore a landscape in 3D, or write it to a file. With no display, write a picture.

    Example: `tilewright terrain 9153 -o landscape.glb`

    Parameters
    ----------
    landscape
        A number from 0000 to 9999, a .bin table, or a greyscale picture of altitudes.
    output
        A .png picture, the game's 1024-byte table as .bin, or a .glb mesh.
    size
        Of the window or picture, as WxH.
    first_person
        Start in the player's place, not above the landscape.
    bare
        Leave out the objects.
    tiles
        Shrink a greyscale picture to at most this many tiles across.
    height
        The altitude of a greyscale picture's white, in tiles.
    """
    suffix = output and check_suffix(output, (".png", ".bin", ".glb"), "--output")
    width, rows = whole_numbers(size, "--size", "WxH")
    if not 0 < min(width, rows) <= max(width, rows) <= MAX_SIDE:
        raise UsageError(f"--size must be from 1 to {MAX_SIDE} on each side")
    if tiles < 1 or not math.isfinite(height):
        raise UsageError("--tiles must be at least 1, and --height a number")
    Guard(landscape).check(output)
    land, name = _open(landscape, bare, tiles, height)
    if land.unknown_altitudes and (bare or suffix != ".bin"):
        count = len(land.unknown_altitudes)
        land = land.bare()
        say(f"The table does not describe the objects on {count} tiles, so they are left out.")
        say("Each of those tiles is flat, so it takes the altitude of its other corners.")

    if output is None:
        from tilewright.cli.explorer.window import ExplorerWindow  # pygame is slow to import.
        from tilewright.cli.player.window import has_display

        if has_display():
            ExplorerWindow(land, name, (width, rows), first_person).run()
            return
        say("There is no display, so here is a picture instead.")
        output = unused_name(name).absolute()
    if suffix in (".bin", ".glb"):
        write_file(output, land.to_bytes() if suffix == ".bin" else to_glb(land))
    else:
        camera = opening_camera(land, width / rows, first_person)
        save_picture(output, TerrainView(land, camera).picture((width, rows)))
    say(f"Wrote {output}")


def _open(source: str, bare: bool, tiles: int, height: float) -> tuple[Landscape, str]:
    """The landscape, and a name for it."""
    path = Path(source)
    if source.isdecimal() and len(source) <= 4:
        return Landscape.generate(int(source), objects=not bare), f"{int(source):04}"
    if not path.suffix[1:].isalpha():
        wanted = "a number from 0000 to 9999, a .bin table or a picture"
        raise UsageError(f"the landscape must be {wanted}, not {quoted(source)}")
    if path.suffix.lower() == ".bin":
        return Landscape.load(path), path.stem
    return Landscape.from_picture(path, high=height, tiles=tiles), path.stem
