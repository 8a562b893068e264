"""Compiling the behaviours that are written on tiles, numbers and objects."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tilewright.errors import MapError, Place, quoted
from tilewright.model import origins
from tilewright.model.cell_layer import CellLayer
from tilewright.model.keywords import HANDLERS, normalize
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.world import Room
from tilewright.script.names import Names
from tilewright.script.opcodes import REGISTERED, Builtins, builtin_opcodes
from tilewright.script.parser import Opcode, ScriptError, Statement, parse

Program = tuple[Statement, ...]


class Owner(NamedTuple):
    """What a behaviour is written on: a tile, a data value or an object, in a layer."""

    room: Room
    layer: Layer | None
    thing: TileInfo | MapObject | None
    tile: Tile | None

    def handlers(self) -> dict[str, str]:
        """Its behaviours by keyword, with those of its layer."""
        said = self.layer.content_traits.said if self.layer else {}
        said |= self.thing.traits.said if self.thing else {}
        return {keyword: said[keyword] for keyword in HANDLERS if said.get(keyword)}


class Compiler:
    """Turns the text of behaviours into statements, with a game's own `opcodes`."""

    def __init__(
        self,
        opcodes: Mapping[str, Callable[..., object]] | None = None,
        builtins: Builtins[Any] | None = None,
    ) -> None:
        own = {normalize(name): Opcode(name, run) for name, run in (opcodes or {}).items()}
        self._opcodes = builtin_opcodes(builtins) | REGISTERED | own

    def compile(self, owner: Owner, keyword: str) -> Program:
        names = Names(owner.room, owner.tile.tileset if owner.tile else None, owner.layer)
        variables = owner.thing.properties if owner.thing else {}
        opcodes = _declared(owner.room) | self._opcodes
        try:
            return parse(owner.handlers()[keyword], opcodes, variables, names.converters)
        except ScriptError as error:
            cause = f"{keyword}: {error.cause}"
            raise MapError(place_of(owner, keyword), cause, error.remedy) from None


def _declared(room: Room) -> dict[str, Opcode]:
    """A map lists a game's opcodes, so that tools without the game take them as events."""
    return {normalize(name): _emitting(name) for name in room.tilemap.traits.opcodes or ()}


@lru_cache(maxsize=256)
def _emitting(name: str) -> Opcode:
    def run(action: Any, /, *values: str, **options: str) -> None:
        action.report("emit", name, [*values, options])

    return Opcode(name, run)


def blamed_on(owner: Owner, keyword: str, error: MapError) -> MapError:
    """An error met in following a behaviour, put at the behaviour unless it is in another file."""
    if error.place.file not in (None, owner.room.tilemap.path):
        return error
    return type(error)(place_of(owner, keyword), f"{keyword}: {error.cause}", error.remedy)


def place_of(owner: Owner, keyword: str) -> Place:
    """The line where the keyword is written, and a cell or object that has it."""
    thing, layer, tile = owner.thing, owner.layer, owner.tile
    written = origins.place_of(thing, keyword) if thing else None
    if isinstance(thing, MapObject):
        return (written or thing.place).within(f"object {quoted(thing.name or thing.id)}")
    if not isinstance(layer, CellLayer):
        return owner.room.tilemap.place
    own = thing is not None and keyword in thing.traits.said
    place = written or (tile.tileset.place if tile and own else layer.place)
    if tile is not None:
        place = place.within(f"tile {tile.id} of {quoted(tile.tileset.name)}")
    values = [value for value in layer.values if value and layer.meaning_of(value)[0] is thing]
    for area, cells in layer._pieces():
        for y, x in np.argwhere(np.isin(cells, values))[:1].tolist():
            return place.within(f"layer {quoted(layer.name)}, cell {x + area.x, y + area.y}")
    return place
