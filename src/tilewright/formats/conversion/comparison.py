"""The one account of what a map means: everything in which a saved copy may differ from it.

`save` loads what it is about to write and compares the two here, so no writer lists its own
omissions, and none can forget one. A Tiled file must have the map's very structure. A format of one
layer may say the same thing another way, such as a layer's keywords on each of its tiles.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

import numpy as np

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.conversion.flat import (
    Correspondence,
    cells_in,
    is_blank,
    keywords_of,
    place_in_sheet,
    shapes_of,
    stacks_of,
)
from tilewright.formats.conversion.references import (
    Argument,
    Call,
    Doors,
    Owner,
    calls_in,
    edits_cells,
    may_refer,
    scripts_in,
)
from tilewright.formats.files import absolute
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import distinct
from tilewright.model.conventions import is_actor, movement_of
from tilewright.model.data_layer import DataLayer
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.figures import Figure
from tilewright.model.images import Image
from tilewright.model.keywords import HANDLERS, LayerTraits, Traits, normalize
from tilewright.model.layers import Group, ImageLayer, Layer
from tilewright.model.objects import EntityRef, MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tile_rules import TileRules
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, TileInfo, Tileset
from tilewright.model.values import Color, ObjectRef, Properties, Rect
from tilewright.model.world import Room, World
from tilewright.script.names import Clip, Fill

_Found = TypeVar("_Found")

Losses = dict[str, Place]
"""What differs, in words, and where that is in the source."""

_STYLE: dict[str, Callable[[Layer], object]] = {
    "visible": lambda layer: layer.shown,
    "editor_only": lambda layer: layer.is_scaffolding,
    "opacity": lambda layer: layer.total_opacity,
    "tint": lambda layer: layer.total_tint,
    "blend": lambda layer: layer.blend,
    "offset": lambda layer: layer.total_offset,
    "parallax": lambda layer: layer.total_parallax,
    "parallax_scaling": lambda layer: isinstance(layer, TileLayer) and layer.parallax_scaling,
    "above": lambda layer: layer.above,
    "y_sort": lambda layer: layer.y_sort,
    "fixed": lambda layer: layer.fixed,
    "plane": lambda layer: bool(layer.traits.plane),
    "bridge": lambda layer: bool(layer.traits.bridge),
}
_OBJECT_FIELDS = ("class_name", "opacity", "text", "icon_fit")
_EXACT_OBJECT_FIELDS = ("name", "iid", "shape", "x", "y", "size", "rotation", "points", "visible")
_all_fields = attrgetter(*_OBJECT_FIELDS, *_EXACT_OBJECT_FIELDS)
_TILE_GEOMETRY = ("offset", "fill_mode", "isometric_grid")
# What a text map's reader notes of each glyph's picture.
_PICTURE_PROPERTIES = ("glyph", "bitmap", "attribute")
# What a text map states that its source left to be worked out.
_STATED_FOR_TEXT = ("movement", "unchecked", "animations")


def differences(
    source: World, copy: World, written: Mapping[Room, Correspondence] | None = None
) -> Losses:
    """What `copy` has lost. `written` is given for a format of one layer."""
    found = _WorldComparison(source, copy, written).found
    return {
        " ".join(filter(None, [what, quoted([*names], 200) if names else "", owner])): place
        for (what, owner), (names, place) in found.items()
    }


class _WorldComparison:
    """A world beside its copy: their rooms, layout and properties."""

    def __init__(
        self, source: World, copy: World, written: Mapping[Room, Correspondence] | None
    ) -> None:
        self.source, self.copy, self.is_flat = source, copy, written is not None
        self.found: dict[tuple[str, str], tuple[dict[str, None], Place]] = {}
        """By what is lost and whose it is: the names of any properties, and the place."""
        self.doors = Doors(source), Doors(copy)
        self.seen_tilesets: set[tuple[Tileset, Tileset, Path | None]] = set()
        self.rooms = {source.start: copy.start}
        if len(source) > 1:
            self.rooms = {room: copy[room.name] for room in source if room.name in copy.rooms}
        self.objects: dict[MapObject, MapObject] = {}
        rooms = [
            _RoomComparison(self, room, twin, written[room] if written else None)
            for room, twin in self.rooms.items()
        ]
        self._layout()
        said, kept = source.properties, copy.properties
        if len(source) == 1:  # Its one map may speak for it, and is compared by itself.
            said = {k: v for k, v in said.items() if k not in source.start.tilemap.properties}
            kept = {**copy.start.tilemap.properties, **kept}
        if names := rooms[0].unlike(said, {k: v for k, v in kept.items() if k in said}):
            self.lose("the world's properties", names=names)
        for room in rooms:
            room.run()

    def lose(
        self, what: str, place: Place | None = None, owner: str = "", names: Iterable[str] = ()
    ) -> None:
        known, _ = self.found.setdefault((what, owner), ({}, place or Place(self.source.path)))
        known.update(dict.fromkeys(names))

    def _layout(self) -> None:
        source, copy = self.source, self.copy
        for room in source:
            if (twin := self.rooms.get(room)) is None:
                self.lose(f"room {quoted(room.name)}")
                continue
            links, kept = ({link[:2] for link in each.links} for each in (room, twin))
            if links != kept and (len(source) > 1 or not source.adjoining):
                self.lose(f"the exits of room {quoted(room.name)}")
        if len(source) > 1:
            moved = any(room.position != twin.position for room, twin in self.rooms.items())
            if source.adjoining != copy.adjoining or (source.adjoining and moved):
                self.lose("the positions of the rooms")
            if self.rooms.get(source.start) is not copy.start:
                self.lose("which room is the first")


class _RoomComparison:
    """A room beside its copy, or twin: all that they hold, and all that that refers to."""

    def __init__(
        self, whole: _WorldComparison, room: Room, twin: Room, written: Correspondence | None
    ) -> None:
        self._whole, self._room, self._twin, self._written = whole, room, twin, written
        self._map, self._copy = room.tilemap, twin.tilemap
        self._is_flat = written is not None
        self._shift = written.area.topleft if written else (0, 0)
        self._names = Counter(thing.name for thing in self._map.objects)
        self._layers = self._pair_layers()
        whole.objects |= self._pair_objects()
        # Tiles refer to tiles without end, so each pair waits its turn and is compared once.
        self._waiting: deque[Callable[[], None]] = deque()
        self._seen: set[object] = set()

    def run(self) -> None:
        self._compare_maps()
        groups: dict[Layer, list[CellLayer]] = {}
        for layer, twin in self._layers.items():
            if isinstance(layer, CellLayer) and twin is not None:
                groups.setdefault(twin, []).append(layer)
        for layer in _all_layers(self._map):
            if layer not in self._layers:
                self._note_absence(layer)
        for layer in _all_layers(self._map):
            twin = self._layers.get(layer)
            if isinstance(layer, CellLayer) and isinstance(twin, CellLayer):
                self._compare_layers(layer, twin, is_main=groups[twin][0] is layer)
                if groups[twin][0] is layer:
                    self._compare_cells(groups[twin], twin)
            elif twin is not None:
                self._compare_layers(layer, twin)
        for layer in self._map.layers.of(TileLayer):
            if layer.colors:  # No format has a place for them.
                self._lose_of(layer, "the cell colours")
        for thing in self._map.objects:
            self._compare_objects(thing)
        if self._is_flat:
            self._compare_draw_order()
        else:
            self._compare_tilesets()
        while self._waiting:
            self._waiting.popleft()()

    def _lose(self, what: str, place: Place, owner: str = "", names: Iterable[str] = ()) -> None:
        in_room = f" in room {quoted(self._room.name)}" * (len(self._whole.source) > 1)
        self._whole.lose(what, place, (owner + in_room).strip(), names)

    def _lose_of(self, thing: Layer | MapObject, what: str, names: Iterable[str] = ()) -> None:
        self._lose(what, thing.place, f"of {self._title(thing)}", names)

    def _title(self, thing: Layer | MapObject) -> str:
        is_shared = isinstance(thing, MapObject) and thing.name and self._names[thing.name] > 1
        return f"{_title(thing)} (id {thing.id})" if is_shared else _title(thing)

    def _pair_layers(self) -> dict[Layer, Layer | None]:
        if self._written is None:
            pairs = zip(_all_layers(self._map), _all_layers(self._copy), strict=False)
            return {one: other for one, other in pairs if one.kind == other.kind}
        named = {layer.name: layer for layer in self._copy.cell_layers}
        return {
            layer: named[name] if name else None
            for layer, name in self._written.layers.items()
            if name is None or name in named
        }

    def _pair_objects(self) -> dict[MapObject, MapObject]:
        if self._written is None:
            pairs: dict[MapObject, MapObject] = {}
            for layer, twin in self._layers.items():
                if isinstance(layer, ObjectLayer) and isinstance(twin, ObjectLayer):
                    pairs.update(zip(layer, twin, strict=False))
            return pairs
        # One that no writer put there may have come from the rules file again.
        names = self._written.objects or {thing: thing.name for thing in self._map.objects}
        named = {thing.name: thing for thing in self._copy.objects}
        return {thing: named[name] for thing, name in names.items() if name in named}

    # Maps and layers

    def _compare_maps(self) -> None:
        one, other, lose = self._map, self._copy, partial(self._lose, place=self._map.place)
        grids = [(g.orientation, g.tile_width, g.tile_height) for g in (one.grid, other.grid)]
        if grids[0][0] != grids[1][0] or (one.grid != other.grid and not self._is_flat):
            lose(f"the {one.grid.orientation} grid")
        elif grids[0] != grids[1]:
            lose("the size of the cells")
        elif one.rect.size != other.rect.size:
            lose("the size of the map in pixels")
        if one.area.topleft != other.area.topleft:
            lose(f"the position of the cells, from {one.area.topleft}")
        if one.endless:
            lose(f"the endless map beyond the cells {tuple(one.area)}")
        if one.background != other.background:
            lose("the background colour")
        if one.class_name != other.class_name:
            lose("the map's class")
        for name in () if self._is_flat else ("infinite", "parallax_origin", "clip_to_bounds"):
            if not self._same(getattr(one, name), getattr(other, name)):
                lose(f"the map's `{name}`")
        shared = self._whole.source.properties
        if names := self.unlike(one.properties, other.properties, [*_STATED_FOR_TEXT, *shared]):
            lose("the map's properties", names=names)
        movement = movement_of(one, self._whole.source)
        if movement != movement_of(other, self._whole.copy) and "movement" not in names:
            lose(f"the {movement} movement")

    def _note_absence(self, layer: Layer) -> None:
        """A layer with no counterpart is a loss if it holds anything."""
        if isinstance(layer, ObjectLayer) and self._is_flat:
            self._compare_object_layer(layer)
        elif self._is_flat and not (layer.count or isinstance(layer, ImageLayer)):
            self._compare_own_words(layer, Group())
        else:
            self._lose(_title(layer), layer.place)

    def _compare_layers(self, layer: Layer, twin: Layer, is_main: bool = True) -> None:
        if self._is_flat:
            fields = [*_STYLE] if is_main and isinstance(layer, TileLayer) else ["offset"]
            self._compare_style(layer, twin, fields)
        else:
            self._compare_style(layer, twin, _STYLE)
            for name in ("name", "draw_order", "repeat_x", "repeat_y"):
                if getattr(layer, name, None) != getattr(twin, name, None):
                    self._lose_of(layer, f"`{name}`")
            if getattr(layer, "grid", None) != getattr(twin, "grid", None):
                self._lose_of(layer, "`own_grid`")
        self._compare_own_words(layer, twin)
        if isinstance(layer, ImageLayer) and isinstance(twin, ImageLayer):
            if not _same_image(layer.image, twin.image):
                self._lose_of(layer, "the image")
        elif isinstance(layer, TileLayer) and isinstance(twin, TileLayer):
            self._compare_loose_tiles(layer, twin)
        if isinstance(layer, CellLayer) and self._is_followed(layer, twin):
            self._lose(f"the tiles that follow changes to {_title(layer)}", layer.place)

    def _compare_style(self, layer: Layer, twin: Layer, fields: Iterable[str]) -> None:
        for name in fields:
            if not self._same(_STYLE[name](layer), _STYLE[name](twin)):
                self._lose_of(layer, f"`{name}`")

    def _compare_own_words(self, layer: Layer, twin: Layer) -> None:
        """In a format of one layer, its keywords count through their effect on what it holds."""
        said = layer.properties
        is_keyword = bool(LayerTraits.read({}, layer.class_name).said)
        if self._is_flat:
            said = {k: v for k, v in said.items() if not LayerTraits.read({k: v}).said}
        if names := self.unlike(said, twin.properties, twin.properties):
            self._lose_of(layer, "the properties", names)
        if layer.class_name not in ("", twin.class_name) and not (self._is_flat and is_keyword):
            self._lose_of(layer, "the class")

    def _compare_object_layer(self, layer: ObjectLayer) -> None:
        twins = [(each, self._whole.objects.get(each)) for each in layer]
        drawn = [twin.layer for each, twin in twins if twin and twin.layer and each.tile]
        for twin in drawn[:1]:  # Offsets are part of each object's position.
            self._compare_style(layer, twin, [n for n in _STYLE if n not in ("offset", "visible")])
        self._compare_own_words(layer, Group())

    def _is_followed(self, layer: CellLayer, twin: Layer) -> bool:
        """Whether behaviours change cells from which only the source works out other tiles."""
        if TileRules.of(layer) is not None and TileRules.of(twin) is None:
            return edits_cells(self._room)
        derived = DerivedTiles.of(layer)
        if derived is None or not isinstance(twin, CellLayer) or DerivedTiles.of(twin):
            return False
        lifts = derived.lifted is not None and derived.lifted.count and not self._is_flat
        if not (derived.looks.get(layer) if isinstance(layer, DataLayer) else lifts):
            return False
        return edits_cells(self._room)

    # Cells and tiles

    def _compare_cells(self, layers: list[CellLayer], twin: CellLayer) -> None:
        """`layers` were all written to `twin`. The first gives the picture."""
        main, written = layers[0], self._written
        if written is None and (main._chunks or twin._chunks):  # Their box may be far too large.
            areas = [area for each in (main, twin) for area, _ in each._pieces()]
            areas.append(Rect(0, 0, 1, 1))
            grids = [
                np.concatenate([each.read(a).ravel() for a in areas])[None] for each in (main, twin)
            ]
        elif written is None:
            area = main.area if main.area == twin.area else Rect.around([main.area, twin.area])
            grids = [cells_in(main, area), cells_in(twin, area)]
        else:
            there = written.area.moved(-written.area.x, -written.area.y)
            grids = [*(cells_in(each, written.area) for each in layers), cells_in(twin, there)]
            for layer, cells in zip(layers, grids, strict=False):
                if np.count_nonzero(cells) != np.count_nonzero(layer.cells):
                    self._lose_of(layer, "the cells outside the map")
        if len(grids) == 2 and np.array_equal(grids[0], grids[1]):
            stacks = [[value, value] for value in sorted(distinct(grids[0]))]
        else:
            stacks = stacks_of(grids)[0]
        if isinstance(main, DataLayer) and (lost := {a for a, *_, b in stacks if a != b}):
            self._lose_of(main, f"the values {quoted(sorted(lost))}")
        for *values, value in self._worth_comparing(layers, twin, stacks):
            parts = [Owner.of_cell(self._room, *pair) for pair in zip(layers, values, strict=True)]
            if isinstance(main, TileLayer) or values[0] == value:
                self._compare_contents(parts, Owner.of_cell(self._twin, twin, value))
        for layer, cells in zip(layers[1:], grids[1:], strict=False):
            owners = [Owner.of_cell(self._room, layer, n) for n in distinct(cells) - {0}]
            # Without its pictures or numbers, only its words tell one kind of cell from another.
            kinds = {
                repr((o.thing and o.thing.class_name, o.properties, keywords_of(o))): o.thing
                for o in owners
            }
            if len(kinds) < len(owners) or repr(("", {}, {})) in kinds:
                self._lose_of(layer, "the hidden tiles or numbers")

    def _worth_comparing(
        self, layers: list[CellLayer], twin: CellLayer, stacks: list[list[int]]
    ) -> Iterator[list[int]]:
        """Tiles that are only pictures differ in nothing else, so one speaks for its tileset.

        A painting that is cut into tiles has tens of thousands of them.
        """
        if len(layers) > 1 or not isinstance(twin, TileLayer) or isinstance(layers[0], DataLayer):
            yield from stacks
            return
        seen = set()
        for stack in stacks:
            tile, copied = self._map.tilesets.tile(stack[0]), self._copy.tilesets.tile(stack[1])
            if tile and copied and _is_plain(tile) and _is_plain(copied):
                kind = tile.tileset, copied.tileset, _flips(tile) == _flips(copied)
                if kind in seen and _same_picture(tile, copied):
                    continue
                seen.update([kind] if _same_picture(tile, copied) else [])
            yield stack

    def _compare_loose_tiles(self, layer: TileLayer, twin: TileLayer) -> None:
        one, other = (t[np.lexsort((t["x"], t["y"]))] for t in (layer.loose, twin.loose))
        if not all(np.array_equal(one[name], other[name]) for name in ("x", "y", "opacity")):
            self._lose_of(layer, "the stacked or off-grid tiles")
            return
        for value, copied in set(zip(one["cell"].tolist(), other["cell"].tolist(), strict=True)):
            parts = [Owner.of_cell(self._room, layer, value)]
            self._compare_contents(parts, Owner.of_cell(self._twin, twin, copied))

    def _compare_contents(self, parts: Sequence[Owner], twin: Owner) -> None:
        """What one cell has in several layers, the drawn one first, against its copy."""
        main = parts[0]
        if main.tile and twin.tile and _flips(main.tile) != _flips(twin.tile):
            where = main.layer or main.tile.tileset
            self._lose(f"the flips of tiles in {_title(where)}", where.place)
        self._compare_pictures(main, twin)
        expected: Properties = {}
        for part in parts:
            expected |= keywords_of(part)
        found = keywords_of(twin)
        for part in [each for each in parts if isinstance(each.thing, TileInfo)]:
            self._compare_tile_words(part, twin, part is main)
            said, own = keywords_of(part), keywords_of(part._replace(layer=None))
            wrong = self._unlike_keywords(part, twin, said, found, found.keys() - expected.keys())
            if part.layer and (names := [n for n in wrong if said.get(n) != own.get(n)]):
                self._lose_of(part.layer, "the keywords", names)
            for name in (name for name in wrong if said.get(name) == own.get(name)):
                kind = "behaviours" if name in HANDLERS else "properties"
                self._lose_of_tile(f"the tile {kind}", part, [name])

    def _compare_tile_words(self, part: Owner, twin: Owner, is_main: bool) -> None:
        assert part.thing is not None
        said, name = part.properties, part.thing.class_name
        if self._is_flat:
            said = {k: v for k, v in said.items() if not Traits.read({k: v}).said}
            said = {k: v for k, v in said.items() if k not in _PICTURE_PROPERTIES}
        if names := self.unlike(said, twin.properties, twin.properties):
            self._lose_of_tile("the tile properties", part, names)
        if name not in ("", twin.thing and twin.thing.class_name) and (
            is_main or not Traits.read({}, name).said
        ):
            self._lose_of_tile("the tile classes", part)
        if not self._same_shapes(shapes_of(part), shapes_of(twin)):
            self._lose_of_tile("the collision shapes", part)

    def _lose_of_tile(self, what: str, part: Owner, names: Iterable[str] = ()) -> None:
        if part.tile is not None:
            tileset = part.tile.tileset
            self._whole.lose(what, tileset.place, f"of {_title(tileset)}", names)
        elif part.layer is not None:
            self._lose(f"what the values of {_title(part.layer)} mean", part.layer.place)

    def _compare_pictures(self, owner: Owner, twin: Owner) -> None:
        tile, copied = owner.tile, twin.tile
        if tile is None:
            if copied and not is_blank(copied) and owner.layer:
                self._lose(f"the empty cells of {_title(owner.layer)}", owner.layer.place)
            return
        if not _same_picture(tile, copied):
            self._lose_of_tile("the pictures", owner)
            return
        if copied is None:
            return
        if not _same_animation(tile, copied):
            self._lose_of_tile("the animations", owner)
        one, other = tile.tileset, copied.tileset
        moved = any(getattr(one, name) != getattr(other, name) for name in _TILE_GEOMETRY)
        sizes = _drawn_size(tile, self._map), _drawn_size(copied, self._copy)
        if (moved or sizes[0] != sizes[1]) and not is_blank(tile):
            self._lose_of_tile("the size or offset of the tiles", owner)
        if self._is_flat and (names := self.unlike(one.properties, other.properties)):
            self._lose_of_tile("the properties", owner, names)

    def _compare_tilesets(self) -> None:
        for one, other in zip(self._map.tilesets, self._copy.tilesets, strict=False):
            home = self._map.path and self._map.path.parent  # Its doors start from there.
            if (one, other, home) in self._whole.seen_tilesets:
                continue
            self._whole.seen_tilesets.add((one, other, home))
            if names := self.unlike(one.properties, other.properties):
                self._whole.lose(f"the properties {quoted(names)} of {_title(one)}", one.place)
            same_flips = not one.wang_sets or {*one.transformations} == {*other.transformations}
            if not (same_flips and self._same(one.wang_sets, other.wang_sets)):
                self._whole.lose(f"the terrain sets of {_title(one)}", one.place)
            if one.animations != other.animations:
                self._whole.lose(f"the animations of {_title(one)}", one.place)
            for tile_id, info in list(one.tiles.items()):
                said = other.tiles.get(tile_id) or TileInfo()
                part = Owner(self._room, None, info, Tile(one, tile_id))
                twin = Owner(self._twin, None, said, Tile(other, tile_id))
                self._compare_tile_words(part, twin, is_main=True)

    def _later(
        self, tile: Tile | None, copied: Tile | None, layers: Sequence[Layer | None]
    ) -> bool:
        """Compare two tiles that something names. False if only one is a tile at all."""
        if tile and copied and (key := (tile, copied, *layers)) not in self._seen:
            self._seen.add(key)
            owner = Owner.of_tile(self._room, layers[0], tile)
            twin = Owner.of_tile(self._twin, layers[1], copied)
            self._waiting.append(partial(self._compare_contents, [owner], twin))
        if tile is None and copied is not None:  # A text map's empty frame is a bare glyph.
            return is_blank(copied) and not copied.traits.is_marked
        return (tile is None) == (copied is None)

    # Objects

    def _compare_objects(self, thing: MapObject) -> None:
        twin = self._whole.objects.get(thing)
        if twin is None:
            self._lose(self._title(thing), thing.place)
            return
        if not self._is_flat and self._is_verbatim(thing, twin):
            return
        fields = [*_OBJECT_FIELDS, *(() if self._is_flat else _EXACT_OBJECT_FIELDS)]
        wrong = [name for name in fields if not self._same_field(thing, twin, name)]
        wrong += [
            n for n in ("tile", "icon") if not self._same(getattr(thing, n), getattr(twin, n))
        ]
        if self._is_flat:
            left, top = self._map.rect.topleft if any(self._shift) else (0, 0)
            outline = sorted((x - left, y - top) for x, y in thing.outline)
            wrong += ["shape"] * (outline != sorted(twin.outline))
            # LDtk names each entity after its class, which is kept.
            wrong += ["name"] * (thing.name not in ("", thing.class_name, twin.name))
            matters = _can_be_seen(thing) or not thing.visible
            wrong += ["visible"] * (matters and _is_shown(thing) != _is_shown(twin))
        for name in wrong:
            self._lose_of(thing, f"`{name}`")
        owner, other = Owner.of_object(self._room, thing), Owner.of_object(self._twin, twin)
        said = thing.properties
        if self._is_flat:
            said = {k: v for k, v in said.items() if not Traits.read({k: v}).handlers}
            said = {k: v for k, v in said.items() if k not in _PICTURE_PROPERTIES}
        added = [k for k, v in twin.properties.items() if Traits.read({k: v}).said]
        added += _PICTURE_PROPERTIES
        names = self.unlike(said, twin.properties, added)
        if names:
            self._lose_of(thing, "the properties", names)
        expected, found = keywords_of(owner), keywords_of(other)
        for name in self._unlike_keywords(owner, other, expected, found, found.keys() - expected):
            if name not in Traits.read({k: said.get(k) for k in names}).said:
                kind = "behaviour" if name in HANDLERS else "keyword"
                self._lose_of(thing, f"the {kind} {quoted(name)}")

    def _is_verbatim(self, thing: MapObject, twin: MapObject) -> bool:
        """Whether the two are alike and refer to nothing, as most are. Nothing need be followed."""
        return (
            not (thing.tile or thing.icon or twin.tile or twin.icon)
            and all(type(value) in (str, int, float, bool) for value in thing.properties.values())
            and thing.properties == twin.properties
            and _all_fields(thing) == _all_fields(twin)
            and not any(map(may_refer, thing.traits.handlers.values()))
            and thing.layer in self._verbatim_layers
        )

    @cached_property
    def _verbatim_layers(self) -> set[Layer]:
        """Those that give their objects what their copies do, with no reference in it."""
        return {
            layer
            for layer, twin in self._layers.items()
            if twin is not None
            and layer.content_traits == twin.content_traits
            and not any(map(may_refer, layer.content_traits.handlers.values()))
        }

    def _same_field(self, thing: MapObject, twin: MapObject, name: str) -> bool:
        try:
            return self._same(getattr(thing, name), getattr(twin, name))
        except MapError:  # Its size is that of an image that is missing.
            return True

    def _same_shapes(self, shapes: list[Figure], others: list[Figure]) -> bool:
        return len(shapes) == len(others) and all(
            (one.shape, one.outline, one.class_name) == (two.shape, two.outline, two.class_name)
            and not self.unlike(one.properties, two.properties)
            for one, two in zip(shapes, others, strict=True)
        )

    def _compare_draw_order(self) -> None:
        """Tile objects must stay over the cells, and over those that they were drawn over."""
        pairs = self._whole.objects
        drawn = [each for each in _in_draw_order(self._map) if each in pairs and pairs[each].tile]
        ranks = {each: rank for rank, each in enumerate(_in_draw_order(self._copy))}
        order = np.array([ranks.get(pairs[each], 0) for each in drawn])
        boxes = np.array([each.rect.edges for each in drawn]).reshape(-1, 4)
        layers = list(self._map.layers)
        cells = [each for each in self._layers if each in layers and isinstance(each, TileLayer)]
        for index, thing in enumerate(drawn):
            overtaken = boxes[:index][order[:index] > order[index]]
            meets = (overtaken[:, :2] < boxes[index, 2:]) & (overtaken[:, 2:] > boxes[index, :2])
            under = thing.layer and cells and layers.index(thing.layer) < layers.index(cells[0])
            if thing.layer and (under or meets.all(axis=1).any()):
                self._lose(f"the draw order of {_title(thing.layer)}", thing.layer.place)

    # Properties and behaviours

    def unlike(
        self,
        said: Properties,
        found: Properties,
        may_add: Iterable[str] = (),
    ) -> list[str]:
        """The names of the properties that differ. A flat format `may_add` some."""
        if not (said or found):
            return []
        scripts, wrong = scripts_in(said), []
        for name, value in said.items():
            copied = found.get(name)
            if name in scripts and isinstance(copied, str):
                same = value == copied or self._same_doors(value, copied, said, found)
            elif self._is_flat and normalize(str(name)) == "animations":
                same = self._same_animations(value) or self._same(value, copied)
            elif self._is_flat and normalize(str(name)) == "patrol":
                same = self._same_route(value, copied)
            else:
                same = (name in found or self._is_flat) and self._same(value, copied)
            wrong += [] if same else [name]
        allowed = set(may_add)
        if not self._is_flat:  # Only a door's behaviour moves there, from a layer to what it holds.
            allowed &= {*scripts_in(found), *_PICTURE_PROPERTIES}
        return wrong + [name for name in found if name not in said and name not in allowed]

    def _unlike_keywords(
        self, owner: Owner, twin: Owner, said: Properties, found: Properties, added: Iterable[str]
    ) -> list[str]:
        wrong = [
            word
            for word, value in said.items()
            if word not in found
            or not (
                self._same_script(value, found[word], owner, twin)
                if word in HANDLERS
                else value == found[word]
            )
        ]
        return wrong + sorted(added)

    def _same(self, value: object, copied: object) -> bool:
        """Whether two values say the same. A format of one layer spells some types as text."""
        value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        if isinstance(value, EntityRef | ObjectRef):
            return self._same_object(value, copied)
        if isinstance(value, Tile):
            if isinstance(copied, str) and self._is_flat:
                copied = _attempt(Owner(self._twin, None).names.tile, copied)
            return isinstance(copied, Tile) and self._later(value, copied, (None, None))
        if isinstance(value, Color) and isinstance(copied, str):
            return self._is_flat and Color.parse(copied) == value
        if isinstance(value, Path):
            home = self._copy.path
            copied = home.parent / copied if home and isinstance(copied, str) else copied
            return isinstance(copied, Path) and absolute(copied) == absolute(value)
        if isinstance(value, dict):
            kinds = [getattr(each, "class_name", "") for each in (value, copied)]
            return (
                isinstance(copied, dict) and kinds[0] == kinds[1] and not self.unlike(value, copied)
            )
        if isinstance(value, list | tuple):
            alike = isinstance(copied, list | tuple) and len(value) == len(copied)
            return (
                alike and isinstance(copied, list | tuple) and all(map(self._same, value, copied))
            )
        if isinstance(value, str) and isinstance(copied, str) and value != copied:
            here, there = self._whole.doors  # It may be the file of a door, from a new folder.
            goal = here.find(self._room, value) if value and copied else None
            return goal is not None and self._same_room(goal, there.find(self._twin, copied))
        return bool(value == copied or (value != value and copied != copied))

    def _same_room(self, goal: object, other: object) -> bool:
        return (self._whole.rooms.get(goal) if isinstance(goal, Room) else goal) == other

    def _same_object(self, reference: EntityRef | ObjectRef, copied: object) -> bool:
        if not self._is_flat:
            return isinstance(copied, type(reference)) and reference == copied
        room: Room | None = self._room
        if isinstance(reference, EntityRef):
            room = self._whole.source.rooms.get(reference.level)
        if room is None:
            return False
        thing = _attempt(room.tilemap.object, reference) if reference else None
        twin = thing and self._whole.objects.get(thing)
        return copied is None if thing is None else twin is not None and twin.name == copied

    def _same_route(self, patrol: object, copied: object) -> bool:
        """A pair is a point in pixels, but a list of two names a cell."""
        if isinstance(patrol, str) and (line := _attempt(self._map.object, patrol)):
            return self._same_object(ObjectRef(line.id), copied)
        if isinstance(patrol, EntityRef) or not isinstance(patrol, list | tuple):
            return self._same(patrol, copied)
        points = patrol if isinstance(patrol, list) else [patrol]
        if not (isinstance(copied, list) and any(isinstance(each, tuple) for each in points)):
            return self._same(patrol, copied)
        return _attempt(lambda: [self._copy.grid.center(*cell) for cell in copied]) == points

    def _same_animations(self, table: object) -> bool:
        """The map's named animations, whose frames may be numbered or named differently."""
        ours, theirs = Owner(self._room, None).names, Owner(self._twin, None).names
        layers = [*next(iter(self._layers.items()))]
        return isinstance(table, dict) and all(
            self._same_clip(_attempt(ours.clip, name), _attempt(theirs.clip, name), layers)
            for name in table
        )

    def _same_clip(self, one: Clip | None, other: Clip | None, layers: list[Layer | None]) -> bool:
        if one is None or other is None:
            return False
        if one.name not in ("", other.name):  # An event reports it.
            self._whole.lose(f"the name of animation {quoted(one.name)}")
        timed = [*map(round, one.durations)] == [*map(round, other.durations)]
        frames = zip(one.frames, other.frames, strict=False)
        return timed and all(self._later(tile, copied, layers) for tile, copied in frames)

    def _same_doors(self, script: str, copied: str, said: Properties, found: Properties) -> bool:
        """Whether a behaviour's text has changed only so as to lead to the same rooms."""
        owner = Owner(self._room, None, TileInfo("", said))
        return self._same_script(
            script, copied, owner, Owner(self._twin, None, TileInfo("", found))
        )

    def _same_script(self, script: str, copied: str, owner: Owner, twin: Owner) -> bool:
        if script == copied and not may_refer(script):
            return True
        calls, others = calls_in(script, owner.properties), calls_in(copied, twin.properties)
        if not calls or len(calls) != len(others):
            return script == copied
        return all(self._same_call(*pair, owner, twin) for pair in zip(calls, others, strict=True))

    def _same_call(self, call: Call, other: Call, owner: Owner, twin: Owner) -> bool:
        here, there = self._whole.doors
        goal, reached = here.destination(call, self._room), there.destination(other, self._twin)
        if call.opcode != "warp" and not isinstance(goal, Room):
            goal = reached = None  # Only a door can reach another file.
        lost = goal is None and reached is None  # Then the two must be wrong in the same way.
        ours, theirs = (
            [each for each in one.arguments if lost or each.kind not in ("file", "room")]
            for one in (call, other)
        )
        if call.opcode != other.opcode or len(ours) != len(theirs):
            return False
        if not self._same_room(goal, reached):
            return False
        layers = [_layer_edited(call, owner), _layer_edited(other, twin)]
        if self._is_flat and layers[0] is None and call.edits_cells(owner):
            layers = [*next(iter(self._layers.items()))]
        for one, two in zip(ours, theirs, strict=True):
            meant = _meaning(call, one, owner, here)
            found = _meaning(other, two._replace(kind=one.kind), twin, there)
            if one.key != two.key or not self._same_meaning(meant, found, call, layers):
                return False
            if meant is None and not self._same(one.value, two.value):
                return False
        return True

    def _same_meaning(
        self, meant: object, found: object, call: Call, layers: list[Layer | None]
    ) -> bool:
        if isinstance(meant, Fill) and isinstance(found, Fill):
            if isinstance(layers[0], DataLayer):
                return isinstance(layers[1], DataLayer) and meant.number == found.number
            return self._later(meant.tile, found.tile, layers)
        if isinstance(meant, Clip) and isinstance(found, Clip):
            return self._same_clip(meant, found, layers)
        if isinstance(meant, MapObject):
            return found is not None and self._whole.objects.get(meant) is found
        if isinstance(meant, Layer):
            return found is not None and self._layers.get(meant) is found
        if isinstance(meant, tuple) and isinstance(found, tuple) and self._is_flat:
            goal = self._whole.doors[0].destination(call, self._room)
            left, top = goal.tilemap.area.topleft if isinstance(goal, Room) else (0, 0)
            return (meant[0] - left, meant[1] - top) == found
        return meant == found


