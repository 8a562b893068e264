"""Finding the faults in a room's behaviours before any of them runs."""

from collections.abc import Iterator
from functools import cache
from typing import Protocol

from tilewright.errors import NOWHERE, MapError, UnknownNameError, quoted
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.world import Room
from tilewright.script.compiler import Compiler, Owner, blamed_on
from tilewright.script.names import Fill, LocationRef
from tilewright.script.parser import Statement


class Destinations(Protocol):
    """Finds the rooms and files that a `warp` names."""

    def destination(self, origin: Room, name: str | None, file: str | None) -> Room: ...
    def check_file(self, reference: str, origin: Room) -> None: ...


class Linter:
    """Finds faulty behaviours. Unless `thorough`, it loads no room or file to check a place."""

    def __init__(self, compiler: Compiler, worlds: Destinations, thorough: bool = False) -> None:
        self._compiler, self._worlds, self._thorough = compiler, worlds, thorough

    def problems_in(self, room: Room) -> Iterator[MapError]:
        owners = list(_owners_in(room))
        seen = {owner.thing for owner in owners}
        of_layer = cache(lambda layer: Owner(room, layer, None, None).handlers())
        for owner in owners:  # The list grows by the tiles that behaviours put down.
            has_any = of_layer(owner.layer) or owner._replace(layer=None).handlers()
            for keyword in owner.handlers() if has_any else ():
                try:
                    program = self._compiler.compile(owner, keyword)
                except MapError as error:
                    yield error
                    continue
                for statement in program:
                    try:
                        self._check_places(statement, room)
                    except MapError as error:
                        yield blamed_on(owner, keyword, error)
                    for made in _owners_made_by(statement, owner):
                        if made.thing not in seen:
                            seen.add(made.thing)
                            owners.append(made)

    def _check_places(self, statement: Statement, origin: Room) -> None:
        options = statement.options if statement.name == "warp" else {}
        name, file = options.get("room"), options.get("map")
        if file:
            self._worlds.check_file(file, origin)
            if not self._thorough:
                return
        room = self._worlds.destination(origin, name, file)
        for where in statement.values:
            if isinstance(where, LocationRef):
                self._check_place(where, self._worlds.destination(room, where.room_name, None))

    def _check_place(self, where: LocationRef, room: Room) -> None:
        try:
            if self._thorough or room.is_loaded:
                where.within(room)
        except ValueError as error:
            cause = f"the place is {quoted(where.what)}, {error}"
            raise UnknownNameError(NOWHERE, cause, "Name an object, or a cell as X,Y.") from None


def _owners_in(room: Room) -> Iterator[Owner]:
    """Whatever may have a behaviour. Tiles that have only their layer's count as one."""
    tilemap = room.tilemap
    for layer in tilemap.cell_layers:
        loose = layer.loose["cell"].tolist() if isinstance(layer, TileLayer) else ()
        owners: dict[object, tuple[TileInfo | None, Tile | None]] = {}
        values = {*layer.values, *loose} - {0}
        if isinstance(layer, TileLayer):  # One blank tile stands for all.
            described = tilemap.tilesets.described(values)
            values = described | ({min(values - described, default=0)} - {0})
        for value in sorted(values):
            info, tile = layer.meaning_of(value)
            owners.setdefault(info if info and info.properties else None, (info, tile))
        yield from (Owner(room, layer, info, tile) for info, tile in owners.values())
    for thing in tilemap.objects:
        yield Owner(room, thing.layer, thing, thing.tile)


def _owners_made_by(statement: Statement, owner: Owner) -> Iterator[Owner]:
    """An object keeps its own behaviours whatever its tile, so only cells count."""
    for value in statement.values if isinstance(owner.layer, TileLayer) else ():
        if isinstance(value, Fill) and (tile := value.tile):
            yield Owner(owner.room, owner.layer, tile.tileset.info(tile.id), tile)
