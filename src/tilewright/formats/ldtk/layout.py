"""Where levels lie, and which are neighbours."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tilewright.formats.nodes import JsonNode
from tilewright.limits import MAX_COORDINATE
from tilewright.model.values import Rect
from tilewright.model.world import Link, Side

GAP = 256  # Least pixels between worlds or depths, which move in steps of this size.

_SIDES: dict[str, Side] = {"n": "north", "s": "south", "e": "east", "w": "west"}
_SIDES |= dict.fromkeys(("ne", "nw", "se", "sw"), "corner")
_SIDES |= {">": "above", "<": "below", "o": "overlap"}
_ROWS: dict[str, tuple[Side, Side]] = {
    "LinearHorizontal": ("west", "east"),
    "LinearVertical": ("north", "south"),
}


class ListedLevel(NamedTuple):
    """A level as the project lists it."""

    name: str
    node: JsonNode
    world: int
    layout: str


class PlacedLevel(NamedTuple):
    """A level with its rectangle in the world, and its neighbours."""

    level: ListedLevel
    rect: Rect
    links: list[Link]


def arrange(levels: list[ListedLevel], names: Mapping[str, str]) -> list[PlacedLevel]:
    """Give each level its place in the one world.

    Levels keep their places within a world and depth, and those are set one under another.

    The first world's depth 0 stays where the editor has it. `names` are by iid and uid.
    """
    planes: dict[tuple[int, int], list[ListedLevel]] = defaultdict(list)
    for level in levels:
        depth = 0 if level.layout in _ROWS else level.node.integer("worldDepth")
        planes[level.world, depth].append(level)
    placed: dict[str, PlacedLevel] = {}
    bottom: int | None = None
    for world, depth in sorted(planes, key=lambda plane: (plane[0], plane[1] != 0, -plane[1])):
        members = planes[world, depth]
        plane = list(_in_a_row(members) if members[0].layout in _ROWS else _by_hand(members, names))
        box = Rect.around(each.rect for each in plane)
        drop = 0 if bottom is None else GAP - (box.top - bottom) // GAP * GAP
        bottom = box.bottom + drop
        if max(map(abs, box.moved(0, drop).edges)) > MAX_COORDINATE:
            cause = f"levels lie more than {MAX_COORDINATE:,} pixels from the origin"
            raise members[0].node.error(cause, "Make them smaller, or move them closer.")
        placed |= {each.level.name: each._replace(rect=each.rect.moved(0, drop)) for each in plane}
    return [placed[level.name] for level in levels]


def size_of(level: JsonNode) -> tuple[int, int]:
    return level.integer("pxWid", None, low=1), level.integer("pxHei", None, low=1)


def _by_hand(levels: list[ListedLevel], names: Mapping[str, str]) -> Iterator[PlacedLevel]:
    for level in levels:
        links = [
            Link(side, name, each.place)
            for each in level.node.each("__neighbours")
            if (side := _SIDES.get(each.text("dir")))
            and (name := names.get(each.text("levelIid") or each.text("levelUid")))
        ]
        corner = level.node.integer("worldX"), level.node.integer("worldY")
        yield PlacedLevel(level, Rect(*corner, *size_of(level.node)), links)


def _in_a_row(levels: list[ListedLevel]) -> Iterator[PlacedLevel]:
    """A linear layout stores neither places nor neighbours."""
    back, onward = _ROWS[levels[0].layout]
    x = y = 0
    for index, level in enumerate(levels):
        ways = ((back, index - 1), (onward, index + 1))
        place = level.node.place
        links = [Link(side, levels[at].name, place) for side, at in ways if 0 <= at < len(levels)]
        rect = Rect(x, y, *size_of(level.node))
        yield PlacedLevel(level, rect, links)
        x, y = (rect.right, 0) if onward == "east" else (0, rect.bottom)
