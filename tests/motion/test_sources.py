"""What collides, and that it follows edits."""

import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import noise, sheet
from tests.motion.maps import GRIDS, box_at, box_on, drawn, polygon, scene_of, tile
from tests.motion.oracle import cells_of
from tilewright import Traits
from tilewright.model.data_layer import DataLayer
from tilewright.model.tiles import TileInfo
from tilewright.model.world import Room


def solid_pixels(scene, area=None):
    area = area or scene.tilemap.rect
    rows, columns = range(area.top, area.bottom), range(area.left, area.right)
    return np.array([[scene.is_solid((x, y)) for x in columns] for y in rows])


def is_open(scene):
    """Whether a row of three cells can be crossed, by every account."""
    box = box_on(scene, (0, 0))
    answers = {not box.move(32, 0), scene.path((0, 0), (2, 0)) is not None}
    box.remove()
    assert answers == {scene.can_see((8, 8), (40, 8))}
    return answers.pop()


@pytest.mark.parametrize("word", ["solid", "Collides", "COLLISION", "walls"])
def test_a_word_may_be_a_property_a_class_or_a_layers_name(word):
    assert not is_open(scene_of(".x.", {"x": {word: True}}))
    for thing, field in [("tile", "class_name"), ("layer", "class_name"), ("layer", "name")]:
        scene = scene_of(".x.", {"x": {}})
        layer, tileset = scene.tilemap.layers[0], scene.tilemap.tilesets[0]
        layer.visible = False
        assert is_open(scene)
        setattr(layer if thing == "layer" else tileset.info(layer[1, 0].id), field, word)
        assert not is_open(scene)


@pytest.mark.parametrize("own", [{"solid": False}, {"ladder": True}, {"solid": "no"}])
def test_a_tiles_word_beats_its_layers(own):
    scene = scene_of(".x.", {"x": own})
    scene.tilemap.layers[0].name = "walls"
    assert is_open(scene)


@pytest.mark.parametrize("odd", [None, [], {"a": 1}, "what", -1e400, b"\0"])
def test_an_odd_value_says_nothing(odd):
    words = ["plane", "quarters", "cost", "floor"]
    assert is_open(scene_of(".x.", {"x": dict.fromkeys(words, odd)}))


def test_quarters():
    solid = solid_pixels(scene_of("x", {"x": {"quarters": "0145"}}))
    y, x = np.indices((8, 8))
    assert np.array_equal(solid, np.block([[x < 0, x >= 0], [x + y <= 7, x >= y]]))


@pytest.mark.parametrize("digit", "23")
def test_a_bridge_digit_is_a_deck_above_and_a_wall_below(digit):
    assert not is_open(scene_of(".x.", {"x": {"quarters": digit * 4}}))
    deck = {"x": {"quarters": f"{int(digit) + 8:x}" * 4}}
    box = box_on(scene_of(".Sx", deck), (0, 0))
    assert bool(box.move(32, 0)) == (digit == "3")
    assert box.plane == (digit == "2")


@pytest.mark.parametrize("name", GRIDS)
def test_a_solid_cell_is_the_pixels_of_that_cell(name):
    grid = GRIDS[name]
    scene = tw.Scene(drawn("... .#. ...", grid=grid))
    area = grid.bounds(tw.Rect(1, 1, 1, 1)).grown(2, 2)
    for (y, x), solid in np.ndenumerate(solid_pixels(scene, area)):
        near = [(area.x + x + 0.5 + dx, area.y + y + 0.5) for dx in (-1e-3, 1e-3)]
        assert solid == ((1, 1) in [grid.cell_at(*point) for point in near])


