"""Screens for any art that the Spectrum can show and, for rooms that it can walk, a tape."""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from tilewright.consoles.diagnostics import ExportDiagnostics, UseSite
from tilewright.consoles.hidden_pictures import refuse_hidden_pictures
from tilewright.consoles.listings import (
    Z80,
    Listing,
    assembler_include,
    c_header,
    c_source,
    distinct_names,
)
from tilewright.consoles.options import ExportOptions
from tilewright.consoles.planes import CellBank, TilePlane, cut
from tilewright.consoles.report import Art, Export, Report, Usage
from tilewright.consoles.spectrum import linker
from tilewright.consoles.spectrum.behaviours import BehaviourCompiler
from tilewright.consoles.spectrum.compression import packed_room
from tilewright.consoles.spectrum.game import MOST_GLYPHS, RoomData, SpectrumGame, why_unwalkable
from tilewright.consoles.spectrum.glyphs import cells_of, screen_of
from tilewright.consoles.spectrum.tape import tape_bytes
from tilewright.draw.render import render
from tilewright.errors import MapError, Place, quoted
from tilewright.formats.console.machines import TILE
from tilewright.formats.spectrum import COLUMNS, ROWS
from tilewright.model.conventions import movement_of
from tilewright.model.images import Image, Pixels
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Rect
from tilewright.model.world import World

_SCREEN = Rect(0, 0, COLUMNS * TILE, ROWS * TILE)


def build(art: Art, target: str, options: ExportOptions) -> Export:
    report, name = Report(target), options.name
    if isinstance(art, Image):
        _check_size(Rect(0, 0, *art.size), place := Place(art.path), report)
        return (
            _screens({f"{name}.scr": (art.pixels, place)}, report)
            if report.fits
            else Export(report)
        )
    world = World.of(art)
    for room in world:
        _check_size(room.rect, UseSite(room).place, report)
    if not report.fits:
        return Export(report)
    for room in world:
        if why := why_unwalkable(room.tilemap):
            report._note(f"There are screens but no tape: in room {quoted(room.name)}, {why}.")
            pictures = [(_picture(each.tilemap), UseSite(each).place) for each in world]
            names = _screen_names(world, name) if len(world) > 1 else [f"{name}.scr"]
            return _screens(dict(zip(names, pictures, strict=True)), report)
    return _game(world, options, report)


def _check_size(rect: Rect, place: Place, report: Report) -> None:
    if not rect.w * rect.h:
        report.problems.append(MapError(place, "it has no area", "Give it a width and a height."))
    elif rect.w > _SCREEN.w or rect.h > _SCREEN.h:
        cell = (COLUMNS, 0) if rect.w > _SCREEN.w else (0, ROWS)
        cause = (
            f"it is {rect.w}x{rect.h} pixels, and the limit is one screen: "
            f"{_SCREEN.w}x{_SCREEN.h}, or {COLUMNS}x{ROWS} cells"
        )
        report.problems.append(MapError(place.within(f"8x8 cell {cell}"), cause, "Split it up."))


def _picture(tilemap: TileMap) -> Pixels:
    left, top = tilemap.picture_rect.topleft
    return render(tilemap, tilemap.rect.moved(-left, -top), background=True)


def _screen_names(world: World, name: str) -> list[str]:
    return [f"{name}.{room}.scr" for room in distinct_names(world.rooms, "room")]


def _screens(pictures: dict[str, tuple[Pixels, Place]], report: Report) -> Export:
    bank, planes = CellBank(), []
    for name, (pixels, place) in pictures.items():
        height, width = pixels.shape[:2]
        cells = cut(np.pad(pixels, ((0, -height % TILE), (0, -width % TILE), (0, 0))))
        planes.append(
            TilePlane(name, bank.add(cells, np.zeros(cells.shape[:2], bool), True), place)
        )
    distinct = bank.contents()[0]
    lines, attributes, causes = cells_of(distinct, report)
    diagnostics = ExportDiagnostics(report, planes, distinct)
    for (cause, remedy), offenders in causes.items():
        diagnostics.refuse_cells(offenders, cause, remedy)
    report.usage.append(Usage("cells", max(plane.cells.size for plane in planes), COLUMNS * ROWS))
    diagnostics.add_picture()
    files = {plane.name: screen_of(lines[plane.cells], attributes[plane.cells]) for plane in planes}
    return Export(report, files if report.fits else {})


