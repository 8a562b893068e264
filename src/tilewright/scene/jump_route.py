"""The route of a platformer that steers itself."""

from collections.abc import Callable, Mapping
from typing import Self

from tilewright.kernel.jumps import Follower
from tilewright.limits import MAX_COORDINATE
from tilewright.model.values import Pixel, Rect
from tilewright.motion.routes import Route
from tilewright.scene.actor import Entity, Host


class JumpRoute(Route):
    """A path of walks, climbs and leaps. Its corners are the footholds that are still ahead.

    Its follower asks for each link as it goes, so they are only listed when a game reads them.
    """

    _is_steered = True

    def __init__(self, speed: float) -> None:
        self.speed, self.waits = speed, []
        self._follower = Follower(speed)
        self._host: Host | None = None  # These two are what its follower was last bound to.
        self._controller: object = None
        self._avoid: list[Rect] = []
        self._target: Entity | None = None
        self._target_key: str | None = None  # From a restore, until the actor has been looked up.
        self._list_corners: Callable[[], list[Pixel]] = list

    @property
    def corners(self) -> list[Pixel]:  # type: ignore[override]
        return self._list_corners()

    @property
    def _is_over(self) -> bool:
        return bool(self._follower.progress.is_over)

    def _is_chasing(self, target: Entity, speed: float | None) -> bool:
        follower = self._follower
        pace = None if follower.progress.is_flat_out else self.speed
        is_on = follower.struct.is_chasing and not self._is_over
        is_same = self._target is target or self._target_key == target.key
        return bool(is_on) and is_same and pace == speed

    def _saved(self, origin: Pixel) -> tuple[dict[str, float], str | None, bool]:
        """Its progress from `origin`, its target's key, and whether it chases that."""
        key = self._target_key if self._target is None else self._target.key
        return self._follower.read(origin), key, bool(self._follower.struct.is_chasing)

    @classmethod
    def _restored(
        cls,
        speed: float,
        progress: Mapping[str, float],
        key: str | None,
        is_chasing: bool,
        origin: Pixel,
    ) -> Self:
        route = cls(speed)
        route._follower.write(progress, origin)
        route._follower.struct.is_chasing, route._target_key = is_chasing, key
        return route

    @staticmethod
    def _can_restore(progress: Mapping[str, float], origin: Pixel) -> bool:
        try:
            Follower(0).write(progress, origin)
        except (TypeError, OverflowError):
            return False
        sizes = (abs(number) for name, number in progress.items() if "left" not in name)
        return (
            all(size < MAX_COORDINATE for size in sizes) and abs(progress.get("owed_ms", 0)) < 1000
        )
