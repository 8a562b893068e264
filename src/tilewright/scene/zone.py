"""Rooms that are one space, and the actors in it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.space import ARRIVED, Report
from tilewright.model.world import Room
from tilewright.motion import platforms
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.paths import Pathfinder
from tilewright.scene.actor import Actor, Controller, Entity, actors_of
from tilewright.scene.events import Event, EventQueue
from tilewright.scene.triggers import TriggerTracker, in_order


class Zone:
    """One collision world with its actors: a whole world whose rooms adjoin, or else one room."""

    def __init__(
        self,
        collision: CollisionWorld,
        triggers: TriggerTracker,
        events: EventQueue,
        usual_controller: Callable[[Room], Controller],
    ) -> None:
        self.collision, self.paths = collision, Pathfinder(collision)
        self.time_ms: float = 0
        self._triggers, self._events, self._usual_controller = triggers, events, usual_controller
        # Dictionaries, as sets that keep their order.
        self.players: dict[Entity, None] = {}
        """The actors that set off behaviours. Time passes in a zone while it has any."""
        self._on_routes: dict[Entity, None] = {}
        self._guided: dict[Entity, None] = {}
        self._steered: dict[Entity, None] = {}
        self._update_order: NDArray[np.uint32] | None = None

    @property
    def actors(self) -> list[Actor]:
        return actors_of(sorted(self.collision.bodies.values(), key=lambda body: body.serial))

    def set_time(self, time_ms: float) -> None:
        self.time_ms = time_ms
        self.collision.space.set_time(time_ms)

    def note(self, entity: Entity) -> None:
        """Keep the lists in step with an actor."""
        route, self._update_order = entity.route, None
        guided = route is not None and (route.goal is not None or entity.is_platform)
        for members, belongs in (
            (self.players, entity.state.is_sensor),
            (self._on_routes, route is not None),
            (self._guided, guided and not entity.asleep),
            (self._steered, entity.controller is not None),
        ):
            if belongs and entity.alive:
                members[entity] = None
            else:
                members.pop(entity, None)
        if not entity.alive:
            self._triggers.forget(entity)

    def usual_controller(self, room: Room) -> Controller:
        return self._usual_controller(room)

    def hold_use(self, entity: Entity, held: bool, repeating: bool) -> None:
        self._triggers.hold_use(entity, held, repeating)

    def on_reports(self, entity: Entity, reports: list[Report]) -> None:
        if entity.state.is_sensor:
            self._triggers.on_collision(entity, reports)
        if reports[-1].what == ARRIVED:
            self._arrive(entity)

    def carry(self, entity: Entity, dx: float, dy: float) -> list[Actor]:
        crushed = actors_of(platforms.carry(self.collision, entity, dx, dy))
        for victim in crushed:
            self._events.report(Event("crushed", "", victim, entity.actor.spot))
        return crushed

    def move_actors(self, ms: float) -> None:
        """Move the actors that move by themselves, and queue the triggers that players meet."""
        queue, events = self._triggers.queue, self._events.events
        queued, reported = len(queue), len(events)
        self.collision.refresh()
        self._triggers.begin_update(self)
        for entity in in_order(self._guided):
            self._guide(entity, ms)
        self._triggers.apply_pushes(self, ms)
        self.collision.space.follow_routes(self._in_update_order(), ms, self.collision.deliver)
        self._triggers.notice_exits(self)
        # The kernel's order of bodies is an accident, so what they met is put in order of actor.
        if len(queue) > queued + 1:
            met = [queue.pop() for _ in range(len(queue) - queued)][::-1]
            queue.extend(sorted(met, key=lambda each: each.entity.key if each.entity else ""))
        events[reported:] = sorted(events[reported:], key=_actor_key)

    def report_falls(self) -> None:
        """Tell of the actors that have dropped out of the bottom since the last call."""
        bottom, fallen = self.collision.bounds.bottom, []
        for entity in self._steered:
            is_out = entity.state.y > bottom
            if is_out and not entity.has_fallen:
                fallen.append(entity)
            entity.has_fallen = is_out
        for entity in in_order(fallen):
            self._events.report(Event("fell", "", entity.actor))

    def _guide(self, entity: Entity, ms: float) -> None:
        """The part of a route that the kernel does not do: carrying, and finding the way again."""
        route = entity.route
        assert route is not None
        if route.goal is not None and entity.needs_repath:
            goal = entity.room.cell_at(route.goal)
            entity.follow(self.paths.route(entity, goal, route.speed, route.diagonal))
        elif entity.is_platform:
            dx, dy, arrived = platforms.step_along(entity, route, ms)
            self.carry(entity, dx, dy)
            if arrived:
                self._arrive(entity)

    def _arrive(self, entity: Entity) -> None:
        if (route := entity.route) is None:
            return
        if route._advance():
            entity.state.origin, entity.state.goal = route._leg
        else:
            entity.follow(None)
            self._events.report(Event("arrived", "", entity.actor))

    def _in_update_order(self) -> NDArray[np.uint32]:
        """Players go last, so as to find the others where they have got to."""
        if self._update_order is None:
            others = in_order(self._on_routes.keys() - self.players.keys())
            indices = [entity.index for entity in (*others, *in_order(self.players))]
            self._update_order = np.array(indices, np.uint32)
        return self._update_order


def _actor_key(event: Event) -> str:
    return "" if event.actor is None else event.actor._entity.key
