"""Paths for platformers: finding them, and steering actors along them."""

import math
from collections import Counter, deque
from collections.abc import Callable
from functools import partial
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel import jumps
from tilewright.kernel.jumps import JumpGraph
from tilewright.kernel.lock import locked
from tilewright.limits import MAX_COORDINATE
from tilewright.model.values import Cell, Pixel, Rect, Size
from tilewright.model.world import Room
from tilewright.motion.controls import Controls
from tilewright.scene.actor import Entity, Host, Spot
from tilewright.scene.controllers import STEEPEST, Platformer
from tilewright.scene.events import Event, EventQueue
from tilewright.scene.fixtures import Fixtures
from tilewright.scene.jump_route import JumpRoute
from tilewright.scene.kernel_controller import deliver_moves, help_body

_KEPT_GRAPHS = 8  # Besides those that an actor is following.
_MARGIN = 64  # Cells round a path's ends, where a world is too large to search whole.
_MOST_SEARCHED = 2**22  # Cells.
_LEAST_PITCH = 8  # Pixels between footholds, where tiles are smaller.
_UPRIGHT = "orthogonal", "oblique"  # On the rest, every floor is a row of peaks.
_EVERYWHERE = Rect(0, 0, 0, 0).grown(2 * MAX_COORDINATE, 2 * MAX_COORDINATE)


