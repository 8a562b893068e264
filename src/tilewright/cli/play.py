"""`tilewright play`."""

import json
import sys
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from tilewright import Actor, Movement
from tilewright.cli.common import UsageError, check_suffix, explained, say, warn, whole_numbers
from tilewright.cli.key_script import read_keys
from tilewright.cli.loading import AS_USUAL, Loading
from tilewright.cli.player.game import Game, Options
from tilewright.draw.camera import MAX_ZOOM, MIN_ZOOM
from tilewright.errors import NOWHERE, MapError, printable
from tilewright.formats.guard import Guard
from tilewright.formats.image_writer import animation_bytes, png_bytes
from tilewright.formats.writing import unused_path, write_file, write_files

if TYPE_CHECKING:
    from tilewright.cli.player.playback import Playback
    from tilewright.cli.player.recording import Recording
    from tilewright.cli.player.window import Window

DEMO = Path(str(resources.files("tilewright"))) / "demo" / "harbour.tmx"
WINDOW_SIZE, MAX_WINDOW_SIDE = (1280, 720), 16384

Hero = Parameter(group="Hero")
Script = Parameter(group="Without a window")


def play(
    map: Path | None = None,
    /,
    *,
    zoom: float | None = None,
    size: str | None = None,
    gpu: bool = False,
    movement: Annotated[Movement | None, Hero] = None,
    at: Annotated[str | None, Hero, Parameter(allow_leading_hyphen=True)] = None,
    hero: Annotated[Path | None, Hero] = None,
    hero_size: Annotated[str | None, Hero] = None,
    no_hero: Annotated[bool, Hero] = False,
    keys: Annotated[Path | None, Script] = None,
    trace: Annotated[Path | None, Script] = None,
    screenshot: Annotated[Path | None, Script] = None,
    record: Path | None = None,
    loading: Loading = AS_USUAL,
) -> None:
    """Walk about a map in a window, which reloads it whenever it is saved.

    What the map and its rules file leave unsaid is guessed. Correct it with the right mouse button,
    and save it with Ctrl+S. With no display, record a tour of the map as a GIF instead.

    Example: `tilewright play town.tmx --zoom 3`

    Example: `tilewright play keep.toml --keys walk.txt --trace walk.json --screenshot end.scr`

    Parameters
    ----------
    map
        A map or world. By default, the bundled demo.
    zoom
        Screen pixels for each of the map's. By default it suits the tile size.
    size
        The window's or picture's size, as WxH.
    gpu
        Draw the window with OpenGL. It needs the `gpu` extra.
    movement
        By default the map's `movement` property, or a guess from what it holds.
    at
        Where to start: an object's name, or a cell as X,Y.
    hero
        A picture for the hero.
    hero_size
        The hero's collision box, as WxH.
    no_hero
        Only look: the keys move the camera.
    keys
        Play a script: a line for each step, naming the keys held (left right up down jump use).
    trace
        Write the hero's room, cell and rect after each step, as JSON.
    screenshot
        Save the last picture, as .png or as a Spectrum .scr.
    record
        Save what is played, as .gif or .webp.
    """
    if zoom is not None and not MIN_ZOOM <= zoom <= MAX_ZOOM:
        raise UsageError(f"--zoom must be from {MIN_ZOOM:.5f} to {MAX_ZOOM}")
    if screenshot:
        check_suffix(screenshot, (".png", ".scr"), "--screenshot")
    if record:
        check_suffix(record, (".gif", ".webp"), "--record")
    if no_hero and (keys or trace):
        raise UsageError("--keys and --trace need a hero")
    path, scripted = map or DEMO, bool(keys or trace or screenshot)
    if gpu and scripted:
        raise UsageError("--gpu is for a window, so not with --keys, --trace or --screenshot")
    picture_size = _size(size, "--size", MAX_WINDOW_SIDE)
    box = _size(hero_size, "--hero-size", Actor.MAX_SIDE)
    options = Options(path, loading, movement, at, hero, box, not no_hero, keys is not None)
    game = Game(options)
    Guard(game.scene.world, keys, hero).check(trace, screenshot, record)
    if any(rule.keywords != {"movement": "walk"} for rule in game.assumed):  # That is the default.
        lines = [
            "The map does not say how it is played, so this is assumed:",
            *explained(game.assumed),
        ]
        print(*(printable(line) for line in lines), sep="\n", file=sys.stderr)

    from tilewright.cli.player import playback, recording, tour, window  # pygame is slow to import.

    if scripted:
        played = playback.Playback(game, picture_size, zoom)
        played.play(read_keys(keys) if keys else [], record is not None)
        write_files(_results(played, trace, screenshot, record))
        warn(game.problems)
    elif gpu or window.has_display():
        kind, frames = _gpu_window() if gpu else window.Window, recording.Recording()
        kind(game, picture_size or WINDOW_SIZE, zoom, frames if record else None).run()
        if record and frames.frames:
            write_file(record, _animation(frames, record))
            say(f"Wrote {record}")
    else:
        say("There is no display, so here is a tour instead.")
        output = record or unused_path(f"{path.stem}-tour", ".gif")
        write_file(output, _animation(tour.record(game, zoom), output))
        warn(game.problems)
        say(f"Wrote {output.absolute()}")


def _results(
    playback: "Playback", trace: Path | None, screenshot: Path | None, record: Path | None
) -> dict[Path, bytes]:
    files = {}
    if trace:
        lines = ",\n".join(map(json.dumps, playback.trace))
        files[trace] = f"[\n{lines}\n]\n".encode()
    if screenshot and screenshot.suffix.lower() == ".scr":
        files[screenshot] = playback.spectrum_screen()
    elif screenshot:
        files[screenshot] = png_bytes(playback.picture())
    if record:
        files[record] = _animation(playback.recording, record)
    return files


def _animation(recording: "Recording", path: Path) -> bytes:
    return animation_bytes(path, recording.frames, [recording.frame_ms] * len(recording.frames))


def _gpu_window() -> "type[Window]":
    try:
        from tilewright.cli.player.gpu_screen import GpuWindow
    except ImportError as error:
        remedy = "Install it with: pip install moderngl"
        raise MapError(NOWHERE, "--gpu needs moderngl", remedy) from error
    return GpuWindow


def _size(text: str | None, option: str, longest: int) -> tuple[int, int] | None:
    if text is None:
        return None
    width, height = whole_numbers(text, option, "WxH")
    if not 0 < min(width, height) <= max(width, height) <= longest:
        raise UsageError(f"{option} must be from 1 to {longest} on each side")
    return width, height
