"""Saving a scene, and going back to a save."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.files import Files, StrPath, absolute
from tilewright.formats.nodes import JsonNode, parse
from tilewright.formats.writing import write_file
from tilewright.scene.animations import Playing
from tilewright.scene.names import Clip, Fill
from tilewright.scene.references import Recorder, Resolver
from tilewright.scene.save_format import VERSION, AnimationRecord, Header, Save
from tilewright.scene.saved_actors import plan_actor, record_actor, restore_senses
from tilewright.scene.saved_rooms import plan_room, record_room
from tilewright.scene.senses import key_of

if TYPE_CHECKING:
    from tilewright.scene.scene import Scene


def save(scene: Scene, path: StrPath) -> None:
    record = _record(scene)
    try:
        _check_plain(scene.data, "scene.data")
        text = json.dumps(msgspec.to_builtins(record), allow_nan=False, separators=(",", ":"))
        msgspec.convert(json.loads(text), Save)  # Never replace a good save with one that fails.
    except (TypeError, ValueError, RecursionError) as error:
        raise TypeError(f"the scene cannot be saved: {error}") from None
    write_file(Path(path), f"{text}\n".encode())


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


def _map_name(scene: Scene) -> str:
    path = scene.rooms.first.path
    return path.stem if path else ""


def _record(scene: Scene) -> Save:
    recorder, cast = Recorder(scene), scene.cast
    rooms = {
        scene.key_of(room): record_room(recorder, each) for room, each in scene.changes.items()
    }
    known = {key: actor for key, actor in cast.by_key.items() if actor.alive or actor.source}
    actors = {key: record_actor(scene, actor) for key, actor in known.items()}
    ambient: Any = scene.ambient and tuple(scene.ambient[:3])
    return Save(
        "tilewright save",
        VERSION,
        _map_name(scene),
        scene.time_ms,
        scene.key_of(scene.room),
        cast.spawned,
        scene.hero.key if scene.hero else None,
        dict(scene.flags),
        ambient,
        rooms,
        {key: record for key, record in actors.items() if record != cast.starts.get(key)},
        [_record_animation(recorder, playing) for playing in scene.animations.playing],
        [(trigger, recorder.spot(spot)) for (trigger, _), spot in scene.behaviours.done.items()],
        [
            (t, actor.key if actor else None, recorder.spot(spot))
            for t, actor, spot in scene.behaviours.waiting
        ],
        scene.data,
    )


def _record_animation(recorder: Recorder, playing: Playing) -> AnimationRecord:
    room, clip, then = playing.spot.room or recorder.scene.room, playing.clip, playing.then
    return AnimationRecord(
        recorder.spot(playing.spot),
        recorder.spot(playing.screen),
        clip.name,
        [
            (recorder.tile(tile, room), ms)
            for tile, ms in zip(clip.frames, clip.durations, strict=True)
        ],
        playing.started_ms,
        recorder.tile(playing.original, room),
        None if then is None else (recorder.tile(then.tile, room), then.number),
    )


def _read(path: Path, files: Files) -> Save:
    root = parse(files.read(path, "save"), path)
    try:
        fields = root.fields if isinstance(root, JsonNode) else {}
        if fields.get("kind") != "tilewright save":
            raise MapError(Place(path), "this is not a tilewright save", "Check the path.")
        if (version := msgspec.convert(fields, Header).format) != VERSION:
            cause = f"the save has format {version}, and this tilewright reads {VERSION}"
            raise MapError(Place(path), cause, "Upgrade tilewright.")
        return msgspec.convert(fields, Save)
    except (ValueError, RecursionError) as error:
        raise MapError(Place(path), f"the save is damaged: {error}", "Use another save.") from None


def restore(scene: Scene, path: StrPath) -> None:
    """Everything is checked, and every room loaded, before anything changes."""
    place, cast = Place(absolute(path)), scene.cast
    record = _read(absolute(path), Files(scene.tilemap.limits))
    resolver = Resolver(scene, place)
    try:
        room = resolver.room(record.room)
    except MapError as error:
        hint = f" (it was saved from {quoted(record.map)})" * (record.map != _map_name(scene))
        raise MapError(
            place, f"the save no longer fits: {error.cause}{hint}", error.remedy
        ) from None
    rooms = [plan_room(resolver, resolver.room(key), each) for key, each in record.rooms.items()]
    for each in record.actors.values():
        resolver.room(each.room)
    # An actor whose object the map has since lost goes with it.
    records = cast.starts | {
        k: v for k, v in record.actors.items() if k in cast.starts or not k.startswith("/")
    }
    actors = {key: plan_actor(resolver, key, each) for key, each in records.items()}
    animations = [_plan_animation(resolver, each) for each in record.animations]
    for spot in [*(spot for _, spot in record.done), *(spot for *_, spot in record.waiting)]:
        resolver.spot(spot)

    for playing in scene.animations.playing:
        scene.animations.withdraw(playing)
    for changes in scene.changes.values():
        changes.revert()
    for apply in rooms:
        apply()
    for key, actor in cast.by_key.items():
        if key not in actors:
            actor.remove()
    resolver.actors = {key: place_actor() for key, place_actor in actors.items()}
    _restore_game(resolver, record)
    scene.room, scene.cuts = room, scene.cuts + 1
    for resume in animations:
        resume()
    for key, actor in resolver.actors.items():
        restore_senses(resolver, actor, records[key].senses)


def _restore_game(resolver: Resolver, record: Save) -> None:
    scene, actors = resolver.scene, resolver.actors
    scene.time_ms, scene.cast.spawned, scene.ambient = (
        record.time_ms,
        record.spawned,
        record.ambient,
    )
    for zone in scene.rooms.zones:
        zone.collision.space.struct.time = record.time_ms
    scene.hero = actors.get(record.hero or "")
    for own, saved in ((scene.flags, record.flags), (scene.data, record.data)):
        own.clear()
        own.update(saved)
    done = ((trigger, resolver.spot(spot)) for trigger, spot in record.done)
    scene.behaviours.done = {(trigger, key_of(spot)): spot for trigger, spot in done if spot}
    waiting = ((t, actors.get(key or ""), resolver.spot(spot)) for t, key, spot in record.waiting)
    scene.behaviours.waiting = deque((t, actor, spot) for t, actor, spot in waiting if spot)
    scene.forget_events()


def _plan_animation(resolver: Resolver, record: AnimationRecord) -> Callable[[], None]:
    scene = resolver.scene
    room = resolver.room(record.spot.room) if record.spot.room else scene.room
    frames, durations = zip(
        *((resolver.tile(tile, room), ms) for tile, ms in record.frames), strict=True
    )
    then = (
        None if record.then is None else Fill(resolver.tile(record.then[0], room), record.then[1])
    )
    original = resolver.tile(record.original, room)
    resolver.spot(record.spot), resolver.spot(record.screen)

    def resume() -> None:
        spot, screen = resolver.spot(record.spot), resolver.spot(record.screen)
        if spot and screen:
            clip = Clip(record.name, frames, durations)
            scene.animations.resume(
                Playing(spot, screen, clip, record.started_ms, original, then), scene.time_ms
            )

    return resume
