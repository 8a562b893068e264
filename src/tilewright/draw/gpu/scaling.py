"""Between the pixels of a part of the target and those of the canvas, as the shaders count."""

import math
from typing import NamedTuple

from tilewright.kernel.atlas import Box
from tilewright.kernel.compose import NO_PHASE, Frame, Pair
from tilewright.model.values import Point, Rect

_ONE = 2**32


class Scaling(NamedTuple):
    """The mapping from a part of the target to the canvas.

    Pixel `i` of `part` shows the canvas pixel `start + i * scale`, counted from `window`.
    """

    part: Rect
    window: Box
    start: Point
    scale: float

    @classmethod
    def of(cls, frame: Frame, part: Rect) -> "Scaling":
        scale = frame.scale
        x, y = frame.x + (part.x + 0.5) * scale, frame.y + (part.y + 0.5) * scale
        last_x, last_y = x + (part.w - 1) * scale, y + (part.h - 1) * scale
        window = int(x), int(y), int(last_x) + 1, int(last_y) + 1
        return cls(part, window, (x % 1, y % 1), scale)

    def uniforms(self, phase: Point = NO_PHASE) -> dict[str, tuple[int, ...]]:
        x, y = (_split(start + shift) for start, shift in zip(self.start, phase, strict=True))
        return {"start": (*x, *y), "scale": _split(self.scale)}

    def on_target(self, box: Box, phase: Point = NO_PHASE) -> Box:
        """The pixels of the part that show a box of the canvas."""
        left, top, right, bottom = (
            self._first_showing(edge, side % 2, phase) for side, edge in enumerate(box)
        )
        return left, top, right, bottom

    def _first_showing(self, pixel: int, axis: int, phase: Point) -> int:
        ahead = (pixel - self.window[axis]) * _ONE - _fixed(self.start[axis] + phase[axis])
        return min(max(-(-ahead // _fixed(self.scale)), 0), self.part.size[axis])


def _fixed(value: float) -> int:
    """Rounded up, so that ties fall as the C compositor's do."""
    return math.ceil(value * _ONE)


def _split(value: float) -> Pair:
    """In units of 2^-16 and 2^-32."""
    return divmod(_fixed(value), 2**16)
