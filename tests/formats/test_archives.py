"""Zip archives are folders that nothing can refer out of, and `root=` is one too."""

import os
import stat
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import tilewright as tw
from tests.formats.tiled_files import layer, objects, tileset, write_json, write_tmx
from tests.places import DATA, ROOT
from tilewright.cli import main

DEMO = ROOT / "src" / "tilewright" / "demo"
PLAIN = '<map width="1" height="1" tilewidth="8" tileheight="8" class="{}"/>'


def pack(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def contents(folder, prefix=""):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize("inner", ["", "maps/harbour.tmx"])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_zipped_map_draws_as_its_folder_does(tmp_path, inner, method):
    archive = pack(tmp_path / "Harbour.ZIP", contents(DEMO, "maps/"), method)
    assert np.array_equal(
        tw.render(tw.load(archive / inner, root=tmp_path)), tw.render(tw.load(DEMO / "harbour.tmx"))
    )


def test_a_world_comes_before_its_rooms(tmp_path):
    archive = pack(tmp_path / "pack.zip", contents(DATA / "reports" / "adjacent-rooms"))
    assert sorted(tw.load_world(archive).rooms) == ["east", "west"]


def test_commands_take_an_archive(tmp_path):
    archive, keys = str(pack(tmp_path / "harbour.zip", contents(DEMO))), tmp_path / "keys.txt"
    keys.write_text("left\nleft\n")
    assert main(["play", archive, "--keys", str(keys), "--trace", str(tmp_path / "a.json")]) == 0
    assert main(["check", archive]) == 0
    assert main(["convert", archive, str(tmp_path / "out.tmj")]) == 0
    assert np.array_equal(tw.render(tw.load(tmp_path / "out.tmj")), tw.render(tw.load(archive)))


@pytest.mark.parametrize("wanted", ["pack.tmx", "maps/Main.tmx", "start.tmx"])
def test_of_several_maps_one_is_chosen_by_name(tmp_path, wanted):
    others = {"a.tmx": "", f"__MACOSX/._{Path(wanted).name}": "", "rules.toml": "format = 1"}
    archive = pack(tmp_path / "pack.zip", others | {wanted: PLAIN.format("right")})
    assert tw.load(archive).class_name == "right"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.tmx": "", "b/c.tmj": ""}, r"several maps: \['a.tmx', 'b/c.tmj'\].*pack.zip.a.tmx"),
        ({"rules.toml": "format = 1", "../a.tmx": "", "/b.tmx": ""}, "holds no map"),
    ],
)
def test_an_archive_with_no_plain_choice_says_so(tmp_path, files, cause):
    with pytest.raises(tw.MapError, match=cause):
        tw.load(pack(tmp_path / "pack.zip", files))


def test_names_as_other_systems_write_them(tmp_path):
    text = write_tmx(tmp_path / "m", "", '<tileset firstgid="1" source="../SETS\\é.tsx"/>')
    files = {"./maps\\map.tmx": text.read_bytes(), "sets/e##.tsx": tileset(name="found")}
    archive = pack(tmp_path / "pack.zip", files)
    # macOS keeps the accent apart, and does not say that the name is UTF-8.
    archive.write_bytes(archive.read_bytes().replace(b"e##", "e\u0301".encode()))
    assert tw.load(archive).tilesets[0].name == "found"


def test_an_entry_is_never_inflated_past_a_limit_or_its_stated_size(tmp_path):
    archive = pack(tmp_path / "pack.zip", {"map.tmx": PLAIN.ljust(10**6)})
    assert tw.load(archive, limits=tw.Limits(file_bytes=10**6)).width == 1
    with pytest.raises(tw.LimitError, match="file_bytes=1000000"):
        tw.load(archive, limits=tw.Limits(file_bytes=10**6 - 1))
    archive.write_bytes(archive.read_bytes().replace(*(struct.pack("<I", n) for n in (10**6, 99))))
    with pytest.raises(tw.MapError, match="damaged"):
        tw.load(archive)


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_other_compression_is_refused(tmp_path, method):
    with pytest.raises(tw.MapError, match="not Deflate"):
        tw.load(pack(tmp_path / "pack.zip", {"map.tmx": PLAIN}, method))


def test_a_link_in_an_archive_is_not_followed(tmp_path):
    (tmp_path / "real.tmx").write_text(PLAIN)
    link = zipfile.ZipInfo("map.tmx")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(tw.MapError, match="not a regular file"):
        tw.load(pack(tmp_path / "pack.zip", {link: "../real.tmx"}))


