"""What a player is holding, whatever the device."""

from typing import NamedTuple

KEY_NAMES = ("left", "right", "up", "down", "jump", "use")


class Controls(NamedTuple):
    """What is held. A direction is from 0 to 1, so a stick can push it part of the way."""

    left: float = 0
    """How far left is held."""
    right: float = 0
    """How far right is held."""
    up: float = 0
    """How far up is held."""
    down: float = 0
    """How far down is held."""
    jump: bool = False
    """Whether the jump key is held."""
    use: bool = False
    """Whether the use key is held."""

    @classmethod
    def held(cls, *names: str) -> "Controls":
        """The controls with just some keys held, as in `Controls.held("left", "jump")`."""
        if unknown := set(names) - set(KEY_NAMES):
            raise ValueError(f"{min(unknown)!r} is not one of {', '.join(KEY_NAMES)}")
        return cls(*(name in names for name in KEY_NAMES))

    @property
    def x(self) -> float:
        """The push across, from -1 (left) to 1 (right)."""
        return self.right - self.left

    @property
    def y(self) -> float:
        """The push down, from -1 (up) to 1 (down)."""
        return self.down - self.up
