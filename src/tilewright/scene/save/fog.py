"""Saving and restoring the fog of war. What is in sight follows from the eyes."""

from collections.abc import Callable

import numpy as np

from tilewright.draw.fog_pass import REMEMBERED
from tilewright.model.chunks import Chunks
from tilewright.model.values import Color
from tilewright.model.world import Room
from tilewright.scene.actor import Actor
from tilewright.scene.fog import REMEMBERED_COLOR, UNSEEN_COLOR, Eye
from tilewright.scene.save.chunk_patches import apply_difference, write_difference
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import Unsavable
from tilewright.scene.save.format import FogRecord
from tilewright.scene.save.references import References

_USUAL_COLORS = UNSEEN_COLOR, REMEMBERED_COLOR


def write_fog(
    parts: SceneParts, key_of: Callable[[Actor], str | None], placed_in: set[Room]
) -> FogRecord | None:
    """Rooms that have been seen join `placed_in`, so that their fog can follow a shifted map."""
    fog, loader = parts.fog, parts.rooms.loader
    fog._refresh()

    def key(actor: Actor) -> str:
        if not isinstance(actor, Actor) or actor._entity.host not in parts.rooms.zones:
            raise Unsavable(f"scene.fog holds {actor!r:.60}, which is not one of its actors")
        return key_of(actor) or ""

    def lasts(actor: Actor) -> bool:
        """A removed landmark is not worth keeping an actor for, unless the map has it anyway."""
        return not isinstance(actor, Actor) or actor.alive or actor.source is not None

    if not all(isinstance(name, str) for name in fog.clear_rooms):
        raise Unsavable("scene.fog.clear_rooms must hold the names of rooms")
    record = FogRecord(
        enabled=bool(fog.enabled),
        eyes={key(actor): (eye.radius, eye.through_walls) for actor, eye in fog._eyes.items()},
        landmarks=sorted(key(actor) for actor in fog.landmarks if lasts(actor)),
        clear_rooms=sorted(fog.clear_rooms),
        colors=None if fog._colors == _USUAL_COLORS else fog._colors,
    )
    for room, levels in fog._levels.items():
        seen = Chunks(np.uint8)
        seen.arrays = {at: np.minimum(each, REMEMBERED) for at, each in levels.arrays.items()}
        is_in_a_world = any(each.rooms.get(room.name) is room for each in loader.worlds.values())
        if is_in_a_world and (patch := write_difference(None, seen)):
            record.seen[loader.key_of(room)] = patch
            placed_in.add(room)
    record.seen = dict(sorted(record.seen.items()))
    return None if record == FogRecord() else record


def read_fog(refs: References) -> Callable[[], None]:
    """Check a save's fog, and return the step that restores it."""
    fog, record, levels = refs.parts.fog, refs.save.fog or FogRecord(), {}
    for key, patch in record.seen.items():
        room = refs.listed_room(key)
        shift = refs.readers[room].shift.cells if room in refs.readers else (0, 0)
        apply_difference(seen := Chunks(np.uint8), patch, shift, refs.parts.limits)
        for array in seen.arrays.values():
            np.minimum(array, REMEMBERED, out=array)
        levels[room] = seen

    def set_fog() -> None:
        if refs.save.from_format_1:  # It knew no fog, so the game's own settings stay.
            fog._replace({}, dict(fog._eyes))
            return
        eyes = {actor: Eye(*eye) for key, eye in record.eyes.items() if (actor := refs.actor(key))}
        unseen, remembered = record.colors or _USUAL_COLORS
        fog.enabled, fog._colors = record.enabled, (Color(*unseen), Color(*remembered))
        fog.landmarks.clear()
        fog.landmarks |= {actor for key in record.landmarks if (actor := refs.actor(key))}
        fog.clear_rooms.clear()
        fog.clear_rooms.update(record.clear_rooms)
        fog._replace(levels, eyes)

    return set_fog
