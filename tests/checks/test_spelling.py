"""Near misses of keywords are reported, and a game's own properties are not."""

import pytest

import tilewright as tw
from tests.sheets import KEEP, tmx, tmx_layer, write, write_sheet


def said(name, value, kind="string"):
    return f'<properties><property name="{name}" type="{kind}" value="{value}"/></properties>'


def on_tile(text):
    return tmx(tmx_layer("ground", "1,1,1") + on(2, 'gid="1"'), f'<tile id="0">{text}</tile>')


def on_shape(text):
    return on_tile(
        f'<objectgroup><object id="1" width="2" height="2">{text}</object></objectgroup>'
    )


def on_layer(text):
    return tmx(tmx_layer("ground", "1,1,1", text))


def on_object(text):
    return tmx(on(1, "", text))


def on(count, more, text=""):
    things = (f'<object id="{n + 1}" x="0" y="4" {more}>{text}</object>' for n in range(count))
    return f"<objectgroup>{''.join(things)}</objectgroup>"


@pytest.fixture
def problems(tmp_path):
    write_sheet(tmp_path)

    def run(text, name="town.tmx", **options):
        return [str(error) for error in tw.check(write(tmp_path / name, text), **options)]

    return run


@pytest.mark.parametrize(
    ("where", "written", "meant"),
    [
        (on_tile, said("on_uze", "say hi"), "on_use"),
        (on_tile, said("Soild", "true", "bool"), "solid"),
        (on_tile, said("colision", "true", "bool"), "solid"),
        (on_tile, said("csot", "3", "int"), "cost"),
        (on_tile, said("ligth", "40", "int"), "light"),
        (on_shape, said("one_wya", "true", "bool"), "one_way"),
        (on_layer, said("y_srot", "true", "bool"), "y_sort"),
        (on_layer, said("abov", "true", "bool"), "above"),
        (on_layer, said("plane", "uper"), "upper"),
        (on_object, said("onEntr", "warp 1,1"), "on_enter"),
        (on_object, said("patroll", "route"), "patrol"),
        (on_object, said("solid", "ture"), "true"),
        (tmx, said("movment", "platform"), "movement"),
        (tmx, said("movement", "platfrom"), "platform"),
    ],
)
def test_a_near_miss(where, written, meant, problems):
    (found,) = problems(where(written))
    assert f"Did you mean {meant!r}?" in found


@pytest.mark.parametrize(
    "name",
    [
        "sold",
        "seed",
        "plant",
        "place",
        "star",
        "fight",
        "night",
        "walk",
        "well",
        "ball",
        "cast",
        "coat",
        "host",
        "pos",
        "post",
        "later",
        "flood",
        "speed_x",
        "speed2",
        "in_use",
        "on_hit",
        "on_death",
        "shadow",
        "spacing",
        "steps",
        "animation",
        "game",
        "hp",
    ],
)
@pytest.mark.parametrize("value", [("true", "bool"), ("3", "int"), ("text", "string")])
def test_a_games_own_property(name, value, problems):
    text = said(name, *value)
    assert problems(tmx(text + tmx_layer("ground", "1,1,1", text) + on(1, "", text))) == []
    assert problems(on_tile(text)) == []


def test_a_value_that_would_not_suit_the_keyword_is_the_games_own(problems):
    assert problems(on_tile(said("solod", "a name"))) == []
    assert problems(on_tile(said("floor", "marble"))) == []


def test_classes_and_the_names_of_layers(problems):
    assert "Did you mean 'ladder'?" in problems(tmx("", '<tile id="0" type="Lader"/>'))[0]
    assert "Did you mean 'collisions'?" in problems(tmx(tmx_layer("Colisions", "1,0,0")))[0]
    assert problems(tmx(tmx_layer("Wells", "1,0,0") + tmx_layer("Colliders", "1,0,0"))) == []


def test_one_problem_for_many_objects(problems):
    (found,) = problems(tmx(on(3, "", said("on_uze", "say hi"))))
    assert "town.tmx:4: object 1, and 2 more: 'on_uze' is no keyword" in found


def test_a_map_can_say_that_it_is_meant(problems):
    assert problems(tmx(said("unchecked", "on_uze") + on(1, "", said("on_uze", "x")))) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("on_use", "on_uze", ":13: glyphs"),
        ("attribute = 0x08", "atribute = 0x08", "Did you mean 'attribute'?"),
        ("movement", "movememt", "Did you mean 'movement'?"),
        ('west = "hall"', 'west = "hall"\nnroth = "hall"', "Did you mean 'north'?"),
    ],
)
def test_a_text_map(old, new, message, problems):
    (found,) = problems(KEEP.replace(old, new), "keep.toml")
    assert message in found


@pytest.mark.parametrize(
    ("rule", "meant"),
    [('tiles.sheet."0-7".soild = true', "solid"), ("layers.ground.visble = false", "visible")],
)
def test_a_rule(rule, meant, problems, tmp_path):
    rules = write(tmp_path / "rules.toml", f"format = 1\n{rule}")
    (found,) = problems(on_layer(""), rules=rules)
    assert "rules.toml:2" in found
    assert f"Did you mean {meant!r}?" in found
