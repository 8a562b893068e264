"""What a game imports, found by reading its source. None of it is run."""

import ast
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tilewright.errors import MapError, Place

# In the browser, but perhaps not in the Python that runs the bundler.
_BUILT_IN = {"js", "pyodide", "pyodide_js", "annotationlib", "compression", "__main__"}
NOT_IN_PYODIDE = {"curses", "dbm", "grp", "msvcrt", "pwd", "readline", "resource", "syslog"}
NOT_IN_PYODIDE |= {"ensurepip", "idlelib", "tkinter", "turtle", "venv", "winreg", "winsound"}
_PYTHONS = (sys.stdlib_module_names | _BUILT_IN) - NOT_IN_PYODIDE
_IMPORTS_BY_NAME = {"import_module", "__import__", "run_module", "run_path", "exec"}
_IMPORTS_BY_NAME |= {"spec_from_file_location", "iter_modules", "walk_packages"}


class Import(NamedTuple):
    """One import in a game's source."""

    module: str
    """With its dots. What follows `from x import` counts as a module, as it may be one."""
    place: Place
    is_certain: bool
    """False under an `if` or a `try`, where the game may do without it."""

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]


@dataclass
class Program:
    """What the modules that a script reaches have in them."""

    imports: list[Import] = field(default_factory=list)
    """Those that neither the game nor Python provides."""
    names: set[str] = field(default_factory=set)
    """Every attribute and string."""
    own: set[str] = field(default_factory=set)
    """The names of the game's modules and packages, at any depth."""
    awaits: bool = False


def read_program(script: Path, files: Iterable[Path], root: Path, text: bytes | None) -> Program:
    """Follow the imports of `script` through the game's `files`, which are all below `root`.

    `text` stands in for the script's file.
    """
    sources = sorted(each for each in files if each.suffix == ".py")
    modules = _modules_by_name(sources, root)
    program, seen, waiting = Program(own=set(modules)), set(), [(script, True)]
    unsure: list[tuple[Path, bool]] = []
    while waiting or unsure:
        path, is_certain = (waiting or unsure).pop()
        if path in seen:
            continue
        seen.add(path)
        tree = ast.parse(text) if text and path == script else _parse(path, must=is_certain)
        names = _names_in(tree)
        program.names |= names
        program.awaits |= any(isinstance(node, ast.Await) for node in ast.walk(tree))
        program.awaits |= "asyncio" in names  # The loop may be a package's.
        if names & _IMPORTS_BY_NAME:  # Then it may load any of its modules.
            unsure += [(each, False) for each in sources if not each.name.startswith("test_")]
        for level, found in _imports_in(tree, path, is_certain):
            parts = found.module.split(".")
            if level:
                own = _files_of(path.parents[min(level, len(path.parents)) - 1], parts, sources)
            else:
                homes = modules.get(found.package, set())
                beside = homes & {script.parent, path.parent}
                own = [each for home in beside or homes for each in _files_of(home, parts, sources)]
                # A module that is only found further down may be a namesake of a package.
                if found.package not in _PYTHONS and not (script.parent in homes and own):
                    program.imports.append(found._replace(is_certain=found.is_certain and not own))
            (waiting if found.is_certain else unsure).extend((p, found.is_certain) for p in own)
    return program


def _modules_by_name(sources: list[Path], root: Path) -> dict[str, set[Path]]:
    """The folders that hold a module or package of each name. A game may add any to `sys.path`."""
    homes = defaultdict(set)
    for source in sources:
        for path in (source.with_suffix(""), *source.parents):
            if path != root and path.is_relative_to(root):
                homes[path.name].add(path.parent)
    return homes


def _files_of(home: Path, parts: list[str], sources: list[Path]) -> list[Path]:
    """A module's own file, and those of the packages above it."""
    stems = [home.joinpath(*parts[:count]) for count in range(1, len(parts) + 1)]
    wanted = {file for stem in stems for file in (Path(f"{stem}.py"), stem / "__init__.py")}
    return [each for each in sources if each in wanted]


def _parse(path: Path, must: bool) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(path.read_bytes(), path)
    except (SyntaxError, ValueError, OSError, RecursionError) as error:
        if not must:
            return ast.Module([], [])
        cause = getattr(error, "msg", None) or getattr(error, "strerror", None) or str(error)
        place = Place(path, getattr(error, "lineno", None))
        raise MapError(place, cause, "Mend it, so that it runs with `python` first.") from None


def _names_in(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name) | ast.Name(id=name) | ast.alias(name=name):
                names.add(name)
            case ast.Constant(value=str(name)):
                names.add(name)
    return names


def _imports_in(node: ast.AST, path: Path, is_certain: bool) -> Iterator[tuple[int, Import]]:
    """Each with its number of leading dots."""
    place = Place(path, getattr(node, "lineno", None))
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Import(names=names):
            yield from ((0, Import(each.name, place, is_certain)) for each in names)
        case ast.ImportFrom(module=module, names=names, level=level):
            for each in names:
                name = f"{module}.{each.name}" if module else each.name
                yield level, Import(name, place, is_certain)
        case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
            if ast.unparse(function).endswith(("import_module", "__import__")):
                yield 0, Import(name, place, False)
        case ast.If(test=test) if ast.unparse(test).endswith("TYPE_CHECKING"):
            children = list(node.orelse)
        case ast.If(test=test) if "__name__" not in ast.unparse(test):
            is_certain = False
        case ast.Try(handlers=[_, *_]):
            is_certain = False
    for child in children:
        if isinstance(child, ast.stmt) or _may_hold_a_call(child):
            yield from _imports_in(child, path, is_certain)


def _may_hold_a_call(node: ast.AST) -> bool:
    """Long sums nest deeply, and nobody imports in one."""
    return not isinstance(node, ast.BinOp)
