"""However a keyword is written, it gives the same trait."""

import numpy as np
import pytest

import tilewright as tw


@pytest.mark.parametrize(
    ("class_name", "properties", "trait", "value"),
    [
        ("", {"Collides": "yes"}, "solid", True),
        ("Walls", {}, "solid", True),
        ("wall", {"solid": False}, "solid", False),
        ("", {"solid": np.True_}, "solid", True),
        ("", {"solid": "granite"}, "solid", None),
        ("", {"One-Way": 1}, "one_way", True),
        ("bridge_vertical", {}, "bridge", "vertical"),
        ("", {"bridge": "false"}, "bridge", False),
        ("cost_5", {}, "cost", 5),
        ("", {"cost": -1}, "cost", None),
        ("", {"floor": "0, 1 2"}, "floor", (0, 1, 2)),
    ],
)
@pytest.mark.parametrize("kind", [tw.TileInfo, tw.MapObject, tw.ObjectLayer])
def test_tiles_objects_and_layers_read_a_keyword_alike(kind, class_name, properties, trait, value):
    assert getattr(kind(class_name=class_name, properties=properties).traits, trait) == value


@pytest.mark.parametrize("kind", [tw.TileInfo, tw.MapObject, tw.ObjectLayer])
def test_traits_follow_every_kind_of_change_to_properties(kind):
    thing, seen = kind(), []
    for change in (
        lambda: thing.properties.update(solid=True),
        lambda: thing.properties.pop("solid"),
        lambda: setattr(thing, "properties", {"solid": False}),
        lambda: thing.properties.clear(),
        lambda: setattr(thing, "class_name", "wall"),
    ):
        change()
        seen.append(thing.traits.solid)
    assert seen == [True, None, False, None, True]
