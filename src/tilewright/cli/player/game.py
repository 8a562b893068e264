"""A scene with a hero in it, made from nothing but the map."""

import sys
from dataclasses import dataclass
from pathlib import Path

from tilewright.cli.loading import Loading
from tilewright.cli.player import heroes
from tilewright.cli.player.giants import drop_giant_shapes
from tilewright.errors import MapError, UnknownNameError
from tilewright.formats.loading import level_of, read
from tilewright.model.values import Cell
from tilewright.model.world import Room, World
from tilewright.motion.bodies import USUAL_STOPS
from tilewright.motion.controllers import Controls, Movement, Platformer, Stepper
from tilewright.scene import travel
from tilewright.scene.actor import Actor
from tilewright.scene.events import Event
from tilewright.scene.scene import Scene
from tilewright.script.names import LocationRef

STEP_MS = 110  # From cell to cell: slow enough to stop on the one that is meant.
_MOST_WARNINGS = 10


@dataclass(frozen=True)
class Options:
    path: Path
    loading: Loading
    movement: Movement | None = None
    at: str | None = None
    picture: Path | None = None
    size: Cell | None = None
    with_hero: bool = True
    scripted: bool = False
    """A script of keys takes a cell at every step, and stops at a faulty behaviour."""


class Game:
    def __init__(self, options: Options) -> None:
        self.options = options
        world = World.of(read(options.path, **options.loading.options))
        self._notes: list[MapError] = []
        for room in world:
            room.when_loaded(lambda tilemap: self._notes.extend(drop_giant_shapes(tilemap)))
        if (level := options.loading.level) is not None:
            level_of(world, level)
            world.start = world[level]
        else:
            world.start = heroes.first_room(world)
        self.scene = Scene(world, movement=options.movement, strict=options.scripted)
        self.hero = self._spawn() if options.with_hero else None
        self._safe_place: tuple[Room, Cell] | None = None
        self._note_safe_place()

    @property
    def problems(self) -> list[MapError]:
        """What was stepped over so that the map could open."""
        return self._notes + self.scene.problems

    def step(self, controls: Controls, ms: float) -> list[Event]:
        hero = self.hero
        if hero is not None:
            hero.steer(controls, ms)
        events = self.scene.update(ms)
        for event in events:
            if event.kind in ("fell", "crushed") and event.actor is hero:
                self.respawn()
            elif event.kind == "room" and hero is not None:
                self._suit_controller(hero)
                self._note_safe_place()
        return events

    def respawn(self) -> None:
        """Go back to where the hero came into this room."""
        if self.hero is not None and self._safe_place is not None:
            travel.put(self.hero, *self._safe_place)
            self.scene.display.cuts += 1
            if isinstance(controller := self.hero.controller, Platformer):
                controller.vx = controller.vy = 0

    def carry_on_from(self, old: "Game") -> None:
        """After a reload: keep the flags, and the hero's place if its room is still there."""
        self.scene.flags.update(old.scene.flags)
        self.scene.time_ms = old.scene.time_ms
        if self.hero is None or old.hero is None:
            return
        was = old.hero.room
        try:
            room = self.scene.rooms.by_key(old.scene.rooms.key_of(was), was.tilemap.place)
        except UnknownNameError:
            return
        box = old.hero.rect.moved(-was.position[0], -was.position[1]).moved(*room.position)
        travel.put(self.hero, room, box.topleft)
        self.hero.plane, self.hero.facing = old.hero.plane, old.hero.facing
        if not (box.overlap(room.rect) and self.hero.step_clear()):
            self.respawn()
        self.hero.senses.settle()

    def _spawn(self) -> Actor:
        scene, options = self.scene, self.options
        size = options.size or heroes.size_for(scene.tilemap, scene.movement)
        picture = heroes.picture_for(scene.tilemap, options.picture)
        hero = scene.spawn(picture, size=size, name="hero")
        self._suit_controller(hero)
        if options.at is not None:
            travel.warp(hero, scene.room, LocationRef.parse(options.at), None, None)
        elif scene.movement == "cell":
            scene.warp(hero, hero.cell)
        scene.behaviours.waiting.clear()  # It was never really at the start.
        return hero

    def _suit_controller(self, hero: Actor) -> None:
        """A door may lead from a view from above to one from the side."""
        controller = self.scene.rooms.controller_for(hero.room)
        if isinstance(controller, Stepper):
            controller.step_ms = 0 if self.options.scripted else controller.step_ms or STEP_MS
        if type(controller) is not type(hero.steered_by):
            hero.state.stops = USUAL_STOPS
            hero.controller = controller

    def _note_safe_place(self) -> None:
        if (hero := self.hero) is None:
            return
        would_fall_out = isinstance(hero.controller, Platformer) and not _has_floor(hero)
        if self._safe_place is None or not would_fall_out:
            self._safe_place = hero.room, hero.rect.topleft


def warn(problems: list[MapError]) -> None:
    for problem in problems[:_MOST_WARNINGS]:
        print(f"tilewright: warning: {problem}", file=sys.stderr)


def _has_floor(hero: Actor) -> bool:
    return not hero.can_move(0, max(hero.room.rect.bottom - hero.rect.bottom, 0) + 1)
