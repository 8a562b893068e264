"""The other problems of a Tiled map that stopped loading at its first."""

from bisect import bisect_right
from collections.abc import Iterator

from tilewright.checks import images
from tilewright.errors import LimitError, MapError
from tilewright.formats.nodes import Node
from tilewright.formats.sources import Sources
from tilewright.formats.tiled.layers import LayerReader
from tilewright.formats.tiled.reading import Reading
from tilewright.formats.tiled.tilesets import add_tilesets
from tilewright.model.cells import ID_MASK
from tilewright.model.grids import SquareGrid
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.tilesets import Tilesets
from tilewright.model.world import World

_STALE = "no tileset has tile id"


class _Forgiving(Tilesets):
    """Takes an id that no tileset has for an empty cell, and remembers it."""

    def __init__(self) -> None:
        super().__init__()
        self.unknown: set[int] = set()

    def tile(self, cell: int) -> Tile | None:
        try:
            return super().tile(cell)
        except LookupError:
            self.unknown.add(cell & ID_MASK)
        except MapError:  # The image is unreadable, so only the declared size can tell.
            owner = self._sets[bisect_right(self._firsts, cell & ID_MASK) - 1]
            if owner.declared_count or (owner.image and owner.image.declared_size):
                self.unknown.add(cell & ID_MASK)
        return None


def salvage(first: MapError, sources: Sources) -> list[MapError]:
    """`first` with whatever else can be found in its file."""
    path, found = first.place.file, []
    if path is None or isinstance(first, LimitError):
        return [first]
    try:
        root = sources.document(path, "map")
        if root.has("orientation"):
            found = list(_problems(root, Reading(path, sources)))
    except MapError:
        return [first]
    return found if any(error.cause in first.cause for error in found) else [first, *found]


def _problems(root: Node, reading: Reading) -> Iterator[MapError]:
    size = root.integer("width", low=0), root.integer("height", low=0)
    tilemap = TileMap(
        *size, SquareGrid(1, 1), infinite=root.flag("infinite"), limits=reading.limits
    )
    tilemap.tilesets = tilesets = _Forgiving()
    readable = {0: True}  # By first id. The ids of a tileset that cannot be read are not stale.
    for node in root.children("tileset", "tilesets"):
        readable[first_id := node.integer("firstgid")] = True
        try:
            add_tilesets([node], tilesets, reading)
        except MapError as error:
            readable[first_id] = False
            yield error
    try:
        LayerReader(tilemap, reading).read(root)
    except MapError as error:
        yield error
    stale = {n for n in tilesets.unknown if readable[max(f for f in readable if f <= n)]}
    remedy = "Erase or repaint it, or restore the tile to its tileset."
    for layer in tilemap.layers.of(TileLayer):
        for map_id in sorted(stale.intersection(value & ID_MASK for value in layer.values)):
            yield from images.at_first_cell(layer, map_id, f"{_STALE} {map_id}", remedy)
    for thing in _objects(root) if stale else ():
        if (map_id := thing.integer("gid", 0, -(2**31), 2**32 - 1) & ID_MASK) in stale:
            place = thing.place.within(f"object {thing.text('id')}")
            yield MapError(place, f"{_STALE} {map_id}", remedy)
    yield from images.unreadable_images(World.of(tilemap))
    yield from images.stale_tiles(World.of(tilemap))


def _objects(parent: Node) -> Iterator[Node]:
    for layer in parent.children("group", "layers"):
        yield from _objects(layer)
    yield from parent.children("objectgroup/object", "objects")
