"""Follows docs/tutorial.md. Its ```py blocks are pieces of game.py, so they are run as such."""

import re

from lxml import etree

from tests.examples.playing import hold, play, walk
from tests.examples.test_project import properties
from tests.places import ROOT
from tilewright.cli import main
from tilewright.script.opcodes import REGISTERED

PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")


def quoted_in_page(text):
    assert text in PAGE
    return text.replace('"', "&quot;")


def edit_in_tiled(folder):
    """What Tiled would write: only the values that differ from a class's defaults."""
    level, things = (etree.parse(folder / name) for name in ("meadow.tmx", "things.tsx"))
    creak = properties(on_enter=quoted_in_page('once; say "The planks creak."'))
    keeper = properties(patrol=21, on_use=quoted_in_page('say "Try the pumpkin patch."'))
    keeper_gid = int(level.find("tileset[@source='people.tsx']").get("firstgid")) + 9
    objects = f"""<new>
    <object id="20" type="trigger" x="208" y="128" width="64" height="48">{creak}</object>
    <object id="21" x="300" y="140"><polyline points="0,0 50,0"/></object>
    <object id="22" name="keeper" type="npc" gid="{keeper_gid}" x="292" y="143">{keeper}</object>
    <object id="23" type="light" x="360" y="76">{properties(shadows="true")}<point/></object>
    <object id="24" type="door" x="32" y="140" width="16" height="32">
    {properties(map="cave.tmx")}</object></new>"""
    (folder / "cave.tmx").write_bytes(etree.tostring(level))
    level.find("objectgroup").extend(etree.fromstring(objects))
    level.getroot().set("class", "game")
    level.find("properties").extend(
        etree.fromstring(properties(ambient="#5858a8", opcodes="hurry"))
    )
    pumpkin = properties(on_enter=quoted_in_page("remove; hurry 140"))
    things.getroot().append(etree.fromstring(f'<tile id="23">{pumpkin}</tile>'))
    level.write(folder / "meadow.tmx")
    things.write(folder / "things.tsx")


def edit_the_code(source):
    lantern, opcode, restore, save = re.findall(r"^```py\n(.*?)^```", PAGE, re.M | re.S)
    source = source.replace("pygame.font.init()", f"{opcode}\npygame.font.init()")
    return source.replace("\nwhile ", f"\n{lantern}{restore}while ") + save


def first_sitting(game):
    assert [light.radius for light in game.scene.lights] == [64, 80]
    yield from walk(game, "184,106 184,156 290,156 184,156")
    assert game.said == ["The planks creak."]
    assert game.scene.actor("keeper").rect.x > 300
    yield from walk(game, "130,156 130,218 104,218 130,218 130,156")
    assert game.hero.controller.speed == 140
    yield from hold("left", 45)
    assert game.hero.room.name == "cave"


def second_sitting(game):
    yield ""
    assert (game.hero.room.name, game.scene.flags["gems"]) == ("cave", 1)


def test_each_step_works(tmp_path, request):
    request.addfinalizer(lambda: REGISTERED.pop("hurry", None))
    assert main(["new", str(tmp_path)]) == 0
    edit_in_tiled(tmp_path)
    assert main(["check", str(tmp_path / "meadow.tmx")]) == 0
    source = edit_the_code((tmp_path / "game.py").read_text())
    for sitting in (first_sitting, second_sitting):
        play(tmp_path / "game.py", sitting, source)


def test_the_behaviours_shown_are_those_of_the_starter():
    things = etree.parse(ROOT / "src" / "tilewright" / "starter" / "things.tsx")
    rows = re.findall(r"^\| (\w+) \| `(on_\w+)` \| `(.*)` \|$", PAGE, re.M)
    assert len(rows) == 3
    for kind, word, text in rows:
        assert things.find(f"tile[@type='{kind}']//property[@name='{word}']").get("value") == text
