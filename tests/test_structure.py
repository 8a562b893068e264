"""Imports run one way, and a program loads only what it uses."""

import ast
import graphlib
import subprocess
import sys

import pytest

import tilewright as tw
from tests.places import ROOT

SOURCE = ROOT / "src" / "tilewright"
BASE = {"errors", "limits", "kernel"}
MAY_IMPORT = {
    "errors": set(),
    "limits": {"errors"},
    "kernel": set(),
    "freezing": set(),
    "model": {"errors", "limits"},
    "script": {"errors", "limits", "model"},
    "autotile": BASE | {"model"},
    # Tiled lets a map be an image.
    "formats": {"errors", "limits", "model", "script", "autotile", "draw"},
    "draw": BASE | {"model"},
    "motion": BASE | {"model"},
    "guess": {"errors", "model", "formats"},
    "input": {"motion"},
    "terrain": BASE | {"model", "formats"},
    "scene": BASE | {"model", "script", "autotile", "formats", "draw", "motion"},
    "checks": BASE | {"model", "script", "autotile", "formats", "motion", "scene"},
    "web": {"errors", "model", "formats", "scene"},
    "consoles": BASE | {"model", "script", "formats", "draw", "motion", "scene"},
}


def names_imported_by(path):
    """Wherever the import is: in a function, or under `TYPE_CHECKING`."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def parts_imported_by(path):
    return (
        name.split(".")[1] for name in names_imported_by(path) if name.startswith("tilewright.")
    )


def module_of(path):
    return ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")


def files_of(part):
    return [*SOURCE.glob(f"{part}.py"), *SOURCE.glob(f"{part}/**/*.py")]


def test_every_part_has_a_rule():
    parts = {path.relative_to(SOURCE).parts[0].removesuffix(".py") for path in SOURCE.rglob("*.py")}
    assert parts - {"__init__", "__main__", "cli", "starter", "typing"} == MAY_IMPORT.keys()


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_run_one_way(part):
    wrong = [
        f"{path.relative_to(SOURCE)} imports {other}"
        for path in files_of(part)
        for other in set(parts_imported_by(path)) - MAY_IMPORT[part] - {part}
    ]
    assert wrong == []


def test_the_bundled_player_uses_only_what_a_game_may():
    documented = [f"tilewright.{name}" for name in ("typing", "draw.gpu", "formats.spectrum")]
    wrong = []
    for path in files_of("cli/player"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute):
                is_own = isinstance(node.value, ast.Name) and node.value.id == "self"
                if node.attr.startswith("_") and not is_own and node.attr != "_replace":
                    wrong.append(f"{path.name} uses {node.attr}")
            elif isinstance(node, ast.Import):
                wrong += [each.name for each in node.names if each.name.startswith("tilewright.")]
            elif isinstance(node, ast.ImportFrom) and node.module.startswith("tilewright"):
                if node.module.startswith("tilewright.cli"):  # The command's options and files.
                    continue
                if node.module == "tilewright":
                    wrong += [each.name for each in node.names if each.name not in tw.__all__]
                elif node.module not in documented:
                    wrong.append(f"{path.name} imports {node.module}")
    assert wrong == []


def test_no_modules_import_one_another_in_a_circle():
    paths = {module_of(path): path for path in SOURCE.rglob("*.py")}
    graph = {
        module: {
            name if name in paths else name.rpartition(".")[0] for name in names_imported_by(path)
        }
        for module, path in paths.items()
    }
    graph["tilewright.model.layers"].remove("tilewright.model.tilemap")  # For `Layer.tilemap`.
    graphlib.TopologicalSorter(graph).prepare()  # Raises, showing the circle.


def test_the_library_imports_its_own_root_only_for_the_type_of_an_actors_scene():
    paths = (path for part in MAY_IMPORT for path in files_of(part))
    users = [module_of(path) for path in paths if "tilewright" in names_imported_by(path)]
    assert users == ["tilewright.scene.actor"]


def test_only_the_kernel_touches_cffi():
    for path in set(SOURCE.rglob("*.py")) - set(files_of("kernel")):
        names = [name for name in names_imported_by(path) if not name.startswith("pyodide.")]
        words = {word for name in names for word in name.split(".")}
        assert words.isdisjoint({"cffi", "_cffi_backend", "ffi", "_ffi", "lib"}), path


def test_a_server_needs_no_pygame_and_no_images():
    program = """
import sys, tilewright as tw
scene = tw.Scene(tw.load(sys.argv[1]))
hero = scene.spawn(size=(10, 6))
hero.move(0, 20)
scene.update(16)
assert scene.path(hero, hero.cell) == [hero.cell]
print(*sorted({"pygame", "PIL"} & sys.modules.keys()))
"""
    command = [sys.executable, "-c", program, SOURCE / "demo" / "harbour.tmx"]
    assert subprocess.check_output(command, text=True).strip() == ""


def test_a_first_frame_imports_only_what_a_plain_map_needs():
    program = """
import sys, pygame, tilewright as tw
tw.View(tw.load(sys.argv[1], rules=False)).draw(pygame.Surface((64, 64)))
print(*sys.modules)
"""
    command = [sys.executable, "-c", program, SOURCE / "demo" / "harbour.tmx"]
    names = subprocess.check_output(command, text=True).split()
    words = {word for name in names for word in name.split(".")}
    assert {"view", "tiled"} <= words
    unused = "scene motion autotile endless fog_pass lighting ldtk json tomllib zstd msgspec rich"
    assert words.isdisjoint(unused.split())
