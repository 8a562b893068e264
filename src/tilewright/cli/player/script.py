"""Playing a file of keys, with no window."""

import json
from pathlib import Path
from typing import NamedTuple

import pygame

from tilewright import Cell, Controls, Limits, MapError, Place, Tile, View
from tilewright.cli.common import progress, say
from tilewright.cli.player.framing import view_of
from tilewright.cli.player.game import Game
from tilewright.cli.player.recording import FRAME_MS, Recording, pixels_of
from tilewright.formats.files import Files, absolute
from tilewright.formats.pictures import save_picture
from tilewright.formats.spectrum import screen_bytes
from tilewright.formats.writing import write_file

STEP_MS = 1000 / 60
CELL_STEP_MS = 100  # So that a recording of cell-by-cell steps can be followed.
_WHOLE_ROOM = 640, 480  # A room up to this size is pictured whole, pixel for pixel.
_USUAL_SIZE = 480, 270


class Outputs(NamedTuple):
    trace: Path | None
    screenshot: Path | None
    record: Path | None


def read_keys(path: Path) -> list[Controls]:
    """A line for each step. An empty line holds no key; `#` starts a comment."""
    place = Place(absolute(path))
    try:
        text = Files(Limits()).read(absolute(path), "key script").decode("utf-8-sig")
    except UnicodeDecodeError:
        raise MapError(place, "the script is not UTF-8 text", "Save it as UTF-8.") from None
    steps = []
    for number, line in enumerate(text.splitlines(), 1):
        names = line.partition("#")[0].lower().replace(",", " ").split()
        try:
            steps += [] if line.lstrip().startswith("#") else [Controls.held(*names)]
        except ValueError as error:
            raise MapError(place._replace(line=number), f"the key {error}", "Correct it.") from None
    return steps


def run(
    game: Game, keys: Path | None, outputs: Outputs, size: Cell | None, zoom: float | None
) -> None:
    scene, hero = game.scene, game.hero
    steps = read_keys(keys) if keys else []
    by_cell = scene.movement == "cell"
    recording = Recording(CELL_STEP_MS if by_cell else FRAME_MS)
    surface, view = _camera(game, size, zoom)
    trace = []
    for controls in progress([None, *steps], "Playing"):
        if controls is not None and hero is not None:
            for event in game.step(controls, CELL_STEP_MS if by_cell else STEP_MS):
                if event.kind == "say":
                    say(event.name)
            trace.append({"room": hero.room.name, "cell": list(hero.cell), "rect": list(hero.rect)})
        if outputs.record and recording.wants(scene.time_ms):
            view.draw(surface)
            recording.add(surface)
    if outputs.trace:
        lines = ",\n".join(map(json.dumps, trace))
        write_file(outputs.trace, f"[\n{lines}\n]\n".encode())
    if outputs.screenshot and outputs.screenshot.suffix.lower() == ".scr":
        write_file(outputs.screenshot, _spectrum_screen(game))
    elif outputs.screenshot:
        view.snap()
        view.draw(surface)
        save_picture(outputs.screenshot, pixels_of(surface))
    if outputs.record:
        recording.save(outputs.record)


def _camera(game: Game, size: Cell | None, zoom: float | None) -> tuple[pygame.Surface, View]:
    room = game.scene.room.rect
    if size is None and 0 < room.w <= _WHOLE_ROOM[0] and 0 < room.h <= _WHOLE_ROOM[1]:
        zoom = zoom or 1
        size = min(max(round(room.w * zoom), 1), 8192), min(max(round(room.h * zoom), 1), 8192)
    size = size or _USUAL_SIZE
    return pygame.Surface(size, depth=32), view_of(game, size, zoom)


def _spectrum_screen(game: Game) -> bytes:
    scene = game.scene
    shown = (actor for actor in scene.actors if actor.visible and actor.room is scene.room)
    pictures = {
        actor.cell: actor.picture for actor in sorted(shown, key=lambda actor: actor is game.hero)
    }
    over = {cell: tile for cell, tile in pictures.items() if isinstance(tile, Tile)}
    return screen_bytes(scene.tilemap, over, scene.hidden)
