"""A scene with a hero in it, made from nothing but the map."""

import re
from dataclasses import dataclass
from pathlib import Path

from tilewright import (
    Actor,
    Controls,
    Event,
    MapError,
    Movement,
    Platformer,
    Rule,
    Scene,
    Size,
    Stepper,
)
from tilewright.cli.map_options import MapOptions
from tilewright.cli.player import heroes
from tilewright.cli.player.oversize_shapes import drop_oversize_shapes
from tilewright.cli.rule_drafts import RuleDrafts


@dataclass(frozen=True)
class Options:
    """What the command line says of the map and the hero."""

    path: Path
    loading: MapOptions
    movement: Movement | None = None
    at: str | None = None
    picture: Path | None = None
    size: Size | None = None
    with_hero: bool = True
    scripted: bool = False
    """A script of keys takes a cell at every step, and stops at a faulty behaviour."""


class Game:
    """A scene with a hero, and the rules that it is played by."""

    def __init__(self, options: Options, drafts: RuleDrafts | None = None) -> None:
        self.options = options
        self.drafts = drafts or RuleDrafts(options.path, options.loading, options.movement)
        self._notes: list[MapError] = []
        world = options.loading.open_world(
            options.path.absolute(), self.drafts.load_options(self._notes.append)
        )
        self._first_file = world.source.path or world.start.tilemap.source.path
        for room in world:
            room.when_loaded(lambda tilemap: self._notes.extend(drop_oversize_shapes(tilemap)))
        if options.loading.level is None:
            world.start = heroes.first_room(world)
        self.scene = Scene(world, strict=options.scripted)
        self.hero = self._spawn() if options.with_hero else None

    @property
    def problems(self) -> list[MapError]:
        """What was stepped over so that the map could open."""
        return self._notes + self.scene.problems

    @property
    def rules_file(self) -> Path:
        """Where the rules of the current room are, or would be saved."""
        path = self.scene.tilemap.source.path
        return self.drafts.file_for(None if path == self._first_file else path)

    @property
    def assumed(self) -> list[Rule]:
        """What is guessed about the current room."""
        return self.drafts.guess_for(self.rules_file)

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
                if not isinstance(hero.controller, Platformer) or _has_floor(hero):
                    self.scene.set_checkpoint(hero)
        return events

    def respawn(self) -> None:
        """Go back to where the hero came into this room."""
        if self.hero is not None:
            self.scene.respawn(self.hero)

    def restart(self, room: str | None) -> None:
        """Go to the start of a room, by default this one, and come back there from now on."""
        if self.hero is not None:
            self.scene.warp(self.hero, "start", room)
            self.scene.set_checkpoint(self.hero)

    def carry_on_from(self, old: "Game") -> None:
        """After a reload: keep the flags, and the hero's place if its room is still there."""
        self.scene.flags.update(old.scene.flags)
        self.scene.time_ms = old.scene.time_ms
        if self.hero is None or old.hero is None:
            return
        was, hero = old.hero.room, self.hero
        file = None if old.scene.world.path == self.scene.world.path else old.scene.world.path
        hero.remove()  # So that it leaves nothing, as it was never really at the start.
        try:
            self.scene.warp(hero, room=was.name, map=file)
        except MapError:
            self.respawn()
            return
        room = hero.room
        box = old.hero.rect.moved(-was.position[0], -was.position[1]).moved(*room.position)
        hero.place(*box.topleft)
        hero.plane, hero.facing = old.hero.plane, old.hero.facing
        is_clear, plane = box.colliderect(room.rect) and hero.step_clear(), hero.plane
        hero.remove()
        if is_clear:
            self.scene.teleport(hero, hero.rect.midbottom, room)
            hero.plane = plane
        else:
            self.respawn()

    def _spawn(self) -> Actor:
        scene, options = self.scene, self.options
        size = options.size or heroes.size_for(scene.tilemap, scene.movement)
        picture = heroes.picture_for(scene.tilemap, options.picture)
        hero = scene.spawn(picture, size=size, name="hero")
        self._suit_controller(hero)
        if options.at is not None or scene.movement == "cell":
            cell = re.fullmatch(r"(-?\d{1,7}),(-?\d{1,7})", options.at or "")
            hero.remove()  # So that it leaves nothing, as it was never really at the start.
            scene.warp(hero, (int(cell[1]), int(cell[2])) if cell else options.at or hero.cell)
            scene.set_checkpoint(hero)
        return hero

    def _suit_controller(self, hero: Actor) -> None:
        """A door may lead from a view from above to one from the side."""
        controller = self.scene.controller_for(hero)
        if isinstance(controller, Stepper):
            controller.step_ms = (
                0 if self.options.scripted else controller.step_ms or Stepper.step_ms
            )
        if type(controller) is not type(hero.steered_by):
            hero.controller = controller


def _has_floor(hero: Actor) -> bool:
    return not hero.can_move(0, max(hero.room.rect.bottom - hero.rect.bottom, 0) + 1)
