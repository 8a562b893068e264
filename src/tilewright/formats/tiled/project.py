"""Custom classes from a `.tiled-project`. Maps leave out every value that is at its default."""

from pathlib import Path

from tilewright.errors import MapError, Place
from tilewright.formats.files import absolute, archive_holding
from tilewright.formats.nodes import JsonNode
from tilewright.formats.sources import Sources

SUFFIX = ".tiled-project"


class Project:
    """Class definitions by name."""

    def __init__(self, roots: list[JsonNode]) -> None:
        self._classes: dict[str, JsonNode] = {}
        for root in roots:
            for kind in root.each("propertyTypes"):
                if kind.text("type") != "class":
                    continue
                known = self._classes.setdefault(name := kind.text("name"), kind)
                if known.file != kind.file and known.raw("members") != kind.raw("members"):
                    cause = f"class {name!r} is defined differently in {known.file.name}"
                    raise kind.error(cause, "Name the right project with project= or --project.")

    def members(self, class_name: str, use: str) -> list[JsonNode]:
        """The members of a class, if it applies to that `use`: "tile", "property" and so on."""
        kind = self._classes.get(class_name)
        if kind is None or use not in (kind.array("useAs") if kind.has("useAs") else ["property"]):
            return []
        return list(kind.each("members"))


def find_project(map_path: Path, sources: Sources) -> Project:
    """The project that was asked for, else any beside the map or above it that includes it."""
    if map_path.parent not in sources.projects:
        sources.projects[map_path.parent] = _roots_for(map_path, sources)
    return Project(sources.projects[map_path.parent])


def _roots_for(map_path: Path, sources: Sources) -> list[JsonNode]:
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


def _read(path: Path, sources: Sources) -> JsonNode:
    try:
        root = sources.document(path, "project")
        if not isinstance(root, JsonNode):
            raise MapError(Place(path), "this is not a Tiled project", "Check the path.")
    except MapError as error:
        remedy = f"{error.remedy} To do without its defaults, load with project=False."
        raise type(error)(error.place, error.cause, remedy) from None
    return root


def _includes(project: JsonNode, map_path: Path) -> bool:
    folders = (absolute(project.file.parent / str(each)) for each in project.array("folders"))
    return any(map_path.is_relative_to(folder) for folder in folders)