def _meaning(call: Call, argument: Argument, owner: Owner, doors: Doors) -> object:
    """What an argument refers to; `None` if it is a plain value, or names nothing."""
    match argument.kind:
        case "tile" if str(argument.value).casefold() != "restore":
            return _attempt(owner.names.fill, argument.value)
        case "animation":
            return _attempt(owner.names.clip, argument.value)
        case "layer":
            return _attempt(owner.names.layer, argument.value)
        case "place":
            return _attempt(doors.place, call, argument, owner.room)
    return None


def _layer_edited(call: Call, owner: Owner) -> Layer | None:
    """The layer whose cell a statement changes, where the statement settles that."""
    if not call.edits_cells(owner):
        return None
    if named := call.argument("layer"):
        return _attempt(owner.names.layer, named.value)
    return owner.layer if isinstance(owner.layer, CellLayer) else None


def _attempt(find: Callable[..., _Found], *arguments: object) -> _Found | None:
    """What a name stands for, or `None`."""
    try:
        return find(*arguments)
    except (LookupError, TypeError, ValueError):
        return None


def _all_layers(tilemap: TileMap) -> list[Layer]:
    data = [each for each in tilemap.cell_layers if isinstance(each.parent, TileLayer)]
    return [*tilemap.backdrop.walk(), *tilemap.layers.walk(), *data]


