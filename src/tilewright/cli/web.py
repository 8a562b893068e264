"""`tilewright web`."""

import dataclasses
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tilewright import Movement
from tilewright.cli.common import UsageError, say, warn
from tilewright.cli.loading import AS_USUAL, Loading
from tilewright.cli.player import game as player
from tilewright.draw.camera import MAX_ZOOM, MIN_ZOOM
from tilewright.errors import MapError, MissingFileError, Place, printable
from tilewright.formats.files import absolute
from tilewright.formats.guard import Guard
from tilewright.web.download import Progress
from tilewright.web.game import Game
from tilewright.web.game_id import ID_FILE
from tilewright.web.output import write_site
from tilewright.web.runtime import VERSION, Runtime, cache_folder
from tilewright.web.selection import Filters, Selection
from tilewright.web.server import Preview
from tilewright.web.site import Site, build_site

Files = Parameter(group="Files")
Map = Parameter(group="For a bare map")

_NAMELESS_SCRIPTS = "game", "main", "__main__", "app", "run", "play"
_PERSONAL_FOLDERS = "Desktop", "Documents", "Downloads"
_MOST_PORT = 65535
_PLAYER = """\
import asyncio

from tilewright.cli.player.browser import play

asyncio.run(play(**{!r}))
"""


def web(
    game: Path,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    serve: bool = False,
    port: int | None = None,
    runtime: Path | None = None,
    title: str | None = None,
    id: str | None = None,
    folder: Annotated[Path | None, Files] = None,
    include: Annotated[tuple[str, ...], Files] = (),
    exclude: Annotated[tuple[str, ...], Files] = (),
    no_git: Annotated[bool, Files] = False,
    zoom: Annotated[float | None, Map] = None,
    movement: Annotated[Movement | None, Map] = None,
    at: Annotated[str | None, Map, Parameter(allow_leading_hyphen=True)] = None,
    hero: Annotated[Path | None, Map] = None,
    loading: Loading = AS_USUAL,
) -> None:
    """Make a game or a map into a site that plays in a browser.

    Hidden files, virtual environments, saves, keys and whatever git ignores are left out.

    Example: `tilewright web game.py -o game.zip`

    Example: `tilewright web town.tmx --serve`

    Parameters
    ----------
    game
        The game's script, or a map.
    output
        A folder, or a .zip for itch.io. By default `site`, or nothing with --serve.
    serve
        Preview it, on this computer only.
    port
        The preview's port. By default 8000, if it is free.
    runtime
        A folder that holds Pyodide, in place of downloading it.
    title
        The page's title.
    id
        The name under which browsers keep its saves. By default one is made, in `tilewright.id`.
    folder
        The game's folder, if that is above the script's own.
    include
        Publish files that would be left out: a name or path, with wildcards. It may be repeated.
    exclude
        Leave out more files, likewise.
    no_git
        Do not ask git what it ignores.
    zoom
        Screen pixels for each of the map's. By default it suits the tile size.
    movement
        By default the map's `movement` property, or a guess from what it holds.
    at
        Where to start: an object's name, or a cell as X,Y.
    hero
        A picture for the hero.
    """
    path, output = absolute(game), output or (None if serve else Path("site"))
    if port is not None and not (serve and 0 <= port <= _MOST_PORT):
        raise UsageError(f"--port goes with --serve, and is from 0 to {_MOST_PORT}")
    if zoom is not None and not MIN_ZOOM <= zoom <= MAX_ZOOM:
        raise UsageError(f"--zoom must be from {MIN_ZOOM:.5f} to {MAX_ZOOM}")
    if id is not None and not id.strip(". "):
        raise UsageError("--id must be a name")
    if path.is_dir():
        raise UsageError(f"{game} is a folder. Name the game's script, such as {game / 'main.py'}")
    home = absolute(folder) if folder else path.parent
    if not path.is_relative_to(home):
        raise UsageError(f"--folder must hold {game}")
    if output and home.resolve().is_relative_to(output.resolve()):
        cause = "the output holds the game itself, so uploading it would publish every file"
        raise MapError(Place(output), cause, "Choose a folder of its own, such as site.")
    selection = Selection(home, output and absolute(output), Filters(include, exclude, not no_git))
    options = player.Options(path, loading, movement, at, hero)
    if path.suffix.lower() not in (".py", ".pyw"):
        chosen = _map_game(options, zoom, selection)
    elif zoom or options != player.Options(path, AS_USUAL):
        raise UsageError("the options for a map and its hero do not apply to a script")
    else:
        if folder is None and _is_personal(home):
            cause = "all of this folder would be published with the game"
            remedy = "Move the game to a folder of its own, or confirm with --folder."
            raise MapError(Place(home), cause, remedy)
        chosen = _script_game(path, selection)
    program = chosen.program()
    title = title or (home.name if path.stem.lower() in _NAMELESS_SCRIPTS else path.stem)
    with _download_progress() as progress:
        site = build_site(chosen, program, Runtime(runtime, progress), title, id)
    if output:
        write_site(site.files, output, Guard(*selection.files))
    _report(site, selection, output)
    if output and id is None and chosen.source is None:
        say(f"Players' saves go by the id in {ID_FILE}: keep that file with the game.")
    if serve:
        with Preview.open(site.files, site.id, port) as server, suppress(KeyboardInterrupt):
            say(f"Play it at {server.url}  (Ctrl+C stops)")
            server.serve_forever()


