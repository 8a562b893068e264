"""`automap`, and the reader of Tiled's `rules.txt` and the rule maps that it lists."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Unpack, cast

from tilewright.autotile.automapping import run_rule_maps
from tilewright.autotile.rule_maps import RuleMap
from tilewright.errors import NOWHERE, MapError, Place, quoted
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.loading import (
    FileOptions,
    LoadOptions,
    MapPath,
    options_of,
    settled,
    sources_for,
)
from tilewright.formats.tables import decode
from tilewright.formats.tiled.maps import read_map
from tilewright.formats.tiled.source_nodes import origin_of
from tilewright.limits import check_nesting
from tilewright.model.cell_masks import CellsLike, masks_of
from tilewright.model.layers import Layer
from tilewright.model.tilemap import TileMap


class AutomapRules:
    """Automapping rules that are read once, for many calls of `automap`.

    `path` is a `rules.txt` or one rule map.
    """

    def __init__(self, path: MapPath, **options: Unpack[FileOptions]) -> None:
        self._read(path, cast(LoadOptions, options), Diagnostics())

    def _read(self, path: MapPath, options: LoadOptions, diagnostics: Diagnostics) -> None:
        file, options = settled(path, options)
        self._sources = sources_for(options, diagnostics)
        self._rule_maps: dict[Path, RuleMap] = {}
        self._listed: list[tuple[str, RuleMap]] = []
        with diagnostics.skipping():
            self._add(file, "*", NOWHERE, ())

    def _add(self, path: Path, pattern: str, place: Place, lists: tuple[Path, ...]) -> None:
        sources, budget = self._sources, self._sources.files.budget
        if path.suffix.lower() == ".txt":
            self._add_list(path, pattern, place, lists)
            return
        if path in self._rule_maps:
            budget.spend("rules", len(self._rule_maps[path].rules), place)
        else:
            tilemap = read_map(sources.document(path, "rule map", place), sources)
            self._rule_maps[path] = RuleMap(tilemap, budget)
        self._listed.append((pattern, self._rule_maps[path]))

    def _add_list(self, path: Path, pattern: str, place: Place, lists: tuple[Path, ...]) -> None:
        if path in lists:
            cause = f"{quoted(path.name)} includes itself"
            raise MapError(place, cause, "Remove this line.")
        check_nesting(len(lists), place, "lists of rules")
        files = self._sources.files
        text = decode(files.read(path, "list of rules", place), path)
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if line.startswith("[") and line.endswith("]"):
                pattern = line[1:-1]
            elif line and not line.startswith(("#", "//")):
                files.budget.spend("rules", 1, here := Place(path, number))
                with self._sources.diagnostics.skipping():
                    self._add(files.locate(line, here), pattern, here, (*lists, path))


def automap(
    tilemap: TileMap,
    rules: "MapPath | AutomapRules",
    cells: CellsLike | None = None,
    *,
    seed: int = 0,
) -> None:
    """Apply Tiled's Automapping to a map, in place: everywhere, or where rules touch `cells`.

    `rules` is a `rules.txt` or one rule map. Its random choices depend on the place and `seed`.
    """
    if not isinstance(rules, AutomapRules):
        own = options_of(tilemap)
        kept = {name: each for name, each in own.items() if name in FileOptions.__optional_keys__}
        rules = AutomapRules(rules, **cast(FileOptions, kept))
    tilemap.source.files.update(rules._sources.files.used)  # So that no save replaces them.
    name = tilemap.path.name if tilemap.path else tilemap.name
    chosen = [each for pattern, each in rules._listed if fnmatchcase(name, pattern or "*")]
    area = tilemap.area
    bounds = None if tilemap.infinite else area
    masks = None if cells is None else masks_of(cells, area.topleft, bounds, tilemap.limits)
    run_rule_maps(tilemap, chosen, masks, seed, _is_locked)


def is_rule_list(path: MapPath, options: LoadOptions) -> bool:
    """Whether a file is a `rules.txt`, rather than a map that is named like one."""
    file, options = settled(path, options)
    if file.suffix.lower() != ".txt":
        return False
    text = decode(sources_for(options).files.read(file, "list of rules"), file)
    return not text.lstrip().startswith(("<", "{"))


def rule_problems(path: MapPath, options: LoadOptions) -> list[MapError]:
    """What Tiled would refuse in some rules, and what it would pass over."""
    rules, diagnostics = AutomapRules.__new__(AutomapRules), Diagnostics(collect=True)
    try:
        rules._read(path, options, diagnostics)
    except MapError as error:
        return [*diagnostics.found, error]
    warnings = (each for read in rules._rule_maps.values() for each in read.layers.warnings)
    return [*diagnostics.found, *warnings]


def _is_locked(layer: Layer) -> bool:
    origins = (origin_of(each._as_read) for each in layer.lineage())
    return any(each is not None and each.flag("locked") for each in origins)
