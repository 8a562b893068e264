"""The rule that an export takes in no hidden picture from outside the map's folder.

A downloaded map may name any file on the disk. If nothing shows it, whoever exports the map and
publishes the result cannot know that the picture is in there.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from tilewright.draw.render import render
from tilewright.errors import LimitError, MapError, shortest_name
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import archive_holding
from tilewright.formats.registry import LDTK
from tilewright.model.cells import distinct
from tilewright.model.images import Image, Pixels
from tilewright.model.layers import ImageLayer, Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.world import World


def hidden_pictures(worlds: list[World], images: Iterable[Image]) -> list[Path]:
    """The files of those images that an export may not take in. The first world is the user's."""
    source = worlds[0].start.tilemap.source
    if source.path is None or source.options.get("root"):  # Nothing outside a root is ever read.
        return []
    maps = [room.tilemap for world in worlds for room in world if room.is_loaded]
    # A picture that the caller named, or added in code, is the caller's own choice.
    named = set[Path]().union(*{id(e.source.files): e.source.files for e in maps}.values())
    named.discard(source.options.get("sheet", Path()))
    home = _home_of(worlds[0])
    paths = {image.path for image in images if image.path and image.path in named}
    suspects = {path for path in paths if not _real(path).is_relative_to(home)}
    for tilemap in maps:
        suspects -= _shown_by(tilemap, suspects) if suspects else set()
    return sorted(suspects)


def refuse_hidden_pictures(
    worlds: list[World], taken: Iterable[Image], diagnostics: Diagnostics
) -> None:
    """Report each of the `taken` pictures that breaks the rule."""
    for path in map(_real, hidden_pictures(worlds, taken)):
        name, root = shortest_name(path), _common_folder(_home_of(worlds[0]), path)
        cause = f"the export would take in {name}, which is outside the map's folder and not shown"
        remedy = f"If that is meant, pass --root {root} (root= when loading in code)."
        diagnostics.add(MapError(worlds[0].start.tilemap.place, cause, remedy))


def pictures_of(tile: Tile) -> Iterator[Image]:
    """The images that a tile and its frames are cut from."""
    tileset = tile.tileset
    for frame in (tile.id, *(tile.animation.frames if tile.animation else ())):
        if (image := tileset.image or tileset.info(frame).image) is not None:
            yield image


def pictures_on(layer: Layer) -> set[Image]:
    """The images that a layer draws, if it is visible."""
    tiles: list[Tile | None] = []
    if isinstance(layer, ImageLayer):
        return {layer.image} if layer.image else set()
    if isinstance(layer, TileLayer):
        values = {*distinct(layer.cells), *layer.loose["cell"][layer.loose["opacity"] > 0].tolist()}
        tiles = [layer.tilemap.tilesets.tile(value) for value in values]
    elif isinstance(layer, ObjectLayer):
        bounds = layer.tilemap.picture_rect
        tiles = [each.tile for each in layer if _is_visible(each) and each.rect.overlap(bounds)]
    return {image for tile in set(tiles) if tile for image in pictures_of(tile)}


def _shown_by(tilemap: TileMap, suspects: set[Path]) -> set[Path]:
    """A picture shows if the map looks different without the layers that draw it."""
    shown, drawn_by = set(), defaultdict[Path, list[Layer]](list)
    for layer in (*tilemap.backdrop, *tilemap.layers):
        if layer.shown and layer.total_opacity > 0:
            for path in {image.path for image in pictures_on(layer)} & suspects:
                assert path is not None
                drawn_by[path].append(layer)
            # An editor shows the icons of objects, though `render` does not.
            things = filter(_is_visible, layer) if isinstance(layer, ObjectLayer) else ()
            shown |= {
                each.path for thing in things if thing.icon for each in pictures_of(thing.icon)
            }
    if not drawn_by:
        return suspects & shown
    try:
        whole = render(tilemap)
    except LimitError:  # Too large to draw whole, so its visible layers are taken at their word.
        return suspects & {*shown, *drawn_by}
    differs = {
        layers: not np.array_equal(whole, _without(tilemap, layers))
        for layers in set(map(tuple, drawn_by.values()))
    }
    return suspects & {*shown, *(path for path, each in drawn_by.items() if differs[tuple(each)])}


def _without(tilemap: TileMap, layers: tuple[Layer, ...]) -> Pixels:
    try:
        for layer in layers:
            layer.visible = False
        return render(tilemap)
    finally:
        for layer in layers:
            layer.visible = True


def _is_visible(thing: MapObject) -> bool:
    return thing.visible and thing.opacity > 0


def _home_of(world: World) -> Path:
    first = world.start.tilemap
    # An LDtk level's own file is in a folder below its project's.
    entry = first.path if first.source.format == LDTK.name else first.source.path
    assert entry is not None
    return _real(archive_holding(entry) or entry.parent)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _common_folder(home: Path, picture: Path) -> str:
    shared = next((each for each in (home, *home.parents) if picture.is_relative_to(each)), None)
    return "FOLDER" if shared is None else shortest_name(shared)