def _is_personal(folder: Path) -> bool:
    home, folder = Path.home().resolve(), folder.resolve()
    is_in_home = home in folder.parents[:2]  # OneDrive puts them one level down.
    return home.is_relative_to(folder) or (is_in_home and folder.name in _PERSONAL_FOLDERS)


def _script_game(script: Path, selection: Selection) -> Game:
    if not script.is_file():
        raise MissingFileError(Place(script), "the game does not exist", "Check the path.")
    return Game.of_script(script, selection)


def _map_game(options: player.Options, zoom: float | None, selection: Selection) -> Game:
    tried = player.Game(options)  # So that any error comes now, and not to the first player.
    warn(tried.problems)
    given = dataclasses.asdict(options.loading) | {"root": None, "picture": options.picture}
    paths = {name: absolute(value) for name, value in given.items() if isinstance(value, Path)}
    given |= {name: selection.name_of(path) for name, path in paths.items()}
    given |= {"map": selection.name_of(options.path), "zoom": zoom, "at": options.at}
    given |= {"movement": options.movement}
    script = _PLAYER.format({name: value for name, value in given.items() if value})
    return Game.of_map(options.path, tried.scene.world, paths.values(), selection, script)


@contextmanager
def _download_progress() -> Iterator[Progress]:
    """A line for each file, with a bar while a terminal is watching."""
    from rich import progress as rich
    from rich.console import Console

    console = Console(stderr=True, highlight=False)
    names: list[str] = []
    columns = rich.BarColumn(), rich.DownloadColumn(), rich.TransferSpeedColumn()
    bar = rich.Progress(*columns, console=console, transient=True, disable=not sys.stderr.isatty())
    task = bar.add_task("")

    def show(name: str, done: int, size: int | None) -> None:
        if not names:
            console.out(f"Downloading Pyodide {VERSION}, once, into {cache_folder()}")
            bar.start()
        if name not in names:
            names.append(name)
            console.out(f"  {name}")
            bar.reset(task)
        bar.update(task, completed=done, total=size)

    try:
        yield show
    finally:
        if names:
            bar.stop()


def _report(site: Site, selection: Selection, output: Path | None) -> None:
    sizes = {selection.name_of(path): path.stat().st_size for path in selection.files}
    say("Bundled, for anyone to read:")
    say(*(f"  {_size(size):>8}  {name}" for name, size in sorted(sizes.items())))
    reasons = defaultdict(list)
    for path, reason in sorted(selection.left_out.items()):
        reasons[reason].append(selection.name_of(path) + "/" * path.is_dir())
    if reasons:
        say("Left out:", *(f"  {why}: {_some(names)}" for why, names in sorted(reasons.items())))
    packages = (f"{each.name} {each.version}".strip() for each in site.packages)
    say(f"With Pyodide {VERSION}: {', '.join(packages)}")
    for warning in site.warnings:
        print(f"tilewright: warning: {printable(warning)}", file=sys.stderr, flush=True)
    wrote = f"Wrote {output}. " if output else ""
    say(f"{wrote}Players download {_size(site.download_size)}.")


def _some(names: list[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" * (len(names) > most))


def _size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"
