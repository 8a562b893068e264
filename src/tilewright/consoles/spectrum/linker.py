"""The whole program's source: the player, and then a game's data and behaviours."""

from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from typing import NamedTuple

from tilewright.consoles.listings import identifier
from tilewright.consoles.spectrum.assembler import Assembly
from tilewright.consoles.spectrum.behaviours import BehaviourCompiler, cell_word, thing_label
from tilewright.consoles.spectrum.game import RoomData, SpectrumGame
from tilewright.formats.spectrum import COLUMNS, ROWS
from tilewright.model.world import Side

ORIGIN = 0x8000
ROOM_CELLS = COLUMNS * ROWS
_LOW_MEMORY = 0x5B00  # From the screen's end. BASIC needs none of it once the player runs.
_TOP = 0xFA00  # The player's own tables and stack begin here.
_LOW_ROOMS = (ORIGIN - _LOW_MEMORY) // ROOM_CELLS
MEMORY = _TOP - ORIGIN + _LOW_ROOMS * ROOM_CELLS
FRAME_MS = 20
_SIDES: tuple[Side, ...] = "west", "east", "north", "south"


class Linked(NamedTuple):
    """A whole program: its source, its machine code and its size."""

    source: str
    code: bytes
    memory: int
    """How much of `MEMORY` it needs, or leaves no way to use."""


def link(game: SpectrumGame, behaviours: BehaviourCompiler, packed: Sequence[bytes]) -> Linked:
    """Join the player and a game, and assemble them. With too little memory there is no code."""
    player = resources.files(__package__).joinpath("player.asm").read_text("ascii")
    rooms_data = list(game.rooms_data.values())
    lines = ["; ---- The game ----", *_glyphs(game, behaviours)]
    for room_data, data in zip(rooms_data, packed, strict=True):
        lines += _room(room_data, game, behaviours, data)
    lines += [
        *_routines(rooms_data, behaviours),
        "the_end:\n",
        f"FIRST_ROOM equ room_{game.first.number}",
        f"FIRST_CELL equ {cell_word(game.start)}",
        f"HERO_GLYPH equ {game.hero}",
    ]
    # Rooms that never change take turns in one place.
    buffers = [f"cells_{room_data.number}" for room_data in rooms_data if room_data.changes]
    buffers += ["shared_cells"] * (len(buffers) < len(rooms_data))
    for at, name in enumerate(buffers):
        base, index = (f"${_LOW_MEMORY:X}", at) if at < _LOW_ROOMS else ("the_end", at - _LOW_ROOMS)
        lines.append(f"{name} equ {base}+{index * ROOM_CELLS}")
    source = "\n".join([player, *lines, ""])
    size = (program := Assembly(source)).size
    if size + max(len(buffers) - _LOW_ROOMS, 0) * ROOM_CELLS > _TOP - ORIGIN:
        return Linked(source, b"", size + max(len(buffers), _LOW_ROOMS) * ROOM_CELLS)
    return Linked(source, program.code(), size + len(buffers) * ROOM_CELLS)


def step_frames(room_data: RoomData) -> int:
    return min(max(round((room_data.room.tilemap.traits.step_ms or 0) / FRAME_MS), 1), 255)


def _glyphs(game: SpectrumGame, behaviours: BehaviourCompiler) -> Iterator[str]:
    yield "\nglyphs:"
    for ground, number in game.numbers.items():
        yield _bytes([*ground.glyph.lines, ground.glyph.attribute])
        yield from _kind(ground.solid, behaviours.of_glyphs.get(number, ["0"] * 4))


def _kind(solid: bool, labels: list[str]) -> Iterator[str]:
    flags = ["SOLID"] * solid + ["ACTS"] * (set(labels) != {"0"})
    yield f"        db {'+'.join(flags) or 0}"
    yield f"        dw {','.join(labels)}"


def _room(
    room_data: RoomData, game: SpectrumGame, behaviours: BehaviourCompiler, packed: bytes
) -> Iterator[str]:
    number, world, (width, height) = room_data.number, game.world, room_data.layer.area.size
    links = (link for link in room_data.room.links if link.room in world.rooms)
    exits = {link.side: f"room_{game.rooms_data[world[link.room]].number}" for link in links}
    cells = f"cells_{number},0" if room_data.changes else f"shared_cells,packed_{number}"
    yield f"\nroom_{number}: ; {identifier(room_data.room.name)[:64]}"
    yield f"        dw {cell_word((width - 1, height - 1))}"
    yield f"        dw {','.join(exits.get(side, '0') for side in _SIDES)}"
    yield f"        db {step_frames(room_data)}"
    yield f"        dw things_{number},{cells}"
    yield f"things_{number}:"
    for thing in room_data.things.values():
        yield f"{thing_label(room_data, thing)}:"
        yield f"        dw {cell_word(thing.cell)}"
        yield f"        db {'UNSEEN' if thing.glyph is None else thing.glyph}"
        yield from _kind(thing.solid, behaviours.of_things[thing])
    yield "        db NO_MORE"
    yield f"packed_{number}:"
    yield from (_bytes(packed[at : at + 16]) for at in range(0, len(packed), 16))


def _routines(rooms_data: list[RoomData], behaviours: BehaviourCompiler) -> Iterator[str]:
    yield "\nunpack_kept_rooms:"
    for number in (room_data.number for room_data in rooms_data if room_data.changes):
        yield f"        ld hl,packed_{number}\n        ld de,cells_{number}\n        call unpack"
    yield "        ret"
    for lines, label in behaviours.routines.items():
        yield f"\n{label}:"
        yield from (" " * 8 * (line[-1] != ":") + line.replace("@", label) for line in lines)
    yield ""
    for name, label in behaviours.counters.items():
        yield f"{label}: dw 0 ; {identifier(name)[:64] if isinstance(name, str) else 'once'}"


def _bytes(values: Iterable[int]) -> str:
    return f"        db {','.join(f'${value:02X}' for value in values)}"
