"""`tilewright render`."""

import itertools
import math
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tilewright.cli.common import (
    UsageError,
    check_suffix,
    progress,
    say,
    whole_numbers,
)
from tilewright.cli.loading import AS_USUAL, Loading
from tilewright.draw.render import Renderer
from tilewright.errors import MapError, Place
from tilewright.formats.guard import Guard
from tilewright.formats.image_writer import (
    MOVING_SUFFIXES,
    STILL_SUFFIXES,
    save_animation,
    save_picture,
)
from tilewright.model.animation import Animation, AnimationTable
from tilewright.model.values import Rect
from tilewright.model.world import World

LONGEST_LOOP_MS = 10_000
SHORTEST_FRAME_MS = 20  # Browsers slow down a GIF with shorter frames.


def render(
    map: Path,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    rect: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    time: int = 0,
    scale: float = 1,
    background: bool = False,
    loading: Loading = AS_USUAL,
) -> None:
    """Draw a map as its editor exports it.

    Example: `tilewright render town.tmx -o town.gif --rect 0,0,320,180 --scale 3`

    Parameters
    ----------
    map
        A map or world.
    output
        A .png, or a .gif or .webp of one loop of the animations.
    rect
        X,Y,W,H: only this part, in pixels from the picture's top left.
    time
        The animation clock, in milliseconds.
    scale
        Enlarge or shrink the picture.
    background
        Fill it with the map's background colour.
    """
    suffix = check_suffix(output, STILL_SUFFIXES + MOVING_SUFFIXES, "--output")
    part = None if rect is None else Rect(*whole_numbers(rect, "--rect", "X,Y,W,H"))
    if not 0 < scale <= 256 or not 0 <= time < 2**48 or (part and min(part.size) <= 0):
        raise UsageError("--scale must be in (0, 256], --time not negative, and --rect not empty")
    source = loading.open(map)
    Guard(source).check(output)
    renderer, world = Renderer(source, part, background), World.of(source)
    if not all(renderer.rect.size):
        raise MapError(Place(world.path), "the map has no area", "Give it a width and a height.")
    width, height = (max(round(side * scale), 1) for side in renderer.rect.size)
    changes = [0, 1000] if suffix in STILL_SUFFIXES else _changes(_animations(world), time)
    pixels = width * height * (len(changes) - 1)
    world.start.tilemap.limits.check(
        "picture_pixels", pixels, Place(output), "the area of all frames"
    )
    if suffix in STILL_SUFFIXES:
        save_picture(output, renderer.picture(time), scale)
    else:
        frames = (renderer.picture(time + ms) for ms in progress(changes[:-1], "Drawing"))
        save_animation(output, frames, [b - a for a, b in itertools.pairwise(changes)], scale)
    say(f"Wrote {output} ({width}x{height}).")


def _animations(world: World) -> set[Animation]:
    return {
        tile.animation for room in world for tile in room.tilemap.tiles_in_use() if tile.animation
    }


def _changes(animations: set[Animation], start_ms: int) -> list[int]:
    """The times from `start_ms` at which the picture changes, with 0 and the end of the loop."""
    lengths = [max(round(animation.length_ms), 1) for animation in animations]
    loop = math.lcm(*lengths) if lengths else 1000
    if loop > LONGEST_LOOP_MS:
        loop = min(max(lengths), LONGEST_LOOP_MS)
    table = AnimationTable(list(animations))
    times, shown = [0], table.frames_at(start_ms).tolist()
    for ms in range(10, loop, 10):  # A GIF counts in hundredths of a second.
        frames = table.frames_at(start_ms + ms).tolist()
        if frames != shown and ms - times[-1] >= SHORTEST_FRAME_MS:
            times, shown = [*times, ms], frames
    return [*times, loop]
