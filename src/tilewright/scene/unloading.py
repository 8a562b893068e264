"""Letting go of far rooms, so that cost follows what is near the players."""

from itertools import islice

from tilewright.model.baseline import baseline_of
from tilewright.model.freeing import has_silent_edits, is_held, shareable_parts
from tilewright.model.values import Rect
from tilewright.model.world import Room
from tilewright.scene.behaviours import Behaviours
from tilewright.scene.game_state import GameState
from tilewright.scene.rooms import Rooms

_NEAR = 512  # Pixels. The rooms within one to two times this of a moving actor stay.
_SHOWN_UPDATES = 8  # A view may draw only once in several updates.
_RETRIES = 2  # At each sweep, of the maps that something held when they were last tried.


class Unloader:
    """Unloads the rooms that were used longest ago, and frees the maps that a file can give again.

    A map stays in memory if it has changed, or if anything refers to a part of it: its actors and
    lights do, and so may the game. So there is nothing to write out, and no reference goes stale.
    """

    def __init__(self, state: GameState, rooms: Rooms, behaviours: Behaviours) -> None:
        self._state, self._rooms, self._behaviours = state, rooms, behaviours
        self._recalled = 0
        self._waiting: dict[Room, None] = {}  # Unloaded, but with their maps.
        self._homes: dict[int, Room] = {}  # By the identity of a part that rooms may share.

    def sweep(self) -> None:
        """Call at the end of each update."""
        rooms = self._rooms
        rooms.update_count += 1
        if not rooms.has_grown or len(rooms.in_use) <= rooms.spare + rooms.recalled:
            return
        if rooms.recalled == self._recalled:  # None since the last sweep, so try with one fewer.
            rooms.recalled = max(rooms.recalled - 1, 0)
        rooms.has_grown, self._recalled = False, rooms.recalled
        near, lately = self._near_actors(), rooms.update_count - _SHOWN_UPDATES
        idle = [room for room, at in rooms.in_use.items() if at < lately and room not in near]
        if leaving := idle[: max(len(idle) - rooms.spare - rooms.recalled, 0)]:
            retried = list(islice(self._waiting, _RETRIES * len(leaving)))
            for room in leaving:
                rooms.unload(room)
            for room in dict.fromkeys([*retried, *leaving]):
                self._try_to_free(room)

    def _near_actors(self) -> set[Room]:
        near = {self._state.room}
        for zone in self._rooms.running_zones(self._rooms.current_zone):
            squares = {(each.state.x // _NEAR, each.state.y // _NEAR) for each in zone.movers}
            for x, y in squares:
                area = Rect(x * _NEAR, y * _NEAR, _NEAR, _NEAR).grown(_NEAR, _NEAR)
                near.update(zone.collision.world.rooms_near(area))
        return near

    def _try_to_free(self, room: Room) -> None:
        rooms, hidden = self._rooms, self._state.hidden
        self._waiting.pop(room, None)
        if room not in rooms.unloaded or not room._can_be_freed or room in rooms.inhabited:
            return
        shared, scaffolding = self._shared_parts(room), baseline_of(room.tilemap).scaffolding
        if not scaffolding <= hidden:  # The game has shown some.
            self._waiting[room] = None
            return
        self._behaviours.forget(room)
        rooms.zone_around(room).collision.watch_unloaded(room, False)
        hidden -= scaffolding
        del scaffolding  # Or this frame would count as holding the map.
        if is_held(room, shared) or has_silent_edits(room, shared):
            self._on_reload(room)
        else:
            self._homes = {key: home for key, home in self._homes.items() if home is not room}
            room._free()
            room._loads.subscribe(self._on_reload)

    def _shared_parts(self, room: Room) -> list[object]:
        """A tileset counts as part of one room that uses it, by which a save can then find it."""
        parts, homes = shareable_parts(room.tilemap), self._homes
        for key in map(id, parts):
            if key not in homes or not self._rooms.loader.has(homes[key]):
                homes[key] = room
        return [each for each in parts if homes[id(each)] is not room]

    def _on_reload(self, room: Room) -> None:
        self._state.hidden.update(baseline_of(room.tilemap).scaffolding)
        if room in self._rooms.unloaded:
            self._rooms.zone_around(room).collision.watch_unloaded(room, True)
            self._waiting[room] = None
