"""A body with a picture, in a scene."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from tilewright.kernel.space import ARRIVED, Flag
from tilewright.model.objects import MapObject
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Point, Properties, Rect
from tilewright.motion.bodies import Body
from tilewright.motion.controllers import Controller, Controls, Stepper
from tilewright.motion.spots import Contact
from tilewright.scene import looks, routes
from tilewright.scene.events import Event
from tilewright.scene.routes import Repeat, Route
from tilewright.scene.senses import Senses

if TYPE_CHECKING:
    from tilewright.scene.animations import Playing
    from tilewright.scene.scene import Scene
    from tilewright.scene.zones import Zone


class Actor(Body):
    """Made by `Scene.spawn`, or from a map's object. Games may add attributes to it."""

    def __init__(self, scene: Scene, zone: Zone, rect: Rect, image: Any, key: str) -> None:
        super().__init__(zone.collision, rect)
        self.scene, self.zone, self.key = scene, zone, key
        self.image_before_tiles: Any = None
        """Its latest image of a kind that no save can hold."""
        self.image = image
        self.image_offset: Point = (0, 0)
        """From the box's bottom centre to the picture's."""
        self.name = self.class_name = ""
        self.properties: Properties = {}
        """Saved with the scene."""
        self.source: MapObject | None = None
        """The object that it was made from."""
        self.visible = True
        self.map_layer: str | None = None
        self.pose: str | None = None
        """A state to show in place of the one that its movement suggests."""
        self.route: Route | None = None
        self.senses = Senses(self)
        self.playing: Playing | None = None
        """An event animation, whose frames show in place of its image."""
        self.asleep = self.has_fallen = False
        self._controller: Controller | None = None
        self._planned_for = -1

    def __repr__(self) -> str:
        return f"<Actor {self.name or self.class_name or self.key!r} at {self.rect.topleft}>"

    @property
    def image(self) -> Any:
        """A surface, a `Tile`, an `Image`, `Poses` or `None`."""
        return self._image

    @image.setter
    def image(self, image: Any) -> None:
        self._image = image
        if not isinstance(image, Tile):
            self.image_before_tiles = image

    @property
    def triggers(self) -> bool:
        """Whether it sets off behaviours and uses exits. Those made from objects do not."""
        return bool(self.state.senses)

    @triggers.setter
    def triggers(self, on: bool) -> None:
        self.state.senses = on
        self.zone.note(self)

    @property
    def controller(self) -> Controller:
        """How `steer` moves it. By default, as the map's `movement` says."""
        if self._controller is None:
            self.controller = self.scene.rooms.controller_for(self.room)
        assert self._controller is not None
        return self._controller

    @controller.setter
    def controller(self, controller: Controller) -> None:
        self._controller = controller
        controller.attach(self)
        self.zone.note(self)

    @property
    def steered_by(self) -> Controller | None:
        """Its controller, if it has been given or has needed one."""
        return self._controller

    def steer(self, controls: Controls, ms: float) -> list[Contact]:
        """Move for one frame as a player's keys ask, and use what is at hand."""
        controller = self.controller
        if (route := self.route) and any(controls[:4]):
            if isinstance(controller, Stepper):  # It must end on a cell.
                self.take(Route([route.corners[route.index]], route.speed))
            else:
                self.stop()
        contacts = controller.step(self, controls, ms) if self.route is None else []
        self.senses.hold_use(controls.use, repeating=isinstance(controller, Stepper))
        return contacts

    def use(self) -> None:
        """Use what is in front of it or underfoot, at the next update."""
        self.senses.hold_use(True, repeating=False)
        self.senses.use_held = False

    def carry(self, dx: float, dy: float) -> list[Body]:
        crushed = super().carry(dx, dy)
        for body in crushed:
            victim = body if isinstance(body, Actor) else None
            self.scene.journal.report(Event("crushed", "", victim, self.spot))
        return crushed

    def patrol(self, points: Iterable[Point], speed: float, repeat: Repeat = "back") -> None:
        """Take the box's centre through world positions, at pixels a second.

        With `"back"` it turns round at each end; with `"loop"` it goes from the last to the first.
        """
        width, height = self.rect.size
        corners = [(math.floor(x - width / 2), math.floor(y - height / 2)) for x, y in points]
        self.take(Route(corners, speed, repeat) if corners else None)

    def walk_to(
        self, goal: Cell | Body, speed: float | None = None, diagonal: bool = False
    ) -> bool:
        """Set off along the shortest path, finding it again if the map changes. False if none."""
        if route := routes.shortest(self, goal, speed, diagonal):
            self.take(route)
        else:
            self.stop()
        return route is not None

    def pause(self, ms: float) -> None:
        """Stand still for a while, then go on with the patrol or path."""
        if not 0 <= ms < math.inf:
            raise ValueError(f"ms must be finite and not negative, not {ms}")
        self.state.credit = -self.state.speed * ms

    def face(self, point: Point) -> None:
        """Turn towards a world position."""
        dx, dy = point[0] - self.center[0], point[1] - self.center[1]
        sideways = abs(dx) >= abs(dy) or self.climb
        self.facing = (1 if dx > 0 else -1, 0) if sideways else (0, 1 if dy > 0 else -1)

    def stop(self) -> None:
        """Give up any patrol or path."""
        if self.route is not None:
            self.take(None)

    def take(self, route: Route | None) -> None:
        if route is not None and not 0 <= route.speed < math.inf:
            raise ValueError(f"speed must be finite and not negative, not {route.speed}")
        self.route, self.asleep, self.must_find_way_again = route, False, False
        self.state.speed = self.state.credit = 0
        self.zone.note(self)
        if route is not None and not self.is_platform:
            self.state.speed = route.speed / 1000
            self.head_for(*route.leg)

    def sleep(self) -> None:
        """Keep its route, but wait until it is given it again."""
        self.asleep, self.state.speed = True, 0
        self.zone.note(self)

    @property
    def must_find_way_again(self) -> bool:
        """Whether it is on a path that was found before the map last changed."""
        if self.route is None or self.route.goal is None:
            return False
        self.collision.refresh()
        return self._planned_for != self.collision.version

    @must_find_way_again.setter
    def must_find_way_again(self, must: bool) -> None:
        if self.route is not None and self.route.goal is not None:
            self.collision.refresh()
            self._planned_for = -1 if must else self.collision.version

    @property
    def is_platform(self) -> bool:
        """A platform on a route goes through walls and carries bodies."""
        return self.solid == "one_way" or bool(self.solid and self.ghost)

    def follow_route(self, ms: float) -> None:
        """The part that the kernel does not do: carrying, and finding the way again."""
        route = self.route
        assert route is not None
        if route.goal is not None and self.must_find_way_again:
            self.walk_to(self.room.cell_at(route.goal), route.speed, route.diagonal)
        elif self.is_platform and routes.carry_along(self, route, ms):
            self._arrive()

    def hear(self, reports: list[Any]) -> None:
        if self.state.senses:
            self.senses.hear(reports)
        if reports and reports[-1].what == ARRIVED:
            self._arrive()

    def remove(self) -> None:
        super().remove()
        self.zone.note(self)

    def enter_zone(self, zone: Zone) -> None:
        """Move to another space, or come back after being removed."""
        self.remove()
        self.zone, moved_at = zone, self.state.moved_at
        self._join(zone.collision, self.state)
        self.state.moved_at = moved_at
        zone.set_time(self.scene.time_ms)
        zone.note(self)

    def mark_as_trigger(self) -> None:
        self._set_flags(self.state.flags | Flag.TRIGGER)

    @property
    def moving(self) -> bool:
        return looks.is_moving(self)

    @property
    def picture(self) -> Any:
        """What it looks like now."""
        return looks.picture_of(self)

    @property
    def image_rect(self) -> Rect:
        """Where its picture is drawn."""
        return looks.rect_for(self, self.picture)

    @property
    def focus(self) -> Point:
        """What a view that follows it looks at."""
        (x, y), (lag_x, lag_y) = self.center, looks.lag_of(self)
        return x + round(lag_x), y + round(lag_y)

    def _arrive(self) -> None:
        route = self.route
        if route is None:
            return
        if route.advance():
            self.head_for(*route.leg)
        else:
            self.take(None)
            self.scene.journal.report(Event("arrived", "", self))
