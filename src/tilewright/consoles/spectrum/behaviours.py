"""Behaviours, compiled to Z80 source that calls the player's routines."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from tilewright.consoles.diagnostics import UseSite
from tilewright.consoles.spectrum.game import RoomData, RoomObject, SpectrumGame
from tilewright.errors import NOWHERE, MapError, quoted
from tilewright.formats.spectrum import COLUMNS
from tilewright.formats.world_loader import WorldLoader
from tilewright.model.conventions import start_of
from tilewright.model.keywords import HANDLERS
from tilewright.model.objects import MapObject
from tilewright.model.values import Cell
from tilewright.scene import targets
from tilewright.script.compiler import Compiler, Owner
from tilewright.script.names import Fill, LocationRef
from tilewright.script.parser import Statement

Lines = list[str]  # In them, `@` stands for the behaviour's own label.

_COUNTERS = range(-(2**15), 2**15)
# The condition after `compare` if a test holds. For some, the two sides change places first.
_TESTS = {"==": "z", "=": "z", "!=": "nz", "<": "c", ">=": "nc", ">": "c", "<=": "nc"}
_SWAPPED = ">", "<="
_OPPOSITE = {"z": "nz", "nz": "z", "c": "nc", "nc": "c"}


class _UnableError(Exception):
    """A behaviour that the player cannot run. The message says which part."""


class _Context(NamedTuple):
    room_data: RoomData
    thing: RoomObject | None
    site: UseSite
    event: str
    skip: str
    """The label that a failed test goes to."""


def cell_word(cell: Cell) -> str:
    return f"${cell[1]:02X}{cell[0]:02X}"


def thing_label(room_data: RoomData, thing: RoomObject) -> str:
    return f"thing_{room_data.number}_{thing.cell[0]}_{thing.cell[1]}"


class BehaviourCompiler:
    """A compiler of a game's behaviours to Z80 routines.

    Compiling may add glyphs to the game, and marks the rooms that can change.
    """

    def __init__(self, game: SpectrumGame) -> None:
        self._game, self._compiler, self._worlds = game, Compiler(), WorldLoader(game.world)
        self.counters: dict[Hashable, str] = {}
        self.routines: dict[tuple[str, ...], str] = {}
        """The label of each."""
        self._opcodes: dict[str, Callable[..., Lines]] = {
            "set_tile": self._set_tile,
            "remove": self._remove,
            "warp": self._warp,
            "set": self._set,
            "clear": lambda context, flag: self._set(context, flag, 0),
            "toggle": lambda _, flag: self._changed(flag, "call toggle"),
            "add": self._add,
            "if": self._if,
            "unless": partial(self._if, holds=False),
            "once": self._once,
        }
        self.of_things = {
            thing: [self._label(lines) for lines in self._of_thing(room_data, thing)]
            for room_data in game.rooms_data.values()
            for thing in room_data.things.values()
        }
        """For each event, a label or 0; as is `of_glyphs`."""
        self.of_glyphs = {
            number: [self._by_room(each) for each in zip(*rooms, strict=True)]
            for number, rooms in self._of_grounds().items()
        }

    def _of_thing(self, room_data: RoomData, thing: RoomObject) -> list[Lines]:
        owner = Owner(room_data.room, thing.source.layer, thing.source, thing.source.tile)
        return self._compile(owner, room_data, thing, UseSite(room_data.room, thing=thing.source))

    def _of_grounds(self) -> dict[int, list[list[tuple[RoomData, Lines]]]]:
        """Each glyph in each room that can have it, since names of places are the room's own."""
        compiled, done, rooms_data = defaultdict(list), set(), self._game.rooms_data.values()
        while waiting := [(s, n) for s in rooms_data for n in s.sites if (s, n) not in done]:
            done.update(waiting)
            grounds = list(self._game.numbers)
            for room_data, number in waiting:
                if (tile := grounds[number].tile) is not None:
                    owner = Owner(room_data.room, room_data.layer, tile.tileset.info(tile.id), tile)
                    events = self._compile(owner, room_data, None, room_data.sites[number])
                    compiled[number].append([(room_data, lines) for lines in events])
        return compiled

    def _by_room(self, versions: tuple[tuple[RoomData, Lines], ...]) -> str:
        usual, lines = versions[0][1], []
        for room_data, other in versions:
            if other != usual:
                lines += [f"ld de,room_{room_data.number}", "call is_in_room"]
                lines += [f"jp z,{self._label(other)}" if other else "ret z"]
        return self._label(lines + (usual or ["ret"]) if lines else usual)

    def _label(self, lines: Lines) -> str:
        name = f"behaviour_{len(self.routines)}"
        return self.routines.setdefault(tuple(lines), name) if lines else "0"

    def _compile(
        self, owner: Owner, room_data: RoomData, thing: RoomObject | None, site: UseSite
    ) -> list[Lines]:
        compiled: dict[str, Lines] = {}
        for event in owner.handlers():
            try:
                program = self._compiler.compile(owner, event)
                compiled[event] = self._translate(
                    program, _Context(room_data, thing, site, event, "")
                )
            except MapError as error:
                self._game.diagnostics.refuse([site], error.cause, error.remedy)
            except _UnableError as error:
                cause = f"{event}: the Spectrum player cannot do {error}"
                remedy = f"It can do {', '.join(self._opcodes)} and else."
                self._game.diagnostics.refuse([site], cause, remedy)
        return [compiled.get(event, []) for event in HANDLERS]

    def _translate(self, program: tuple[Statement, ...], context: _Context) -> Lines:
        lines: Lines = []
        part = 0
        for name, _, arguments, options in program:
            if name == "else":
                lines, part = [*lines, "ret", f"@_else_{part}:"], part + 1
            elif name not in self._opcodes:
                raise _UnableError(f"`{name}`")
            else:
                within = context._replace(skip=f"@_else_{part}")
                lines += self._opcodes[name](within, *arguments, **options)
        return [*lines, f"@_else_{part}:", "ret"]

    def _set_tile(
        self, context: _Context, fill: Fill, at: LocationRef | None = None, layer: object = None
    ) -> Lines:
        room_data, site = context.room_data, context.site
        if at is None and context.thing is None:
            room_data.changes = True
            return [f"ld a,{self._game.number_in(room_data, fill.tile, site)}", "call set_own_cell"]
        room_data, place = self._place(context, at)
        if isinstance(place, MapObject) and (place.tile or place.icon) and layer is None:
            if fill.tile is None:
                return self._remove(context, at)
            thing = self._thing(room_data, place)
            address = f"{thing_label(room_data, thing)}+THING_GLYPH"
            return _poke(address, self._game.picture_number(fill.tile, site), thing.cell)
        cells = (
            targets.cells_under(place, room_data.room) if isinstance(place, MapObject) else [place]
        )
        room_data.changes, number = True, self._game.number_in(room_data, fill.tile, site)
        addresses = (f"cells_{room_data.number}+{y * COLUMNS + x}" for x, y in cells)
        pokes = (_poke(each, number, cell) for each, cell in zip(addresses, cells, strict=True))
        return [line for poke in pokes for line in poke]

    def _remove(
        self, context: _Context, at: LocationRef | None = None, layer: object = None
    ) -> Lines:
        if layer is None and (at or context.thing):
            room_data, place = self._place(context, at)
            if isinstance(place, MapObject):
                thing = self._thing(room_data, place)
                return _poke(thing_label(room_data, thing), "GONE", thing.cell)
        return self._set_tile(context, Fill(None, 0), at, layer)

    def _warp(
        self,
        context: _Context,
        to: LocationRef | None = None,
        room: str | None = None,
        map: str | None = None,
    ) -> Lines:
        if map is not None:
            raise _UnableError("`warp` to another file")
        there = self._worlds.destination(context.room_data.room, room, None)
        if to is not None:
            room_data, place = self._place(
                context._replace(room_data=self._game.rooms_data[there]), to
            )
        elif (start := start_of(there.tilemap)) is not None:
            room_data, place = self._game.rooms_data[there], start
        else:
            raise _UnableError("`warp` with no place, to a room with no start")
        grid = room_data.room.tilemap.grid
        cell = grid.cell_at(*place.rect.center) if isinstance(place, MapObject) else place
        if not room_data.layer.area.holds(*cell) or not self._game.is_open(room_data, cell):
            raise _UnableError(f"`warp` to cell {cell}, which is in a wall")
        return [f"ld hl,room_{room_data.number}", f"ld de,{cell_word(cell)}", "call warp"]

    def _set(self, context: _Context, flag: Hashable, value: object = True) -> Lines:
        return [f"ld hl,{_whole(value, 'set')}", f"ld ({self._counter(flag)}),hl"]

    def _add(self, context: _Context, counter: str, amount: object = 1) -> Lines:
        return self._changed(counter, f"ld de,{_whole(amount, 'add')}", "call add_counter")

    def _if(
        self,
        context: _Context,
        flag: Hashable,
        test: str | None = None,
        value: object = 0,
        holds: bool = True,
    ) -> Lines:
        number, condition = _whole(value, "if") if test else 0, _TESTS[test or "!="]
        lines = [f"ld hl,({self._counter(flag)})", f"ld de,{number}"]
        lines += ["ex de,hl"] * (test in _SWAPPED) + ["call compare"]
        return [*lines, f"jp {_OPPOSITE[condition] if holds else condition},{context.skip}"]

    def _once(self, context: _Context) -> Lines:
        if context.thing is None:
            raise _UnableError("`once` on a glyph, only on an object")
        done = context.thing, context.event
        return self._if(context, done, holds=False) + self._set(context, done)

    def _changed(self, flag: str, *change: str) -> Lines:
        return [f"ld hl,({self._counter(flag)})", *change, f"ld ({self._counter(flag)}),hl"]

    def _counter(self, name: Hashable) -> str:
        return self.counters.setdefault(name, f"counter_{len(self.counters)}")

    def _place(
        self, context: _Context, where: LocationRef | None
    ) -> tuple[RoomData, MapObject | Cell]:
        if where is None:
            assert context.thing is not None
            return context.room_data, context.thing.source
        there = self._worlds.destination(context.room_data.room, where.room_name, None)
        try:
            return self._game.rooms_data[there], where.within(there)
        except ValueError as error:
            cause = f"{context.event}: the place is {quoted(where.what)}, {error}"
            raise MapError(NOWHERE, cause, "Name an object, or a cell as X,Y.") from None

    def _thing(self, room_data: RoomData, source: MapObject) -> RoomObject:
        if not (found := [each for each in room_data.things.values() if each.source is source]):
            raise _UnableError(f"changes to {quoted(source.name)}, which is only a place")
        return found[0]


def _poke(address: str, value: int | str, cell: Cell) -> Lines:
    """If the cell is another room's, drawing this room's again does no harm."""
    return [f"ld a,{value}", f"ld ({address}),a", f"ld de,{cell_word(cell)}", "call draw_cell"]


def _whole(value: object, opcode: str) -> int:
    if not isinstance(value, int | float) or value != int(value) or int(value) not in _COUNTERS:
        raise _UnableError(f"`{opcode}` with {quoted(value)}, which is not a 16-bit whole number")
    return int(value)
