"""Write docs/reference.md from the docstrings: ``python -m tools.reference``."""

import ast
import inspect
import itertools
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
MODULES = ("tilewright", "tilewright.terrain", "tilewright.consoles")
INTRODUCTION = """# Reference

Every public name, from its docstring. A class lists the members that it gets from a class that is
not itself public. `python -m tools.reference` writes this page. The GPU back end has
[its own](gpu.md).
"""
# Shared between the engine's own parts, and no promise to users.
INTERNAL = {
    "*": "as_read attach drawing_order standing_height",
    "Action": "locate spots",
    "Actor": "asleep enter_zone find_plane follow_route head_for hear image_before_tiles index key"
    " mark_as_trigger must_find_way_again playing rebind senses serial sleep state take"
    " touches zone",
    "Export": "source",
    "HeightField": "known_altitudes solids",
    "Landscape": "known_altitudes solids",
    "Light": "glow of position reach",
    "Limits": "check",
    "ObjectLayer": "note_edit revisions",
    "Platformer": "airborne_ms jump_held pressed_ms",
    "Report": "note",
    "Scene": "animations behaviours cast collision display journal rooms zone_of",
    "Stepper": "lag last_step waiting_ms",
    "TileMap": "load_options",
    "Tileset": "count_in id_span made_from original revision shape_in stills",
}

Function = ast.FunctionDef


def definition_of(thing: object) -> ast.ClassDef | Function:
    node = ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]  # type: ignore[arg-type]
    assert isinstance(node, ast.ClassDef | Function)
    return node


def signature(name: str, function: Function) -> str:
    """Without annotations, which an editor shows better."""
    arguments = function.args
    for each in ast.walk(arguments):
        if isinstance(each, ast.arg):
            each.annotation = None
    arguments.args = [each for each in arguments.args if each.arg not in ("self", "cls")]
    return f"{name}({ast.unparse(arguments)})"


def one_line(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


def text_in(node: ast.AST | None) -> str | None:
    value = node.value if isinstance(node, ast.Expr) else None
    return value.value if isinstance(value, ast.Constant) and isinstance(value.value, str) else None


def attributes_in(body: list[ast.stmt], of_self: bool) -> Iterator[tuple[str, str | None]]:
    for node, after in itertools.pairwise([*body, None]):
        target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
        if isinstance(target, ast.Name) and not of_self:
            yield target.id, text_in(after)
        for each in target.elts if isinstance(target, ast.Tuple) else [target]:
            if isinstance(each, ast.Attribute) and ast.unparse(each.value) == "self":
                yield each.attr, text_in(after)


def members_of(node: ast.ClassDef) -> Iterator[tuple[str, str | None]]:
    yield from attributes_in(node.body, of_self=False)
    for function in (each for each in node.body if isinstance(each, Function)):
        decorators = " ".join(map(ast.unparse, function.decorator_list))
        if function.name == "__init__":
            yield from attributes_in(function.body, of_self=True)
        elif "property" in decorators:
            yield function.name, ast.get_docstring(function)
        elif ".setter" not in decorators:
            yield signature(function.name, function), ast.get_docstring(function)


def class_section(name: str, kind: type, public: set[object]) -> Iterator[str]:
    node, bases = definition_of(kind), [each for each in kind.__mro__[1:] if each in public]
    constructor = next(
        (f for f in node.body if isinstance(f, Function) and f.name == "__init__"), None
    )
    yield f"### {name}\n"
    if constructor is not None and name != "Actor":  # Only a scene makes those.
        yield f"`{signature(name, constructor)}`\n"
    if text := ast.get_docstring(node):
        yield f"{text}\n"
    if bases:
        yield f"Also has everything of [{bases[0].__name__}](#{bases[0].__name__.lower()}).\n"
    inherited = {each for base in bases for each in base.__mro__}
    owners = [
        c for c in kind.__mro__ if c.__module__.startswith("tilewright") and c not in inherited
    ]
    members: dict[str, tuple[str, str | None]] = {}
    for label, text in (each for owner in owners for each in members_of(definition_of(owner))):
        members.setdefault(label.partition("(")[0], (label, text))
    internal = f"{INTERNAL['*']} {INTERNAL.get(name, '')}".split()
    shown = [member for key, member in members.items() if key[0] != "_" and key not in internal]
    if documented := [
        f"| `{one_line(label)}` | {one_line(text)} |" for label, text in shown if text
    ]:
        yield "\n".join(["| Member | |", "|---|---|", *documented, ""])
    if plain := [f"`{label}`" for label, text in shown if not text]:
        yield f"{'Also' if documented else 'Members'}: {', '.join(plain)}.\n"


def page() -> str:
    parts = [INTRODUCTION]
    for module in map(import_module, MODULES):
        things = {name: getattr(module, name) for name in module.__all__}
        parts.append(f"## {module.__name__}\n")
        for name, thing in things.items():
            if inspect.isfunction(thing) and isinstance(node := definition_of(thing), Function):
                parts += [
                    f"### {name}\n",
                    f"`{signature(name, node)}`\n",
                    f"{inspect.getdoc(thing)}\n",
                ]
        public: set[object] = {thing for thing in things.values() if inspect.isclass(thing)}
        for name, thing in things.items():
            parts += class_section(name, thing, public) if inspect.isclass(thing) else []
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
