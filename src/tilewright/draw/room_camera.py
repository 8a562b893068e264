"""Looking at a scene: which rooms show, and how the camera gets from one to the next."""

from collections.abc import Collection, Iterable
from typing import NamedTuple, Protocol

from tilewright.draw.camera import Camera
from tilewright.draw.easing import smoothstep
from tilewright.draw.fog_pass import FogCover
from tilewright.draw.lighting import Lighting
from tilewright.draw.sprites import SpriteLike, SpriteList, sprite_copies
from tilewright.draw.targets import CameraTarget, Followable
from tilewright.model.keywords import TRANSITIONS, Transition
from tilewright.model.values import Point, Rect
from tilewright.model.world import Room, World

SLIDE_MS = 400


class Moment(NamedTuple):
    """How a frame shows a scene: how far through its last update, and whether with fractions."""

    alpha: float = 1
    smooth: bool = False


class Display(Protocol):
    """What a scene shows."""

    @property
    def teleport_count(self) -> int: ...

    @property
    def hero(self) -> Followable | None: ...

    def reveal(self, rooms: Iterable[Room]) -> None: ...
    def fog(self) -> FogCover | None: ...
    def hides(self, thing: object) -> bool: ...
    def is_own(self, sprite: object) -> bool: ...
    def time_at(self, alpha: float) -> float: ...
    def target_of(self, thing: object, moment: Moment) -> CameraTarget | None: ...
    def sprites(self, area: Rect, moment: Moment) -> SpriteList | None: ...
    def lighting(self, area: Rect, moment: Moment, mip_level: int) -> Lighting | None: ...


class SceneLike(Protocol):
    """A `Scene`, as a view sees it."""

    @property
    def time_ms(self) -> float:
        """The scene's clock."""

    @property
    def room(self) -> Room:
        """The current room."""

    @property
    def world(self) -> World:
        """The world that holds that room."""

    @property
    def hidden(self) -> Collection[object]:
        """The layers and objects to leave out."""

    @property
    def _display(self) -> Display: ...


class RoomCamera:
    """Takes a camera from room to room: seamlessly, or with a flick or a slide."""

    def __init__(self, scene: SceneLike, transition: Transition | None) -> None:
        if transition is not None and transition not in TRANSITIONS:
            raise ValueError(
                f"transition must be one of {', '.join(TRANSITIONS)}; not {transition!r}"
            )
        self.scene, self._asked = scene, transition
        self._room, self._world = scene.room, scene.world
        self._teleports = scene._display.teleport_count
        self._leaving: tuple[Room, Point, float] | None = None
        self._transition = self._choose()
        self.moment = Moment()

    def set_moment(self, alpha: float, smooth: bool) -> None:
        if self.moment != (alpha, smooth):
            self.moment = Moment(alpha, smooth)

    @property
    def bounds(self) -> Rect:
        return self._world.listed_rect if self._transition == "seamless" else self._room.rect

    @property
    def rooms(self) -> list[Room] | None:
        """The rooms to draw; `None` for all."""
        if self._transition == "seamless":
            return None
        return [self._leaving[0], self._room] if self._leaving else [self._room]

    def reveal(self, area: Rect) -> list[Room] | None:
        """Tell the scene of the rooms in an area, before it is drawn. Returns `rooms`."""
        rooms = self.rooms
        self.scene._display.reveal(rooms or self._world.rooms_near(area))
        return rooms

    def sprites(
        self, area: Rect, given: Iterable[SpriteLike]
    ) -> tuple[SpriteList | None, Iterable[SpriteLike]]:
        """The scene's actors in the rooms that show, and the game's own sprites."""
        display = self.scene._display
        if (rooms := self.rooms) and self._world.adjoining and len(self._world) > 1:
            area = area.overlap(Rect.around(room.rect for room in rooms)) or Rect(0, 0, 0, 0)
        given = (each for each in given if not display.is_own(each))
        if period := self._room.tilemap._period:
            given = sprite_copies(given, period, area)
        return display.sprites(area, self.moment), given

    def notice_changes(self, camera: Camera, now_ms: float) -> None:
        """React to a new room or a teleport, before the camera follows its target."""
        scene, left, teleports = self.scene, self._room, self._teleports
        self._teleports = scene._display.teleport_count
        jumped = self._teleports != teleports
        if scene.room is not left:
            x, y = camera.center
            self._room, self._world = scene.room, scene.world
            self._transition = self._choose()
            sliding = self._transition == "slide" and not jumped and not left.tilemap.wrap
            self._leaving = (left, (x, y), now_ms) if sliding else None
            jumped = jumped or self._transition != "seamless"
            if jumped and camera.follow is None:
                dx, dy = scene.room.rect.x - left.rect.x, scene.room.rect.y - left.rect.y
                camera.center = x + dx, y + dy
        elif jumped:
            self._leaving = None
        if jumped:
            camera.snap()

    def slide(self, camera: Camera, now_ms: float) -> Point:
        """How far to look from the camera's place, while on the way there."""
        if self._leaving is not None:
            (_, (x, y), started_ms), (goal_x, goal_y) = self._leaving, camera.center
            if 0 <= (share := (now_ms - started_ms) / SLIDE_MS) < 1:
                share = smoothstep(share)
                return x + (goal_x - x) * share - goal_x, y + (goal_y - y) * share - goal_y
        self._leaving = None
        return 0, 0

    def _choose(self) -> Transition:
        if len(self._world) > 1 and self._room.tilemap.wrap:
            return "flick"  # It fills the screen, so no other room can be seen beside it.
        if (
            said := self._asked
            or self._room.tilemap.traits.transition
            or self._world.traits.transition
        ):
            return said
        return "seamless" if self._world.adjoining else "flick"
