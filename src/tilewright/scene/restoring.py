"""Going back to a save. Everything is checked, and every room loaded, before anything changes."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.files import Files, StrPath, absolute
from tilewright.formats.nodes import JsonNode, parse
from tilewright.motion.spots import Spot
from tilewright.scene.animations import Playing
from tilewright.scene.events import Event
from tilewright.scene.references import Resolver
from tilewright.scene.save_format import VERSION, ActorRecord, AnimationRecord, Header, Save
from tilewright.scene.saved_actors import completed, plan_actor, restore_senses
from tilewright.scene.saved_rooms import plan_room
from tilewright.scene.saving import map_name
from tilewright.scene.senses import key_of
from tilewright.script.names import Clip, Fill

if TYPE_CHECKING:
    from tilewright.scene.scene import Scene


def restore(scene: Scene, path: StrPath) -> None:
    save = _read(absolute(path), Files(scene.tilemap.limits))
    hint = "" if save.map == map_name(scene) else f" (it was saved from {quoted(save.map)})"
    resolver = Resolver(scene, Place(absolute(path)), hint)
    room = resolver.room(save.room)
    rooms = [plan_room(resolver, resolver.room(key), each) for key, each in save.rooms.items()]
    animations = [_plan_animation(resolver, each) for each in save.animations]
    for spot in save.spots:
        resolver.spot(spot)
    records = _actor_records(resolver, save)
    actors = {key: plan_actor(resolver, key, each) for key, each in records.items()}

    _undo_everything(scene)
    for apply in rooms:
        apply()
    _restore_game(scene, save)
    for key, actor in scene.cast.by_key.items():
        if key not in actors:
            actor.remove()
    resolver.actors = {key: place_actor() for key, place_actor in actors.items()}
    scene.room, scene.hero = room, resolver.actors.get(save.hero or "")
    for resume in animations:
        resume()
    for key, actor in resolver.actors.items():
        restore_senses(resolver, actor, records[key].senses)
    _restore_queues(resolver, save)
    scene.cast.note_restore()
    for zone in scene.rooms.zones:
        zone.set_time(save.time_ms)


def _read(path: Path, files: Files) -> Save:
    root = parse(files.read(path, "save"), path)
    fields = root.fields if isinstance(root, JsonNode) else {}
    if fields.get("kind") != "tilewright save":
        raise MapError(Place(path), "this is not a tilewright save", "Check the path.")
    try:
        if (version := msgspec.convert(fields, Header).format) != VERSION:
            cause = f"the save has format {version}, and this tilewright reads {VERSION}"
            raise MapError(Place(path), cause, "Upgrade tilewright.")
        json.dumps(fields, allow_nan=False)  # What cannot be saved again must not get in.
        return msgspec.convert(fields, Save)
    except (ValueError, RecursionError) as error:
        raise MapError(Place(path), f"the save is damaged: {error}", "Use another save.") from None


def _actor_records(resolver: Resolver, save: Save) -> dict[str, ActorRecord]:
    """For every actor that there should be. One whose object the map has lost goes with it."""
    starts, records = resolver.scene.cast.starts, {}
    for key in save.homes:
        resolver.room(key)
    for key, fields in save.actors.items():
        if key in starts or not key.startswith("/"):
            records[key] = completed(resolver, key, fields, starts.get(key))
            resolver.room(records[key].room)
    return starts | records


def _undo_everything(scene: Scene) -> None:
    for playing in scene.animations.playing:
        scene.animations.withdraw(playing)
    for changes in scene.rooms.changes.values():
        changes.revert()


def _restore_game(scene: Scene, save: Save) -> None:
    scene.time_ms, scene.ambient, scene.cast.spawned = save.time_ms, save.ambient, save.spawned
    scene.cast.in_saves.update(save.actors)
    scene.display.cuts += 1
    for own, saved in ((scene.flags, save.flags), (scene.data, save.data)):
        own.clear()  # The game may hold these very dictionaries.
        own.update(saved)


def _restore_queues(resolver: Resolver, save: Save) -> None:
    scene, actors = resolver.scene, resolver.actors
    done = ((trigger, resolver.spot(spot)) for trigger, spot in save.done)
    scene.behaviours.done = {(trigger, key_of(spot)): spot for trigger, spot in done if spot}
    scene.behaviours.waiting = deque(
        (trigger, actors.get(key or ""), spot)
        for trigger, key, record in save.waiting
        if (spot := resolver.spot(record))
    )
    scene.journal.events = []
    for each in save.events:
        actor, spot = actors.get(each.actor or ""), resolver.spot(each.spot) or Spot()
        scene.journal.report(Event(each.kind, each.name, actor, spot, each.value))


def _plan_animation(resolver: Resolver, record: AnimationRecord) -> Callable[[], None]:
    scene = resolver.scene
    room = resolver.room(record.spot.room) if record.spot.room else scene.room
    frames = tuple(resolver.tile(tile, room) for tile, _ in record.frames)
    clip = Clip(record.name, frames, tuple(ms for _, ms in record.frames))
    then = record.then and Fill(resolver.tile(record.then[0], room), record.then[1])
    original = resolver.tile(record.original, room)

    def resume() -> None:
        spot, screen = resolver.spot(record.spot), resolver.spot(record.screen)
        if spot and screen:
            playing = Playing(spot, screen, clip, record.started_ms, original, then)
            scene.animations.resume(playing, scene.time_ms)

    return resume
