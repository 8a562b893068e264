"""Finding the behaviours of a room, and checking and compiling them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from tilewright.errors import MapError, Place, quoted
from tilewright.model import origins, words
from tilewright.model.cell_layer import CellLayer
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.world import Room, World
from tilewright.motion.marks import HANDLERS, marks_of, marks_of_layer
from tilewright.motion.spots import meaning_of
from tilewright.scene.events import Event
from tilewright.scene.language import Mistake, Opcode, Statement, parse
from tilewright.scene.names import Clip, Fill, Names, Where
from tilewright.scene.opcodes import REGISTERED, Action

Program = tuple[Statement, ...]


class Owner(NamedTuple):
    """What a behaviour is written on: a tile, a data value or an object, in a layer."""

    room: Room
    layer: Layer | None
    thing: TileInfo | MapObject | None
    tile: Tile | None

    def handlers(self) -> dict[str, str]:
        marks = marks_of_layer(self.layer) if self.layer else {}
        marks |= marks_of(self.thing.properties) if self.thing else {}
        return {word: marks[word] for word in HANDLERS if marks.get(word)}


def owners_in(room: Room) -> Iterator[Owner]:
    """Whatever may have a behaviour, each tile once."""
    tilemap, seen = room.tilemap, set()
    for layer in tilemap.cell_layers:
        whole_layer = bool(Owner(room, layer, None, None).handlers())
        for value in sorted(layer.values - {0}):
            info, tile = meaning_of(layer, value)
            if whole_layer or (info and info.properties and info not in seen):
                seen.add(info)
                yield Owner(room, layer, info, tile)
    for thing in tilemap.objects:
        yield Owner(room, thing.layer, thing, thing.tile)


class Compiler:
    def __init__(self, opcodes: Mapping[str, Any] | None = None) -> None:
        own = {words.plain(name): Opcode(name, run) for name, run in (opcodes or {}).items()}
        self._opcodes = REGISTERED | own

    def problems_in(self, room: Room, world: World, places_too: bool = False) -> Iterator[MapError]:
        """With `places_too`, other rooms are loaded to see that they have the places named."""
        for owner in owners_in(room):
            for word, text in owner.handlers().items():
                try:
                    self.compile(owner, word, text, world, places_too)
                except MapError as error:
                    yield error

    def compile(
        self, owner: Owner, word: str, text: str, world: World, places_too: bool = False
    ) -> Program:
        names = Names(owner.room, owner.tile.tileset if owner.tile else None, owner.layer)
        converters = {
            Where: Where.parse,
            Tile: names.tile,
            Fill: names.fill,
            Clip: names.clip,
            CellLayer: names.layer,
        }
        variables = owner.thing.properties if owner.thing else {}
        try:
            program = parse(text, self._declared(owner.room) | self._opcodes, variables, converters)
            for statement in program:
                _check_places(statement, owner.room, world, places_too)
        except Mistake as mistake:
            raise MapError(
                place_of(owner, word), f"{word}: {mistake.cause}", mistake.remedy
            ) from None
        return program

    def _declared(self, room: Room) -> dict[str, Opcode]:
        """A map lists a game's opcodes, so that tools without the game take them as events."""
        listed = words.value_of("opcodes", room.tilemap.properties) or ""
        names = (
            map(str, listed) if isinstance(listed, list) else str(listed).replace(",", " ").split()
        )
        return {words.plain(name): _emitting(name) for name in names}


def _emitting(name: str) -> Opcode:
    def run(action: Action, /, *values: str, **options: str) -> None:
        action.scene.report(Event("emit", name, action.actor, action.spot, [*values, options]))

    return Opcode(name, run)


def _check_places(statement: Statement, room: Room, world: World, places_too: bool) -> None:
    options = statement.options if statement.name == "warp" else {}
    if options.get("map"):
        return
    for where in (*statement.arguments, *statement.options.values()):
        if not isinstance(where, Where):
            continue
        name = options.get("room") or where.room_name or room.name
        if name not in world.rooms:
            remedy = f"Choose one of {quoted(list(world.rooms), 200)}; load_world gives every room."
            raise Mistake(f"{statement.name}: there is no room {quoted(name)}", remedy)
        try:
            if places_too or world[name] is room or world[name].is_loaded:
                where.within(world[name])
        except ValueError as error:
            cause = f"{statement.name}: the place is {quoted(where.what)}, {error}"
            raise Mistake(cause, "Name an object, or a cell as X,Y.") from None


def place_of(owner: Owner, word: str) -> Place:
    """The line where the word is written, and a cell or object that has it."""
    thing, layer, tile = owner.thing, owner.layer, owner.tile
    written = origins.place_of(thing, word) if thing else None
    if isinstance(thing, MapObject):
        return (written or thing.place).within(f"object {quoted(thing.name or thing.id)}")
    if not isinstance(layer, CellLayer):
        return owner.room.tilemap.place
    own = thing is not None and words.value_of(word, thing.properties) is not None
    place = written or (tile.tileset.place if tile and own else layer.place)
    if tile is not None:
        place = place.within(f"tile {tile.id} of {quoted(tile.tileset.name)}")
    values = [value for value in layer.values if value and meaning_of(layer, value)[0] is thing]
    for y, x in np.argwhere(np.isin(layer.cells, values))[:1].tolist():
        place = place.within(
            f"layer {quoted(layer.name)}, cell {x + layer.origin[0], y + layer.origin[1]}"
        )
    return place
