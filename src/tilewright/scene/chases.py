"""Chases seen from above: a path to an actor, which is found again when that changes its cell."""

import heapq
from collections.abc import Callable

from tilewright.motion.nav_graph import NavAgent
from tilewright.motion.paths import Pathfinder
from tilewright.motion.routes import Chase, Route
from tilewright.scene.actor import Entity
from tilewright.scene.events import Event, EventQueue

_SEARCHES_AN_UPDATE = 16  # So that a horde holds up no frame.
_RETRY_MS = 250  # For one that waits with no way to its target.


class Chases:
    """The chasers of one zone. One that has nowhere to go waits, on a route of one corner."""

    def __init__(
        self, paths: Pathfinder, events: EventQueue, find_actor: Callable[[str], Entity | None]
    ) -> None:
        self._paths, self._events, self._find_actor = paths, events, find_actor
        self.chasers: dict[Entity, None] = {}

    def run(self, now_ms: float) -> None:
        """Give new paths to those that have needed them for longest."""
        due = []
        for entity in list(self.chasers):
            chase, route = entity.chase, entity.route
            if not (chase and route and entity.alive and entity.host.paths is self._paths):
                del self.chasers[entity]
            elif entity.asleep or entity.state.leftover < -1e-6:  # It is paused.
                continue
            elif (target := self._target_of(entity, chase)) is None:
                entity.follow(None)
                self._events.report(Event("blocked", "", entity.actor))
            elif _has_caught(entity, target):
                chase.is_cut_off, chase.was_held, chase.cell = False, False, None
                if not (_is_waiting(route) or entity.keeps_to_cells):
                    entity.end_route()
            elif target.cell != chase.cell or (
                _is_waiting(route) and not (chase.is_cut_off and now_ms < chase.at + _RETRY_MS)
            ):
                due.append((chase.at, entity.key, entity, chase, target))
        for *_, entity, chase, target in heapq.nsmallest(
            _SEARCHES_AN_UPDATE, due, key=lambda each: each[:2]
        ):
            chase.at, chase.cell = now_ms, target.cell
            self._set_off(entity, chase, target)

    def _target_of(self, entity: Entity, chase: Chase) -> Entity | None:
        if isinstance(chase.target, str):  # After a restore it is a key.
            chase.target = self._find_actor(chase.target)
        if isinstance(target := chase.target, Entity) and target.host is entity.host:
            return target if target.alive else None
        return None

    def _set_off(self, entity: Entity, chase: Chase, target: Entity) -> None:
        route = entity.route
        assert route is not None
        if entity.jumps and entity.controller is not None:  # It has been given a `Platformer`.
            entity.host.jumps.chase(entity, target, route.speed)
        elif new := _route_to(entity, target, route):
            chase.is_cut_off = False
            entity.reroute(new)
        elif _is_waiting(route) and not chase.is_cut_off:  # First it ends the path that it had.
            chase.is_cut_off = True
            self._events.report(Event("blocked", "", entity.actor))


def _is_waiting(route: Route) -> bool:
    return route.repeat == "loop"


def _route_to(entity: Entity, target: Entity, old: Route) -> Route | None:
    if entity.keeps_to_cells:
        paths = entity.host.paths
        graph = paths.graph(entity.room, NavAgent.of(entity), entity, target)
        cells = paths.path(graph, entity, target, False, [])
        if cells and target.solid is True:  # It must not step partly into a cell that is taken.
            cells = cells[:-1] or cells
        return entity.host.find_route(entity, cells[-1], old.speed, False, []) if cells else None
    path = entity.host.find_route(entity, target, old.speed, True, [])
    if path is None or entity.cell != target.cell:
        return path
    # A path ends in the middle of the cell, which may be short of the target.
    dx, dy = map(round, entity.room.tilemap.displacement(entity.center, target.center))
    x, y = entity.rect.topleft
    is_direct = _is_waiting(old) or entity.can_move(dx, dy)
    return Route([(x, y), (x + dx, y + dy)], old.speed, index=1) if is_direct else path


def _has_caught(entity: Entity, target: Entity) -> bool:
    """Whether it overlaps its target, or is as near as a solid one lets it come."""
    dx, dy = entity.room.tilemap.displacement(entity.center, target.center)
    own, other, is_solid = entity.state, target.state, target.solid is True
    if entity.keeps_to_cells:
        room, (x, y) = entity.room, entity.center
        cells = room.cell_at((x, y)), room.cell_at((x + dx, y + dy))
        return room.tilemap.grid.distance(*cells) <= is_solid
    gap = max(abs(dx) - (own.width + other.width) / 2, abs(dy) - (own.height + other.height) / 2)
    return gap < is_solid and own.upper == other.upper