@pytest.mark.parametrize("flips", range(8))
@pytest.mark.parametrize("placed", ["cell", "object"])
def test_a_shape_is_where_its_picture_is_drawn(flips, placed):
    picture = noise(12, 20)
    picture[..., 3] = 0
    picture[3:8, 1:10, 3] = 255
    tileset, tilemap = sheet(picture, offset=(3, -2)), tw.TileMap(4, 4, GRIDS["orthogonal"])
    tileset[0].shapes.append(tw.MapObject("", 1, 3, 9, 5))
    turned = tw.Tile(tileset, 0, bool(flips & 1), bool(flips & 2), bool(flips & 4))
    if placed == "cell":
        tilemap.add_tile_layer("main", offset=(-5, 4))[1, 2] = turned
    else:
        thing = tw.MapObject("", 8, 10, 24, 40, tile=turned, rotation=90)
        tilemap.layers.add(tw.ObjectLayer()).add(thing)
    shown = tw.render(tilemap)[..., 3] > 0
    assert shown.any()
    assert np.array_equal(solid_pixels(tw.Scene(tilemap), tilemap.picture_rect), shown)


def test_the_shapes_of_an_isometric_tileset_lie_on_its_diamond(tmp_path):
    (path := tmp_path / "map.tmx").write_text("""
<map orientation="isometric" width="1" height="1" tilewidth="32" tileheight="16">
 <tileset firstgid="1" name="blocks" tilewidth="32" tileheight="48" tilecount="1">
  <grid orientation="isometric" width="32" height="16"/>
  <image source="blocks.png" width="32" height="48"/>
  <tile id="0"><objectgroup><object x="0" y="0" width="16" height="16"/></objectgroup></tile>
 </tileset>
 <layer name="main" width="1" height="1"><data encoding="csv">1</data></layer>
</map>""")
    tilemap = tw.load(path)
    whole_cell = solid_pixels(tw.Scene(drawn("#", grid=tilemap.grid)))
    assert np.array_equal(solid_pixels(tw.Scene(tilemap)), whole_cell)
    line = polygon((0, 0), (16, 0), rotation=90)
    assert tilemap.tilesets[0][0].outline_of(line) == [(16, 32), (8, 48)]


def test_tiles_made_from_numbers_do_not_take_their_layers_name():
    tilemap = drawn("xxx", {"x": {}})
    layer = tilemap.layers[0]
    layer.name, layer.data = "Collisions", DataLayer("Collisions", np.zeros((1, 3)))
    assert is_open(scene := tw.Scene(tilemap))
    layer.data[1, 0] = 1
    assert not is_open(scene)


def test_the_start_is_no_obstacle():
    tilemap = drawn("...")
    start = tw.MapObject("start", 16, 16, tile=tile(tilemap, "/"))
    tilemap.layers.add(tw.ObjectLayer("collision")).add(start)
    assert is_open(tw.Scene(tilemap))


def _fill_in_bulk(tilemap):
    with tilemap.layers[0].edit() as cells:
        cells[0, 1] = tilemap.tilesets.cell(tile(tilemap, "#"))


def _add_layer(tilemap):
    tilemap.add_tile_layer("walls")[1, 0] = tile(tilemap, "5")


def _move_group(tilemap):
    tilemap.layers["group"].offset = 0, 16


EDITS = {
    "cell": lambda m: m.layers[0].__setitem__((1, 0), tile(m, "#")),
    "bulk": _fill_in_bulk,
    "layer": _add_layer,
    "group": _move_group,
    "tile's word": lambda m: tile(m, "x").properties.update(solid=True),
    "tile's shape": lambda m: tile(m, "x").shapes.append(tw.MapObject("", 0, 0, 1, 16)),
    "tile's info": lambda m: m.tilesets[0].tiles.update({tile(m, "x").id: TileInfo("wall")}),
    "number": lambda m: m.layers["numbers"].info(7).properties.update(solid=True),
    "object's word": lambda m: m.object("crate").properties.update(solid=True),
    "object's tile": lambda m: tile(m, "y").shapes.append(tw.MapObject("", 0, 0, 1, 16)),
    "object's place": lambda m: setattr(m.object("rock"), "y", 0),
    "new object": lambda m: m.layers["things"].add(
        tw.MapObject("", 20, 0, 1, 16, class_name="wall")
    ),
}


