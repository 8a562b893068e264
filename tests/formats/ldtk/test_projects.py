import itertools
import json

import pytest

import tilewright as tw
from tests.formats.ldtk.building import layer, level, save, tile


def links(room):
    return [(link.side, link.room) for link in room.links]


def test_free_levels_keep_their_places_and_neighbours(tmp_path):
    a = level("A", worldX=-16, worldY=4, uid=5, __neighbours=[{"levelIid": "iid-B", "dir": "e"}])
    b = level("B", __neighbours=[{"levelUid": 5, "dir": "w"}, {"levelIid": "gone", "dir": "se"}])
    world = tw.load_world(save(tmp_path, a, b))
    assert [room.rect for room in world] == [(-16, 4, 16, 12), (0, 0, 16, 12)]
    assert [links(room) for room in world] == [[("east", "B")], [("west", "A")]]


@pytest.mark.parametrize(
    ("layout", "second", "sides"),
    [
        ("LinearHorizontal", (16, 0), ("west", "east")),
        ("LinearVertical", (0, 12), ("north", "south")),
    ],
)
def test_linear_levels_touch_in_their_order(tmp_path, layout, second, sides):
    levels = [level(name, worldX=-1, worldY=-1) for name in "ABC"]
    world = tw.load_world(save(tmp_path, *levels, worldLayout=layout))
    assert (world["A"].position, world["B"].position) == ((0, 0), second)
    assert links(world["B"]) == list(zip(sides, "AC", strict=True))
    assert links(world["A"]) == [(sides[1], "B")]


def test_depths_and_worlds_neither_cover_nor_touch_one_another(tmp_path):
    cellar = level("Cellar", worldDepth=-1, __neighbours=[{"levelIid": "iid-Hall", "dir": ">"}])
    first = [cellar, level("Hall"), level("Vault", worldDepth=-1, worldX=16)]
    worlds = [{"worldLayout": "GridVania", "levels": each} for each in (first, [level("Moon")])]
    world = tw.load_world(save(tmp_path, worlds=worlds))
    assert (world.start.name, world["Hall"].position) == ("Cellar", (0, 0))
    assert world["Vault"].rect == world["Cellar"].rect.moved(16, 0)
    assert links(world["Cellar"]) == [("above", "Hall")]
    for one, other in itertools.combinations(["Cellar", "Hall", "Moon"], 2):
        assert not world[one].rect.grown(200, 200).overlap(world[other].rect)


def test_a_separate_level_is_read_only_when_needed(tmp_path):
    (tmp_path / "game").mkdir()
    whole = level("B", layer("ground", gridTiles=[tile(4, 0, 6)]))
    (tmp_path / "game" / "B.ldtkl").write_text(json.dumps(whole))
    stubs = [level(n, layerInstances=None, externalRelPath=f"game/{n}.ldtkl") for n in "AB"]
    path = save(tmp_path, *stubs)
    assert tw.load(path, level="B").layers[0][1, 0].id == 6
    assert tw.load(tmp_path / "game" / "B.ldtkl").layers[0][1, 0].id == 6
    with pytest.raises(tw.MissingFileError, match=r"level file .*A\.ldtkl"):
        tw.load(path)


def test_levels_share_their_tilesets_and_need_no_images(tmp_path):
    path = save(tmp_path, level("A", layer("g", gridTiles=[tile(0, 0, 1)])), level("B"))
    (tmp_path / "art.png").unlink()
    world = tw.load_world(path)
    assert world["A"].tilemap.tilesets[0] is world["B"].tilemap.tilesets[0]
    assert tw.describe(world)["layers"][0]["count"] == 1
    with pytest.raises(tw.MissingFileError, match=r"art\.png"):
        tw.render(world)


def test_the_number_of_levels_is_limited(tmp_path):
    path = save(tmp_path, level("A"), level("B"))
    assert len(tw.load_world(path, limits=tw.Limits(rooms=2))) == 2
    with pytest.raises(tw.LimitError):
        tw.load_world(path, limits=tw.Limits(rooms=1))
    with pytest.raises(tw.MapError, match="no levels"):
        tw.load(save(tmp_path))
