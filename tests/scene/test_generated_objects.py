"""The objects that an endless map's `fill` adds."""

from collections import Counter

import tilewright as tw
from tilewright.model import conventions


def begin():
    land = tw.TileMap(0, 0, tw.SquareGrid(16, 16), infinite=True)
    floor, things = land.add_tile_layer("floor"), land.layers.add(tw.ObjectLayer("things"))

    def fill(area):
        for _ in range(2):
            things.add(tw.MapObject(x=area.x * 16, y=area.y * 16, class_name="chest"))

    land.generate(fill)
    return tw.Scene(land, actors={"chest": lambda chest: None}), floor


def test_a_new_chunk_looks_only_at_its_own_objects(monkeypatch):
    (scene, floor), asked = begin(), []
    floor.read((0, 0, 640, 32))
    count, normalize = len(scene.actors), conventions.normalize
    monkeypatch.setattr(conventions, "normalize", lambda x: asked.append(x) or normalize(x))
    assert floor[5000, 0] is None
    assert len(scene.actors) == count + 2
    assert len(asked) < 10


def test_namesakes_keep_their_own_state_whatever_was_visited_first(tmp_path):
    (scene, floor), (later, other) = begin(), begin()
    floor.read((0, 0, 96, 32))
    for number, chest in enumerate(scene.actors):
        chest.gold = number
    scene.save(tmp_path / "slot")
    other.read((64, 0, 96, 32))
    later.restore(tmp_path / "slot")
    saved = sorted((each.gold, each.rect) for each in scene.actors)
    assert sorted((each.gold, each.rect) for each in later.actors) == saved
    later.update(16)
    counts = Counter(each.rect for each in later.actors)
    assert len(counts) > 4
    assert set(counts.values()) == {2}
