"""Saving a scene to a file, restoring it from one, and starting it afresh."""

import json
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import msgspec

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.files import Files, StrPath, absolute
from tilewright.formats.guard import Guard
from tilewright.formats.nodes import JsonNode, parse
from tilewright.formats.writing import write_file
from tilewright.model.contents import IMMUTABLE
from tilewright.model.world_baseline import keep_world_baseline
from tilewright.scene.actor import Entity
from tilewright.scene.lights import Light
from tilewright.scene.save import actors, format_1
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import Damaged, NoLongerFits, OtherLand, Unsavable
from tilewright.scene.save.format import KIND, VERSION, Header, Save
from tilewright.scene.save.land import clear_land, land_of
from tilewright.scene.save.layouts import layouts_of
from tilewright.scene.save.lights import light_state
from tilewright.scene.save.reader import SaveReader
from tilewright.scene.save.references import listed_room
from tilewright.scene.save.writer import SaveWriter, map_name

_OPENING = f'{{"kind":"{KIND}"'.encode()
_OLD_MAP = "Restore the map as it was when the game was saved, or start a new game."
_OLD_SEED = "Give fill the seed and rules that it had then. It may read them from scene.data."


class SaveSlots:
    """A scene's saves."""

    def __init__(self, parts: SceneParts) -> None:
        self._parts = parts
        self._limits = parts.limits
        parts.spawner.on_made = self._note_start
        world = parts.rooms.loader.first
        parts.registry.things_being_set_up += [world, *world]

    def save(self, path: StrPath) -> None:
        target = absolute(path)
        self._parts.registry.finish_setup()
        try:
            with self._withholding_objects():
                data = msgspec.json.encode((writer := SaveWriter(self._parts)).write()) + b"\n"
                writer.close()
            self._limits.check("file_bytes", len(data), Place(target), "the save's size in bytes")
            self._decode(data, target)  # Never replace a good save with one that cannot be read.
        except (Unsavable, Damaged, RecursionError, UnicodeError) as error:
            raise TypeError(f"the scene cannot be saved: {error}") from None
        if not is_save(target):
            Guard(*self._parts.rooms.loader.worlds.values()).check(target)
        write_file(target, data)

    def restore(self, path: StrPath) -> None:
        source, hint = absolute(path), ""
        try:
            save = self._decode(Files(self._limits).read(source, "save"), source)
            if save.map != map_name(self._parts):
                hint = f" (it was saved from {quoted(save.map)})"
            room_of = partial(listed_room, self._parts, Place(source))
            with (
                layouts_of(save, self._parts),
                self._withholding_objects(),
                land_of(save, self._parts, room_of),
            ):
                kind = format_1.Format1Reader if save.from_format_1 else SaveReader
                reader = kind(self._parts, save, Place(source))
        except (Damaged, RecursionError) as error:
            raise MapError(
                Place(source), f"the save is damaged: {error}", "Use another save."
            ) from None
        except NoLongerFits as error:
            remedy = _OLD_SEED if isinstance(error, OtherLand) else _OLD_MAP
            raise MapError(
                Place(source), f"the save no longer fits: {error}{hint}", remedy
            ) from None
        with self._withholding_objects():
            reader.apply()

    def reset(self) -> None:
        """Go to a save of nothing, and then make every room's actors and lights again."""
        parts, loader = self._parts, self._parts.rooms.loader
        start = keep_world_baseline(loader.first).start
        blank = Save(KIND, VERSION, map_name(parts), 0, loader.key_of(start), attributes=[])
        with layouts_of(blank, parts):
            reader = SaveReader(parts, blank, Place())
        for playing in parts.animations.playing:
            parts.animations.withdraw(playing)
        parts.spawner.clear()
        clear_land(parts)
        with self._withholding_objects():
            reader.apply()
        parts.registry.clear()
        for room in [each for each in parts.rooms.populated if each.is_loaded]:
            parts.spawner.populate(room)

    def _withholding_objects(self) -> ExitStack:
        """Reading an endless map may fill chunks, whose objects must not arrive half way."""
        stack = ExitStack()
        for room in self._parts.rooms.loaded:
            if generator := room.tilemap._generator:
                stack.enter_context(generator.withholding_objects())
        return stack

    def _decode(self, data: bytes, path: Path) -> Save:
        if not data.strip():
            raise Damaged("it is empty")
        root = parse(data, path)
        fields = root.fields if isinstance(root, JsonNode) else {}
        if fields.get("kind") != KIND:
            raise MapError(Place(path), "this is not a tilewright save", "Check the path.")
        try:
            if not 1 <= (version := msgspec.convert(fields, Header).format) <= VERSION:
                cause = f"the save has format {version}, and this tilewright reads up to {VERSION}"
                raise MapError(Place(path), cause, "Upgrade tilewright.")
            json.dumps(fields, allow_nan=False)  # What cannot be saved again must not get in.
            if version == 1:
                return format_1.migrate(fields)
            return msgspec.convert(fields, Save, str_keys=True)
        except (ValueError, Unsavable) as error:
            raise Damaged(str(error)) from None

    def _note_start(self, made: Entity | Light) -> None:
        """A save holds only how what the map made has changed since."""
        if isinstance(made, Light):
            self._parts.light_starts[made] = light_state(made)
        else:
            self._parts.starts[made] = actors.state_of(made, self._parts.rooms.loader.key_of)
            values = *made.actor.properties.values(), *vars(made.actor).values()
            if mutable := {id(each) for each in values if type(each) not in IMMUTABLE}:
                self._parts.first_values[made] = mutable


def is_save(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.read(len(_OPENING)) == _OPENING
    except OSError:
        return False
