"""The public API as the reference shows it, read from the source by Griffe."""

from importlib import import_module
from pathlib import Path

import griffe

SOURCE = Path(__file__).parents[2] / "src"
MODULES = (
    "tilewright",
    "tilewright.draw.gpu",
    "tilewright.consoles",
    "tilewright.terrain",
    "tilewright.checks",
    "tilewright.formats.spectrum",
    "tilewright.typing",
)
OPERATORS = ("__getitem__", "__setitem__", "__iter__")
# A game is given these, and makes none.
MADE_BY_THE_ENGINE = ("Action", "CellColors", "DistanceField", "Fog", "Reachable", "SceneGrid")


class AsGamesSeeIt(griffe.Extension):
    """Works out what Python does at run time: descriptors, and docstrings that are inherited."""

    def on_package(self, *, pkg: griffe.Module, **options: object) -> None:
        for kind in _classes_in(pkg):
            for name, member in kind.members.items():
                _resolve_descriptor(member, 0)
                if member.is_attribute:
                    _tidy(member)
                inherited = (base.members.get(name) for base in kind.mro())
                documented = (each.docstring for each in inherited if each and each.docstring)
                member.docstring = member.docstring or next(documented, None)
            if kind.name in MADE_BY_THE_ENGINE:
                kind.del_member("__init__")
            elif constructor := kind.members.get("__init__"):
                public = [each for each in constructor.parameters if each.name[0] != "_"]
                constructor.parameters = griffe.Parameters(*public)
                for parameter in public:
                    _resolve_descriptor(parameter, 1)


def _classes_in(module: griffe.Module) -> list[griffe.Class]:
    own = [each for each in module.members.values() if not each.is_alias]
    deeper = [kind for each in own if each.is_module for kind in _classes_in(each)]
    return [each for each in own if each.is_class] + deeper


def _resolve_descriptor(field: griffe.Attribute | griffe.Parameter, index: int) -> None:
    """Of `Converted[Kept, Given]`, an attribute has the first type, and a parameter the second."""
    annotation = getattr(field, "annotation", None)
    if isinstance(annotation, griffe.ExprSubscript) and str(annotation.left) == "Converted":
        field.annotation = annotation.slice.elements[index]
        slot = "default" if index else "value"
        setattr(field, slot, getattr(field, slot).arguments[0])


def _tidy(attribute: griffe.Attribute) -> None:
    """A value is shown only if it is a default, not the code that sets the attribute up."""
    is_call = isinstance(attribute.value, griffe.ExprCall)
    maker = attribute.parent.module.members.get(str(attribute.value.function)) if is_call else None
    if maker and not maker.is_alias and (getter := maker.members.get("__get__")):
        attribute.annotation = getter.returns
    if is_call or "class-attribute" not in attribute.labels:
        attribute.value = None


def exports() -> dict[str, griffe.Object]:
    """Every exported class, function and alias, by the path that a game imports."""
    extensions = griffe.load_extensions("dataclasses", AsGamesSeeIt())
    package = griffe.load("tilewright", search_paths=[SOURCE], extensions=extensions)
    found = {}
    for path in MODULES:
        module = package.modules_collection[path]
        for name in module.exports or import_module(path).__all__:
            thing = module[name].final_target if module[name].is_alias else module[name]
            if not thing.is_module and thing not in found.values():
                found[f"{path}.{name}"] = thing
    return found


def members_of(path: str, exported: dict[str, griffe.Object]) -> dict[str, griffe.Object]:
    """The public members of an exported class, except those it gets from an exported base.

    A class in `tilewright.typing` that is no protocol is a handle, which games only pass on.
    """
    kind = exported[path]
    if not kind.is_class or (path.startswith("tilewright.typing.") and not _is_protocol(kind)):
        return {}
    owners = [kind, *(base for base in kind.mro() if base not in exported.values())]
    shown_elsewhere = [
        each for base in kind.mro() if base in exported.values() for each in base.mro()
    ]
    members: dict[str, griffe.Object] = {}
    for owner in (each for each in owners if each not in shown_elsewhere):
        for name, member in sorted(owner.members.items(), key=lambda pair: pair[1].lineno or 0):
            if name[0] != "_" or (name in OPERATORS and member.docstring):
                members.setdefault(name, member)
    return members


def _is_protocol(kind: griffe.Class) -> bool:
    return "Protocol" in map(str, kind.bases)
