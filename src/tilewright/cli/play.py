"""`tilewright play`."""

import itertools
from importlib import resources
from pathlib import Path

from tilewright.cli.common import AS_USUAL, Loading, WrongCall, say, whole_numbers
from tilewright.draw.camera import MAX_ZOOM, MIN_ZOOM

DEMO = Path(str(resources.files("tilewright"))) / "demo" / "harbour.tmx"
MAX_WINDOW_SIDE = 16384


def play(
    map: Path | None = None,
    /,
    *,
    zoom: float | None = None,
    size: str = "1280x720",
    loading: Loading = AS_USUAL,
) -> None:
    """Open a map in a window. With no display, record a tour of it as a GIF.

    Example: `tilewright play town.tmx --zoom 3`

    Parameters
    ----------
    map
        A map or world. By default, the bundled demo.
    zoom
        Screen pixels for each of the map's. By default it suits the tile size.
    size
        The window's size, as WxH.
    """
    width, height = whole_numbers(size, "--size", "WxH")
    if not (0 < min(width, height) <= max(width, height) <= MAX_WINDOW_SIDE):
        raise WrongCall(f"--size must be from 1 to {MAX_WINDOW_SIDE} on each side")
    if zoom is not None and not MIN_ZOOM <= zoom <= MAX_ZOOM:
        raise WrongCall(f"--zoom must be from {MIN_ZOOM:.5f} to {MAX_ZOOM}")
    path = map or DEMO
    source = loading.open(path)

    from tilewright.cli.player import tour, window  # pygame is slow to import.

    if window.has_display():
        window.Window(source, path.name, (width, height), zoom).run()
        return
    say("There is no display, so here is a tour instead.")
    output = _unused_name(f"{path.stem}-tour")
    tour.record(source, output, zoom)
    say(f"Wrote {output.absolute()}")


def _unused_name(stem: str) -> Path:
    names = (Path(f"{stem}{f'-{n}' if n > 1 else ''}.gif") for n in itertools.count(1))
    return next(name for name in names if not name.exists())
