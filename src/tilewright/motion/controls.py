"""What a player is holding, whatever the device."""

from typing import NamedTuple

KEY_NAMES = ("left", "right", "up", "down", "jump", "use")


class Controls(NamedTuple):
    """What is held. A direction is from 0 to 1, so a stick can push it part of the way."""

    left: float = 0
    right: float = 0
    up: float = 0
    down: float = 0
    jump: bool = False
    use: bool = False

    @classmethod
    def held(cls, *names: str) -> "Controls":
        if unknown := set(names) - set(KEY_NAMES):
            raise ValueError(f"{min(unknown)!r} is not one of {', '.join(KEY_NAMES)}")
        return cls(*(name in names for name in KEY_NAMES))

    @property
    def x(self) -> float:
        return self.right - self.left

    @property
    def y(self) -> float:
        return self.down - self.up
