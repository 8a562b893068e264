"""An `.ldtk` project: its levels as the rooms of one world."""

from collections.abc import Iterator
from functools import partial

from tilewright.formats.ldtk.definitions import Definitions
from tilewright.formats.ldtk.layout import ListedLevel, arrange
from tilewright.formats.ldtk.levels import read_level
from tilewright.formats.ldtk.rules import ProjectRules
from tilewright.formats.load_context import LoadContext
from tilewright.formats.nodes import JsonNode, XmlNode
from tilewright.model.world import Room, World


def read_project(root: XmlNode | JsonNode, sources: LoadContext) -> World:
    """Every level of every world. Given a separate level file, that level is the start."""
    if not isinstance(root, JsonNode):
        raise root.error("an LDtk project is JSON, but this is XML", "Check the file's name.")
    if not root.has("layerInstances"):
        return _read_world(root, sources)
    world = _read_world(_project_of(root, sources), sources)
    if (name := root.text("identifier")) not in world.rooms:
        raise root.error(f"its project has no level {name!r}", "Save the project again from LDtk.")
    world.start = world[name]
    return world


def _project_of(level: JsonNode, sources: LoadContext) -> JsonNode:
    """LDtk keeps the levels of `game.ldtk` in the folder `game`."""
    path = sources.files.locate(f"../{level.file.parent.name}.ldtk", level.place)
    return sources.json(path, "this level's project", level.place)


def _read_world(root: JsonNode, sources: LoadContext) -> World:
    levels = list(_list_levels(root, sources))
    if not levels:
        raise root.error("the project has no levels", "Add one in LDtk.")
    definitions = Definitions(root, sources, levels)
    rules = ProjectRules(root, definitions)
    read = partial(
        read_level, definitions=definitions, rules=rules, diagnostics=sources.diagnostics
    )
    rooms = [
        Room(level.name, partial(read, level), rect.topleft, rect.size, links)
        for level, rect, links in arrange(levels, definitions.level_names)
    ]
    return World(rooms, root.file)


def _list_levels(root: JsonNode, sources: LoadContext) -> Iterator[ListedLevel]:
    names: set[str] = set()
    worlds = [root, *root.each("worlds")]
    if sources.added_level is not None:
        worlds.append(JsonNode({"levels": [sources.added_level(root).fields]}, root.file, "new"))
    for number, world in enumerate(worlds):
        for node in world.each("levels"):
            sources.limits.check("rooms", len(names) + 1, node.place, "the number of levels")
            name = node.text("identifier", None)
            while name in names:
                name = f"{name}#{len(names) + 1}"
            names.add(name)
            yield ListedLevel(name, node, number, world.text("worldLayout"))