def _title(thing: Layer | Tileset | MapObject) -> str:
    if isinstance(thing, MapObject):
        return f"object {quoted(thing.name or thing.id)}"
    if isinstance(thing, Layer) and isinstance(thing.parent, TileLayer):
        return f"data layer {quoted(thing.name)}"
    return f"{'layer' if isinstance(thing, Layer) else 'tileset'} {quoted(thing.name)}"


def _is_plain(tile: Tile) -> bool:
    return tile.id not in tile.tileset.tiles and tile.animation is None


def _flips(tile: Tile) -> tuple[bool, ...]:
    return tile.flip_x, tile.flip_y, tile.flip_diagonal, tile.rotate_120


def _drawn_size(tile: Tile, tilemap: TileMap) -> tuple[int, int] | None:
    if tile.tileset.render_size == "grid":
        return tilemap.grid.tile_width, tilemap.grid.tile_height
    try:
        return tile.tileset.nominal_size(tile.id)
    except MapError:
        return None


def _same_picture(tile: Tile, copied: Tile | None) -> bool:
    """Two tiles from one place in one file are alike without opening it."""
    if copied is None:
        return is_blank(tile)
    try:
        one, other = place_in_sheet(tile), place_in_sheet(copied)
        # An LDtk sheet is padded to a whole last column, so it may number the file differently.
        alike = one and other and type(one[0].image) is type(other[0].image)
        if one and other and alike and (one[0].key, one[1]) == (other[0].key, other[1]):
            return True
        pixels = tile.pixels
    except MapError:
        return tile.id == copied.id  # Its image is missing, and only its number can be kept.
    try:
        return np.array_equal(pixels, copied.pixels) or (is_blank(tile) and is_blank(copied))
    except MapError:
        return False