def _game(world: World, options: ExportOptions, report: Report) -> Export:
    game = SpectrumGame(world, options, diagnostics := ExportDiagnostics(report))
    behaviours, rooms_data = BehaviourCompiler(game), list(game.rooms_data.values())
    most = min(options.max_tiles or MOST_GLYPHS, MOST_GLYPHS)
    report.usage.append(Usage("glyphs", len(game.numbers), most))
    cause = f"the rooms need {len(game.numbers):,} glyphs, and the limit is {most}"
    diagnostics.refuse(game.sites[most:], cause, "Use fewer distinct ones.")
    refuse_hidden_pictures([world], game.pictures, diagnostics)
    _take_notes(game, report)
    if not report.fits:
        diagnostics.add_picture()
        return Export(report)

    packed = [packed_room(room_data.cells.ravel().tolist()) for room_data in rooms_data]
    linked = linker.link(game, behaviours, packed)
    plainly = linker.ROOM_CELLS * len(rooms_data)
    report.usage.append(Usage("packed room bytes", sum(map(len, packed)), plainly, guideline=True))
    report.usage.append(Usage("memory", linked.memory, linker.MEMORY))
    if not linked.code:
        cause = f"the game needs {linked.memory:,} bytes, and the limit is {linker.MEMORY:,}"
        remedy = "Use fewer rooms. Each one whose cells can change takes 768 bytes more."
        diagnostics.refuse([UseSite(rooms_data[-1].room)], cause, remedy)
        return Export(report)
    name = options.name
    files = {
        f"{name}.tap": tape_bytes(name, linked.code, linker.ORIGIN),
        f"{name}.asm": linked.source.encode("ascii"),
        f"{name}.scr": _screen(game, game.first, with_hero=True),
    }
    for file, room_data in zip(_screen_names(world, name), rooms_data, strict=True):
        files[file] = _screen(game, room_data, with_hero=False)
    return Export(report, files | _data_files(game, packed, name))


def _take_notes(game: SpectrumGame, report: Report) -> None:
    world = game.world
    if any(movement_of(room.tilemap, world) != "cell" for room in world):
        report._note('The player moves cell by cell, as with movement = "cell".')
    if any(room.tilemap.traits.ambient for room in world):
        report._note("Lights are left out.")
    if any(room.tilemap.wrap for room in world):
        report._note("No room wraps round: its edges are walls or exits.")
    if world.adjoining and len(world) > 1:
        report._note("Rooms are joined only by their exits and warps, not by touching.")
    if linker.step_frames(game.first) == 1:
        report._note("The hero takes 50 steps a second. step_ms = 100 in the map makes it 10.")


def _screen(game: SpectrumGame, room_data: RoomData, with_hero: bool) -> bytes:
    cells = room_data.cells.copy()
    shown = {
        cell: thing.glyph for cell, thing in room_data.things.items() if thing.glyph is not None
    }
    for (x, y), number in (shown | ({game.start: game.hero} if with_hero else {})).items():
        cells[y, x] = number
    lines, attributes = _glyph_tables(game)
    return screen_of(lines[cells], attributes[cells])


def _glyph_tables(game: SpectrumGame) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    lines, attributes = zip(*(ground.glyph for ground in game.numbers), strict=True)
    return np.array(lines, np.uint8), np.array(attributes, np.uint8)


def _data_files(game: SpectrumGame, packed: list[bytes], name: str) -> dict[str, bytes]:
    """For a player of the user's own."""
    lines, attributes = _glyph_tables(game)
    binaries = {
        "tiles": lines,
        "palette": attributes,
        "solid": np.array([ground.solid for ground in game.numbers], np.uint8),
        "map": np.frombuffer(b"".join(packed), np.uint8),
    }
    constants = {"tile_count": len(lines), "hero_tile": game.hero, "room_count": len(packed)}
    offsets = accumulate(map(len, packed), initial=0)
    for room, offset in zip(distinct_names(game.world.rooms, "room"), offsets, strict=False):
        constants[f"{room} offset"] = offset
    listing = Listing(name, constants, binaries)
    return {f"{name}.{kind}": data.tobytes() for kind, data in binaries.items()} | {
        f"{name}.h": c_header(listing),
        f"{name}.c": c_source(listing),
        f"{name}.inc": assembler_include(listing, Z80),
    }
