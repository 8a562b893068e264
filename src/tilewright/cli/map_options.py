"""The options that say how to read a map."""

from dataclasses import dataclass
from pathlib import Path

from tilewright.cli.common import UsageError, whole_numbers
from tilewright.formats.loading import LoadOptions, level_of, load_world, read
from tilewright.model.tilemap import TileMap
from tilewright.model.world import World


@dataclass(frozen=True, kw_only=True)
class MapOptions:
    """The options for reading a map."""

    level: str | None = None
    """One level or room of a file with several."""
    project: Path | None = None
    """A .tiled-project with class defaults."""
    root: Path | None = None
    """Read files only inside this folder."""
    rules: Path | None = None
    """A rules file, in place of the map's own."""
    no_rules: bool = False
    """Do not read the rules file beside the map."""
    sheet: Path | None = None
    """The tiles of a CSV, MAGE or text map."""
    tile_size: str | None = None
    """The sheet's tiles: 16, or 16x24."""

    @property
    def options(self) -> LoadOptions:
        if self.rules and self.no_rules:
            raise UsageError("--rules and --no-rules cannot go together")
        options = LoadOptions(project=self.project, root=self.root, sheet=self.sheet)
        options["rules"] = False if self.no_rules else self.rules
        if (text := self.tile_size) is not None:
            width, height = whole_numbers(
                f"{text}x{text}" if text.isdigit() else text, "--tile-size", "WxH"
            )
            if min(width, height) < 1:
                raise UsageError("--tile-size must be at least 1")
            options["tile_size"] = width, height
        return options

    def open(self, path: Path) -> TileMap | World:
        source = read(path, **self.options)
        return source if self.level is None else level_of(World.of(source), self.level)

    def open_world(self, path: Path, options: LoadOptions) -> World:
        """Every room, starting at the chosen level. `options` come before the command line's."""
        world = load_world(path, **self.options | options)
        if self.level is not None:
            level_of(world, self.level)  # Refuses an unknown name.
            world.start = world[self.level]
        return world
