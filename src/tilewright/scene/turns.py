"""The order of one frame: actors move, then change room, then use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tilewright.scene import travel
from tilewright.scene.events import Event
from tilewright.scene.zones import Zone, in_order

if TYPE_CHECKING:
    from tilewright.scene.scene import Scene


def take_turn(scene: Scene, ms: float) -> None:
    """Time passes where the scene is, and wherever else a player is."""
    here, zones = scene.zone_of(scene.room), scene.rooms.zones
    for zone in zones:
        zone.set_time(scene.time_ms)
    for zone in [here, *(each for each in zones if each is not here and each.players)]:
        scene.cast.wake_near_players(zone)
        _move_and_sense(scene, zone, ms)
        _run_triggers(scene, zone)
    travel.follow_hero(scene)


def _move_and_sense(scene: Scene, zone: Zone, ms: float) -> None:
    """The kernel's order of bodies is an accident, so what they meet is put in order of actor."""
    waiting, events = scene.behaviours.waiting, scene.journal.events
    queued, reported = len(waiting), len(events)
    zone.advance(ms)
    zone.review_senses()
    if len(waiting) > queued + 1:
        met = [waiting.pop() for _ in range(len(waiting) - queued)][::-1]
        waiting.extend(sorted(met, key=lambda each: each[1].key if each[1] else ""))
    events[reported:] = sorted(events[reported:], key=lambda e: e.actor.key if e.actor else "")


def _run_triggers(scene: Scene, zone: Zone) -> None:
    behaviours = scene.behaviours
    using = in_order(actor for actor in zone.alert if actor.senses.is_using)
    behaviours.run_waiting()
    for actor in in_order(zone.players) if zone.exits else ():
        travel.take_exit(actor)
    behaviours.run_waiting()
    for actor in using:
        behaviours.use_first(actor.senses.take_use(), actor)
    behaviours.run_waiting()
    for actor in zone.fallen():
        scene.journal.report(Event("fell", "", actor))
