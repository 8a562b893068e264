import json

import tilewright as tw
from tests.places import DATA
from tilewright.cli import main

NESTED = DATA / "reports" / "nested-layer-offsets" / "map.tmx"
WORLD = DATA / "reports" / "adjacent-rooms" / "map.world"


def info(capsys, *arguments):
    assert main(["info", *map(str, arguments)]) == 0
    return capsys.readouterr().out


def test_json_holds_what_describe_gives(capsys):
    for path, source in [(NESTED, tw.load(NESTED)), (WORLD, tw.load_world(WORLD))]:
        assert json.loads(info(capsys, path, "--json")).items() >= tw.describe(source).items()


def test_a_map_lists_its_layers_with_their_total_offsets(capsys):
    text = info(capsys, NESTED)
    assert text.startswith("map.tmx: orthogonal, 4x3 cells of 16x16, 64x48 pixels")
    assert "offset 11 6" in next(line for line in text.splitlines() if "/props" in line)


def test_a_world_lists_its_rooms(capsys):
    assert info(capsys, WORLD).startswith("map.world: 2 rooms")
    assert "Tileset" in info(capsys, WORLD, "--level", "east")


def test_it_needs_no_image_and_names_cannot_control_the_terminal(tmp_path, capsys):
    tileset = {"firstgid": 1, "image": "absent.png", "tilewidth": 8, "tileheight": 8}
    layers = [{"type": "objectgroup", "name": "\x1b[2Jgone"}]
    size = {"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8}
    (path := tmp_path / "map.tmj").write_text(
        json.dumps(size | {"tilesets": [tileset], "layers": layers})
    )
    text = info(capsys, path)
    assert "absent.png" in text
    assert r"\x1b[2Jgone" in text
