"""The order of one frame: actors move, then change room, then use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tilewright.scene import travel
from tilewright.scene.events import Event
from tilewright.scene.zones import Zone

if TYPE_CHECKING:
    from tilewright.scene.scene import Scene


def take_turn(scene: Scene, ms: float) -> None:
    """Time passes where the scene is, and wherever else a player is."""
    here, zones = scene.zone_of(scene.room), scene.rooms.zones
    for zone in zones:
        zone.set_time(scene.time_ms)
    for zone in [each for each in zones if each is here or each.players]:
        scene.cast.wake_near_players(zone)
        zone.advance(ms)
        _run_triggers(scene, zone)
    travel.follow_hero(scene)


def _run_triggers(scene: Scene, zone: Zone) -> None:
    behaviours = scene.behaviours
    zone.review_senses()
    using = [actor for actor in zone.alert if actor.senses.is_using]
    behaviours.run_waiting()
    for actor in list(zone.players) if zone.exits else ():
        travel.take_exit(actor)
    behaviours.run_waiting()
    for actor in using:
        behaviours.use_first(actor.senses.take_use(), actor)
    behaviours.run_waiting()
    for actor in zone.fallen():
        scene.journal.report(Event("fell", "", actor))
