"""Custom classes from a `.tiled-project`. Maps leave out every value that is at its default."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tilewright.errors import MapError, Place
from tilewright.formats.files import absolute, archive_holding
from tilewright.formats.load_context import LoadContext
from tilewright.formats.nodes import JsonNode, Node, XmlNode, load_json

SUFFIX = ".tiled-project"

_OBJECT_TYPE_USES = ["object", "tile"]
_ZEROS = {"bool": False, "int": 0, "float": 0, "object": 0}


class Project:
    """Class definitions, by their name and what they may be used for."""

    def __init__(self, roots: list[JsonNode]) -> None:
        self._classes: dict[tuple[str, str], JsonNode] = {}
        for kind in (kind for root in roots for kind in root.each("propertyTypes")):
            for use in _uses(kind):
                known = self._classes.setdefault((name := kind.text("name"), use), kind)
                if known.file != kind.file and known.raw("members") != kind.raw("members"):
                    cause = f"class {name!r} is defined differently in {known.file.name}"
                    raise kind.error(cause, "Name the right project with project= or --project.")

    def defines(self, class_name: str, use: str) -> bool:
        return (class_name, use) in self._classes

    def members(self, class_name: str, use: str) -> list[JsonNode]:
        """The members of a class, if it applies to that `use`: "tile", "property" and so on."""
        kind = self._classes.get((class_name, use))
        return list(kind.each("members")) if kind else []


def _uses(kind: JsonNode) -> list[str]:
    if kind.text("type") != "class":
        return []
    return [*map(str, kind.array("useAs"))] if kind.has("useAs") else ["property"]


def find_project(map_path: Path, sources: LoadContext) -> Project:
    """The project that was asked for, else any beside the map or above it that includes it."""
    if map_path.parent not in sources.projects:
        with _optional():
            roots = _roots_for(map_path, sources)
            roots += [types for root in roots if (types := _object_types(root, sources))]
        sources.projects[map_path.parent] = roots
    return Project(sources.projects[map_path.parent])


def _roots_for(map_path: Path, sources: LoadContext) -> list[JsonNode]:
    if sources.project is not None:
        return [_read(sources.project, sources)] if sources.project else []
    archive = archive_holding(map_path)
    for folder in map_path.parents:
        names = [name for name in sources.files.names_in(folder) if name.lower().endswith(SUFFIX)]
        paths = [folder / name for name in names if not name.startswith("._")]
        roots = [_read(path, sources) for path in paths if sources.files.exists(path)]
        roots = [root for root in roots if folder == map_path.parent or _includes(root, map_path)]
        if roots or folder == archive:
            return roots
    return []


@contextmanager
def _optional() -> Iterator[None]:
    try:
        yield
    except MapError as error:
        remedy = f"{error.remedy} To do without its defaults, load with project=False."
        raise type(error)(error.place, error.cause, remedy) from None


def _read(path: Path, sources: LoadContext) -> JsonNode:
    root = sources.document(path, "project")
    if not isinstance(root, JsonNode):
        raise MapError(Place(path), "this is not a Tiled project", "Check the path.")
    return root


def _object_types(project: JsonNode, sources: LoadContext) -> JsonNode | None:
    """The `objectTypesFile` of a project from before Tiled 1.9, as a project of classes.

    They replace the project's own classes of the same name. As in Tiled, the file may be missing.
    """
    try:
        path = sources.files.locate(project.text("objectTypesFile", None), project.place)
    except MapError:
        return None
    if not sources.files.exists(path):
        return None
    classes = {
        kind.text("name"): {
            "type": "class",
            "name": kind.text("name"),
            "useAs": _OBJECT_TYPE_USES,
            "members": [*map(_member, kind.children("property", "properties"))],
        }
        for kind in _type_nodes(path, project.place, sources)
    }
    project.fields["propertyTypes"] = [
        kind.fields
        for kind in project.each("propertyTypes")
        if kind.text("name") not in classes or set(_uses(kind)).isdisjoint(_OBJECT_TYPE_USES)
    ]
    return JsonNode({"propertyTypes": [*classes.values()]}, path)


def _type_nodes(path: Path, wanted_at: Place, sources: LoadContext) -> Iterator[Node]:
    data = sources.files.read(path, "object types file", wanted_at)
    if path.suffix.lower() == ".json":
        sources.count_elements(data, path)
        try:
            return JsonNode({"types": load_json(data)}, path).each("types")
        except (ValueError, RecursionError):
            pass  # `parse` says what is wrong, and where.
    root = sources.parse(data, path)
    if not isinstance(root, XmlNode) or root.tag != "objecttypes":
        raise root.error("this is not a file of object types", "Check the project's path for it.")
    return root.named("objecttype")


def _member(node: Node) -> dict[str, object]:
    kind = node.text("type", "string")
    value = node.raw("default" if isinstance(node, XmlNode) else "value")
    return {
        "name": node.text("name"),
        "type": kind,
        "propertyType": node.text("propertytype"),
        "value": _ZEROS.get(kind, "") if value in (None, "") else value,
    }


def _includes(project: JsonNode, map_path: Path) -> bool:
    folders = (absolute(project.file.parent / str(each)) for each in project.array("folders"))
    return any(map_path.is_relative_to(folder) for folder in folders)
