"""Writing a save."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from tilewright.formats.files import StrPath
from tilewright.formats.writing import write_file
from tilewright.scene.animations import Playing
from tilewright.scene.events import Event
from tilewright.scene.lights import shining
from tilewright.scene.references import Recorder
from tilewright.scene.save_format import VERSION, AnimationRecord, EventRecord, RoomRecord, Save
from tilewright.scene.saved_actors import differences, record_actor
from tilewright.scene.saved_rooms import record_room

if TYPE_CHECKING:
    from tilewright.scene.actor import Actor
    from tilewright.scene.scene import Scene


def save(scene: Scene, path: StrPath) -> None:
    try:
        _check_plain(scene.data, "scene.data")
        fields = msgspec.to_builtins(_record(scene))
        text = json.dumps(fields, allow_nan=False, separators=(",", ":"))
        msgspec.convert(json.loads(text), Save)  # Never replace a good save with one that fails.
    except (TypeError, ValueError, RecursionError) as error:
        raise TypeError(f"the scene cannot be saved: {error}") from None
    write_file(Path(path), f"{text}\n".encode())


def map_name(scene: Scene) -> str:
    path = scene.rooms.first.path
    return path.stem if path else ""


def _check_plain(value: Any, name: str) -> None:
    """Refuse what would come back as something else."""
    if isinstance(value, dict):
        for key, item in value.items():
            if not isinstance(key, str):
                raise TypeError(f"{name} has the key {key!r}, and only text is kept as it is")
            _check_plain(item, f"{name}[{key!r}]")
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            _check_plain(item, f"{name}[{index}]")
    elif not isinstance(value, str | int | float | None):
        raise TypeError(f"{name} is a {type(value).__name__}, which JSON cannot hold")


def _record(scene: Scene) -> Save:
    scene.animations.drop_overridden()
    recorder, behaviours, actors = Recorder(scene), scene.behaviours, _record_actors(scene)
    homes = (home for actor, home in scene.cast.homes.items() if actor.key in actors)
    ambient = shining(scene.ambient)[:3] if scene.ambient else None
    return Save(
        kind="tilewright save",
        format=VERSION,
        map=map_name(scene),
        time_ms=scene.time_ms,
        room=scene.rooms.key_of(scene.room),
        spawned=scene.cast.spawned,
        hero=_key_of(scene.hero),
        flags=dict(scene.flags),
        ambient=ambient,
        rooms=_record_rooms(recorder),
        homes=sorted({scene.rooms.key_of(room) for room in homes}),
        actors=actors,
        animations=[_record_animation(recorder, each) for each in scene.animations.playing],
        done=[(trigger, recorder.spot(spot)) for (trigger, _), spot in behaviours.done.items()],
        waiting=[
            (trigger, _key_of(actor), recorder.spot(spot))
            for trigger, actor, spot in behaviours.waiting
        ],
        events=[_record_event(recorder, event) for event in scene.journal.events],
        data=scene.data,
    )


def _key_of(actor: Actor | None) -> str | None:
    return None if actor is None else actor.key


def _record_rooms(recorder: Recorder) -> dict[str, RoomRecord]:
    rooms = recorder.scene.rooms
    records = {rooms.key_of(room): record_room(recorder, room) for room in rooms.changes}
    return {key: record for key, record in sorted(records.items()) if record != RoomRecord()}


def _record_actors(scene: Scene) -> dict[str, dict[str, Any]]:
    cast, records = scene.cast, {}
    for key, actor in cast.by_key.items():
        worth_keeping = actor.alive or actor.source is not None or actor is scene.hero
        if worth_keeping and (changed := differences(record_actor(actor), cast.starts.get(key))):
            records[key] = changed
    cast.in_saves.update(records)
    return records


def _record_event(recorder: Recorder, event: Event) -> EventRecord:
    spot = recorder.spot(event.spot)
    return EventRecord(event.kind, event.name, _key_of(event.actor), spot, event.value)


def _record_animation(recorder: Recorder, playing: Playing) -> AnimationRecord:
    room, clip, then = playing.room, playing.clip, playing.then
    frames = [recorder.tile(tile, room) for tile in clip.frames]
    return AnimationRecord(
        spot=recorder.spot(playing.spot),
        screen=recorder.spot(playing.screen),
        name=clip.name,
        frames=list(zip(frames, clip.durations, strict=True)),
        started_ms=playing.started_ms,
        original=recorder.tile(playing.original, room),
        then=None if then is None else (recorder.tile(then.tile, room), then.number),
    )
