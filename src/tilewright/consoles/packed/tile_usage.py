"""The tiles that a world uses, each with its index, collider and behaviour."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from tilewright.consoles.colliders import Colliders
from tilewright.consoles.diagnostics import ExportDiagnostics, UseSite
from tilewright.consoles.hidden_pictures import pictures_of
from tilewright.consoles.packed.linked_maps import LinkedMaps
from tilewright.consoles.packed.statements import statements_of, tokens_in, value_of
from tilewright.errors import MapError
from tilewright.formats.packed.records import Behaviour
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import distinct
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.images import Image
from tilewright.model.keywords import HANDLERS, normalize
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.world import Room, World
from tilewright.script.compiler import Compiler, Owner
from tilewright.script.names import Clip, Fill, Names

_CHANGING_CELLS = {normalize(name) for name in ("set_tile", "remove", "animate")}


class TableRow(NamedTuple):
    """A row of the tables: what they say of a tile or a number, as it is on one layer."""

    collider: int
    behaviour: int
    inexact: bool


class Entry(NamedTuple):
    """What one index stands for. The tile is not turned."""

    tile: Tile
    tabled: TableRow


class TileUsage:
    """The tiles in use: those placed, and their frames, poses and behaviours' tiles."""

    def __init__(self, world: World, linked: LinkedMaps, diagnostics: ExportDiagnostics) -> None:
        self._linked, self._diagnostics, self._compiler = linked, diagnostics, Compiler()
        self.indexes: dict[Entry, int] = {}
        self.sites: list[UseSite] = []
        """By index: where it is first needed."""
        self.behaviours: dict[bytes, Behaviour] = {b"{}": {}}
        self.behaviour_sites: list[UseSite] = []
        self._behaviour_numbers = {b"{}": 0}
        self._first_index: dict[Tile, int] = {}
        self._colliders: dict[Layer, Colliders] = {}
        self._on_layer: dict[tuple[Layer, Tile], int] = {}
        self._followed: set[tuple[Layer, Tile]] = set()
        self._waiting: deque[tuple[Tile, Layer, UseSite]] = deque()
        for room in world:
            self._take_room(room)
        self._follow()

    def index_on(self, layer: Layer, tile: Tile, site: UseSite) -> int:
        """A tile's index on a layer, whose keywords may change its collider or behaviour."""
        tile = Tile(tile.tileset, tile.id)
        if (layer, tile) not in self._on_layer:
            entry = Entry(tile, self.tabled(layer, tile.tileset.info(tile.id), tile, site))
            if entry not in self.indexes:
                self.indexes[entry] = len(self.sites)
                self._first_index.setdefault(tile, len(self.sites))
                self.sites.append(site)
            self._on_layer[layer, tile] = self.indexes[entry]
            self._waiting.append((tile, layer, site))
        return self._on_layer[layer, tile]

    def index_of(self, tile: Tile, site: UseSite) -> int:
        """The index of a tile that is in no cell."""
        plain = Tile(tile.tileset, tile.id)
        if plain not in self._first_index:
            self.index_on(site.room.tilemap.layers, plain, site)
            self._follow()
        return self._first_index[plain]

    def scaffolding_pictures(self) -> set[Image]:
        """The images that are used only on layers that a scene never draws."""
        uses = [(layer, image) for layer, tile in self._followed for image in pictures_of(tile)]
        drawn = {image.path for layer, image in uses if not layer.is_scaffolding}
        return {image for _, image in uses if image.path not in drawn}

    def tabled(self, layer: Layer, info: TileInfo, tile: Tile | None, site: UseSite) -> TableRow:
        if layer not in self._colliders:
            self._colliders[layer] = Colliders(layer)
        collider = self._colliders[layer].of_quarters(info, tile)
        handlers = self._colliders[layer].traits(info).handlers
        texts = {
            event: self._linked.redirected(handlers.get(event, ""), info.properties, site)
            for event in HANDLERS
        }
        behaviour = {event: each for event, text in texts.items() if (each := statements_of(text))}
        if (key := msgspec.json.encode(behaviour)) not in self.behaviours:
            self._behaviour_numbers[key], self.behaviours[key] = len(self.behaviours), behaviour
            self.behaviour_sites.append(site)
        return TableRow(collider.word, self._behaviour_numbers[key], bool(collider.lacks))

    def _take_room(self, room: Room) -> None:
        tilemap = room.tilemap
        for layer in (*tilemap.cell_layers, *tilemap.backdrop.of(CellLayer)):
            self._take_cells(room, layer)
        for things in (*tilemap.layers.of(ObjectLayer), *tilemap.backdrop.of(ObjectLayer)):
            for thing in things:
                site = UseSite(room, thing=thing)
                self._waiting += ((each, things, site) for each in (thing.tile, thing.icon) if each)
                self._take_named(Owner(room, things, thing, thing.tile), things, site)
        # A game may play these itself.
        for name in tilemap.traits.animations or ():
            with suppress(ValueError):
                frames = _tiles_in(Names(room, None).clip(name))
                self._waiting += ((frame, tilemap.layers, UseSite(room)) for frame in frames)

    def _take_cells(self, room: Room, layer: CellLayer) -> None:
        loose = layer.loose["cell"].tolist() if isinstance(layer, TileLayer) else []
        for value in sorted(
            {*distinct(layer.cells), *loose, *getattr(layer, "meanings", ())} - {0}
        ):
            (info, tile), site = layer.meaning_of(value), UseSite(room, layer, value)
            if tile is not None:
                self.index_on(layer, tile, site)
            elif not isinstance(layer, TileLayer):
                self._take_named(Owner(room, layer, info, None), layer, site)

    def _follow(self) -> None:
        while self._waiting:
            tile, layer, site = self._waiting.popleft()
            if (layer, tile := Tile(tile.tileset, tile.id)) in self._followed:
                continue
            self._followed.add((layer, tile))
            if tile not in self._first_index:
                self.index_on(layer, tile, site)
            self._waiting += ((other, layer, site) for other in _companions(tile))
            if not isinstance(layer, ObjectLayer):
                owner = Owner(site.room, layer, tile.tileset.info(tile.id), tile)
                self._take_named(owner, layer, site)

    def _take_named(self, owner: Owner, layer: Layer, site: UseSite) -> None:
        """The tiles that a behaviour may put down."""
        for event, text in owner.handlers().items():
            self._check(owner, event, site)
            try:
                named = [v for each in self._compiler.compile(owner, event) for v in each.values]
            except MapError:  # It may use the game's own opcodes, which may take tiles.
                named = list(_all_that_is_named(owner, text))
            named += _namesakes(owner, [each for each in named if isinstance(each, Clip)])
            # An object with no picture changes the cells under it.
            home = owner.room.tilemap.layers if isinstance(owner.thing, MapObject) else layer
            self._waiting += ((tile, home, site) for each in named for tile in _tiles_in(each))

    def _check(self, owner: Owner, event: str, site: UseSite) -> None:
        inherited = owner.thing is None or event not in owner.thing.traits.said
        for opcode, *parameters in tokens_in(owner.handlers()[event]):
            if inherited and any(w.key == "map" and value_of(w, {}) is None for w in parameters):
                cause = "a layer's warp takes its file from a property, so it cannot be redirected"
                self._diagnostics.refuse(
                    [site], cause, "Put the behaviour on the tile or the object."
                )
            layers = owner.room.tilemap.cell_layers
            if normalize(opcode.text) == "paint":
                cause = "`paint` needs autotiling rules, which a packed file does not hold"
                self._diagnostics.refuse([site], cause, "Load the original.")
            elif normalize(opcode.text) in _CHANGING_CELLS and any(map(DerivedTiles.of, layers)):
                cause = f"`{opcode.text}` changes cells of a map whose tiles follow its numbers"
                remedy = "A packed file holds only the tiles as they now are. Load the original."
                self._diagnostics.refuse([site], cause, remedy)


