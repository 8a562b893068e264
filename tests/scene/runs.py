"""Games with a little of everything that moves, and what can be seen of them."""

import json
import shutil

import tilewright as tw
from tests.scene.making import properties, write_map
from tests.scene.tiled import line, thing, write_tmj, write_world

GLYPHS = {
    "o": {"on_enter": "animate pop then=.; add gems"},
    ">": {"on_enter": "push 30 0", "on_exit": "add rides"},
    "s": {"on_enter": "launch 40 -150"},
    "c": {"solid": True, "on_touch": "animate pop then=clear"},
    "k": {"on_enter": "once; toggle lamp; remove gate", "on_use": "animate pop at=0,0"},
    "w": {"on_enter": "warp 2,1 room=hall"},
}
HALL = "########### #.....o..w# #..o.k..... #.o@>>s.o.. ###c#######"
YARD = "########## #..o....w# ..k..>>o.# ..o..s...# ####cc####"


def text_game(movement):
    def write(folder):
        guard = {"cell": [1, 3], "glyph": "1", "patrol": [[5, 3], [5, 2]], "speed": 23}
        guard["on_touch"] = "add bumps; if bumps > 1; animate pop then=clear"
        lift = {"cell": [6, 2], "class": "platform", "patrol": [[6, 1], [2, 2]], "speed": 11}
        objects = {"guard": guard, "lift": lift, "gate": {"cell": [8, 2], "glyph": "#"}}
        rooms = {
            "hall": {"map": HALL, "east": "yard", "objects": objects},
            "yard": {"map": YARD, "west": "hall", "objects": objects},
        }
        return write_map(folder / "game.toml", rooms, GLYPHS, movement=movement, step_ms=50)

    return write


def tiled_game(folder):
    gem = {"id": 2, "properties": properties(on_enter="animate spark then=0; add gems")}
    belt = {"id": 3, "properties": properties(on_enter="push 90 0")}
    things = [
        thing(1, "start", 16, 16),
        thing(2, "guard", 64, 16, fields={"gid": 8}, patrol="beat", speed=37, solid=True),
        line(3, "beat", [(72, 8), (200, 8), (200, 40)]),
        thing(4, "chest", 32, 48, fields={"gid": 8}, on_touch="animate spark then=clear"),
        thing(5, "door", 96, 32, on_enter="warp map=inn.tmj"),
    ]
    rows = " ".join(each.ljust(40, "3") for each in ("..2..#..", "..2332.2", ".2......"))
    for name in ("a.tmj", "b.tmj", "c.tmj"):
        write_tmj(folder / name, rows, *things, tiles=[gem, belt])
    out = thing(9, "out", 48, 16, on_enter="warp 30,1 map=b.tmj")
    write_tmj(folder / "inn.tmj", ".... ..2. ....", things[0], things[3], out, tiles=[gem])
    return write_world(folder / "game.world", 640, 48, "a.tmj", "b.tmj", "c.tmj")


def numbers_game(folder):
    """Behaviours on the values of a data layer, which also choose the tiles shown."""
    shutil.copy(write_tmj(folder / "art.tmj", ".").with_name("sheet.png"), folder / "tiles.png")
    tiles, special = [1] * 18, [0, 5, 5, 0, 5, 0] * 3
    (path := folder / "game.map").write_bytes(b"MAGE\0\6\0\3" + bytes(tiles + special))
    (folder / "rules.toml").write_text(
        'format = 1\nsheet = "tiles.png"\ntile_size = 16\n[start]\ncell = [0, 1]\n'
        "[animations]\ngem = { frames = [2, 3], ms = 40 }\npop = { frames = [5, 6], ms = 90 }\n"
        '[values.special]\n5 = { show = "gem", on_enter = "animate pop then=clear; add gems" }\n'
    )
    return path


GAMES = {movement: text_game(movement) for movement in ("cell", "walk", "platform")}
GAMES |= {"tiled": tiled_game, "numbers": numbers_game}


def begin(path):
    rules = {"rules": path.with_name("rules.toml")} if path.suffix == ".map" else {}
    scene = tw.Scene(tw.load_world(path, **rules), max_animations=3)
    scene.spawn(size=(8, 8) if scene.movement == "cell" else (6, 6))
    return scene


def act(scene, keys, ms):
    """What a game does before it updates."""
    hero = scene.hero
    if keys == "seek":
        hero.walk_to((1, 1))
    elif keys == "dash":
        hero.move(16 * 8, 0)
    elif keys == "spawn":
        scene.spawn(at=hero.rect.midbottom, size=(2, 2)).patrol([hero.center, (20, 20)], 15)
    else:
        hero.steer(tw.Controls.held(*keys.split()), ms)


def seen(scene, events):
    """Leaving out actors that have not stirred, since their rooms may not have loaded yet."""

    def name(tile):
        return tile and (tile.tileset.name, tile.id)

    actors = [
        (each._entity.key.rstrip("+"), each.rect, each.facing, each.moving, name(each.picture))
        for each in scene.actors
        if not each._entity.asleep
    ]
    tilemap = scene.tilemap
    cells = [
        [(cell, name(tile)) for cell, tile in layer] for layer in tilemap.layers.of(tw.TileLayer)
    ]
    things = [(each.name, name(each.tile)) for each in tilemap.objects]
    told = [
        (e.kind, e.name, e.actor and e.actor._entity.key.rstrip("+"), e.spot.cell) for e in events
    ]
    return scene.room.name, scene.time_ms, dict(scene.flags), sorted(actors), cells, things, told


def state(scene, folder):
    scene.save(folder / "state.json")
    return json.loads((folder / "state.json").read_text())
