"""A game's author gets true help from a type checker, and from autocomplete."""

import dataclasses
import os
import re
import subprocess
import sys
from importlib import import_module

import pygame
import pytest

import tilewright as tw
from tests.places import ROOT
from tests.test_docs import PAGES, blocks_of

GAME = ROOT / "tests" / "typed_game"
PACKAGE = ROOT / "src" / "tilewright"
# A game's own values, or a map's: only the game knows their types.
MAY_BE_ANY = {"Properties", "Description", "ClassValue.__init__", "Event.value", "Scene.data"}
MAY_BE_ANY |= {"MapTraits.animations", "SourceInfo.options"}
MAY_BE_ANY |= {"SourceInfo.__init__", "_Keywords.read", "_Keywords.said", "Report.as_data"}
# The keys of each are the fields of another class, which describes them.
MIRRORS = {"LayerStyle": "tilewright.Layer", "ExportKeywords": "tilewright.consoles.ExportOptions"}


def scripts_of_the_manual(folder):
    """Each page's blocks as one script. For brevity, they may skip annotations and None checks."""
    for page in PAGES:
        lines = ["# mypy: no-strict-optional, allow-untyped-defs, allow-untyped-calls"]
        for block in blocks_of(page):
            lines += block.splitlines()[len(lines) :]
        script = folder / f"{page.stem.replace('-', '_')}_md.py"
        script.write_text("\n".join(lines), encoding="utf-8")
        yield script


def test_mypy_flags_the_planted_mistakes_and_no_other_line(tmp_path):
    pytest.importorskip("mypy")
    scripts = [*GAME.glob("*.py"), *ROOT.glob("examples/*.py"), PACKAGE / "starter" / "game.py"]
    planted = {
        f"{script.relative_to(ROOT).as_posix()}:{number}"
        for script in scripts
        for number, line in enumerate(script.read_text(encoding="utf-8").splitlines(), 1)
        if "# Wrong: " in line
    }
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", ROOT / ".mypy_cache"]
    environment = os.environ | {"MYPYPATH": str(PACKAGE.parent)}
    scripts += scripts_of_the_manual(tmp_path)
    result = subprocess.run(
        [*command, *scripts], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    flagged = re.findall(r"^(.+?:\d+): error", result.stdout.replace("\\", "/"), re.MULTILINE)
    assert len(planted) >= 60
    assert set(flagged) == planted, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("script", "written"), [("game.py", {"slot.save", "small.tmx"}), ("siege.py", {"siege.save"})]
)
def test_the_games_that_pass_also_run(script, written, tmp_path):
    result = subprocess.run([sys.executable, GAME / script], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert written <= {path.name for path in tmp_path.iterdir()}


def test_the_stub_gives_checkers_the_names_that_exist():
    stub = (PACKAGE / "__init__.pyi").read_text(encoding="utf-8")
    pairs = re.findall(r"^from (\S+) import \w+ as (\w+)$", stub, re.MULTILINE)
    assert sorted(name for _, name in pairs) == dir(tw)
    assert all(getattr(import_module(module), name) is getattr(tw, name) for module, name in pairs)


def test_a_server_can_use_the_types_without_pygame():
    program = "import sys, tilewright.typing; sys.exit('pygame' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.fixture(scope="module")
def api():
    pytest.importorskip("griffe")
    return import_module("tools.manual.api")


@pytest.fixture(scope="module")
def exported(api):
    return api.exports()


@pytest.fixture(scope="module")
def public(api, exported):
    """Every exported thing, with the members and constructors of the classes."""
    things = list(exported.values())
    for path, thing in exported.items():
        if members := api.members_of(path, exported):
            things += [*members.values(), *filter(None, [thing.members.get("__init__")])]
    return list(dict.fromkeys(things))


def label(thing):
    return f"{thing.parent.name}.{thing.name}" if thing.parent.is_class else thing.name


def annotations_of(thing):
    if thing.is_function:
        forms = thing.overloads or [thing]
        return [*(each.annotation for form in forms for each in form.parameters), thing.returns]
    if thing.is_attribute and thing.parent.is_module:  # An alias's value is a type.
        return [thing.annotation, None if thing.name.isupper() else thing.value]
    return [thing.annotation] if thing.is_attribute else []


def types_in(thing):
    for annotation in annotations_of(thing):
        for part in annotation.iterate(flat=True) if hasattr(annotation, "iterate") else ():
            if hasattr(part, "canonical_path"):
                yield part.canonical_path


def test_every_type_that_reaches_a_game_is_exported(exported, public):
    known, modules = {thing.path for thing in exported.values()}, public[0].modules_collection

    def is_within_reach(path):
        if not path.startswith("tilewright.") or path in known:
            return True
        found = modules[re.sub(r"\.(kw)?args$", "", path)]
        if found.is_alias:
            return is_within_reach(found.target_path)
        return found.is_attribute and re.search(r"TypeVar(Tuple)?\(|ParamSpec\(", str(found.value))

    reached = {(label(thing), path) for thing in public for path in types_in(thing)}
    assert sorted(pair for pair in reached if not is_within_reach(pair[1])) == []


def test_any_stands_only_for_values_that_a_game_or_map_chooses(public):
    def has_any(thing):
        text = " ".join(map(str, annotations_of(thing)))
        return re.search(r"\bAny\b", re.sub(r"np\.\w+\[Any\]|NDArray\[Any\]", "", text))

    assert {label(thing) for thing in public if has_any(thing)} == MAY_BE_ANY


def test_every_public_name_has_a_docstring_that_opens_with_a_sentence(exported, public):
    def is_described(thing):
        if thing.parent.name in MIRRORS:
            return exported[MIRRORS[thing.parent.name]].members[thing.name].docstring
        first_line = thing.docstring.value.splitlines()[0] if thing.docstring else ""
        return thing.name == "__init__" or re.fullmatch(r"(?!Of |For |From |In )\S.*\.", first_line)

    assert [label(thing) for thing in public if not is_described(thing)] == []


def test_the_things_in_a_running_game_offer_only_what_the_reference_lists(api, exported, tmp_path):
    scene = tw.Scene(tw.load(PACKAGE / "demo" / "harbour.tmx"))
    hero = scene.spawn(scene.tilemap.object("start").tile, at="start", size=(10, 6))
    view, field = tw.View(scene, follow=hero), scene.distance_field(hero, limit=4)
    hero.steer(tw.Controls.held("left"), 16)
    scene.update(16)
    view.draw(pygame.Surface((64, 64)))
    field.distance(hero)
    scene.save(tmp_path / "slot.save")
    tilemap, tileset = scene.tilemap, scene.tilemap.tilesets[0]
    things = [scene, hero, view, field, hero.controller, scene.crowd([hero]), *scene.lights]
    things += [scene.world, scene.room, tilemap, tilemap.layers, *tilemap.layers, *tilemap.objects]
    things += [tilemap.tilesets, tileset, tileset[0], tileset.info(0), tilemap.changes]
    things += [tilemap.grid, tilemap.traits, tilemap.source, tileset.image, hero.image]
    for thing in things:
        kind = next(each for each in type(thing).__mro__ if each.__name__ in dir(tw))
        listed = {
            name
            for each in kind.__mro__
            if f"tilewright.{each.__name__}" in exported
            for name in api.members_of(f"tilewright.{each.__name__}", exported)
        }
        assert {name for name in dir(thing) if name[0] != "_"} <= listed, thing


def test_the_keywords_of_an_export_are_its_options():
    options = {each.name for each in dataclasses.fields(tw.consoles.ExportOptions)}
    assert tw.consoles.ExportKeywords.__optional_keys__ == options
