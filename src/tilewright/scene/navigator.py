"""Keeping walkers on their way: after an edit, and when something holds them up."""

import math
from collections.abc import Sequence

from tilewright.kernel.space import Report
from tilewright.model.values import Cell, Rect
from tilewright.motion.bodies import Body
from tilewright.motion.detours import bodies_across, detour
from tilewright.motion.footprints import corner_on
from tilewright.motion.paths import Pathfinder
from tilewright.motion.plans import Plan, PlanWatcher
from tilewright.motion.routes import Route
from tilewright.scene.actor import Entity, Spot, spot_of
from tilewright.scene.events import Event, EventQueue
from tilewright.scene.triggers import in_order

# Levels of a hold-up, which the kernel reports: 1 is a sixteenth of a second, and each doubles.
_HALF_A_SECOND, _A_SECOND, _TWO_SECONDS = 4, 5, 6
_MOST_TRIES = 48  # In a row, with no gain, so that no two walkers dodge each other for ever.
_MOST_MET = 16


class Navigator:
    """Finds the walkers of one zone their ways, and reports those that have none as `blocked`."""

    def __init__(self, paths: Pathfinder, events: EventQueue) -> None:
        self._paths, self._collision, self._events = paths, paths.collision, events
        self._plans = PlanWatcher(paths.collision)
        self._held: dict[Entity, Report] = {}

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
        avoid: Sequence[Rect],
    ) -> Route | None:
        """A path that still goes round what the actor is going round."""
        old = entity.route
        past = old._plan if old and old._plan else Plan()
        standing = self._standing_in(entity, past.met)
        route = self._paths.route(entity, goal, speed, diagonal, [*avoid, *standing])
        if route is None and standing:
            route = self._paths.route(entity, goal, speed, diagonal, avoid)
        if route is None or route._plan is None:
            return None
        route._plan.avoid, route._plan.met = list(avoid), standing
        if old and old.goal == route.goal:
            route._plan.tries, route._plan.nearest = past.tries, past.nearest
        if old and 0 < old.index <= past.rejoins:
            return detour(self._collision, entity, route) or route
        return route

    def follow_edits(self) -> None:
        """Have the walkers that edits concern find their ways again."""
        if outdated := self._plans.take_outdated():
            awake = (each for each in outdated if isinstance(each, Entity) and not each.asleep)
            for entity in in_order(awake):
                if route := self._route_again(entity):
                    entity.reroute(route)
                else:
                    self._give_up(entity, Spot())

    def free_held(self) -> None:
        """Find a way round for each walker that has been held up, or report it."""
        if not self._held:
            return
        held, self._held = self._held, {}
        dodging: set[Body] = set()
        for entity in in_order(held):
            route, before, level = entity.route, held[entity].x, held[entity].y
            if route is None or not entity.alive or not entity.state.held_ms:
                continue
            if route._plan is None:  # A patrol keeps to its line.
                if before < _A_SECOND <= level:
                    self._report(entity, self._obstacle(entity, route))
            elif self._free(entity, route, before, level, dodging):
                dodging.add(entity)

    def _free(
        self, entity: Entity, route: Route, before: int, level: int, dodging: set[Body]
    ) -> bool:
        """Returns whether it has been given a new way."""
        plan = route._plan
        assert plan is not None
        assert route.goal is not None
        obstacle = self._obstacle(entity, route)
        other = None if obstacle.body is None else obstacle.body._entity
        if other in dodging:  # If both stepped aside, they might meet again.
            return False
        if (far := math.dist(entity.center, route.goal)) < plan.nearest - 1:
            plan.nearest, plan.tries = far, 0
        plan.tries += 1
        is_walking = other is not None and other.route is not None
        patience = _TWO_SECONDS if is_walking else _A_SECOND
        new = None
        if plan.tries <= _MOST_TRIES and before < patience:
            waits = is_walking and level < _HALF_A_SECOND
            new = self._way_round(entity, route, other, waits)
        if new is not None:
            entity.reroute(new)
        elif level >= patience or plan.tries > _MOST_TRIES:
            self._give_up(entity, obstacle)
        return new is not None

    def _way_round(
        self, entity: Entity, route: Route, other: Entity | None, waits: bool
    ) -> Route | None:
        """Close by if it can; or else, unless it `waits` for the other to move, by any way."""
        if other is None:
            return self._route_again(entity)
        if other.route is None and entity.keeps_to_cells:
            return self._far_round(entity, route, other) or detour(self._collision, entity, route)
        near = detour(self._collision, entity, route)
        return near if near or waits else self._far_round(entity, route, other)

    def _far_round(self, entity: Entity, route: Route, other: Entity) -> Route | None:
        plan = route._plan
        assert plan is not None
        assert route.goal is not None
        met = [*self._standing_in(entity, plan.met), other.rect][-_MOST_MET:]
        goal, avoid = entity.room.cell_at(route.goal), [*plan.avoid, *met]
        new = self._paths.route(entity, goal, route.speed, route.diagonal, avoid)
        if new is not None and new._plan is not None:
            new._plan.avoid, new._plan.met = plan.avoid, met
            new._plan.tries, new._plan.nearest = plan.tries, plan.nearest
        return new

    def _route_again(self, entity: Entity) -> Route | None:
        if (route := entity.route) is None or route.goal is None or route._plan is None:
            return None
        goal = entity.room.cell_at(route.goal)
        return self.route(entity, goal, route.speed, route.diagonal, route._plan.avoid)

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
        entity.follow(None)
        self._report(entity, obstacle)

    def _report(self, entity: Entity, obstacle: Spot) -> None:
        self._events.report(Event("blocked", "", entity.actor, obstacle))


def _key_of(body: Body) -> str:
    return body.key if isinstance(body, Entity) else ""