class JumpPaths:
    """The jump paths of one zone. Actors of one size and one set of settings share a graph."""

    def __init__(
        self, host: Host, events: EventQueue, find_actor: Callable[[str], Entity | None]
    ) -> None:
        self._host, self._events, self._space = host, events, host.collision.space
        self._find_actor = find_actor
        self._graphs: WeakValueDictionary[object, JumpGraph] = WeakValueDictionary()
        self._newest: deque[JumpGraph] = deque(maxlen=_KEPT_GRAPHS)
        self._fixtures = Fixtures(self._space)
        self._followers: dict[Entity, Entity | None] = {}  # With the target of each.
        self._targets: Counter[Entity] = Counter()
        host.collision.edit_watchers.append(self._on_edit)

    @locked
    def path(
        self, entity: Entity, goal: Cell | Entity, size: Size | None, avoid: list[Rect]
    ) -> list[Cell] | None:
        """The cells where it would stand or hang on its way, or `None`."""
        route = self._route_for(entity, None, goal, avoid, size)
        corners = self._aim(entity, route, goal) and route._follower.footholds(
            self._space, entity.index
        )
        if not corners:
            return None
        room, (width, height) = entity.room, size or entity.rect.size
        centres = [entity.center, *((x + width / 2, y + height / 2) for x, y in corners)]
        cells = [room.cell_at(each) for each in centres]
        if not isinstance(goal, Entity):
            cells[-1] = goal  # A tall actor has only its feet there.
        cells = list(map(room.tilemap.wrapped, cells)) if self._host.collision.period else cells
        return [cell for i, cell in enumerate(cells) if not i or cell != cells[i - 1]]

    @locked
    def set_off(
        self, entity: Entity, goal: Cell | Entity, speed: float | None, avoid: list[Rect]
    ) -> bool:
        """Start an actor on its way, if there is one."""
        _give_controller(entity)
        route = self._route_for(entity, speed, goal, avoid)
        if not (
            self._aim(entity, route, goal) and route._follower.has_way(self._space, entity.index)
        ):
            return False
        entity.follow(route)
        return True

    @locked
    def chase(self, entity: Entity, target: Entity, speed: float | None) -> None:
        old = entity.route
        is_at_it = isinstance(old, JumpRoute) and old._is_chasing(target, speed)
        if is_at_it and not entity.asleep:  # A game may say so in every frame.
            return
        _give_controller(entity)
        route = self._route_for(entity, speed, target, [])
        route._follower.struct.is_chasing = True
        entity.follow(route)

    def give_up(self, entity: Entity) -> None:
        """End an actor's route, once it has come down: nothing else may be there to pull it."""
        route, controller = entity.route, _platformer_of(entity)
        assert isinstance(route, JumpRoute)
        if controller.climbing or (controller.vy >= 0 and not entity.can_move(0, 1)):
            entity.follow(None)
        else:
            route._follower.progress.is_over = True

    @locked
    def note(self, entity: Entity) -> None:
        """Keep the lists, and the actor's row, in step with its route."""
        route = entity.route if isinstance(entity.route, JumpRoute) else None
        if (target := self._followers.pop(entity, None)) is not None:
            self._targets[target] -= 1
            if not self._targets[target]:
                del self._targets[target]
        if route is None or entity.asleep or not entity.alive:
            if entity.state.steering.follower:
                entity.state.look.lag_x = entity.state.look.lag_y = 0
            jumps.set_follower(entity.state, None)
            return
        if route._host is not self._host or route._controller is not entity.controller:
            route._follower.bind(None, _platformer_of(entity)._record)
        route._list_corners = partial(self._corners_of, entity, route)
        jumps.set_follower(entity.state, route._follower)
        self._followers[entity] = route._target
        if route._target is not None:
            self._targets[route._target] += 1

    def run(self, order: NDArray[np.uint32], ms: float) -> None:
        """Steer the actors that are on jump paths, in the order of some body indices."""
        if not self._followers:
            return
        self._refresh_fixtures()
        listeners = partial(deliver_moves, self._host), partial(help_body, self._host)
        jumps.follow_jumps(self._space, order, ms, *listeners, self._take_news)

    def _route_for(
        self,
        entity: Entity,
        speed: float | None,
        goal: Cell | Entity,
        avoid: list[Rect],
        size: Size | None = None,
    ) -> JumpRoute:
        """A new route, which goes on with any leap that the actor is making."""
        if speed is not None and not 0 <= speed < math.inf:
            raise ValueError(f"speed must be finite and not negative, not {speed}")
        if (orientation := entity.room.tilemap.grid.orientation) not in _UPRIGHT:
            raise ValueError(
                f"a platformer finds its way only on a square grid, and this one is {orientation}; "
                "to go straight there, give it controller=tw.Walker()"
            )
        usual = min(max(_platformer_of(entity).speed, 1), MAX_COORDINATE - 1)
        route, old = JumpRoute(usual if speed is None else speed), entity.route
        route._follower.progress.is_flat_out = speed is None
        route._avoid = [_whole_cell(entity.room, box) for box in avoid]
        route._target = goal if isinstance(goal, Entity) else None
        if isinstance(old, JumpRoute) and old._host in (None, self._host) and size is None:
            route._follower.go_on_from(old._follower)
        self._host.collision.load(entity.room)
        self._refresh_fixtures(entity, route._target, at_once=True)
        self._bind(entity, route, size)
        return route

    def _aim(self, entity: Entity, route: JumpRoute, goal: Cell | Entity) -> bool:
        if isinstance(goal, Entity):
            return goal.alive and route._follower.aim(self._space, None)
        box = Spot(entity.room, cell=goal).rect
        is_inside = box.overlap(self._host.collision.bounds) is not None
        return is_inside and route._follower.aim(self._space, box.edges)

    def _bind(self, entity: Entity, route: JumpRoute, size: Size | None = None) -> None:
        controller, room = _platformer_of(entity), entity.room
        changes = {"width": size[0], "height": size[1]} if size else {}
        if entity.controller is None:
            mask = Platformer._mask_from(entity.state.collision_mask)
            changes |= {"collision_mask": mask, "climb": STEEPEST}
        grid = room.tilemap.grid
        profile = jumps.profile_of(entity.state, controller._record, changes)
        across, down = (
            side * math.ceil(_LEAST_PITCH / side) for side in (grid.tile_width, grid.tile_height)
        )
        origin = room.position[0] % across, room.position[1] % down
        avoid = tuple(sorted(box.edges for box in route._avoid))
        key = profile, origin, (across, down), self._margin(across * down), avoid
        if (graph := self._graphs.get(key)) is None:
            self._graphs[key] = graph = JumpGraph(*key)
            self._newest.append(graph)
        route._follower.bind(graph, controller._record)
        route._host, route._controller = self._host, controller
        target = route._target
        if target is not None and target.alive and target.host is self._host:
            route._follower.set_target(target.index, target.state.look.serial)
        else:
            route._follower.set_target(None)

    def _margin(self, cell_area: int) -> int:
        collision = self._host.collision
        cells = collision.bounds.w * collision.bounds.h // cell_area
        is_vast = collision.is_endless or (len(collision.world) > 1 and cells > _MOST_SEARCHED)
        return _MARGIN if is_vast else 0

    @locked
    def _corners_of(self, entity: Entity, route: JumpRoute) -> list[Pixel]:
        is_current = entity in self._followers and entity.route is route
        if is_current and not route._follower.struct.graph:
            is_current = self._rebind(entity, route)
        found = route._follower.footholds(self._space, entity.index) if is_current else []
        return found or [entity.rect.topleft]

    def _rebind(self, entity: Entity, route: JumpRoute) -> bool:
        """After a restore, or a change to the actor or its target. False if it cannot go on."""
        _give_controller(entity)  # Or its row would never match the graph.
        has_left = route._host not in (None, self._host)  # Its goal is in another space.
        if has_left:
            route._follower.progress.has_goal = False
        if route._target_key is not None:
            found = self._find_actor(route._target_key)
            route._target = found if found and found.alive and found.host is self._host else None
            route._target_key = None
            self.note(entity)
            self._refresh_fixtures()
        route._follower.progress.is_shaken |= route._host is not None
        self._bind(entity, route)
        struct = route._follower.struct
        return bool(struct.target) if struct.is_chasing else not has_left

    def _take_news(self, index: int) -> bool:
        """Deal with a follower. Returns whether it has more to do in this update."""
        entity = self._host.collision.bodies[index]
        assert isinstance(entity, Entity)
        route = entity.route
        assert isinstance(route, JumpRoute)
        follower, actor = route._follower.struct, entity.actor
        if follower.news == jumps.WANTS_STEP:
            x, y, jump = follower.controls.x, follower.controls.y, follower.controls.jump
            controls = Controls(max(-x, 0), max(x, 0), max(-y, 0), max(y, 0), jump)
            actor.controller.step(actor, controls, jumps.TICK_MS)
            return True
        if follower.news == jumps.OUTDATED:
            if self._rebind(entity, route):
                return True
            if not route._is_over:
                self._events.report(Event("blocked", "", actor))
            follower.is_chasing = False
            self.give_up(entity)
            return True
        if follower.news == jumps.GOT_THERE:
            self._events.report(Event("arrived", "", actor))
        elif follower.news == jumps.NO_WAY:
            self._events.report(Event("blocked", "", actor, _spot_in_the_way(entity)))
            if entity.state.y <= self._host.collision.bounds.bottom:
                if not follower.is_chasing:
                    self.give_up(entity)
                return True
        entity.follow(None)
        return False

    def _refresh_fixtures(self, *ends: Entity | None, at_once: bool = False) -> None:
        """One that a path starts or ends at is no obstacle."""
        targets = [each.index for each in (*self._targets, *ends) if each and each.solid]
        for box in self._fixtures.refresh(targets, at_once):
            self._on_change(box)

    def _on_edit(self, area: Rect | None, gone: int, come: int) -> None:
        if (room := self._host.collision.joining) is None:
            self._on_change(area)
            return
        for graph in self._graphs.values():  # Nothing that was found has depended on that room.
            graph.forget(self._space, (room.rect if area is None else area).edges)

    def _on_change(self, area: Rect | None) -> None:
        for graph in self._graphs.values():
            graph.forget(self._space, None if area is None else area.edges)
        if self._followers:
            jumps.alert_followers(self._space, (_EVERYWHERE if area is None else area).edges)


def _platformer_of(entity: Entity) -> Platformer:
    """Its own, or else the one that it would be given."""
    controller = entity.controller or entity.host.usual_controller(entity.room)
    assert isinstance(controller, Platformer)
    return controller


def _give_controller(entity: Entity) -> None:
    if entity.controller is None:
        entity.actor.controller = _platformer_of(entity)


def _whole_cell(room: Room, box: Rect) -> Rect:
    """A cell to avoid comes as its middle pixel, which a jump could clear and still touch it."""
    return Spot(room, cell=room.cell_at(box.topleft)).rect if box.size == (1, 1) else box


def _spot_in_the_way(entity: Entity) -> Spot:
    ahead = entity.host.collision.bodies_in(entity.rect.moved(*entity.facing))
    solid = (each for each in ahead if each is not entity and each.solid is True)
    return next((each.actor.spot for each in solid if isinstance(each, Entity)), Spot())
