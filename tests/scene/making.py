"""Small scenes from text maps, whose cells are 8 pixels square."""

import tomli_w

import tilewright as tw

PICTURE = {"bitmap": [255] * 8, "attribute": 0x07}
ANIMATIONS = {"pop": {"frames": ["1", "2", "3"], "ms": 100}}


def write_map(path, rooms, glyphs=None, **top):
    """`rooms` is rows, or tables by name. `@` marks the player's cell, which is floor."""
    rooms = {"hall": {"map": rooms}} if isinstance(rooms, str) else rooms
    said = {each: {} for each in ".123"} | {"#": {"solid": True}} | (glyphs or {})
    text = {"format": 1, "movement": "cell", "step_ms": 0, "animations": ANIMATIONS} | top
    text["glyphs"] = {glyph: PICTURE | words for glyph, words in said.items()}
    text["rooms"] = {}
    for name, room in rooms.items():
        rows = room["map"].split()
        for y, row in enumerate(rows):
            if "@" in row:
                text["player"] = PICTURE | {"room": name, "cell": [row.index("@"), y]}
        text["rooms"][name] = room | {"map": "\n".join(rows).replace("@", ".")}
    path.write_text(tomli_w.dumps(text, multiline_strings=True), encoding="utf-8")
    return path


def start(path, size=(8, 8), **options):
    scene = tw.Scene(tw.load_world(path), **options)
    return scene, scene.spawn(size=size, name="hero")


def play(folder, rooms, glyphs=None, **top):
    return start(write_map(folder / "game.toml", rooms, glyphs, **top))


def with_objects(rows, **objects):
    return {"hall": {"map": rows, "objects": objects}}


def walk(hero, keys, ms=20):
    """A step for each word of `keys`: keys joined by `+`, or `-` for none. Returns the events."""
    events = []
    for step in keys.split():
        hero.steer(tw.Controls.held(*step.replace("-", "").replace("+", " ").split()), ms)
        events += hero.scene.update(ms)
    return events


def named(events, kind):
    return [event.name for event in events if event.kind == kind]


def row(scene, y=0):
    tiles = (scene.tilemap.layers["map"][x, y] for x in range(scene.tilemap.width))
    return "".join(tile.properties["glyph"] if tile else " " for tile in tiles)


def properties(**values):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    return [{"name": n, "type": kinds[type(v)], "value": v} for n, v in values.items()]
