"""A running map or world."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from tilewright.errors import MapError
from tilewright.formats.files import StrPath
from tilewright.model.cell_layer import CellLayer
from tilewright.model.objects import MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Point
from tilewright.model.world import Room, World
from tilewright.motion.controllers import Controller, Movement
from tilewright.motion.crowds import Crowd
from tilewright.scene import restoring, saving, spawning, starts, targets, travel, turns
from tilewright.scene.actor import Actor
from tilewright.scene.animations import EventAnimations
from tilewright.scene.behaviours import Behaviours
from tilewright.scene.cast import Cast, Setup
from tilewright.scene.display import Display
from tilewright.scene.events import Event, Journal
from tilewright.scene.lights import Light
from tilewright.scene.opcodes import Flags
from tilewright.scene.queries import Queries
from tilewright.scene.rooms import Rooms
from tilewright.scene.zones import Zone
from tilewright.script.names import Clip, LocationRef, Names


class Scene(Queries):
    """Runs on the map itself, not a copy: edits to the map count at once, and behaviours edit it.

    `actors` maps classes of objects to functions that set up the actors made from them.
    `opcodes` adds to the opcodes of behaviours. Unless `strict`, a faulty behaviour is listed in
    `problems` and skipped, instead of raising `MapError`.
    """

    def __init__(
        self,
        source: TileMap | World,
        *,
        actors: Mapping[str, Setup] | None = None,
        opcodes: Mapping[str, Callable[..., Any]] | None = None,
        movement: Movement | None = None,
        max_animations: int = 256,
        strict: bool = True,
    ) -> None:
        self.time_ms: float = 0
        self.flags = Flags()
        self.data: dict[str, Any] = {}
        """The game's own, saved with the scene. It holds what JSON can."""
        self.ambient: Sequence[float] | str | None = None
        """The light where no lamp shines. By default, the room's `ambient` property."""
        self.lights: list[Light] = []
        self.hero: Actor | None = None
        """The actor whose room is the scene's `room`. By default, the first one spawned."""
        self.hidden: set[object] = set()
        """Scaffolding, and objects that actors stand in for. Views leave them out."""

        # The parts that do the work. A game has no need of them.
        self.journal = Journal(strict)
        self.animations = EventAnimations(max_animations, self.journal.report)
        self.behaviours = Behaviours(self, opcodes)
        self.cast = Cast(self, actors)
        self.display = Display(self)
        self.rooms = Rooms(World.of(source), movement, self._furnish, self.hidden)

        self.room = self.rooms.first.start
        for room in self.rooms.first:
            if room.is_loaded:
                self.behaviours.check(room)
        self.zone_of(self.room)
        self.journal.raise_first_problem()

    @property
    def world(self) -> World:
        """That of the current room; a door may lead to another."""
        return self.rooms.world_of(self.room)

    @property
    def tilemap(self) -> TileMap:
        return self.room.tilemap

    @property
    def movement(self) -> Movement:
        """How actors are steered in the current room."""
        return self.rooms.movement_of(self.room)

    @property
    def problems(self) -> list[MapError]:
        """What a scene that is not `strict` has stepped over."""
        return self.journal.problems

    @property
    def actors(self) -> list[Actor]:
        """Those in the current room, and in the loaded rooms that adjoin it."""
        bodies = sorted(self.collision.bodies.values(), key=lambda body: body.serial)
        return [body for body in bodies if isinstance(body, Actor)]

    def actor(self, name: str) -> Actor:
        """By name, in any room that has been loaded."""
        return self.cast.named(name)

    def spawn(
        self,
        image: Any = None,
        at: Point | str | MapObject | None = None,
        size: Cell | None = None,
        *,
        name: str = "",
        solid: bool | Literal["one_way"] = False,
        controller: Controller | None = None,
    ) -> Actor:
        """Add an actor. `size` is its collision box, at the feet of `image`.

        `at` is the box's bottom centre: a world position, an object or an object's name. By
        default it is the map's start, or else a clear place.
        """
        actor = spawning.spawn(self, image, at, size, name, controller)
        actor.solid = solid
        if self.hero is None:
            self.hero, self.room = actor, actor.room
        return actor

    def crowd(self, actors: Iterable[Actor]) -> Crowd:
        """For moving many actors in one call."""
        return Crowd(actors)

    def update(self, ms: float) -> list[Event]:
        """Let time pass, and return what has happened since the last update, in order."""
        if not 0 <= ms < math.inf:
            raise ValueError(f"ms must be finite and not negative, not {ms}")
        self.time_ms += ms
        self.animations.advance(self.time_ms)
        turns.take_turn(self, ms)
        self.journal.raise_first_problem()
        return self.journal.take_events()

    def animate(
        self,
        layer: CellLayer | str,
        cell: Cell,
        animation: str | int | Tile | Clip | None = None,
        then: Literal["restore", "clear"] | str | Tile | int = "restore",
    ) -> None:
        """Play an animation once on a cell: a named one, an animated tile's, or the cell's own."""
        room = self.room if isinstance(layer, str) else self.rooms.holding(layer)
        try:
            layer = Names(room, None).layer(layer) if isinstance(layer, str) else layer
            spot = targets.in_layer(room, (cell[0], cell[1]), layer)
            if not room.tilemap.infinite and not layer.area.holds(*cell):
                raise ValueError("it is outside the map")
            names = Names(room, spot.tile.tileset if spot.tile else None, layer)
            clip = names.clip((spot.tile or "") if animation is None else animation)
            ending = None if then == "restore" else names.fill(then)
        except ValueError as error:
            cause = str(error).removeprefix("but ")
            raise ValueError(f"cannot animate cell {cell} of {layer!r}: {cause}") from None
        self.animations.start(spot, clip, ending, self.time_ms)

    def click(self, point: Point, actor: Actor | None = None) -> bool:
        """Use what is at a world position, at the next update. False if nothing there can be."""
        return self.behaviours.use_first(self.display.spots_at(point), actor or self.hero)

    def warp(
        self,
        actor: Actor,
        to: str | Cell | None = None,
        room: str | None = None,
        map: str | None = None,
    ) -> None:
        """Put an actor at an object, a cell or the start: in its room, another, or another file."""
        where = None if to is None else LocationRef(to if isinstance(to, str) else (to[0], to[1]))
        travel.warp(actor, actor.room, where, room, map)

    def save(self, path: StrPath) -> None:
        """Write how the scene differs from its maps. The file is replaced whole or not at all."""
        saving.save(self, path)

    def restore(self, path: StrPath) -> None:
        """Go back to a save. If it cannot apply, `MapError` says why and nothing changes."""
        restoring.restore(self, path)

    def zone_of(self, room: Room) -> Zone:
        return self.rooms.zone_of(room)

    def _furnish(self, room: Room) -> None:
        """Called once for each room, when it is first seen or approached."""
        self.hidden.update(each for each in room.tilemap.layers if starts.is_scaffolding(each))
        self.behaviours.check(room)
        self.cast.populate(room)
