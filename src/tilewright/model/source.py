"""Where a map or world came from."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(eq=False)
class SourceInfo:
    """What a reader knows of a map that is no part of the map itself."""

    files: set[Path] = field(default_factory=set)
    """Every file that was read for it, or that it refers to."""
