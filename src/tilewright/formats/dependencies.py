"""Every file that a map needs, whether or not it has been read yet."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import cast

from tilewright.errors import MapError, Place
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import absolute
from tilewright.formats.loading import LoadOptions, options_of, read_with, sources_for
from tilewright.formats.registry import MAP_SUFFIXES
from tilewright.formats.tiled.map_images import MapImage
from tilewright.model.data_layer import DataLayer
from tilewright.model.layers import ImageLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Properties
from tilewright.model.world import World
from tilewright.script.parser import ScriptError, split


def dependencies(sources: Iterable[TileMap | World]) -> set[Path]:
    """What was read for these maps, and what they refer to, through every room and door.

    Maps that are not in memory are loaded apart and let go. Their errors are stepped over.
    """
    search = _Search()
    for source in sources:
        search.add(source)
    search.follow()
    return search.files


class _Search:
    def __init__(self) -> None:
        self.files: set[Path] = set()
        self._whole: set[Path | None] = {None}  # Files of which every room has been seen.
        self._waiting: dict[Path, LoadOptions] = {}

    def add(self, source: TileMap | World, load_rooms: bool = False) -> None:
        world, info = World.of(source), source.source
        maps = []
        for room in world:
            # Loading a room of the caller's world would show, so its file is read again instead.
            if room.is_loaded or load_rooms or info.path is None:
                with suppress(MapError):
                    maps.append(room.tilemap)
        options = options_of(maps[0]) if maps else cast(LoadOptions, info.options)
        for tilemap in maps:
            self._add_map(tilemap)
        self._add_values([world.properties], world.path, options)
        for each in {id(each.source.files): each.source for each in (source, *maps)}.values():
            self.files |= each.files
            if each.path is not None:
                self._waiting.setdefault(each.path, options)
        if len(maps) >= len(info.rooms):
            self._whole.add(info.path)

    def follow(self) -> None:
        while self._waiting:
            path, options = self._waiting.popitem()
            self.files.add(path)
            if path not in self._whole:
                self._whole.add(path)
                with suppress(MapError):
                    self.add(read_with(path, options, Diagnostics(collect=True)), load_rooms=True)

    def _add_map(self, tilemap: TileMap) -> None:
        layers = [*tilemap.layers.walk(), *tilemap.backdrop.walk(), *tilemap.cell_layers]
        things = list(tilemap.objects)
        tiles = [tile for thing in things for tile in (thing.tile, thing.icon) if tile]
        tilesets = {*tilemap.tilesets, *(tile.tileset for tile in tiles)}
        # Doors on a shared tile lead from each map's own folder, so its values are seen again.
        infos = [info for tileset in tilesets for info in tileset.tiles.values()]
        infos += [
            i for each in layers if isinstance(each, DataLayer) for i in each.meanings.values()
        ]
        images = [each.image for each in layers if isinstance(each, ImageLayer)]
        images += [each.image for each in tilesets] + [info.image for info in infos]
        paths = [tilemap.path, *(image.path for image in images if image is not None)]
        paths += [thing.template for thing in things] + [each.path for each in tilesets]
        self.files.update(absolute(path) for path in set(paths) if path)
        for image in images:
            if isinstance(image, MapImage) and image.path:
                self._waiting.setdefault(image.path, options_of(tilemap))
        self.files.update(*(each.source.files for each in tilesets))
        said = [tilemap.properties, *(each.properties for each in layers)]
        said += [each.properties for each in things] + [each.properties for each in infos]
        said += [shape.properties for info in infos for shape in info.shapes]
        said += [each.properties for each in tilesets]
        self._add_values(said, tilemap.path, options_of(tilemap))

    def _add_values(self, said: list[Properties], home: Path | None, options: LoadOptions) -> None:
        files = sources_for(options).files
        for value in set(_leaves(said)):
            if isinstance(value, PurePath):
                self.files.add(path := absolute(value))
                if path.suffix.lower() in MAP_SUFFIXES:
                    self._waiting.setdefault(path, options)
            elif home is not None:
                for name in _map_names(value):
                    with suppress(MapError):
                        self._waiting.setdefault(files.locate(name, Place(home)), options)


def _leaves(values: object) -> Iterator[str | PurePath]:
    """The text and paths at any depth of lists and dictionaries, which may hold themselves."""
    stack, seen = [values], set()
    while stack:
        if isinstance(value := stack.pop(), str | PurePath):
            yield value
        elif isinstance(value, dict | list | tuple) and id(value) not in seen:
            seen.add(id(value))
            stack += value.values() if isinstance(value, dict) else value


def _map_names(text: str) -> set[str]:
    """A door names its map in a behaviour, or in another property that the behaviour reads."""
    names = [text]
    with suppress(ScriptError):
        names += (token.text for tokens in split(text) for token in tokens) if "." in text else ()
    return {name for name in names if name.lower().endswith(MAP_SUFFIXES)}
