"""Where actors are drawn: with their fraction of a pixel, and between two updates."""

from collections.abc import Iterable
from typing import NamedTuple

from tilewright.draw.room_camera import Moment
from tilewright.model.values import Point
from tilewright.scene.actor import Entity


class _Position(NamedTuple):
    """A top left in whole pixels and exactly, and how often its actor had jumped."""

    whole: Point
    exact: Point
    jump_count: int


def _position_of(entity: Entity) -> _Position:
    state, (lag_x, lag_y) = entity.state, entity.lag
    x, y = state.x + lag_x, state.y + lag_y
    rest_x, rest_y = entity.fraction
    return _Position((round(x), round(y)), (x + rest_x, y + rest_y), entity.jump_count)


class Interpolation:
    """The last two updates. Positions are kept only once a view has asked for a time between."""

    def __init__(self) -> None:
        self.step_ms = 0.0
        self.is_wanted = False
        self._before: dict[Entity, _Position] = {}
        self._after: dict[Entity, _Position] = {}

    def record(self, ms: float, entities: Iterable[Entity]) -> None:
        """Note the end of an update."""
        self.step_ms = ms
        if self.is_wanted:
            self._before, self._after = self._after, {each: _position_of(each) for each in entities}

    def offset_of(self, entity: Entity, moment: Moment) -> Point:
        """From its box to where that is drawn."""
        x, y = entity.lag
        if moment.smooth:
            rest_x, rest_y = entity.fraction
            x, y = x + rest_x, y + rest_y
        else:
            x, y = round(x), round(y)
        if moment.alpha == 1:
            return x, y
        before, after = self._before.get(entity), self._after.get(entity)
        if before is None or after is None or before.jump_count != entity.jump_count:
            return x, y
        start, end = (each.exact if moment.smooth else each.whole for each in (before, after))
        start, back = entity.host.collision.nearest(start, end), 1 - moment.alpha
        return x - back * (end[0] - start[0]), y - back * (end[1] - start[1])
