"""The reader of auto-layer rules, which joins them to each level's layers."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from tilewright.autotile.auto_layer import AutoLayer
from tilewright.autotile.auto_rules import (
    CELL_SHIFT,
    MAX_NOISE_SCALE,
    MAX_OCTAVES,
    MAX_RULES,
    MAX_STAMP,
    RULE_SHIFT,
    AutoRule,
    Noise,
    RuleGroup,
    RuleSet,
    Stamp,
    StampTile,
    gradient_table,
)
from tilewright.errors import MapError, quoted
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.ldtk.definitions import Definitions, TilesetDefinition
from tilewright.formats.ldtk.tiles import ListedTiles
from tilewright.formats.nodes import JsonNode
from tilewright.limits import MAX_COORDINATE, Budget
from tilewright.model.data_layer import DataLayer
from tilewright.model.layers import Layer
from tilewright.model.loose_tiles import PlacedTiles
from tilewright.model.tile_layer import TileLayer

_MAX_PATTERN = 9
_MAX_GROUPED_VALUE = 2**16
_NEWEST = 1, 5, 3


class ProjectRules:
    """The rules of a project's layers. Only what a load needs is read before they are used."""

    def __init__(self, root: JsonNode, definitions: Definitions) -> None:
        self._definitions = definitions
        numbers = re.findall(r"\d{1,6}", str(root.raw("jsonVersion")))[:3]
        self._version = (*map(int, numbers), 0, 0)[:3] if numbers else _NEWEST
        self._ranks: dict[str, tuple[Any, Any]] = {}
        self._sets: dict[tuple[str, str], RuleSet] = {}

    def has_rules(self, instance: JsonNode) -> bool:
        return bool(self._definitions.layer(instance).raw("autoRuleGroups"))

    def give_order(self, instance: JsonNode, listed: ListedTiles, shape: tuple[int, ...]) -> None:
        """Set each saved tile's source, and an order that puts new tiles where LDtk would."""
        (tiles, uids, sources), (rows, columns) = listed, shape
        if np.count_nonzero(unknown := sources < 0):  # Another tool wrote the file.
            side = instance.integer("__gridSize", low=1)
            x, y = (tiles["x"] + side // 2) // side, (tiles["y"] - side // 2) // side
            own = y.clip(0, rows - 1).astype(np.int64) * columns + x.clip(0, columns - 1)
            sources = np.where(unknown, own, sources)
        tiles["source"] = sources = np.minimum(sources, rows * columns - 1)
        known, ranks = self._ranks_of(instance)
        at = known.searchsorted(uids, "right") - 1
        order = np.where(known[at] == uids, ranks[at], 0) << RULE_SHIFT | sources << CELL_SHIFT
        steps = np.arange(len(tiles))  # Whatever the file says, its own order holds.
        tiles["order"] = np.maximum.accumulate(order - steps) + steps

    def attach(
        self,
        level: JsonNode,
        instance: JsonNode,
        layers: Mapping[str, Layer],
        saved: PlacedTiles,
    ) -> None:
        """`layers` are the level's, by the uids of their definitions."""
        definition, sheet = self._definitions.layer(instance), self._definitions.sheet(instance)
        layer = layers[instance.text("layerDefUid")]
        is_own = instance.raw("__type") == "IntGrid"
        source_uid = definition.text("uid" if is_own else "autoSourceLayerDefUid")
        source = layers.get(source_uid)
        values = source.data if isinstance(source, TileLayer) else source
        if sheet is None or not isinstance(layer, TileLayer) or not isinstance(values, DataLayer):
            return  # LDtk runs no rules on such a layer either.
        veto = layers.get(definition.text("autoTilesKilledByOtherLayerUid"))
        is_veto = isinstance(veto, TileLayer) and veto.data is None and veto is not layer
        fields = (each for each in level.each("fieldInstances") if each.has("defUid"))
        names = {each.text("defUid"): each.text("__identifier") for each in fields}
        layer.seed = _seed(instance, "seed")
        AutoLayer(
            layer,
            values,
            self._rule_set(instance, sheet, source_uid),
            sheet.tileset,
            saved=saved,
            veto=veto if is_veto and isinstance(veto, TileLayer) else None,
            options={each for each in instance.array("optionalRules") if type(each) is int},
            biome_field=names.get(definition.text("biomeFieldUid")),
        )

    @cached_property
    def _gradients(self) -> Any:
        return gradient_table(self._definitions.sources.gradients)

    def _ranks_of(self, instance: JsonNode) -> tuple[Any, Any]:
        """The uids of a layer's rules, rising, and the rank of each."""
        if (key := instance.text("layerDefUid")) not in self._ranks:
            groups = self._definitions.layer(instance).each("autoRuleGroups")
            uids = [rule.integer("uid") for group in groups for rule in group.each("rules")]
            ranked = {-MAX_COORDINATE - 1: 0} | {
                uid: min(rank, MAX_RULES) for rank, uid in enumerate(reversed(uids))
            }
            self._ranks[key] = tuple(np.array(sorted(ranked.items()), np.int64).T)
        return self._ranks[key]

    def _rule_set(self, instance: JsonNode, sheet: TilesetDefinition, source_uid: str) -> RuleSet:
        definitions = self._definitions
        if (
            key := (instance.text("layerDefUid"), instance.text("__tilesetDefUid"))
        ) not in self._sets:
            source = definitions.layer(JsonNode({"layerDefUid": source_uid}, definitions.file))
            groups = {
                value: node.integer("groupUid", low=0)
                for position, node in enumerate(source.each("intGridValues"), 1)
                if (value := node.integer("value", position, low=0)) < _MAX_GROUPED_VALUE
            }
            side, budget = (
                definitions.side(instance, "__gridSize"),
                definitions.sources.files.budget,
            )
            read = partial(_read_groups, definitions.layer(instance), sheet, side, budget)
            self._sets[key] = RuleSet(read, groups, self._version, self._gradients)
        return self._sets[key]


def _read_groups(
    layer: JsonNode,
    sheet: TilesetDefinition,
    side: int,
    project_budget: Budget,
    problems: list[MapError] | None,
) -> list[RuleGroup]:
    """With `problems`, every fault goes there, even one that LDtk passes over."""
    diagnostics = Diagnostics(collect=problems is not None)
    reader = _RuleReader(layer, sheet, side, Budget(project_budget.limits), problems)
    rank = sum(len(group.array("rules")) for group in layer.each("autoRuleGroups"))
    project_budget.limits.check("rules", rank, layer.place, "the number of rules")
    if rank > MAX_RULES:
        raise layer.error(f"the layer has more than {MAX_RULES:,} rules", "Split it.")
    groups = []
    for group in layer.each("autoRuleGroups"):
        rules = []
        for node in group.each("rules"):
            rank -= 1
            with diagnostics.skipping():
                if node.flag("active", True) and (rule := reader.read(node, rank)).stamps:
                    rules.append(rule)
        groups.append(
            RuleGroup(
                group.integer("uid"),
                tuple(rules),
                group.flag("active", True),
                group.flag("isOptional"),
                frozenset(map(str, group.array("requiredBiomeValues"))),
                group.integer("biomeRequirementMode", low=0, high=1) == 1,
            )
        )
    if problems is not None:
        problems += diagnostics.found
    return groups


class _RuleReader:
    def __init__(
        self,
        layer: JsonNode,
        sheet: TilesetDefinition,
        side: int,
        budget: Budget,
        problems: list[MapError] | None,
    ) -> None:
        self._sheet, self._side, self._budget, self._problems = sheet, side, budget, problems
        self._pivot = [layer.number(f"tilePivot{axis}", limit=1) for axis in "XY"]

    def read(self, node: JsonNode, rank: int) -> AutoRule:
        offset = [node.integer(f"tile{axis}Offset") for axis in "XY"]
        ends = [[node.integer(f"tileRandom{a}{end}") for end in ("Min", "Max")] for a in "XY"]
        (low_x, high_x), (low_y, high_y) = map(sorted, ends)
        opacity = min(max(node.number("alpha", 1), 0), 1)
        may_hide = opacity == 1 and not any((*offset, low_x, high_x, low_y, high_y))
        has_outside, noise = node.has("outOfBoundsValue"), None
        if node.flag("perlinActive"):
            scale = node.number("perlinScale", 0.2, MAX_NOISE_SCALE)
            octaves = node.integer("perlinOctaves", 2, 0, MAX_OCTAVES)
            noise = Noise(_seed(node, "perlinSeed"), scale, octaves)
        rule = AutoRule(
            uid=node.integer("uid"),
            rank=rank,
            pattern=tuple(self._pattern(node)),
            outside=node.integer("outOfBoundsValue", low=0) if has_outside else None,
            stamps=tuple(self._stamp(node, ids, offset, may_hide) for ids in self._entries(node)),
            chance=node.number("chance", 1),
            opacity=opacity,
            locks=node.flag("breakOnMatch"),
            flip_x=node.flag("flipX"),
            flip_y=node.flag("flipY"),
            modulo=(node.integer("xModulo", 1, low=1), node.integer("yModulo", 1, low=1)),
            phase=(node.integer("xOffset"), node.integer("yOffset")),
            checker=node.choice("checker", ("None", "Horizontal", "Vertical")),
            jitter_low=(low_x, low_y),
            jitter_high=(high_x, high_y),
            noise=noise,
        )
        what = "the number of cells between a rule's match and its tile"
        self._budget.limits.check("rule_reach", rule.reach // self._side, node.place, what)
        return rule

    def _pattern(self, node: JsonNode) -> Iterator[tuple[int, int, int]]:
        size = node.integer("size", None, 1, _MAX_PATTERN)
        if size % 2 == 0:
            raise node.error(f"size is {size}, but a pattern's size is odd")
        for at, test in enumerate(node.numbers("pattern", size * size)):
            if test:
                yield at % size - size // 2, at // size - size // 2, int(test)

    def _entries(self, node: JsonNode) -> list[list[int]]:
        entries = node.array("tileRectsIds")
        if node.raw("tileIds") is not None and not entries:
            ids = node.array("tileIds")
            entries = [ids] if _is_stamp(node) and ids else [[each] for each in ids]
        for entry in entries:
            if not isinstance(entry, list) or not all(type(each) is int for each in entry):
                raise node.error(f"{quoted(entry)} is not a list of tile ids")
            if max(map(abs, entry), default=0) > MAX_COORDINATE:
                raise node.error(f"{quoted(entry)} holds a number too large for a tile id")
            if len(entry) > MAX_STAMP:
                raise node.error(f"a stamp has more than {MAX_STAMP:,} tiles", "Choose fewer.")
        count = sum(map(len, entries)) + len(entries)
        self._budget.spend("rule_cells", count, node.place, "the number of tiles in rules")
        return entries

    def _stamp(self, node: JsonNode, ids: list[int], offset: list[int], may_hide: bool) -> Stamp:
        tileset, columns = self._sheet.tileset, max(self._sheet.columns, 1)
        # LDtk keeps the ids of tiles that were cropped off the image, and draws nothing for them.
        known = {each for each in ids if 0 <= each < tileset.declared_count}
        if self._problems is not None and (gone := set(ids) - known):
            cause = f"tileset {tileset.name!r} has no tile {quoted(min(gone))}"
            self._problems.append(node.error(cause, "Choose the rule's tiles again in LDtk."))
        xs = self._shifts(node, "X", [each % columns for each in ids])
        ys = self._shifts(node, "Y", [each // columns for each in ids])
        tiles = (each for each in zip(ids, xs, ys, strict=True) if each[0] in known)
        opaque = self._sheet.opaque
        return Stamp(
            tuple(StampTile(id, x + offset[0], y + offset[1]) for id, x, y in tiles),
            may_hide and any(opaque[each : each + 1] == "1" for each in known),
        )

    def _shifts(self, node: JsonNode, axis: str, places: list[int]) -> list[int]:
        """Pixels from the cell, for tiles in these columns or rows of the tileset."""
        if not _is_stamp(node) or not places:
            return [0] * len(places)
        low, own = min(places), self._pivot[axis == "Y"]
        pivot = node.number(f"pivot{axis}", limit=1) * (max(places) - low)
        return [int((each - low - pivot + own) * self._side) for each in places]


def _is_stamp(rule: JsonNode) -> bool:
    return rule.choice("tileMode", ("Single", "Stamp")) == "Stamp"


def _seed(node: JsonNode, field: str) -> int:
    return (node.integer(field, low=-(2**53), high=2**53) + 2**31) % 2**32 - 2**31
