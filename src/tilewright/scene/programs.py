"""Compiling the behaviours that are written on tiles, numbers and objects."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tilewright.errors import MapError, Place, quoted
from tilewright.model import origins, words
from tilewright.model.cell_layer import CellLayer
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.world import Room
from tilewright.motion.marks import HANDLERS, marks_of, marks_of_layer
from tilewright.motion.spots import meaning_of
from tilewright.scene.language import Mistake, Opcode, Statement, parse
from tilewright.scene.names import Names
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


class Compiler:
    def __init__(self, opcodes: Mapping[str, Any] | None = None) -> None:
        own = {words.plain(name): Opcode(name, run) for name, run in (opcodes or {}).items()}
        self._opcodes = REGISTERED | own

    def compile(self, owner: Owner, word: str) -> Program:
        names = Names(owner.room, owner.tile.tileset if owner.tile else None, owner.layer)
        variables = owner.thing.properties if owner.thing else {}
        opcodes = _declared(owner.room) | self._opcodes
        try:
            return parse(owner.handlers()[word], opcodes, variables, names.converters)
        except Mistake as mistake:
            cause = f"{word}: {mistake.cause}"
            raise MapError(place_of(owner, word), cause, mistake.remedy) from None


def _declared(room: Room) -> dict[str, Opcode]:
    """A map lists a game's opcodes, so that tools without the game take them as events."""
    listed = words.value_of("opcodes", room.tilemap.properties) or ""
    names = listed if isinstance(listed, list) else str(listed).replace(",", " ").split()
    return {words.plain(str(name)): _emitting(str(name)) for name in names}


@lru_cache(maxsize=256)
def _emitting(name: str) -> Opcode:
    def run(action: Action, /, *values: str, **options: str) -> None:
        action.report("emit", name, [*values, options])

    return Opcode(name, run)


def blamed_on(owner: Owner, word: str, error: MapError) -> MapError:
    """An error met in following a behaviour, put at the behaviour unless it is in another file."""
    if error.place.file not in (None, owner.room.tilemap.path):
        return error
    return type(error)(place_of(owner, word), f"{word}: {error.cause}", error.remedy)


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
