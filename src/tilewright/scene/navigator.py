"""Keeping walkers on their way: after an edit, and when something holds them up."""

import heapq
import itertools
import math
from collections.abc import Sequence

from tilewright.kernel.space import Report
from tilewright.model.values import Cell, Rect
from tilewright.motion.bodies import Body
from tilewright.motion.detours import bodies_across, detour, retreat
from tilewright.motion.footprints import corner_on
from tilewright.motion.paths import Pathfinder
from tilewright.motion.plans import Obstacle, Plan, PlanWatcher
from tilewright.motion.routes import Route
from tilewright.scene.actor import Entity, Spot, spot_of
from tilewright.scene.events import Event, EventQueue
from tilewright.scene.triggers import in_order

# Stages of a hold-up, as routes.c counts them: 1/16 s, 1/8 s, and then each quarter.
_HALF_A_SECOND, _A_SECOND, _HALF_A_MINUTE = 4, 6, 122
_MOST_TRIES = 40  # Stages with no gain, so that no two walkers dodge each other for ever.
_LONGEST_QUEUE = 8  # That is followed to its head.
_MOST_MET = 16
_SHORTCUTS_AN_UPDATE = 8  # So that a door that opens before a horde holds up no frame.


class Navigator:
    """Finds the walkers of one zone their ways, and reports those that have none as `blocked`."""

    def __init__(self, paths: Pathfinder, events: EventQueue) -> None:
        self._paths, self._collision, self._events = paths, paths.collision, events
        self._plans = PlanWatcher(paths.collision)
        self._held: dict[Entity, Report] = {}
        self._queue: list[tuple[float, str, int, Entity]] = []  # A heap, of those with shortcuts.
        self._tickets = itertools.count()

    def note(self, entity: Entity) -> None:
        """Keep in step with an actor's route."""
        if (route := entity.route) is None or route._plan is None:
            self._plans.forget(entity)
        elif entity.alive:
            self._plans.watch(entity, route._plan, entity.room.tilemap.grid, route.diagonal)
        else:
            self._plans.forget(entity)
            route._plan.is_outdated, route._plan.edits_seen = True, None

    def note_held(self, entity: Entity, report: Report) -> None:
        self._held[entity] = report

    def confirm_arrival(self, entity: Entity) -> bool:
        """False if a detour has left it over or under its goal. It then finds its way again."""
        if (plan := _waking_plan(entity)) is None or plan.plane in (None, entity.plane):
            return True
        plan.is_outdated, plan.tries = True, plan.tries + 1
        self.note(entity)
        return False

    def is_outdated(self, entity: Entity) -> bool:
        """Whether an edit means that it will find its way again."""
        self._plans.refresh()
        return bool((route := entity.route) and route._plan and route._plan.is_outdated)

    def route(
        self,
        entity: Entity,
        goal: Cell | Body,
        speed: float | None,
        diagonal: bool,
        avoid: Sequence[Obstacle],
        plane: int | None = None,
    ) -> Route | None:
        """A path that still goes round what the actor is going round."""
        old = entity.route
        past = old._plan if old and old._plan else Plan()
        standing = self._standing_in(entity, past.met)
        route = self._paths.route(
            entity, goal, speed, diagonal, [*avoid, *map(Obstacle, standing)], plane
        )
        if route is None and standing:
            route = self._paths.route(entity, goal, speed, diagonal, avoid, plane)
        if route is None or route._plan is None:
            return None
        route._plan.avoid, route._plan.met = list(avoid), standing
        if old and old.goal == route.goal:
            route._plan.tries, route._plan.nearest = past.tries, past.nearest
        if old and 0 < old.index <= past.rejoins:
            return detour(self._collision, entity, route) or route
        return route

    def follow_edits(self, now_ms: float) -> None:
        """Find new ways: at once for walkers with an edit in their way, in turn for the rest."""
        if not (outdated := self._plans.take_outdated()) and not self._queue:
            return
        due = []
        for entity in outdated:
            if isinstance(entity, Entity) and (plan := _waking_plan(entity)):
                if plan.is_outdated:
                    due.append(entity)
                    continue
                plan.queued_at = now_ms if plan.queued_at is None else plan.queued_at
                heapq.heappush(
                    self._queue, (plan.queued_at, entity.key, next(self._tickets), entity)
                )
        for entity in in_order(due):
            self._repath(entity)
        left = _SHORTCUTS_AN_UPDATE
        while left and self._queue:
            queued_at, _, _, entity = heapq.heappop(self._queue)
            plan = _waking_plan(entity) if entity.host.paths is self._paths else None
            if plan is not None and plan.queued_at == queued_at:
                self._repath(entity)
                left -= 1

    def free_held(self) -> None:
        """Find a way round for each walker that has been held up, or report it."""
        if not self._held:
            return
        held, self._held = self._held, {}
        dodging: set[Body] = set()
        for entity in in_order(held):
            route, before, stage = entity.route, held[entity].x, held[entity].y
            if route is None or not entity.alive or not entity.state.held_ms:
                continue
            if route._plan is None:  # A patrol keeps to its line.
                self._report(entity, self._obstacle(entity, route))
            elif self._free(entity, route, before, stage, dodging):
                dodging.add(entity)

    def _free(
        self, entity: Entity, route: Route, before: int, stage: int, dodging: set[Body]
    ) -> bool:
        """Returns whether it has been given a new way."""
        plan = route._plan
        assert plan is not None
        obstacle = self._obstacle(entity, route)
        other = None if obstacle.body is None else obstacle.body._entity
        if other in dodging:  # If both stepped aside, they might meet again.
            return False
        _count_try(entity, route, plan, other)
        # With nothing in the way, whoever held it up has just moved on.
        may_clear = obstacle == Spot() if other is None else _is_under_way(other)
        patience = _HALF_A_MINUTE if may_clear else _A_SECOND
        # However long it has queued, it looks for a way round one who has now stopped.
        may_try = plan.tries < _MOST_TRIES and (other is not None or before < patience)
        new = self._way_round(entity, route, other, before, stage) if may_try else None
        if new is not None:
            entity.reroute(new)
        elif stage >= patience or not may_try:
            self._give_up(entity, obstacle)
        return new is not None

    def _way_round(
        self, entity: Entity, route: Route, other: Entity | None, before: int, stage: int
    ) -> Route | None:
        if other is None:
            return self._route_again(entity)
        if _is_under_way(other):
            return self._way_past_walker(entity, route, other, before, stage)
        if entity.keeps_to_cells:
            return self._far_round(entity, route, other) or detour(self._collision, entity, route)
        near = detour(self._collision, entity, route)
        return near or self._far_round(entity, route, other)

    def _way_past_walker(
        self, entity: Entity, route: Route, other: Entity, before: int, stage: int
    ) -> Route | None:
        """It waits its turn in a queue, and makes room in a deadlock."""
        deadlock = self._deadlock_ahead(entity)
        is_in_it, is_new_second = entity in deadlock, stage // 4 > max(before // 4, 1)
        if deadlock and not is_in_it and min(each.state.held_ms for each in deadlock) > 500:
            return retreat(entity, route)
        looks = is_in_it or is_new_second or before < _HALF_A_SECOND
        if looks and (near := detour(self._collision, entity, route)):
            return near
        has_right_of_way = not _gives_way(entity) and any(map(_gives_way, deadlock))
        must_yield = is_in_it and (stage >= 2 * _A_SECOND or not has_right_of_way)
        if must_yield and (back := retreat(entity, route)):
            return back
        may_stay = is_in_it or other.route is None or other.route.goal is None  # As a patrol may.
        return self._far_round(entity, route, other) if may_stay and is_new_second else None

    def _deadlock_ahead(self, entity: Entity) -> list[Entity]:
        """The ring of walkers, each waiting for the next, that it is in or queues behind."""
        queue = [entity]
        while len(queue) < _LONGEST_QUEUE and (route := queue[-1].route):
            ahead = self._obstacle(queue[-1], route).body
            if ahead is None:
                break
            if ahead._entity in queue:
                return queue[queue.index(ahead._entity) :]
            queue.append(ahead._entity)
        return []

    def _far_round(self, entity: Entity, route: Route, other: Entity) -> Route | None:
        plan = route._plan
        assert plan is not None
        assert route.goal is not None
        met = [*self._standing_in(entity, plan.met), other.rect][-_MOST_MET:]
        goal, avoid = entity.room.cell_at(route.goal), [*plan.avoid, *map(Obstacle, met)]
        new = self._paths.route(entity, goal, route.speed, route.diagonal, avoid, plan.plane)
        if new is not None and new._plan is not None:
            new._plan.avoid, new._plan.met = plan.avoid, met
            new._plan.tries, new._plan.nearest = plan.tries, plan.nearest
        return new

    def _repath(self, entity: Entity) -> None:
        if (plan := _waking_plan(entity)) is None:
            return
        if plan.tries <= _MOST_TRIES and (route := self._route_again(entity)):
            entity.reroute(route)
        elif not plan.is_outdated:  # Its own way is still open.
            plan.may_shorten, plan.queued_at = False, None
        else:
            self._give_up(entity, Spot())

    def _route_again(self, entity: Entity) -> Route | None:
        if (route := entity.route) is None or route.goal is None or (plan := route._plan) is None:
            return None
        goal = entity.room.cell_at(route.goal)
        return self.route(entity, goal, route.speed, route.diagonal, plan.avoid, plan.plane)

    def _standing_in(self, entity: Entity, boxes: list[Rect]) -> list[Rect]:
        """Those of some boxes that a solid body still fills."""
        return [
            box
            for box in boxes
            if any(
                each is not entity and each.solid is True and each.rect.size == box.size
                for each in self._collision.bodies_in(Rect(*box.center, 1, 1))
            )
        ]

    def _obstacle(self, entity: Entity, route: Route) -> Spot:
        """What is right in the way to its next corner: a body if any is."""
        (x, y), (to_x, to_y) = entity.rect.topleft, route._leg[1]
        dx, dy = (to_x > x) - (to_x < x), (to_y > y) - (to_y < y)
        steps = [(dx, 0), (0, dy)] if abs(to_x - x) >= abs(to_y - y) else [(0, dy), (dx, 0)]
        stopped = [step for step in steps if not entity.can_move(*step)]
        for step_x, step_y in [*stopped, (dx, dy)]:
            if found := bodies_across(self._collision, entity, (x, y), (x + step_x, y + step_y)):
                return spot_of(min(found, key=_key_of))
        for step in stopped:
            walls = self._collision.find(entity.rect.moved(*step), entity.state.collision_mask)
            for wall in walls:
                if wall is not entity:
                    return spot_of(wall)
        return Spot()

    def _give_up(self, entity: Entity, obstacle: Spot) -> None:
        if entity.keeps_to_cells and (route := entity.route):  # It must not end between two.
            room = entity.room
            x, y = corner_on(room.tilemap.grid, entity.rect.size, *room.cell_at(entity.center))
            own = x + room.position[0], y + room.position[1]
            for corner in (own, route._leg[0]):
                if entity.fits(*corner):
                    entity.place(*corner)
                    break
        entity.end_route()
        self._report(entity, obstacle)

    def _report(self, entity: Entity, obstacle: Spot) -> None:
        if (chase := entity.chase) is not None:  # It says so once, and goes on trying.
            if chase.was_held or obstacle == Spot():  # Its own next search tells if it is cut off.
                return
            chase.was_held = True
        self._events.report(Event("blocked", "", entity.actor, obstacle))


def _count_try(entity: Entity, route: Route, plan: Plan, ahead: Entity | None) -> None:
    """A gain is passed back along a queue, so that no one gives up in a jam that is draining."""
    rest = route.corners[route.index :]
    if (left := sum(map(math.dist, [entity.rect.topleft, *rest], rest))) < plan.nearest - 1:
        plan.nearest, plan.tries = left, 0
    if ahead is not None and (theirs := _waking_plan(ahead)) and _is_under_way(ahead):
        plan.tries = min(plan.tries, theirs.tries)
    plan.tries += 1


def _waking_plan(entity: Entity) -> Plan | None:
    return entity.route._plan if entity.route and entity.alive and not entity.asleep else None


def _is_under_way(entity: Entity) -> bool:
    return entity.route is not None and entity.route.speed > 0 and not entity.asleep


def _gives_way(entity: Entity) -> bool:
    """All who are bound left or up make room for the others, so that one side gets through."""
    goal = entity.route.goal if entity.route else None
    (x, y), (to_x, to_y) = entity.center, goal or entity.center
    return max(to_x - x, to_y - y, key=abs) < 0


def _key_of(body: Body) -> str:
    return body.key if isinstance(body, Entity) else ""
