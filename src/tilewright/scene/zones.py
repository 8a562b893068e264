"""Rooms that are one space, and the ways from one such space to another."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from tilewright.kernel.library import ffi, lib
from tilewright.kernel.turns import in_turn
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room, World
from tilewright.motion.collision import Collision
from tilewright.motion.paths import Pathfinder

if TYPE_CHECKING:
    from tilewright.scene.actor import Actor

_SIDES = {"west": (-1, 0), "east": (1, 0), "north": (0, -1), "south": (0, 1)}  # In order of trial.


def in_order(actors: Iterable[Actor]) -> list[Actor]:
    """By key, since that alone is the same after a save is restored."""
    return sorted(actors, key=attrgetter("key"))


class Zone:
    """A whole world whose rooms adjoin, or else one room of it."""

    def __init__(
        self,
        world: World,
        room: Room,
        on_load: Callable[[Room], None],
        skipped: Container[object],
    ) -> None:
        self.collision = Collision(world if world.adjoining else World([room]), on_load, skipped)
        self.paths = Pathfinder(self.collision)
        self.exits = {} if world.adjoining else _exits_of(room, world)
        # Dictionaries, as sets that keep their order.
        self.players: dict[Actor, None] = {}
        """The actors that set off behaviours. Time passes in a zone while it has any."""
        self.alert: dict[Actor, None] = {}
        """Those of them that have met something."""
        self._walkers: dict[Actor, None] = {}
        self._guided: dict[Actor, None] = {}
        self._jumpers: dict[Actor, None] = {}
        self._turns: Any = None
        self.frames = 0

    def note(self, actor: Actor) -> None:
        """Keep the lists in step with an actor."""
        route, self._turns = actor.route, None
        guided = route is not None and (route.goal is not None or actor.is_platform)
        for members, belongs in (
            (self.players, actor.triggers),
            (self._walkers, route is not None),
            (self._guided, guided and not actor.asleep),
            (self._jumpers, actor.steered_by is not None),
        ):
            if belongs and actor.alive:
                members[actor] = None
            else:
                members.pop(actor, None)
        if not actor.alive:
            self.alert.pop(actor, None)

    def set_time(self, time_ms: float) -> None:
        self.collision.space.struct.time = time_ms

    def advance(self, ms: float) -> None:
        """Move the actors that move by themselves, and let every player sense where it is."""
        self.frames += 1
        self.collision.refresh()
        for actor in in_order(self._guided):
            actor.follow_route(ms)
        for actor in in_order(self.alert):
            actor.senses.drift(ms)
        self._seek_goals(ms)

    @in_turn
    def _seek_goals(self, ms: float) -> None:
        if self._turns is None:  # Players go last, so as to find the others where they have got to.
            actors = in_order(self._walkers.keys() - self.players.keys()) + in_order(self.players)
            self._turns = ffi.new("uint32_t[]", [actor.index for actor in actors])
        collision, struct, turns = self.collision, self.collision.space.struct, self._turns
        done = 0
        while done < len(turns):
            struct.report_count = 0
            done = lib.tw_seek_goals(struct, turns, ms, done, len(turns))
            collision.deliver_reports()
            if done < len(turns):
                collision.load_wanted()

    def review_senses(self) -> None:
        for actor in list(self.alert):
            if not actor.senses.review() and not actor.senses.is_using:
                del self.alert[actor]

    def fallen(self) -> list[Actor]:
        """The players that have dropped out of the bottom since the last call."""
        bottom, new = self.collision.bounds.bottom, []
        for actor in self._jumpers:
            is_out = actor.state.y > bottom
            if is_out and not actor.has_fallen:
                new.append(actor)
            actor.has_fallen = is_out
        return in_order(new)

    def way_out(self, actor: Actor, by_cell: bool) -> tuple[Room, Cell] | None:
        """The room that an actor is leaving for, and its box's top left there."""
        senses, room, rect = actor.senses, actor.room, actor.rect
        bumped, senses.bumped_edge = senses.bumped_edge, None
        last, senses.last_cell = senses.last_cell, actor.cell
        (x, y), inside = actor.cell, room.rect
        width, height = room.tilemap.width, room.tilemap.height
        on_edge = x <= 0, x >= width - 1, y <= 0, y >= height - 1
        beyond = x < 0, x >= width, y < 0, y >= height
        for way, landed, outside in zip(_SIDES.values(), on_edge, beyond, strict=True):
            leaves = landed and last != (x, y) if by_cell else outside or bumped == way
            if leaves and way in self.exits:
                there = self.exits[way]
                return there, _arrival(rect.moved(-inside.x, -inside.y), way, there, by_cell)
        return None


def _exits_of(room: Room, world: World) -> dict[Cell, Room]:
    links = (link for link in room.links if link.side in _SIDES and link.room in world.rooms)
    return {_SIDES[link.side]: world[link.room] for link in links}


def _arrival(box: Rect, way: Cell, room: Room, by_cell: bool) -> Cell:
    """At the far side, keeping the other coordinate. By cell, one cell in from the edge."""
    inside, grid = room.rect, room.tilemap.grid
    place = []
    cell_size = grid.tile_width, grid.tile_height
    for at, size, step, length, cell in zip(
        box.topleft, box.size, way, inside.size, cell_size, strict=True
    ):
        if step and by_cell:
            at = at % cell + (cell if step > 0 else length - 2 * cell)
        elif step:
            at = 0 if step > 0 else length - size
        place.append(min(max(at, 0), length - size))
    return inside.x + place[0], inside.y + place[1]
