"""A game to publish: its script, its files, and what its maps need from elsewhere."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tilewright.errors import MapError, Place
from tilewright.formats.dependencies import dependencies
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import archive_holding
from tilewright.formats.loading import LoadOptions, load_tileset, read_with
from tilewright.formats.registry import MAP_SUFFIXES
from tilewright.model.tilemap import TileMap
from tilewright.model.world import World
from tilewright.web.game_id import id_from, lasting_id
from tilewright.web.imports import Program, read_program
from tilewright.web.selection import Selection

_TILESET_SUFFIXES = ".tsx", ".tsj"
_TEXT_SUFFIXES = {".py", ".tx", ".tj", ".tiled-project", ".json", ".ini", ".cfg", ".yaml", ".yml"}
_TEXT_SUFFIXES |= {*MAP_SUFFIXES, *_TILESET_SUFFIXES}


@dataclass
class Game:
    """A script, and the files that are published with it."""

    script: Path
    selection: Selection
    source: bytes | None = None
    """The script's text, if it is not a file."""
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of_script(cls, script: Path, selection: Selection) -> "Game":
        """The script, all of its folder that is fit to publish, and what the maps there need."""
        selection.add_folder(script)
        game = cls(script, selection)
        for path in selection.add_needed(_needed_by(selection.files), script):
            game.warnings.append(str(_refusal(selection, path)))
        game._warn_of_absolute_paths()
        return game

    @classmethod
    def of_map(
        cls,
        path: Path,
        map: TileMap | World,
        extras: Iterable[Path],
        selection: Selection,
        source: str,
    ) -> "Game":
        """A map and only what it needs, with the `source` of a script that plays it."""
        selection.files.add(path := archive_holding(path) or path)
        needed = {archive_holding(each) or each for each in dependencies([map])}
        if refused := selection.add_needed([*needed, *extras], path):
            raise _refusal(selection, refused[0])
        game = cls(path.with_name(f"{path.name}.py"), selection, source.encode())
        game._warn_of_absolute_paths()
        return game

    @cached_property
    def root(self) -> Path:
        """The nearest folder that holds every file. The browser has the same layout below it."""
        try:
            return Path(os.path.commonpath([self.selection.folder, *self.selection.files]))
        except ValueError:
            cause = "the game's files are on several drives"
            raise MapError(Place(self.script), cause, "Move them into its folder.") from None

    def id(self) -> str:
        """A bare map has no saves, and a preview's stay on this computer, so they write no file."""
        if self.source is not None:
            return id_from(self.script.name)
        if self.selection.output is None:
            return id_from(str(self.script))
        return lasting_id(self.script, self.selection.filters.use_git)

    def program(self) -> Program:
        return read_program(self.script, self.selection.files, self.root, self.source)

    def _warn_of_absolute_paths(self) -> None:
        selection = self.selection
        outside = [each for each in selection.files if not each.is_relative_to(selection.folder)]
        paths = [f"{selection.folder.as_posix()}/", *(each.as_posix() for each in outside)]
        home = f"{Path.home().as_posix()}/"
        paths += [home] if home.count("/") > 1 else []  # A service's home may be the root.
        for file in sorted(each for each in selection.files if each.suffix in _TEXT_SUFFIXES):
            with suppress(OSError):
                text = file.read_text("utf-8", "replace").replace("\\\\", "/").replace("\\", "/")
                if found := next((p for p in paths if f'"{p}' in text or f"'{p}" in text), None):
                    cause = f"{found} is an absolute path, which players can read and cannot open"
                    self.warnings.append(str(MapError(Place(file), cause, "Make it relative.")))


def _needed_by(files: Iterable[Path]) -> set[Path]:
    """What any maps and tilesets among the files refer to. Other files only fail to load."""
    needed: set[Path] = set()
    for path in sorted(files):
        if path in needed:
            continue
        with suppress(MapError):
            if path.suffix.lower() in MAP_SUFFIXES:
                needed |= dependencies([read_with(path, LoadOptions(), Diagnostics(collect=True))])
            elif path.suffix.lower() in _TILESET_SUFFIXES:
                needed |= load_tileset(path).source.files
    return needed


def _refusal(selection: Selection, path: Path) -> MapError:
    cause = f"a map needs this file, which is left out as it is {selection.left_out[path]}"
    return MapError(Place(path), cause, f"To publish it, add: --include {selection.name_of(path)}")
