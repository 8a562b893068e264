"""Stacks the harbour's layers, and writes its part of the story."""

import numpy as np

from . import backdrop, dressing, sprites
from . import layout as at
from .ground import Ground
from .kit import Kit
from .outlines import outlines
from .paint import FRAMES, TILE, points
from .palette import SKY
from .tiled import Map
from .tilesets import MIRRORED, Sheet

KEEPER = """\
if lens; set done; say "My lens! The boats will find their way home tonight. Thank you."
else; if key; say "That is the one. The cellar is dark, but the wisps mean no harm."
else; say "Wisps have hidden my spare lens under the lighthouse. The key is on Gull Rock.\""""
KEY_CHEST = """\
if key; say "Only a little sand is left."
else; animate opening then=open_chest; set key; say "You have found the lighthouse key!\""""
DOOR = """\
if key; warp entrance map=cellar.tmx
else; say "Locked. The keeper is pacing round the well.\""""
SIGNS = {
    (538, 202): "Gull Harbour. Five gems are lost here and there. The keeper has lost worse.",
    (596, 440): "Down the steps: the beach. East, over the rope bridge: Gull Rock.",
    (728, 572): "Mind your head. Things wash up on the far side of the bridge.",
    (256, 262): "Up the steps: a fine view of the falls.",
}


def build(kit: Kit) -> None:
    ground = Ground()
    placed = dressing.place(ground, kit.props)
    terrain, effects = Sheet("terrain"), Sheet("effects")
    water = terrain.cut([ground.open_water(frame) for frame in range(FRAMES)])
    land = terrain.cut([ground.frame(frame) for frame in range(FRAMES)])
    detail = terrain.cut([dressing.detail(ground)])
    bridge = terrain.cut([dressing.rope_bridge()])
    shadows = effects.cut([dressing.shadows(ground, kit.props, placed)])
    lights = effects.cut(dressing.lights(kit.props, placed))
    overhead = effects.cut([dressing.overhead(frame) for frame in range(FRAMES)])
    plaque = effects.cut([sprites.plaque()])

    # With the parallax origin at the start, the first view matches the editor's picture.
    style = {"parallaxoriginx": at.START[0], "parallaxoriginy": at.START[1]}
    style["backgroundcolor"] = f"#{SKY[0, :3].tobytes().hex()}"
    level = Map(kit.folder / "harbour.tmx", at.WIDTH // TILE, at.HEIGHT // TILE, **style)
    level.use(*terrain.save(kit.folder))
    first = level.use(*effects.save(kit.folder))
    gids, standing = kit.lend(level), level.blank()
    for name, column, row, mirrored in placed:
        standing[row, column] = gids[name] | MIRRORED * mirrored
    for column, row in points(at.GEMS):
        standing[row, column] = gids["gem"]

    level.image("sky", backdrop.sky(), parallaxx=0.5, parallaxy=0.5, repeatx=1)
    level.tiles("water", water)
    level.tiles("ground", land)
    level.tiles("detail", detail)
    level.tiles("shadows", shadows, first=first, mode="multiply")
    level.tiles("props", standing, {"y_sort": True})
    add_places(level, gids)
    level.tiles("bridge", bridge, {"bridge": "vertical"})
    level.tiles("lights", lights, first=first, mode="add")
    level.tiles("overhead", overhead, first=first)
    level.image("clouds", backdrop.clouds(), parallaxx=1.3, parallaxy=1.3, repeatx=1, repeaty=1)
    level.tiles("ui", plaque, {"fixed": True}, first=first)
    add_edges(level, ground)
    level.save()


def add_places(level: Map, gids: dict[str, int]) -> None:
    level.objects("places")
    level.figure("start", gids["hero down"], (16, 24), at.START)
    for name, box in at.PLACES.items():
        level.area(name, box)
    beat = level.area("beat", points(at.BEAT))
    words = {"patrol": beat, "speed": 22, "on_use": KEEPER}
    level.figure("keeper", gids["keeper down"], (16, 24), points(at.BEAT)[0], "npc", **words)
    level.figure("sea chest", gids["chest"], (16, 16), at.CHEST, plane="upper", on_use=KEY_CHEST)
    for feet, text in SIGNS.items():
        level.figure("", gids["sign"], (16, 16), feet, text=text)
    level.area("door", at.DOOR, on_enter=DOOR)
    level.point("doorstep", np.add(at.DOOR[:2], (6, 14)))


def add_edges(level: Map, ground: Ground) -> None:
    """Polygons follow the painted cliffs and shores more closely than cells could."""
    level.objects("edges", color="#ff5c70")
    # A polygon has no holes, so they are cut in two through Gull Rock.
    west = ground.canvas.x < at.ROPE_BRIDGE[0] + TILE
    for kind, mask in ground.obstacles().items():
        for outline in outlines(mask & west) + outlines(mask & ~west):
            level.area("", outline, kind)
    level.area("bridge steps", at.BRIDGE_STEPS, "stairs")
    for outline in outlines(ground.summit):
        level.area("Gull Rock", outline, plane="upper")
