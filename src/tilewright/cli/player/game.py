"""A scene with a hero in it, made from nothing but the map."""

from dataclasses import dataclass
from pathlib import Path

from tilewright.cli.loading import Loading
from tilewright.cli.player import heroes
from tilewright.formats.loading import level_of, read
from tilewright.model.values import Cell
from tilewright.model.world import Room, World
from tilewright.motion.controllers import Controls, Movement, Platformer, Stepper
from tilewright.scene import travel
from tilewright.scene.actor import Actor
from tilewright.scene.events import Event
from tilewright.scene.names import Where
from tilewright.scene.scene import Scene

STEP_MS = 110  # From cell to cell: slow enough to stop on the one that is meant.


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
    """A script takes a cell at every step, and stops at a faulty behaviour."""


class Game:
    def __init__(self, options: Options) -> None:
        self.options = options
        world = World.of(read(options.path, **options.loading.options))
        if (level := options.loading.level) is not None:
            level_of(world, level)
            world.start = world[level]
        else:
            world.start = heroes.first_room(world)
        self.scene = Scene(world, movement=options.movement, strict=options.scripted)
        self.hero = self._spawn() if options.with_hero else None
        self._safe_place: tuple[Room, Cell] | None = None
        self._note_safe_place()

    def step(self, controls: Controls, ms: float) -> list[Event]:
        hero = self.hero
        if hero is not None:
            hero.steer(controls, ms)
        events = self.scene.update(ms)
        for event in events:
            if event.kind in ("fell", "crushed") and event.actor is hero:
                self.respawn()
            elif event.kind == "room":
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
        key = old.scene.rooms.key_of(was)
        if "|" not in key and key not in self.scene.rooms.first.rooms:
            return
        room = self.scene.rooms.by_key(key, was.tilemap.place)
        x, y = old.hero.rect.moved(-was.position[0], -was.position[1]).moved(*room.position).topleft
        travel.put(self.hero, room, (x, y))
        self.hero.plane, self.hero.facing = old.hero.plane, old.hero.facing
        if not self.hero.step_clear():
            self.respawn()
        self.hero.senses.settle()

    def _spawn(self) -> Actor:
        scene, options = self.scene, self.options
        movement = scene.movement
        size = options.size or heroes.size_for(scene.tilemap, movement)
        hero = scene.spawn(
            heroes.picture_for(scene.tilemap, options.picture), size=size, name="hero"
        )
        controller = hero.controller
        if isinstance(controller, Stepper):
            controller.step_ms = 0 if options.scripted else controller.step_ms or STEP_MS
        if options.at is not None:
            travel.warp(hero, scene.room, Where.parse(options.at), None, None)
        elif movement == "cell":
            scene.warp(hero, hero.cell)
        scene.journal.take_events()
        scene.behaviours.waiting.clear()
        return hero

    def _note_safe_place(self) -> None:
        hero = self.hero
        if hero is None:
            return
        if (
            self._safe_place is None
            or not isinstance(hero.controller, Platformer)
            or _has_floor(hero)
        ):
            self._safe_place = hero.room, hero.rect.topleft


def _has_floor(hero: Actor) -> bool:
    return not hero.can_move(0, max(hero.room.rect.bottom - hero.rect.bottom, 0) + 1)