def _companions(tile: Tile) -> Iterator[Tile]:
    """Its frames, and its other poses."""
    tileset = tile.tileset
    yield from (Tile(tileset, frame) for frame in (tile.animation.frames if tile.animation else ()))
    if tile.traits.pose:
        for tile_id, info in list(tileset.tiles.items()):
            if info.traits.pose and info.class_name == tile.class_name:
                yield Tile(tileset, tile_id)


def _tiles_in(value: object) -> list[Tile]:
    if isinstance(value, Clip):
        return [frame for frame in value.frames if frame is not None]
    tile = value.tile if isinstance(value, Fill) else value
    return [tile] if isinstance(tile, Tile) else []


def _namesakes(owner: Owner, clips: list[Clip]) -> Iterator[Tile]:
    """An animation may be named after the tile that has it, which need not be one of its frames."""
    for clip in clips:
        tilesets = {frame.tileset for frame in clip.frames if frame}
        for tileset in (each for each in owner.room.tilemap.tilesets if each in tilesets):
            tiles = (Tile(tileset, tile_id) for tile_id in tileset.animations)
            yield from (tile for tile in tiles if Clip.of_tile(tile)[1:] == clip[1:])


def _all_that_is_named(owner: Owner, text: str) -> Iterator[object]:
    names = Names(owner.room, owner.tile.tileset if owner.tile else None, owner.layer)
    for _, *parameters in tokens_in(text):
        for token in parameters:
            for find in names.tile, names.clip:
                with suppress(ValueError):
                    yield find(value_of(token, owner.thing.properties if owner.thing else {}))
