"""Shadowkeep's rooms and Blaze's level, against their reference pictures."""

import json

import numpy as np
import PIL.Image
import pytest
import tomli_w

import tilewright as tw
from tests.places import ROOT, SHARED, needs_shared
from tilewright.checks import check
from tilewright.formats import spectrum
from tilewright.formats.mage.writer import upgrade
from tilewright.formats.saving import save

pytestmark = needs_shared
SPECTRUM, MAGE = SHARED / "classics" / "spectrum", SHARED / "classics" / "mage"
LEVEL, RULES = MAGE / "Level_1.Map", ROOT / "examples" / "blaze" / "rules.toml"


def facts(path):
    return json.loads(path.read_text())


def rgb(path):
    with PIL.Image.open(path) as picture:
        return np.asarray(picture.convert("RGB"))


def keep(folder, tmp_path):
    data = facts(next(folder.glob("room*.json")))
    rooms = data.get("rooms") or [{"name": "hall", "exits": {}, "map": data["map"]}]
    text = {
        "format": 1,
        "player": data["thief"] | {"cell": [data["start"]["col"], data["start"]["row"]]},
        "glyphs": {each.pop("glyph"): each for each in data["palette"]},
        "rooms": {
            room["name"]: {"map": "\n".join(room["map"]), "falloff": room.get("falloff", 0)}
            | {side: rooms[to]["name"] for side, to in room["exits"].items() if to is not None}
            for room in rooms
        },
    }
    (tmp_path / "keep.toml").write_text(tomli_w.dumps(text, multiline_strings=True))
    return tw.load_world(tmp_path / "keep.toml"), data


def shade(tilemap, shades):
    layer = tilemap.layers["map"]
    tiles = [spectrum.add_glyph(tilemap, bitmap, 0x08) for bitmap in shades]
    torches = [cell for cell, tile in layer if tile.properties["glyph"] == "T"][:4]
    for (x, y), tile in list(layer):
        if tile.properties["glyph"] == ".":
            distance = min((max(abs(x - tx), abs(y - ty)) for tx, ty in torches), default=99)
            layer[x, y] = tiles[min(distance >> tilemap.properties["falloff"], 4)]


@pytest.mark.parametrize("part", ["", "keep", "lit"])
def test_rooms_give_the_real_screens(part, tmp_path):
    for walk in facts(SPECTRUM / part / "walks.json"):
        world, data = keep(SPECTRUM / part, tmp_path)
        rooms = [room.tilemap for room in world]
        for keys, (x, y, *room) in zip(walk["frames"], walk["trace"], strict=True):
            if "_" in keys:
                chalk = next(t for t in rooms[0].tilesets[0] if t.properties.get("glyph") == "+")
                rooms[room[0]].layers["map"][x, y] = chalk
        final = walk["final"]
        tilemap, cell = rooms[final.get("room", 0)], (final["col"], final["row"])
        if part == "lit":
            shade(tilemap, data["shades"])
        thief, screen = rooms[0].object("start").icon, SPECTRUM / part / walk["screen"]
        assert spectrum.screen_bytes(tilemap, {cell: thief}) == screen.read_bytes()
        tilemap.layers["map"][cell] = thief
        assert np.array_equal(tw.render(tilemap)[..., :3], rgb(screen.with_suffix(".png")))


def test_the_level_draws_as_every_crop():
    bare, ruled = tw.load(LEVEL, sheet=MAGE / "tiles.png"), tw.load(LEVEL, rules=RULES)
    for crop in facts(MAGE / "facts.json")["crops"]:
        rect = [32 * crop[key] for key in ("x", "y", "width", "height")]
        picture = tw.render(bare if crop["tick"] is None else ruled, rect, 20 * (crop["tick"] or 0))
        assert np.array_equal(picture[..., :3], rgb(MAGE / crop["picture"])), crop["picture"]


def test_the_rules_give_every_tick_of_every_animation():
    level, sheet = tw.load(LEVEL, rules=RULES), rgb(MAGE / "tiles.png")
    cells = sheet.reshape(26, 32, 10, 32, 3).swapaxes(1, 2).reshape(260, 32, 32, 3)
    for value, numbers in facts(MAGE / "animations.json").items():
        level.layers["special"][0, 0] = int(value)
        tile = level.layers["map"][0, 0]
        for tick, number in enumerate(numbers):
            frame = tile.animation.frame_at(20 * tick) if tile.animation else tile.id
            assert np.array_equal(tile.tileset[frame].pixels[..., :3], cells[(number or 256) - 1])
    for value, heights in list(facts(MAGE / "floors.json").items())[1:]:
        assert level.layers["special"].meanings[int(value)].properties["floor"] == heights


@pytest.mark.parametrize("part", ["", "keep", "lit"])
def test_the_real_rooms_have_no_problems(part, tmp_path):
    assert check(keep(SPECTRUM / part, tmp_path)[0]) == []


def test_the_level_is_written_back_the_same_and_upgrades(tmp_path):
    save(level := tw.load(LEVEL, rules=RULES), tmp_path / "two.map")
    assert (tmp_path / "two.map").read_bytes() == LEVEL.read_bytes()
    upgrade(level)
    save(level, tmp_path / "three.map")
    three = tw.load(tmp_path / "three.map", sheet=MAGE / "tiles.png")
    special, metadata = three.layers["special"].cells, three.layers["metadata"].cells
    assert np.array_equal(metadata, 5 * (special == 163) + 2 * (special >= 200) * (special <= 240))
    assert three.layers["map"][110, 44].id == 256
