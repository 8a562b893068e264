"""Where a map, world or tileset came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tilewright.model.changes import EditFlag
from tilewright.model.images import Image


@dataclass(eq=False, repr=False)
class SourceInfo:
    """What a reader knows of a map, world or tileset that is no part of the thing itself."""

    path: Path | None = None
    """The file that `load` read first. For a room, that is its world's."""
    format: str = ""
    """The name of that file's format."""
    rooms: tuple[str, ...] = ()
    """Every room of that file. Empty if the file is a lone map."""
    options: dict[str, Any] = field(default_factory=dict)
    """The keywords of that load, with which the maps behind doors are loaded too."""
    files: set[Path] = field(default_factory=set)
    """Every file that the load has read or met a reference to. Its rooms share the one set."""
    lasting_ids: bool = False
    """Whether an object keeps its `id` when the map is edited, as in Tiled."""
    _edited: EditFlag = field(default_factory=EditFlag)
    """Whether a map has changed since it was loaded."""
    _as_read: object = None
    """What its file said, from which saving keeps whatever the model does not hold."""
    _made_from: dict[Image, str | None] = field(default_factory=dict)
    """For a sheet that a conversion wrote: the name of the original's file, if it had one."""

    def __repr__(self) -> str:
        return f"<SourceInfo of {self.path or 'no file'}>"
