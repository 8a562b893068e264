"""A tileset's terrain sets. One from before Tiled 1.5 keeps its old form until it is changed."""

from tilewright.formats.nodes import JsonNode, Node
from tilewright.formats.tiled import wang_sets as reader
from tilewright.formats.tiled.writing.parts import Part
from tilewright.formats.tiled.writing.properties import add_properties
from tilewright.formats.tiled.writing.tiled_file import TiledFile
from tilewright.model.tiles import WangSet


def add_terrains(tileset: Part, wang_sets: list[WangSet], target: TiledFile) -> bool:
    """Write the first set as the old terrains that it was read from, if it still is those."""
    origin, properties = tileset.origin, target.reading.properties
    if origin is None or wang_sets[:1] != [reader.read_terrains(origin, properties)]:
        return False
    parts = []
    for node in reader.terrain_nodes(origin):
        parts.append(Part("terrain", node))
        add_properties(parts[-1], properties.own(node), target)
    tileset.add_list("terraintypes", parts)
    return True


def add_wang_sets(tileset: Part, wang_sets: list[WangSet], target: TiledFile) -> None:
    old = list(reader.wang_set_nodes(tileset.origin)) if tileset.origin else []
    parts = []
    for wang_set in wang_sets:
        origin = next((node for node in old if node.text("name") == wang_set.name), None)
        old = [node for node in old if node is not origin]
        parts.append(_wang_set(wang_set, origin, target))
    tileset.add_list("wangsets", parts)


def _wang_set(wang_set: WangSet, origin: Node | None, target: TiledFile) -> Part:
    properties = target.reading.properties
    part = Part("wangset", origin, {"name": wang_set.name} | ({} if origin else {"tile": -1}))
    part.put("class", wang_set.class_name, "")
    old = reader.color_nodes(origin) if origin else []
    if (
        origin
        and any(tag != "wangcolor" for tag, _ in old)
        and isinstance(origin, JsonNode) == target.is_json
        and reader.read_wang_set(origin, properties) == wang_set
    ):
        part.children += [Part(tag, node) for tag, node in old]
        for child, color in zip(part.children, wang_set.colors, strict=True):
            add_properties(child, color.properties, target)
        part.children += [Part("wangtile", n) for n in origin.children("wangtile", "wangtiles")]
    else:
        part.put("type", wang_set.kind, None if wang_set.colors else "mixed")
        _add_colors(part, wang_set, [node for _, node in old], target)
        for tile_id, colors in wang_set.tiles.items():
            part.children.append(Part("wangtile", None, {"tileid": tile_id, "wangid": [*colors]}))
    inherited = properties.defaults(wang_set.class_name, "wangset")
    add_properties(part, wang_set.properties, target, inherited)
    return part


def _add_colors(part: Part, wang_set: WangSet, old: list[Node], target: TiledFile) -> None:
    for index, color in enumerate(wang_set.colors):
        fields = {"name": color.name, "color": color.color and str(color.color)}
        usual = {} if index < len(old) else {"tile": -1}
        child = Part("wangcolor", old[index] if index < len(old) else None, fields | usual)
        child.fields["probability"] = color.probability
        child.put("class", color.class_name, "")
        inherited = target.reading.properties.defaults(color.class_name, "wangcolor")
        add_properties(child, color.properties, target, inherited)
        part.children.append(child)
