"""Naming a map's layers and objects in a save, and finding them again after the map is edited."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

from tilewright.errors import quoted
from tilewright.model.baseline import all_layers, baseline_of
from tilewright.model.data_layer import DataLayer
from tilewright.model.layers import Group, ImageLayer, Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.snapshots import Fields
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Point
from tilewright.scene.save.errors import Damaged, NoLongerFits
from tilewright.scene.save.format import LayerId, Namesakes, ObjectId

_KINDS = (TileLayer, DataLayer, ObjectLayer, ImageLayer, Group, Layer)
_SAME_PLACE = 0.01  # Pixels.


class Identities:
    """The layers and objects that a map began with, by the evidence that a save keeps of them."""

    def __init__(self, tilemap: TileMap, knows_chunks: bool = True) -> None:
        """A save that does not name chunks took those filled before the scene to be the map."""
        self._knows_chunks = knows_chunks
        self._tilemap, self._baseline = tilemap, baseline_of(tilemap)
        self.namesakes: list[Namesakes] = []
        """The groups that `object_id` has referred to."""
        self._group_indices: dict[tuple[str, str], int] = {}
        self._pairings: dict[int, dict[int, MapObject | None]] = {}

    @cached_property
    def layer_ids(self) -> dict[Layer, LayerId]:
        baseline, seen, ids = self._baseline, Counter[tuple[str, str]](), {}
        roots = {self._tilemap.layers: "layers", self._tilemap.backdrop: "backdrop"}
        for layer, fields in baseline.layers.items():
            kind = next(each.__name__ for each in _KINDS if isinstance(layer, each))
            kind, path = roots.get(layer, kind), baseline.paths[layer]  # type: ignore[call-overload]
            ids[layer] = LayerId(kind, path, fields["name"], fields["id"], seen[kind, path])
            seen[kind, path] += 1
        return ids

    def find_layers(self, saved: Mapping[str, LayerId]) -> dict[str, Layer | None]:
        """By the editor's id, else by path, else by a name that only one has. None goes twice."""
        found: dict[str, Layer | None] = {}
        for evidence in (("id", "path", "namesake"), ("id",), ("path", "namesake"), ("name",)):
            for key, wanted in saved.items():
                if key in found or wanted.format_1_key or (evidence == ("id",) and not wanted.id):
                    continue
                matches = [
                    layer
                    for layer, each in self.layer_ids.items()
                    if all(
                        getattr(each, name) == getattr(wanted, name) for name in ("kind", *evidence)
                    )
                    # A layer with another id is another layer, even if it has the name.
                    and not (evidence == ("name",) and each.id and wanted.id)
                ]
                if len(matches) == 1 and matches[0] not in found.values():
                    found[key] = matches[0]
        for key, wanted in saved.items():
            if wanted.format_1_key:
                found[key] = self._format_1_layer(wanted)
        return dict.fromkeys(saved) | found

    def object_id(self, thing: MapObject) -> ObjectId:
        if origin := self._baseline.generated.get(thing):
            return ObjectId(id=origin.token, chunk=origin.chunk)
        fields = self._baseline.objects[thing]
        if fields["iid"] and self._by_iid.get(fields["iid"]) is thing:
            return ObjectId(iid=fields["iid"])
        if self._tilemap.source.lasting_ids and self._by_id.get(fields["id"]) is thing:
            return ObjectId(id=fields["id"])
        kind = fields["name"], fields["class_name"]
        if kind not in self._group_indices:
            self._group_indices[kind] = len(self.namesakes)
            self.namesakes.append(Namesakes(*kind, list(map(self._position, self._groups[kind]))))
        return ObjectId(group=self._group_indices[kind], namesake=self._groups[kind][thing])

    def find_object(
        self, saved: ObjectId, groups: list[Namesakes], shift: Point
    ) -> MapObject | None:
        """`None` if the map has lost it. Raises `NoLongerFits` if it could be any of several."""
        if saved.format_1_key:
            thing = self._format_1_keys.get(saved.format_1_key)
            return thing if isinstance(thing, MapObject) else None
        if saved.chunk is not None:
            generator = self._tilemap._generator
            by_chunk = generator.objects.by_chunk if generator else {}
            return by_chunk.get(saved.chunk, {}).get(saved.id)
        if saved.group is None:
            return self._by_iid.get(saved.iid) if saved.iid else self._by_id.get(saved.id)
        if saved.group >= len(groups) or saved.namesake >= len(groups[saved.group].positions):
            raise Damaged("it names an object that it does not list")
        if saved.group not in self._pairings:
            self._pairings[saved.group] = self._pair(groups[saved.group], shift)
        if saved.namesake not in self._pairings[saved.group]:
            group = groups[saved.group]
            name = quoted(group.name or group.class_name)
            raise NoLongerFits(f"several objects called {name} have moved, and have no ids")
        return self._pairings[saved.group][saved.namesake]

    def _pair(self, group: Namesakes, shift: Point) -> dict[int, MapObject | None]:
        """Those that are where they were; then the last one left, or none if none is left."""
        by_place: dict[Point, list[MapObject]] = {}
        for thing in self._groups.get((group.name, group.class_name), ()):
            by_place.setdefault(_snapped(*self._position(thing)), []).append(thing)
        pairs: dict[int, MapObject | None] = {}
        for index, (x, y) in enumerate(group.positions):
            if there := by_place.get(_snapped(x + shift[0], y + shift[1])):
                pairs[index] = there.pop(0)
        unpaired = [index for index in range(len(group.positions)) if index not in pairs]
        left = [thing for things in by_place.values() for thing in things]
        if not left or len(left) == len(unpaired) == 1:
            pairs |= dict.fromkeys(unpaired, left[0] if left else None)
        return pairs

    def _position(self, thing: MapObject) -> Point:
        return float(self._baseline.objects[thing]["x"]), float(self._baseline.objects[thing]["y"])

    @cached_property
    def _objects(self) -> dict[MapObject, Fields]:
        """Those that are not known by their chunk."""
        baseline, generated = self._baseline, self._baseline.generated
        early = set(() if self._knows_chunks else baseline.first_chunks)
        return {
            thing: fields
            for thing, fields in baseline.objects.items()
            if thing not in generated or generated[thing].chunk in early
        }

    @cached_property
    def _groups(self) -> dict[tuple[str, str], dict[MapObject, int]]:
        groups: dict[tuple[str, str], dict[MapObject, int]] = {}
        for thing, fields in self._objects.items():
            group = groups.setdefault((fields["name"], fields["class_name"]), {})
            group[thing] = len(group)
        return groups

    @cached_property
    def _by_id(self) -> dict[object, MapObject]:
        return self._unique("id")

    @cached_property
    def _by_iid(self) -> dict[object, MapObject]:
        return self._unique("iid")

    def _unique(self, field: str) -> dict[object, MapObject]:
        values = {thing: fields[field] for thing, fields in self._objects.items()}
        uses = Counter(values.values())
        return {value: thing for thing, value in values.items() if value and uses[value] == 1}

    def _format_1_layer(self, wanted: LayerId) -> Layer | None:
        with_id = [
            each for each, its in self.layer_ids.items() if wanted.id and its.id == wanted.id
        ]
        named = self._format_1_keys.get(wanted.format_1_key)
        return with_id[0] if len(with_id) == 1 else named if isinstance(named, Layer) else None

    @cached_property
    def _format_1_keys(self) -> dict[str, Layer | MapObject]:
        """Format 1 numbered the things of each name in order, those added in code last."""
        baseline, tilemap = self._baseline, self._tilemap
        backdrop = {tilemap.layers, tilemap.backdrop, *tilemap.backdrop.walk()}
        layers = {**baseline.layers, **dict.fromkeys(all_layers(tilemap))}
        names: dict[Layer | MapObject, str] = {
            layer: f"layer {baseline.layers.get(layer, vars(layer))['name']}"
            for layer in layers
            if layer not in backdrop
        }
        for thing, fields in baseline.objects.items():
            by_editor = fields["iid"] or (fields["id"] if thing._as_read is not None else 0)
            names[thing] = f"object {by_editor or fields['name']}"
        return dict(zip(_numbered(names.values()), names, strict=True))


def _numbered(names: Iterable[str]) -> Iterable[str]:
    seen: Counter[str] = Counter()
    for name in names:
        yield f"{name}#{seen[name]}"
        seen[name] += 1


def _snapped(x: float, y: float) -> Point:
    return round(x / _SAME_PLACE, 0), round(y / _SAME_PLACE, 0)