def _same_animation(tile: Tile, copied: Tile) -> bool:
    one, other = tile.animation, copied.animation
    if one is None or other is None:
        return one is other
    times = [[ticks * 1000 / each.hz for ticks in each.durations] for each in (one, other)]
    frames = zip(one.frames, other.frames, strict=False)
    return times[0] == times[1] and all(
        _same_picture(Tile(tile.tileset, a), Tile(copied.tileset, b)) for a, b in frames
    )


def _same_image(image: Image | None, copied: Image | None) -> bool:
    if image is None or copied is None:
        return image is copied
    if image.path and (image.path, image.color_key) == (copied.path, copied.color_key):
        return True
    try:
        return np.array_equal(image.pixels, copied.pixels)
    except MapError:
        return True  # The writer has named the file that it could not read.


def _can_be_seen(thing: MapObject) -> bool:
    """Whether being hidden changes anything: it has a picture or a light, or is an actor."""
    return bool(thing.tile or thing.icon or is_actor(thing) or thing.traits.light)


def _is_shown(thing: MapObject) -> bool:
    return thing.visible and thing.layer is not None and thing.layer.shown


def _in_draw_order(tilemap: TileMap) -> list[MapObject]:
    drawn: list[MapObject] = []
    for layer in tilemap.layers.of(ObjectLayer):
        things = [thing for thing in layer if thing.tile]
        drawn += sorted(things, key=lambda e: e.y) if layer.draw_order == "topdown" else things
    return drawn
