"""The catalogue of things that stand on the ground."""

from dataclasses import dataclass

from . import buildings, plants, sprites
from .palette import AMBER, BLOSSOM, BLUE, LEAF, RED, THATCH, Pixels

KNOCK = {"on_use": 'say "You can smell supper, but nobody comes to the door."'}
WISH = {"on_use": 'say "A coin winks at the bottom of the well."'}


@dataclass(frozen=True)
class Prop:
    kind: str
    frames: list[Pixels]
    footprint: tuple[int, int, int, int] | None = None
    glows: tuple[tuple[int, int, int, int], ...] = ()  # Ovals: centre and radii.
    words: dict[str, str] | None = None


def house(width: int, tiles: Pixels, door: int, *windows: int) -> Prop:
    glows = ((door, 67, 9, 9), *((x, 80, 17, 17) for x in windows))
    frames = buildings.cottage(width, tiles, door, windows)
    return Prop("house", frames, (4, 64, width - 8, 31), glows, KNOCK)


def catalogue() -> dict[str, Prop]:
    trunk, tower = (18, 54, 12, 8), (11, 94, 26, 17)
    flames = [sprites.lantern(flicker) for flicker in (0, 1, 0, 0)]
    return {
        "red_cottage": house(64, RED, 24, 47),
        "thatched_cottage": house(64, THATCH, 40, 16),
        "inn": house(80, BLUE, 40, 16, 63),
        "lighthouse": Prop("lighthouse", buildings.lighthouse(), tower, ((24, 33, 30, 30),)),
        "well": Prop("well", [buildings.well()], (5, 18, 22, 13), words=WISH),
        "lantern": Prop("lantern", flames, (5, 26, 6, 5), ((8, 7, 19, 19), (8, 29, 26, 15))),
        "oak": Prop("tree", [plants.tree(LEAF, 1)], trunk),
        "cherry": Prop("tree", [plants.tree(BLOSSOM, 2)], trunk),
        "maple": Prop("tree", [plants.tree(AMBER, 3)], trunk),
        "pine": Prop("tree", [plants.pine()], trunk),
        "bush": Prop("bush", [plants.bush()], (4, 10, 16, 8)),
        "roses": Prop("bush", [plants.bush(".LJ. LYLq .Jq.")], (4, 10, 16, 8)),
        "fence": Prop("fence", [sprites.in_cell(sprites.FENCE)], (0, 10, 16, 5)),
        "barrel": Prop("barrel", [sprites.in_cell(sprites.BARREL)], (2, 8, 12, 7)),
        "pillar": Prop("pillar", [buildings.pillar()], (1, 37, 14, 10)),
        "brazier": Prop("brazier", list(map(sprites.brazier, range(4))), (4, 26, 8, 5)),
        "rail": Prop("rail", [buildings.rail()], (0, 28, 64, 4)),
        "boat": Prop("boat", [buildings.boat(bob) for bob in (0, 0, 0, 1, 1, 1)], (3, 30, 42, 15)),
    }
