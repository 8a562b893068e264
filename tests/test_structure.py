"""Imports run one way, and a program loads only what it uses."""

import ast
import functools
import graphlib
import subprocess
import sys

import pytest

import tilewright as tw
from tests.places import ROOT
from tilewright.model.keywords import is_keyword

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


@functools.cache
def nodes_in(path):
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def nodes_of(path, kind):
    return [node for node in nodes_in(path) if isinstance(node, kind)]


@pytest.fixture(scope="module", autouse=True)
def forget_the_trees():
    """They would slow every later garbage collection."""
    yield
    nodes_in.cache_clear()


def names_imported_by(path):
    """Wherever the import is: in a function, or under `TYPE_CHECKING`."""
    for node in nodes_in(path):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import, which these tests cannot follow"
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


MODULES = {module_of(path): path for path in SOURCE.rglob("*.py")}


def import_graph():
    """The root imports its names on first use, so its stub says what it depends on."""
    names = {module: {*names_imported_by(path)} for module, path in MODULES.items()}
    names["tilewright"] |= {*names_imported_by(SOURCE / "__init__.pyi")}
    return {
        module: {n if n in MODULES else n.rpartition(".")[0] for n in each} & MODULES.keys()
        for module, each in names.items()
    }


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
        for node in nodes_in(path):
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


def test_what_the_player_shares_with_other_commands_reaches_only_for_files():
    graph = import_graph()
    reached = [module_of(path) for path in files_of("cli/player")]
    for module in reached:
        ours = [each for each in graph[module] if each.startswith("tilewright.cli.")]
        reached += [each for each in ours if each not in reached]
    shared = [each for each in reached if not each.startswith("tilewright.cli.player")]
    parts = {each.split(".")[1] for one in shared for each in graph[one] - {"tilewright"}}
    assert parts == {"cli", "errors", "formats", "model"}


def test_no_modules_import_one_another_in_a_circle():
    graph = import_graph()
    # The two back pointers, which are imported only as types.
    graph["tilewright.model.layers"].remove("tilewright.model.tilemap")  # `Layer.tilemap`
    graph["tilewright.scene.actor"].remove("tilewright")  # `Actor.scene`
    graphlib.TopologicalSorter(graph).prepare()  # Raises, showing the circle.


def test_no_module_keeps_state_in_a_global_or_sets_another_modules():
    """The one hook is set by the root, so that the model need not import `autotile`."""
    found = []
    for path in SOURCE.rglob("*.py"):
        ours = {
            alias.asname or alias.name
            for node in nodes_of(path, ast.ImportFrom)
            for alias in node.names
            if f"{node.module}.{alias.name}" in MODULES
        }
        found += [f"global {node.names} in {path.name}" for node in nodes_of(path, ast.Global)]
        found += [
            ast.unparse(node)
            for node in nodes_of(path, ast.Attribute)
            if isinstance(node.ctx, ast.Store) and getattr(node.value, "id", "") in ours
        ]
    assert found == ["_terrain_sets.for_layer"]


def test_keywords_are_read_only_through_traits():
    wrong = []
    for path in set(SOURCE.rglob("*.py")) - set(files_of("formats")):
        for node in nodes_of(path, ast.Subscript | ast.Call | ast.Compare):
            is_read = not isinstance(getattr(node, "ctx", None), ast.Store)
            if is_read and (name := property_named_in(node)) and is_keyword(name):
                wrong.append(f"{path.name}:{node.lineno} reads {name}")
    assert wrong == []


def property_named_in(node):
    """The text of `properties["a"]`, `properties.get("a")` or `"a" in properties`."""
    match node:
        case (
            ast.Subscript(owner, ast.Constant(name))
            | ast.Call(ast.Attribute(owner, "get"), [ast.Constant(name), *_])
            | ast.Compare(ast.Constant(name), [ast.In() | ast.NotIn()], [owner])
        ) if "properties" in (getattr(owner, "attr", None), getattr(owner, "id", None)):
            return name
    return None


def test_only_the_kernel_touches_cffi():
    for path in set(SOURCE.rglob("*.py")) - set(files_of("kernel")):
        names = [name for name in names_imported_by(path) if not name.startswith("pyodide.")]
        words = {word for name in names for word in name.split(".")}
        assert words.isdisjoint({"cffi", "_cffi_backend", "ffi", "_ffi", "lib"}), path
        assert not any(name.startswith("tilewright.kernel.library") for name in names), path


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
    unused += " sprite_reader camera_zones color_window cell_window placeholders worlds drafts"
    assert words.isdisjoint(unused.split())
