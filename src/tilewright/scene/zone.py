"""Rooms that are one space, and the actors in it."""

import itertools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.lock import LOCK
from tilewright.kernel.space import ARRIVED, HELD, Clock, Flag, Report
from tilewright.model.keywords import Movement
from tilewright.model.values import Cell, Point, Rect
from tilewright.model.world import Room
from tilewright.motion import routes
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.paths import Pathfinder
from tilewright.motion.plans import Obstacle
from tilewright.motion.platforms import move_platforms
from tilewright.scene.actor import Actor, Controller, Entity, actors_of, spot_of
from tilewright.scene.appearances import Appearances
from tilewright.scene.events import Event, EventQueue
from tilewright.scene.key_order import KeyOrder
from tilewright.scene.navigator import Navigator
from tilewright.scene.triggers import TriggerTracker, in_order

if TYPE_CHECKING:
    from tilewright.scene.chases import Chases
    from tilewright.scene.jump_paths import JumpPaths

FEW_ACTORS = 16  # Up to this many, a loop is quicker than NumPy.
_MOST_CORNERS = 1000  # For one walker in one update. It makes up the rest in the next.
_TRIGGER = int(Flag.TRIGGER)
_serials = itertools.count()


class Zone:
    """One collision world with its actors: a whole world whose rooms adjoin, or else one room."""

    def __init__(
        self,
        collision: CollisionWorld,
        triggers: TriggerTracker,
        events: EventQueue,
        usual_controller: Callable[[Room], Controller],
        movement_of: Callable[[Room], Movement],
        clock: Clock,
        with_players: set["Zone"],
        find_actor: Callable[[str], Entity | None],
    ) -> None:
        self.collision, self.paths = collision, Pathfinder(collision)
        self.navigator = Navigator(self.paths, events)
        self._movement_of, self._find_actor = movement_of, find_actor
        self.serial = next(_serials)
        self._clock, self._with_players = clock, with_players
        collision.space.set_clock(clock)
        self._triggers, self._events, self._usual_controller = triggers, events, usual_controller
        # Dictionaries, as sets that keep their order.
        self.players: dict[Entity, None] = {}
        """The actors that set off behaviours. Time passes in a zone while it has any."""
        self._on_routes: dict[Entity, None] = {}
        self.platforms: dict[Entity, None] = {}
        self.placed: dict[Entity, None] = {}
        """The players that have been put somewhere, until `Conveyors` has seen to them."""
        self._jumps: JumpPaths | None = None
        self._chases: Chases | None = None
        self._riders: list[Entity] = []
        self._steered: dict[Entity, None] = {}
        self.order, self.appearances = KeyOrder(), Appearances(collision.space)
        self._update_order: NDArray[np.uint32] | None = None

    @property
    def time_ms(self) -> float:
        return self._clock.ms

    @property
    def jumps(self) -> "JumpPaths":
        if self._jumps is None:
            from tilewright.scene.jump_paths import JumpPaths  # Most games never need it.

            self._jumps = JumpPaths(self, self._events, self._find_actor)
        return self._jumps

    @property
    def actors(self) -> list[Actor]:
        return actors_of(sorted(self.collision.bodies.values(), key=lambda body: body.serial))

    @property
    def movers(self) -> list[Entity]:
        """The players, and the actors that are under way on a route."""
        return [*self.players, *self._on_routes]

    @property
    def player_indices(self) -> NDArray[np.uint32]:
        everyone = self._in_update_order()
        return everyone[len(everyone) - len(self.players) :]

    def player_squares(self, side: int) -> set[Cell]:
        """The squares of a size that hold the top left of a player."""
        if len(self.players) <= FEW_ACTORS:
            return {(each.state.x // side, each.state.y // side) for each in self.players}
        rows, indices = self.collision.space.rows, self.player_indices
        x, y = (rows[axis][indices].astype(np.int64) // side for axis in "xy")
        keys = np.sort((x << 32) + y + 2**31)
        distinct = keys[np.flatnonzero(np.diff(keys, prepend=keys[0] - 1))].tolist()
        return {(key >> 32, key % 2**32 - 2**31) for key in distinct}

    def entities_at(self, indices: Iterable[int]) -> list[Entity]:
        bodies = map(self.collision.bodies.__getitem__, indices)
        return [body for body in bodies if isinstance(body, Entity)]

    def park(self, area: Rect) -> None:
        """Have views pass over the actors at rest in an area, until `unpark`."""
        found = self._entities_in(area)
        self.appearances.park(e for e in found if not (e in self.players or e in self._on_routes))

    def unpark(self, area: Rect) -> None:
        if self.appearances.has_parked:
            self.appearances.unpark(self._entities_in(area))

    def _entities_in(self, area: Rect) -> list[Entity]:
        return [body for body in self.collision.bodies_in(area) if isinstance(body, Entity)]

    def note(self, entity: Entity) -> None:
        """Keep the lists in step with an actor."""
        route, self._update_order = entity.route, None
        is_going = route is not None and not entity.asleep
        is_steered = route is not None and route._is_steered
        carries = is_going and entity.is_platform and not is_steered
        glides = is_going and not (carries or is_steered)
        entity.state.speed = route.speed / 1000 if route and glides else 0
        entity.state.is_raft = entity.solid == "one_way" and not self.is_side_view(entity.room)
        if is_steered or self._jumps is not None:
            self.jumps.note(entity)
        if entity.chase is not None:
            self._note_chaser(entity)
        entity.send_route()
        self.navigator.note(entity)
        self.order.note(entity)
        self.appearances.note(entity)
        for members, belongs in (
            (self.players, entity.state.is_sensor),
            (self._on_routes, is_going),
            (self.platforms, carries),
            (self._steered, entity.controller is not None),
        ):
            if belongs and entity.alive:
                members[entity] = None
            else:
                members.pop(entity, None)
        (self._with_players.add if self.players else self._with_players.discard)(self)
        if not entity.alive:
            self._triggers.forget(entity)
            self.placed.pop(entity, None)

    def _note_chaser(self, entity: Entity) -> None:
        if self._chases is None:
            from tilewright.scene.chases import Chases

            self._chases = Chases(self.paths, self._events, self._find_actor)
        self._chases.chasers[entity] = None

    def note_look(self, entity: Entity) -> None:
        self.appearances.note(entity)

    def note_removal(self, entity: Entity) -> None:
        self._triggers.leave_all(entity)

    def find_route(
        self,
        entity: Entity,
        goal: Cell | Entity,
        speed: float | None,
        diagonal: bool,
        avoid: list[Obstacle],
    ) -> routes.Route | None:
        return self.navigator.route(entity, goal, speed, diagonal, avoid)

    def is_outdated(self, entity: Entity) -> bool:
        return self.navigator.is_outdated(entity)

    def usual_controller(self, room: Room) -> Controller:
        return self._usual_controller(room)

    def is_side_view(self, room: Room) -> bool:
        return self._movement_of(room) == "platform"

    def hold_use(self, entity: Entity, held: bool, repeating: bool) -> None:
        self._triggers.hold_use(entity, held, repeating)

    def holding_use(self) -> list[Entity]:
        return self._triggers.holding_use()

    def on_reports(self, entity: Entity, reports: list[Report]) -> None:
        if entity.state.is_sensor:
            self._triggers.on_collision(entity, reports)
        if (what := reports[-1].what) == ARRIVED and entity.route is not None:
            if self.navigator.confirm_arrival(entity):
                self._end_route(entity)
        elif what == HELD:
            self.navigator.note_held(entity, reports[-1])

    def carry(self, entity: Entity, dx: float, dy: float) -> list[Actor]:
        x, y = _exact_corner(entity)
        return self._move_platforms({entity: [(x + dx, y + dy)]})

    def move_actors(self, ms: float) -> None:
        """Move the actors that move by themselves, and queue the triggers that players meet."""
        queue, events = self._triggers.queue, self._events.events
        queued, reported = len(queue), len(events)
        self.collision.refresh()
        for generator in self.collision.generators:
            generator.tick()
        if self._jumps is not None:  # Where a game's own `steer` would come.
            self._jumps.run(self.order.indices, ms)
        self._triggers.begin_update(self)
        self.navigator.follow_edits(self._clock.ms)
        if self._chases is not None:
            self._chases.run(self.time_ms)
        if self.platforms or self._riders:
            self._run_platforms(ms)
        self._triggers.apply_pushes(self, ms)
        with LOCK:
            self._run_walkers(ms)
        self.navigator.free_held()
        self._triggers.notice_exits(self)
        # The kernel's order of bodies is an accident, so what they met is put in order of actor.
        if len(queue) > queued + 1:
            met = [queue.pop() for _ in range(len(queue) - queued)][::-1]
            queue.extend(sorted(met, key=lambda each: each.entity.key if each.entity else ""))
        if len(events) > reported + 1:
            events[reported:] = sorted(events[reported:], key=_actor_key)

    def report_falls(self) -> None:
        """Tell of the actors that have dropped out of the bottom since the last call."""
        if self._steered and (indices := self.collision.space.find_fallen()):
            for entity in in_order(self.entities_at(indices)):
                self._events.report(Event("fell", "", entity.actor))

    def _run_platforms(self, ms: float) -> None:
        for rider in self._riders:
            if rider.carrier in self.platforms or not rider.rides():
                rider.carrier = None
        self._riders = [each for each in self._riders if each.carrier is not None]
        paths, ended = {}, []
        for entity in in_order(self.platforms):
            assert entity.route is not None
            distance = entity.state.leftover + entity.route.speed * ms / 1000
            paths[entity], entity.state.leftover, is_over = routes.trace(
                entity.route, _exact_corner(entity), distance
            )
            ended += [entity] * is_over
        if paths:
            self._move_platforms(paths)
        for entity in ended:
            self._end_route(entity)

    def _move_platforms(self, paths: dict[Entity, list[Point]]) -> list[Actor]:
        crushed, riders = move_platforms(self.collision, dict(paths.items()))
        for rider, carrier in riders.items():
            if isinstance(rider, Entity):
                self._riders += [rider] * (rider.carrier is None)
                rider.carrier = carrier
        victims = actors_of(crushed)
        for victim, platform in zip(victims, actors_of(crushed.values()), strict=True):
            self._events.report(Event("crushed", "", victim, platform.spot))
        return victims

    def _run_walkers(self, ms: float) -> None:
        """One that reaches a corner with time to spare goes on at once, and so loses none."""
        space, going = self.collision.space, self._in_update_order()
        for _ in range(_MOST_CORNERS):
            onward = space.follow_routes(going, ms, self.collision.deliver)
            for report in space.sweep_triggers():
                sensor, trigger = (
                    self.collision.bodies[report.body],
                    self.collision.bodies[report.x],
                )
                assert isinstance(sensor, Entity)
                self._triggers.on_swept(sensor, spot_of(trigger), report.what)
            if onward is None:
                return
            going, ms = onward, 0
            if (space.rows["flags"][onward] & _TRIGGER).any():  # Players must sense them again.
                going = np.concatenate([onward, self.player_indices])

    def _end_route(self, entity: Entity) -> None:
        entity.end_route()
        if entity.chase is None:
            self._events.report(Event("arrived", "", entity.actor))

    def _in_update_order(self) -> NDArray[np.uint32]:
        """Players go last, so as to find the others where they have got to."""
        if self._update_order is None:
            indices, rows = self.order.indices, self.collision.space.rows
            is_player = rows["is_sensor"][indices] != 0
            others = indices[(rows["speed"][indices] > 0) & ~is_player]
            self._update_order = np.concatenate([others, indices[is_player]])
        return self._update_order


def _exact_corner(entity: Entity) -> Point:
    state = entity.state
    return state.x + state.rest_x, state.y + state.rest_y


def _actor_key(event: Event) -> str:
    return "" if event.actor is None else event.actor._entity.key
