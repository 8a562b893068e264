"""Running behaviours, in the order in which they were set off."""

from collections.abc import Callable, Iterable
from weakref import WeakSet

from tilewright.errors import MapError
from tilewright.formats.world_loader import WorldLoader
from tilewright.model.cell_layer import CellLayer
from tilewright.model.changes import Change, listens_to
from tilewright.model.keywords import Trigger
from tilewright.model.layers import LayerChanged
from tilewright.model.objects import ObjectChanged
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import MapChanged
from tilewright.model.tiles import TileChanged, TilesetChanged
from tilewright.model.world import Room
from tilewright.scene.actor import Actor, Entity, Spot
from tilewright.scene.animations import EventAnimations
from tilewright.scene.events import Event, EventQueue
from tilewright.scene.opcodes import Activation
from tilewright.scene.triggers import TriggerTracker
from tilewright.scene.zone import Zone
from tilewright.script.compiler import Compiler, Owner, Program, blamed_on, place_of
from tilewright.script.lint import Linter

MAX_CHAINED = 1000  # Behaviours set off by other behaviours, in one update.

# On any script.
_NO_BEARING = ("x", "y", "rotation", "opacity", "visible", "offset", "tint", "loose", "colors")


class Behaviours:
    """Runs the triggers that have fired. `activate` makes the object that opcodes are given."""

    def __init__(
        self,
        compiler: Compiler,
        loader: WorldLoader,
        triggers: TriggerTracker,
        animations: EventAnimations,
        events: EventQueue,
        activate: Callable[[Trigger, Actor | None, Spot, Room], Activation],
    ) -> None:
        self._compiler, self._linter = compiler, Linter(compiler, loader)
        self._triggers, self._animations, self._events = triggers, animations, events
        self._activate = activate
        self._checked: WeakSet[Room] = WeakSet()
        # By the object or tile that each is written on.
        self._programs: dict[object, dict[tuple[Owner, Trigger], Program | None]] = {}

    def check(self, room: Room) -> None:
        """Report, once, each of a room's faulty behaviours, and follow its edits from then on."""
        room.tilemap.changes.subscribe(self._on_change)
        if room not in self._checked:
            self._checked.add(room)
            for problem in self._linter.problems_in(room):
                self._events.error(problem)

    def forget(self, room: Room) -> None:
        """Hold nothing of a room's map until `check` is next called."""
        room.tilemap.changes.unsubscribe(self._on_change)
        self._programs.clear()

    def use_first(self, spots: Iterable[Spot], entity: Entity | None) -> bool:
        """Fire a use of the first that has an `on_use`. False if none has."""
        for spot in spots:
            if self.program("use", spot) is not None:
                self._triggers.fire("use", entity, spot)
                return True
        return False

    def using_in(self, zone: Zone) -> list[Entity]:
        """The actors that have pressed or are holding the use key."""
        active = self._triggers.active_in(zone)
        return [entity for entity in active if self._triggers.state_of(entity).is_using]

    def run_uses(self, entities: list[Entity]) -> None:
        for entity in entities:
            self.use_first(self._triggers.take_use(entity), entity)
        self.run_fired()

    def run_fired(self) -> None:
        queue = self._triggers.queue
        allowed = len(queue) + MAX_CHAINED
        while queue:
            trigger, entity, spot = queue.popleft()
            allowed -= 1
            if allowed < 0 and (owner := _owner_of(spot)):
                queue.clear()
                cause = f"behaviours set one another off more than {MAX_CHAINED:,} times"
                place = place_of(owner, f"on_{trigger}")
                self._events.error(MapError(place, cause, "Break the loop."))
            elif entity is None or entity.alive or trigger == "exit":
                self._run(trigger, entity.actor if entity else None, spot)

    def _run(self, trigger: Trigger, actor: Actor | None, spot: Spot) -> None:
        program, owner = self.program(trigger, spot), _owner_of(spot)
        if program is None or owner is None:
            return
        room = owner.room if spot.body is None else spot.body.room
        self._events.report(Event(trigger, "", actor, spot))
        action, skipping = self._activate(trigger, actor, spot, room), False
        try:
            for name, run, arguments, options in program:
                if name == "else":
                    if not skipping:
                        return
                    skipping = False
                elif not skipping:
                    skipping = run(action, *arguments, **options) is False
        except MapError as error:
            self._events.error(blamed_on(owner, f"on_{trigger}", error))

    def program(self, trigger: Trigger, spot: Spot) -> Program | None:
        owner = _owner_of(spot)
        if owner is None or self._animations.is_playing(spot):
            return None
        programs = self._programs.setdefault(owner.thing, {})
        if (owner, trigger) not in programs:
            programs[owner, trigger] = self._compile(owner, f"on_{trigger}")
        return programs[owner, trigger]

    def _compile(self, owner: Owner, keyword: str) -> Program | None:
        try:
            return self._compiler.compile(owner, keyword) if keyword in owner.handlers() else None
        except MapError as error:
            self._events.error(error)
            return None

    @listens_to(ObjectChanged, LayerChanged, TileChanged, TilesetChanged, MapChanged)
    def _on_change(self, change: Change) -> None:
        """A program depends on its owner's properties, and on the names of tiles and layers."""
        if getattr(change, "field", "") in _NO_BEARING:
            return
        if isinstance(change, ObjectChanged):
            self._programs.pop(change.object, None)
        else:
            self._programs.clear()


def _owner_of(spot: Spot) -> Owner | None:
    """What is at a spot now, which an earlier behaviour or the game may have changed."""
    if spot.body is not None:
        source, home = spot.body.source, spot.body._entity.home
        if source is None or home is None or not spot.body.alive:
            return None
        return Owner(home, source.layer, source, source.tile)
    room, layer, cell, thing = spot.room, spot.layer, spot.cell, spot.object
    if room is not None and thing is not None:
        in_map = thing.layer is not None and thing.layer.in_map
        return Owner(room, thing.layer, thing, thing.tile) if in_map else None
    if room is None or cell is None or not isinstance(layer, CellLayer) or not layer.in_map:
        return None
    loose = layer.stack(cell) if isinstance(layer, TileLayer) and len(layer._loose) else ()
    if spot.tile and spot.tile in loose:
        return Owner(room, layer, spot.tile.tileset.info(spot.tile.id), spot.tile)
    value = layer.raw(*cell)
    return Owner(room, layer, *layer.meaning_of(value)) if value else None