@pytest.mark.parametrize("edit", EDITS)
def test_no_answer_is_stale(edit):
    tilemap = drawn(".x.", {"x": {}, "y": {}})
    tilemap.layers.add(DataLayer("numbers", np.array([[0, 7, 0]])))
    things = tilemap.layers.add(tw.Group("group")).add(tw.ObjectLayer("things"))
    things.add(tw.MapObject("crate", 16, 16, tile=tile(tilemap, "y")))
    things.add(tw.MapObject("rock", 16, -16, 16, 16, class_name="wall"))
    field = (scene := tw.Scene(tilemap)).distance_field((2, 0))
    assert is_open(scene)
    assert field.distance((0, 0)) == 2
    EDITS[edit](tilemap)
    assert field.next_cell((0, 0)) is None
    assert not is_open(scene)


@pytest.mark.parametrize("name", ["orthogonal", "isometric", "hexagonal x"])
@pytest.mark.parametrize("new_layer", [False, True])
def test_an_infinite_map_grows(name, new_layer):
    tilemap = drawn("#.", grid=GRIDS[name], infinite=True)
    scene = tw.Scene(tilemap)
    assert scene.path((1, 0), (-9, -3)) is None
    layer = tilemap.add_tile_layer("more") if new_layer else tilemap.layers[0]
    layer[-10, -3] = tile(tilemap, "#")
    assert scene.path((1, 0), (-9, -3))
    assert scene.path((1, 0), (-10, -3)) is None
    walls = [cell for cell in cells_of(tilemap.area) if scene.is_solid(scene.room.center_of(cell))]
    assert walls == [(-10, -3), (0, 0)]
    assert box_on(scene, (-5, -5), (4, 4)).move(3, 3) == []


def far_rooms():
    texts = ["... ... ...", ".#. .#. ...", "..# ... ..."]
    rooms = [Room(str(n), lambda t=t: drawn(t), (48 * n, 0), (48, 48)) for n, t in enumerate(texts)]
    return tw.Scene(tw.World(rooms))


def test_rooms_join_when_a_question_reaches_them():
    scene = far_rooms()
    box = box_at(scene, 0, 4)
    assert box.move(8, 0) == []
    assert not scene.world["2"].is_loaded
    [wall] = box.move(200, 0)
    assert (wall.room.name, wall.cell, box.rect.right) == ("1", (1, 0), 64)
    assert len(far_rooms().path((0, 0), (7, 0))) == 12
    assert far_rooms().distance_field((7, 0)).distance((0, 0)) == 11
    assert far_rooms().raycast((8, 8), (140, 8)).point == (64, 8)
    assert (5, 0) not in far_rooms().field_of_view((0, 0), 9)


def test_only_false_cancels_a_behaviour():
    layer = Traits.read({"on_enter": "say hello"})
    assert Traits.read({"on_enter": ""}).over(layer).on_enter == "say hello"
    assert not Traits.read({"on_enter": False}).over(layer).on_enter


@pytest.mark.parametrize(
    ("name", "properties"),
    [
        ("Bridge_horizontal", {"bridge": "horizontal"}),
        ("bridge-vertical", {"bridge": "vertical"}),
        ("PlaneUpper", {"plane": "upper"}),
        ("cost_12", {"cost": 12}),
        ("Quarters_01AF", {"quarters": "01af"}),
        ("bridge2", {}),
        ("plane1", {}),
        ("costume", {}),
        ("cost", {}),
        ("quarters", {}),
    ],
)
def test_a_class_or_tag_gives_a_value_in_its_name(name, properties):
    assert Traits.read({}, name) == Traits.read({name: True}) == Traits.read(properties)
    assert Traits.read({name: False}) == Traits()


@pytest.mark.parametrize(
    ("field", "value", "stop"), [("x", 9, 25), ("rotation", 180, 18), ("class_name", "ladder", 48)]
)
def test_a_tiles_shape_may_be_changed_in_place(field, value, stop):
    shape = tw.MapObject("", 4, 8, 2, 8)
    scene = tw.Scene(drawn(".x.", {"x": shape}))

    def reach():
        box = scene.spawn(None, (4, 16), (8, 16))
        box.move(99, 0)
        return box.rect.right

    assert reach() == 20
    setattr(shape, field, value)
    assert reach() == stop
