"""Every example is played to its end."""

import pytest

import tilewright as tw
from tests.examples import plans
from tests.examples.playing import play, replay
from tests.places import ROOT
from tilewright.cli import main

EXAMPLES, DEMO = ROOT / "examples", ROOT / "src" / "tilewright" / "demo"
PLANS = {"readme.py": plans.readme, "rpg.py": plans.rpg, "platformer.py": plans.platformer}
PLAYED_ELSEWHERE = {"keep.toml": "test_keep.py", "blaze": "test_blaze.py", "cliffs": "plans.py"}
PLAYED_ELSEWHERE |= {"farm": "test_farm.py", "farm.py": "test_farm.py"}
PLAYED_ELSEWHERE |= {"rogue": "test_rogue.py", "rogue.py": "test_rogue.py"}
PLAYED_ELSEWHERE |= {"dig": "test_dig.py", "dig.py": "test_dig.py"}
PLAYED_ELSEWHERE |= {"horde": "test_horde.py", "horde.py": "test_horde.py"}


def test_every_example_has_a_plan():
    found = {path.name for path in EXAMPLES.glob("[!._]*")} - {"README.md"}
    assert found == {*PLANS, *PLAYED_ELSEWHERE}
    assert all((ROOT / "tests" / "examples" / name).exists() for name in PLAYED_ELSEWHERE.values())


@pytest.mark.parametrize("name", PLANS)
def test_a_script_is_short_and_can_be_finished(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len((EXAMPLES / name).read_text().splitlines()) <= 40
    play(EXAMPLES / name, PLANS[name])


@pytest.mark.parametrize(
    ("script", "plan", "level", "ending"),
    [
        ("rpg.py", plans.adventure, DEMO / "harbour.tmx", "My lens!"),
        ("platformer.py", plans.cliffs, EXAMPLES / "cliffs" / "cliffs.tmx", "reached"),
    ],
    ids=["harbour", "cliffs"],
)
@pytest.mark.slow
def test_the_same_keys_finish_it_with_no_python(script, plan, level, ending, tmp_path, capsys):
    game = play(EXAMPLES / script, plan)
    trace = replay(level, game.history[:-1], tmp_path)  # The last frame only closed the window.
    assert trace[-1]["rect"] == list(game.hero.rect)
    assert ending in capsys.readouterr().out


def test_check_finds_nothing():
    maps = *DEMO.glob("*.tmx"), *EXAMPLES.glob("*/*.tmx"), EXAMPLES / "keep.toml"
    assert main(["check", *map(str, maps)]) == 0


def test_the_demo_has_the_eight_layers_of_a_console_rpg():
    layers = tw.load(DEMO / "harbour.tmx").layers
    order = ["sky", "ground", "shadows", "props", "lights", "overhead", "clouds", "ui"]
    assert [layer.name for layer in layers if layer.name in order] == order
    assert layers["sky"].parallax < (1, 1) < layers["clouds"].parallax
    assert (layers["shadows"].blend, layers["lights"].blend) == ("multiply", "add")
    assert all((layers["props"].y_sort, layers["overhead"].above, layers["ui"].fixed))


def test_paths_in_the_demo_keep_to_the_land():
    scene = tw.Scene(tw.load(DEMO / "harbour.tmx"))
    hero = scene.spawn(at="start", size=(10, 6))
    for cell in ((48, 39), (52, 36), (43, 41), (9, 10), (7, 25)):  # Gull Rock, and the gems.
        assert scene.path(hero, cell), cell
    for cell in ((35, 5), (10, 40), (22, 13), (30, 33)):  # Sky, sea, pool and cliff.
        assert scene.path(hero, cell) is None, cell


def test_the_art_in_the_wheel_is_small():
    files = *DEMO.glob("*.*"), *DEMO.with_name("starter").glob("*.*")
    assert sum(file.stat().st_size for file in files) < 400_000
