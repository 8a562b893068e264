"""Each edit sends one typed notice, on its own map, and leaves nothing behind."""

import copy
import gc
import pickle
import weakref

import pytest

import tilewright as tw
from tests.scene.tiled import thing, write_tmj
from tilewright.model.changes import listens_to
from tilewright.model.tile_layer import LooseChanged


@pytest.fixture
def load(tmp_path):
    path = write_tmj(tmp_path / "m.tmj", "..#. ....", thing(1, "chest", 0, 16))
    return lambda: tw.load(path)


@pytest.mark.parametrize(
    ("edit", "kind", "field"),
    [
        ("m.layers['ground'][0, 0] = None", tw.CellsChanged, None),
        ("m.layers['ground'].opacity = 0.5", tw.LayerChanged, "opacity"),
        ("m.layers['ground'].properties['Solid'] = True", tw.LayerChanged, "traits"),
        ("m.object('chest').x = 3", tw.ObjectChanged, "x"),
        ("m.object('chest').properties['gold'] = 3", tw.ObjectChanged, "properties"),
        ("m.object('chest').class_name = 'water'", tw.ObjectChanged, "traits"),
        ("m.object('chest').layer = None", tw.ObjectChanged, "layer"),
        ("m.tilesets[0][1].properties['cost'] = 2", tw.TileChanged, "traits"),
        ("m.tilesets[0][1].shapes.append(tw.Figure('', 0, 0, 4, 4))", tw.TileChanged, "shapes"),
        ("m.tilesets[0].offset = 1, 1", tw.TilesetChanged, "offset"),
        ("m.background = tw.Color(1, 2, 3)", tw.MapChanged, "background"),
    ],
)
def test_an_edit_sends_one_notice_on_its_own_map(load, edit, kind, field):
    tilemap, other, heard, overheard = load(), load(), [], []
    tilemap.changes.subscribe(lambda change: heard.append(change))
    other.changes.subscribe(lambda change: overheard.append(change))
    exec(edit, {"m": tilemap, "tw": tw})
    assert [(type(each), getattr(each, "field", None)) for each in heard] == [(kind, field)]
    assert overheard == []


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_map_in_use_can_be_copied_and_each_goes_its_own_way(load, clone):
    scene = tw.Scene(tilemap := load())
    scene.spawn(size=(4, 4)).move(40, 0)
    twin = tw.Scene(clone(tilemap))
    assert twin.is_solid((40, 8))
    twin.tilemap.tilesets[0].info(1).class_name = ""
    tilemap.layers["ground"][0, 0] = tilemap.tilesets[0][1]
    assert [each.is_solid((x, 8)) for each in (scene, twin) for x in (8, 40)] == [1, 1, 0, 0]


def test_a_finished_scene_leaves_nothing_on_its_map(load):
    scene = tw.Scene(tilemap := load())
    scene.spawn(size=(4, 4)).move(40, 0)
    scene.update(16)
    scene = weakref.ref(scene)
    gc.collect()
    assert (scene(), tilemap.changes.has_listeners) == (None, False)


def test_a_layer_can_be_removed_between_a_move_and_the_update(load):
    tilemap = load()
    tilemap.layers["things"]["chest"].properties["on_enter"] = "add found"
    scene = tw.Scene(tilemap)
    hero = scene.spawn(at=(8, 8), size=(4, 4))
    hero.move(0, 16)
    for layer in list(tilemap.layers):
        tilemap.layers.remove(layer)
    scene.update(16)
    assert not scene.is_solid((40, 8))


def test_a_bare_figure_collides_and_is_written_as_a_tiles_shape(load, tmp_path):
    tilemap = load()
    tilemap.tilesets[0][0].shapes.append(tw.Figure("post", 0, 0, 4, 4))
    tw.save(tilemap, tmp_path / "copy.tmx")
    for each in (tilemap, tw.load(tmp_path / "copy.tmx")):
        assert [tw.Scene(each).is_solid((n, n)) for n in (3, 4)] == [True, False]


class LayerListener:
    def __init__(self):
        self.heard = []

    @listens_to(tw.LayerChanged)
    def note(self, change):
        self.heard.append(type(change))


def test_a_listener_hears_only_its_kinds_from_when_it_subscribes_until_it_leaves(load):
    tilemap, listener, every = load(), LayerListener(), []
    layer, tile = tilemap.layers[0], tilemap.tilesets[0][0]

    def edit():
        layer[0, 0], layer.opacity = tile, 0.5
        layer._change_loose([], [(0, 3, 16, 1, -1, 1.0)])
        layer.loose = []

    edit()
    tilemap.changes.subscribe(listener.note)
    tilemap.changes.subscribe(hear_all := lambda change: every.append(type(change)))
    edit()
    tilemap.changes.unsubscribe(listener.note)
    tilemap.changes.unsubscribe(hear_all)
    edit()
    assert listener.heard == [tw.LayerChanged, LooseChanged, tw.LayerChanged]
    assert every == [tw.CellsChanged, *listener.heard]
