"""Where actors are drawn: with their fraction of a pixel, and between two updates."""

from tilewright.draw.room_camera import Moment
from tilewright.kernel.body_sprites import Positions
from tilewright.kernel.lock import locked
from tilewright.model.values import Point
from tilewright.scene.actor import Entity
from tilewright.scene.zone import Zone


class Interpolation:
    """The last two updates. Positions are kept only once a view has asked for a time between."""

    def __init__(self) -> None:
        self.step_ms = 0.0
        self.is_wanted = False
        self._positions: Positions | None = None

    @locked
    def record(self, zone: Zone) -> None:
        """Note the end of an update."""
        zone.appearances.poll_controllers()
        self.positions_in(zone).record()

    def positions_in(self, zone: Zone) -> Positions:
        """Of the zone that the scene is in. Those of the last one are forgotten."""
        if self._positions is None or self._positions.space is not zone.collision.space:
            self._positions = Positions(zone.collision.space)
        return self._positions

    @locked
    def offset_of(self, entity: Entity, moment: Moment) -> Point:
        """From its box to where that is drawn."""
        if not entity.alive:  # It has no row, and a camera that follows it must not jerk.
            return (entity.state.rest_x, entity.state.rest_y) if moment.smooth else (0, 0)
        positions = self._positions
        if positions is None or positions.space is not entity.space:
            positions = Positions(entity.space)
        entity.builtin._update_look(entity)
        positions.set_moment(*moment)
        return positions.offset_of(entity.index)
