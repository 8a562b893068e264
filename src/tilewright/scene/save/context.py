"""What writing and reading a save work on."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from tilewright.limits import Limits
from tilewright.model.images import Image
from tilewright.model.keywords import Trigger
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.snapshots import Fields
from tilewright.model.tiles import Tileset
from tilewright.model.world import Room, World
from tilewright.scene.actor import Entity, Spot
from tilewright.scene.animations import EventAnimations
from tilewright.scene.events import EventQueue
from tilewright.scene.fog import Fog
from tilewright.scene.game_state import GameState
from tilewright.scene.lights import Light
from tilewright.scene.registry import ActorRegistry
from tilewright.scene.rooms import Rooms
from tilewright.scene.spawner import Spawner
from tilewright.scene.triggers import TriggerTracker


@dataclass
class SavedArt:
    """The game's own images and tilesets that saves hold, so that a restore revives those."""

    images: WeakValueDictionary[str, Image] = field(default_factory=WeakValueDictionary)
    """By digest."""
    tilesets: WeakValueDictionary[tuple[int, str, str], Tileset] = field(
        default_factory=WeakValueDictionary
    )
    """By index in a save, name and digest."""


@dataclass
class SceneParts:
    """The parts of a scene that have state, and what is remembered from one save to the next."""

    state: GameState
    rooms: Rooms
    registry: ActorRegistry
    spawner: Spawner
    triggers: TriggerTracker
    animations: EventAnimations
    events: EventQueue
    done: dict[tuple[Trigger, Hashable], Spot]
    fog: Fog

    starts: WeakKeyDictionary[Entity, Fields] = field(default_factory=WeakKeyDictionary)
    """How each actor made from an object began."""
    first_values: WeakKeyDictionary[Entity, set[int]] = field(default_factory=WeakKeyDictionary)
    """The ids of the mutable values that were then its properties and attributes."""
    light_starts: WeakKeyDictionary[Light, Fields] = field(default_factory=WeakKeyDictionary)
    added: WeakValueDictionary[tuple[Room, str], Layer | MapObject] = field(
        default_factory=WeakValueDictionary
    )
    """What was added in code, by its key in a save, so that a restore revives that very thing."""
    added_rooms: WeakValueDictionary[tuple[World, str], Room] = field(
        default_factory=WeakValueDictionary
    )
    art: SavedArt = field(default_factory=SavedArt)

    @property
    def folder(self) -> Path | None:
        """What paths in a save count from."""
        path = self.rooms.loader.first.path
        return path and path.parent

    @property
    def limits(self) -> Limits:
        return self.rooms.loader.first.start.tilemap.limits

    def set_data_and_flags(self, data: dict[Any, Any], flags: dict[Any, Any]) -> None:
        """In place, since the game may hold those very dictionaries."""
        for own, wanted in (self.state.data, data), (self.state.flags, flags):
            own.clear()
            own.update(wanted)
