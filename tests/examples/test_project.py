"""The classes of the starter's Tiled project do what they say, and their defaults do no harm."""

import json
import shutil

import pygame
import pytest

import tilewright as tw
from tests.places import ROOT
from tilewright import Platformer, Walker

STARTER = ROOT / "src" / "tilewright" / "starter"
TYPES = json.loads((STARTER / "game.tiled-project").read_text())["propertyTypes"]
CLASSES = [each for each in TYPES if each["type"] == "class"]
MAP = """<map orientation="orthogonal" width="6" height="1" tilewidth="16" tileheight="16"
 class="{map}"><tileset firstgid="1" name="t" tilewidth="16" tileheight="16" columns="10"
 tilecount="50"><image source="ground.png" width="160" height="80"/><tile id="0" type="{tile}"/>
 </tileset><layer name="{name}" class="{layer}" width="6" height="1">{layer_words}
 <data encoding="csv">0,0,0,1,0,0</data></layer><objectgroup name="places">
 <object id="1" name="start" x="8" y="12"><point/></object>
 <object id="2" name="it" type="{object}" x="32" y="0" width="16" height="16">{words}</object>
 <object id="3" x="40" y="8"><polyline points="0,0 48,0"/></object></objectgroup></map>"""


def properties(**values):
    kinds = {"patrol": "object"}
    listed = (
        f'<property name="{name}" type="{kinds.get(name, "string")}" value="{value}"/>'
        for name, value in values.items()
    )
    return f"<properties>{''.join(listed)}</properties>"


@pytest.fixture
def scene_with(tmp_path):
    def make(**parts):
        for name in ("game.tiled-project", "ground.png"):
            shutil.copy(STARTER / name, tmp_path)
        blank = dict.fromkeys(
            ("map", "tile", "name", "layer", "layer_words", "object", "words"), ""
        )
        (tmp_path / "map.tmx").write_text(MAP.format(**blank | parts))
        scene = tw.Scene(tw.load(tmp_path / "map.tmx"))
        scene.spawn(at="start", size=(8, 8))
        return scene

    return make


def stride(scene):
    """How far right the hero gets, and what is said."""
    scene.hero.move(80, 0)
    return [event.name for event in scene.update(16) if event.kind == "say"], scene.hero.rect.right


@pytest.mark.parametrize(
    ("name", "use"), [(each["name"], use) for each in CLASSES for use in each["useAs"]]
)
def test_a_class_left_at_its_defaults_runs_and_draws(name, use, scene_with):
    scene = scene_with(**{use: name})
    stride(scene)
    assert scene.click((40, 8)) == ((name, use) == ("sign", "object"))
    scene.update(16)
    view, surface = tw.View(scene), pygame.Surface((96, 16), depth=32)
    view.draw(surface)
    assert surface.get_at((56, 8)) == tuple(tw.render(scene.tilemap)[8, 56]), "in daylight"


def test_names_are_unique_and_enums_hold_their_defaults():
    enums = {each["name"]: each["values"] for each in TYPES if each["type"] == "enum"}
    assert len({each["name"].lower() for each in TYPES}) == len({each["id"] for each in TYPES})
    for member in (member for each in CLASSES for member in each["members"]):
        assert member["value"] in enums.get(member.get("propertyType"), [member["value"]])


@pytest.mark.parametrize("use", ["tile", "layer", "object"])
@pytest.mark.parametrize("name", ["solid", "water", "high_ground"])
def test_an_obstacle_blocks(name, use, scene_with):
    assert stride(scene_with(**{use: name}))[1] == (32 if use == "object" else 48)


@pytest.mark.parametrize("name", ["trigger", "sign", "rough"])
def test_a_tile_in_a_solid_layer_stays_solid(name, scene_with):
    assert stride(scene_with(name="walls", tile=name))[1] == 48


def test_empty_behaviours_leave_those_of_the_layer(scene_with):
    scene = scene_with(tile="trigger", layer_words=properties(on_enter="say hello"))
    assert stride(scene)[0] == ["hello"]


def test_a_layer_keeps_what_its_name_says(scene_with):
    assert scene_with(name="overhead", layer="y_sort").tilemap.layers["overhead"].above


def test_auto_leaves_the_movement_to_be_guessed(scene_with):
    assert isinstance(scene_with(map="game").hero.controller, Walker)
    assert isinstance(scene_with(map="game", tile="ladder").hero.controller, Platformer)


def test_a_door_leads_to_the_start_until_it_is_told_otherwise(scene_with):
    assert stride(scene_with(object="door"))[1] == 12


def test_a_sign_says_its_text(scene_with):
    scene = scene_with(object="sign", words=properties(text="Keep out; really"))
    scene.click((40, 8))
    assert scene.update(16)[-1].name == "Keep out; really"


@pytest.mark.parametrize("name", ["npc", "platform"])
def test_a_patrol_goes_at_the_default_speed(name, scene_with):
    scene = scene_with(object=name, words=properties(patrol=3))
    for _ in range(50):
        scene.update(20)
    assert scene.actor("it").rect.x == pytest.approx(64, abs=1)


def test_a_light_has_a_radius(scene_with):
    assert [light.radius for light in scene_with(object="light").lights] == [64]
