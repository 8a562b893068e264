"""The table of map formats: how each is recognised, and its reader.

Tiled's reader is imported at once. The others wait for their first use, so a game starts sooner.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tilewright.formats import mage, packed
from tilewright.formats.load_context import LoadContext
from tilewright.formats.nodes import JsonNode, XmlNode
from tilewright.formats.tiled import maps
from tilewright.model.tilemap import TileMap
from tilewright.model.world import World

if TYPE_CHECKING:
    from tilewright.formats.sheets import SheetSpec

_LDTK_SUFFIXES = ".ldtk", ".ldtkl"


class MapFile:
    """A file to load. It is read and parsed at most once, however many formats look at it."""

    def __init__(self, path: Path, sheet: SheetSpec | None, sources: LoadContext) -> None:
        self.path, self._sheet, self.sources = path, sheet, sources

    @property
    def sheet(self) -> SheetSpec:
        """For the formats that name none themselves."""
        from tilewright.formats.sheets import SheetSpec

        return self._sheet or SheetSpec()

    @cached_property
    def data(self) -> bytes:
        return self.sources.files.read(self.path, "map")

    @cached_property
    def document(self) -> XmlNode | JsonNode:
        document = self.sources.parse(self.data, self.path)
        del self.data  # A large map needs the memory.
        return document


class Format(NamedTuple):
    """One kind of map file."""

    name: str
    suffixes: tuple[str, ...]
    read: Callable[[MapFile], TileMap | World]
    matches: Callable[[MapFile], bool] | None = None
    """A test of the contents. A format with none goes by its suffixes."""

    def recognises(self, file: MapFile) -> bool:
        return self.matches(file) if self.matches else file.path.suffix.lower() in self.suffixes


def _read_text(file: MapFile) -> World:
    from tilewright.formats.text.reader import read_text_map

    return read_text_map(file.path, file.sheet, file.sources.files, file.sources.diagnostics)


def _read_csv(file: MapFile) -> TileMap:
    from tilewright.formats.csv import read_csv

    return read_csv(file.path, file.sheet, file.sources.files, file.sources.diagnostics)


def _read_console(file: MapFile) -> TileMap | World:
    from tilewright.formats.console.reader import read_export

    return read_export(file.path, file.sources.files)


def _read_packed(file: MapFile) -> TileMap | World:
    from tilewright.formats.packed.reader import read_packed

    return read_packed(file.data, file.path, file.sources.files)


def _read_mage(file: MapFile) -> TileMap:
    from tilewright.formats.mage.reader import read_mage

    return read_mage(file.data, file.path, file.sheet, file.sources.files, file.sources.diagnostics)


def _binary(
    name: str, suffixes: tuple[str, ...], read: Callable[[MapFile], TileMap | World], magic: bytes
) -> Format:
    """One that is known by its first bytes, or by its suffix, so that damage is called that."""

    def matches(file: MapFile) -> bool:
        return file.data.startswith(magic) or file.path.suffix.lower() in suffixes

    return Format(name, suffixes, read, matches)


def _is_ldtk(file: MapFile) -> bool:
    """Whether it is a project, or one of its separate level files."""
    if not isinstance(root := file.document, JsonNode):
        return False
    is_named = root.file.suffix.lower() in _LDTK_SUFFIXES
    return is_named or root.has("jsonVersion") or root.has("layerInstances")


def _read_ldtk(file: MapFile) -> World:
    from tilewright.formats.ldtk.projects import read_project

    return read_project(file.document, file.sources)


def _is_tiled_world(file: MapFile) -> bool:
    if not isinstance(root := file.document, JsonNode):
        return False
    return root.file.suffix.lower() == ".world" or root.raw("type") == "world"


def _read_tiled_world(file: MapFile) -> World:
    from tilewright.formats.tiled.worlds import read_world

    return read_world(file.document, file.sources)


def _read_tiled(file: MapFile) -> TileMap:
    return maps.read_map(file.document, file.sources)


TEXT = Format("a text map", (".toml",), _read_text)
CSV = Format("CSV", (".csv", ".tsv"), _read_csv)
CONSOLE = Format("a console export", (".console",), _read_console)
PACKED = _binary("a packed map", (packed.SUFFIX,), _read_packed, packed.MAGIC)
MAGE = _binary("MAGE", (".map", ".mage"), _read_mage, mage.MAGIC)
LDTK = Format("LDtk", _LDTK_SUFFIXES, _read_ldtk, _is_ldtk)
TILED_WORLD = Format("a Tiled world", (".world",), _read_tiled_world, _is_tiled_world)
TMJ = Format(
    "TMJ", (".tmj", ".json"), _read_tiled, lambda file: isinstance(file.document, JsonNode)
)
TMX = Format("TMX", (".tmx",), _read_tiled, lambda file: True)

FORMATS = (TEXT, CSV, CONSOLE, PACKED, MAGE, LDTK, TILED_WORLD, TMJ, TMX)
"""In the order that they are tried."""

MAP_SUFFIXES = (*(suffix for each in FORMATS for suffix in each.suffixes), ".zip")


def format_of(file: MapFile) -> Format:
    return next(each for each in FORMATS if each.recognises(file))
