"""Conveyors under actors that were put there, and so set off no behaviour."""

from collections.abc import Callable, Container

from tilewright.kernel.space import Flag
from tilewright.model.keywords import Trigger
from tilewright.model.values import Rect
from tilewright.model.world import Room
from tilewright.scene.actor import Actor, Entity, Spot, spot_of
from tilewright.scene.opcodes import Activation
from tilewright.scene.targets import key_of
from tilewright.scene.triggers import TriggerTracker
from tilewright.scene.zone import Zone
from tilewright.script.compiler import Program

_TRIGGER = int(Flag.TRIGGER)


class Conveyors:
    """Runs just the `push` of what an actor has been spawned, warped or placed on."""

    def __init__(
        self,
        triggers: TriggerTracker,
        program_of: Callable[[Trigger, Spot], Program | None],
        activate: Callable[[Trigger, Actor | None, Spot, Room], Activation],
    ) -> None:
        self._triggers, self._program_of, self._activate = triggers, program_of, activate

    def start(self, zone: Zone) -> None:
        """For the actors that have been put somewhere since the last call."""
        placed, zone.placed = zone.placed, {}
        space = zone.collision.space
        zone.collision.refresh()
        if (space.flags | space.body_flags) & _TRIGGER:
            due = {(each.entity, key_of(each.spot)) for each in self._triggers.queue}
            for entity in placed:
                if entity in zone.players:
                    self._start_for(entity, due)

    def _start_for(self, entity: Entity, due: Container[object]) -> None:
        """`due` has what actors have walked onto since, whose behaviours will run whole."""
        state = self._triggers.state_of(entity)
        if state.inside or state.pushes:
            beside = {key_of(spot) for spot, _ in _triggers_in(entity, entity.rect.grown(1, 1))}
            state.pushes = {key: speed for key, speed in state.pushes.items() if key in beside}
            for key, spot in state.inside.items():
                if key in beside and key not in state.pushes and (entity, key) not in due:
                    self._push("enter", entity, spot)
                    self._push("touch", entity, spot)
        for spot in _floors_of(entity):
            if (key := key_of(spot)) not in state.touching:
                state.touching[key] = spot
                self._push("touch", entity, spot)
                if key in state.pushes:
                    self._triggers.set_state(entity, state)
                else:
                    del state.touching[key]

    def _push(self, trigger: Trigger, entity: Entity, spot: Spot) -> None:
        """The behaviour's conditions count, and this is no first time for `once`."""
        action, skipping = self._activate(trigger, entity.actor, spot, entity.room), False
        for name, run, arguments, options in self._program_of(trigger, spot) or ():
            if name == "else":
                if not skipping:
                    return
                skipping = False
            elif not skipping and name in ("if", "unless", "once", "push"):
                skipping = name == "once" or run(action, *arguments, **options) is False


def _triggers_in(entity: Entity, area: Rect) -> list[tuple[Spot, Flag]]:
    found = entity.host.collision.find(area, _TRIGGER)
    return [(spot_of(each), flags) for each, flags in found.items()]


def _floors_of(entity: Entity) -> list[Spot]:
    """In a side view, the triggers that it stands on."""
    body = entity.state
    if not body.climb:
        return []
    found = _triggers_in(entity, Rect(body.x, body.y + body.height, body.width, 1))
    floors = [spot for spot, flags in found if flags & body.collision_mask and entity.senses(spot)]
    return floors if floors and not entity.can_move(0, 1) else []