def test_a_project_outside_the_archive_is_not_read(tmp_path):
    (tmp_path / "game.tiled-project").write_text("damaged")
    assert tw.load(pack(tmp_path / "pack.zip", {"map.tmx": PLAIN})).width == 1


def test_the_callers_own_rules_and_sheet_may_be_outside(tmp_path):
    archive = pack(tmp_path / "pack.zip", {"map.csv": "0,1"})
    (rules := tmp_path / "rules" / "r.toml").parent.mkdir()
    rules.write_text('format = 1\nsheet = "../sheet.png"\ntile_size = 8')
    Image.new("RGB", (16, 8), "red").save(tmp_path / "sheet.png")
    assert tw.render(tw.load(archive, rules=rules))[0, 15].tolist() == [255, 0, 0, 255]


def referring(folder, kind, to):
    """A map that needs one file of the folder `to`, in each way that one can."""
    door = f'<properties><property name="on_use" value="warp 0,0 map={to}/map.tmx"/></properties>'
    bodies = {
        "tileset": ("", f'<tileset firstgid="1" source="{to}/set.tsx"/>'),
        "image": (layer("1,1,1,1,1,1"), tileset().replace("sheet.png", f"{to}/sheet.png")),
        "image layer": (f'<imagelayer><image source="{to}/sheet.png"/></imagelayer>', ""),
        "template": (objects(f'<object template="{to}/thing.tx"/>'), ""),
        "door": (objects(f'<object width="24" height="16">{door}</object>'), ""),
    }
    if kind in bodies:
        return write_tmx(folder / "map.tmx", *bodies[kind])
    if kind == "room":
        return write_json(folder / "map.world", {"maps": [{"fileName": f"{to}/map.tmx"}]})
    if kind == "level":
        level = {"identifier": "A", "pxWid": 8, "pxHei": 8, "externalRelPath": f"{to}/a.ldtkl"}
        return write_json(folder / "map.ldtk", {"defs": {}, "levels": [level]})
    text = f'format = 1\nsheet = "{to}/sheet.png"\ntile_size = 8\n'
    (path := folder / "map.toml").write_text(f'{text}glyphs.a.tile = 0\nrooms.a.map = "a"')
    return path


def use_all_of(path, **options):
    world = tw.load_world(path, **options)
    tw.render(world)
    scene = tw.Scene(world)
    scene.click((1, 1), scene.spawn(size=(2, 2)))
    scene.update(16)


KINDS = ["tileset", "image", "image layer", "template", "door", "room", "level", "sheet"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("way", ["../outside", "absolute", "link", "LINK"])
def test_every_kind_of_reference_is_confined(tmp_path, kind, way):
    (inside := tmp_path / "inside").mkdir()
    (outside := tmp_path / "outside").mkdir()
    Image.new("RGB", (24, 16)).save(outside / "sheet.png")
    (outside / "set.tsx").write_text(tileset())
    (outside / "thing.tx").write_text("<template><object/></template>")
    write_tmx(outside / "map.tmx")
    write_json(outside / "a.ldtkl", {"pxWid": 8, "pxHei": 8, "layerInstances": []})
    path = referring(inside, kind, outside.as_posix() if way == "absolute" else way)
    if way.lower() == "link":
        link_or_skip(inside / "link", outside)
    else:
        with pytest.raises(tw.MapError, match="outside the archive"):
            use_all_of(pack(tmp_path / "pack.zip", contents(inside)))
    use_all_of(path, root=tmp_path)
    with pytest.raises(tw.MapError, match="outside the root"):
        use_all_of(path, root=inside)


def link_or_skip(link, target):
    try:
        link.symlink_to(target)
    except OSError:
        pytest.skip("this account may not make links")


def test_root_confines_an_archive_behind_a_link(tmp_path):
    (inside := tmp_path / "inside").mkdir()
    link_or_skip(inside / "pack.zip", pack(tmp_path / "pack.zip", {"map.tmx": PLAIN}))
    for path in (inside / "pack.zip", inside / "pack.zip" / "map.tmx"):
        with pytest.raises(tw.MapError, match="outside the root"):
            tw.load(path, root=inside)


def test_a_loop_of_links_is_an_error(tmp_path):
    link_or_skip(tmp_path / "map.tmx", tmp_path / "map.tmx")
    with pytest.raises(tw.MapError, match="cannot be read"):
        tw.load(tmp_path / "map.tmx", root=tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("name", ["map.tmx", "pack.zip"])
def test_a_pipe_is_not_waited_for(tmp_path, name):
    os.mkfifo(tmp_path / name)
    with pytest.raises(tw.MapError, match="not a regular file"):
        tw.load(tmp_path / name)
