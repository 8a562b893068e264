"""An export replaces and removes its own earlier files, and no others."""

import shutil

import numpy as np
import pytest

import tilewright as tw
from tests.places import DATA
from tests.sheets import KEEP, write
from tilewright import consoles
from tilewright.consoles.toolchains import TOOLCHAINS

EXPORTS = DATA / "exports"  # Written by version 0.1.0, from KEEP.


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def export(tmp_path):
    def run(target, folder="out", text=KEEP, **options):
        world = tw.load_world(write(tmp_path / "keep.toml", text))
        consoles.export(world, target, **options).write(tmp_path / folder)
        return files_in(tmp_path / folder)

    return run


@pytest.mark.parametrize("old", ["gbc", "spectrum"])
@pytest.mark.parametrize("new", ["md", "spectrum"])
def test_an_export_of_format_1_is_known(old, new, export, tmp_path):
    shutil.copytree(EXPORTS / old, tmp_path / "out")
    other = KEEP.replace("gallery", "loft").replace("170", "160")
    assert export(new, text=other) == export(new, "fresh", other)


@pytest.mark.parametrize("old", ["snes", "gba", "gbc", "md", "spectrum"])
@pytest.mark.parametrize("deleted", ["", "h", "c", "inc", "console", "asm"])
def test_nothing_is_left_of_the_last_export(old, deleted, export, tmp_path):
    export(old, per_layer=True)
    (tmp_path / "out" / f"keep.{deleted}").unlink(missing_ok=True)
    assert export("gba", blocks=False) == export("gba", "fresh", blocks=False)


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_a_toolchain_s_files_replace_and_give_way_to_others(toolchain, export, tmp_path):
    shutil.copytree(EXPORTS / "gbc", tmp_path / "out")
    target, other = TOOLCHAINS[toolchain].targets[-1], KEEP.replace("170", "160")
    for text in KEEP, other:
        options = {"text": text, "toolchain": toolchain}
        assert export(target, **options) == export(target, "fresh", **options)
    assert export("gba", compress="lz77") == export("gba", "last", compress="lz77")
    assert export("md") == export("md", "very last")


def test_a_source_file_of_the_user_s_beside_an_export_of_format_1_is_kept(export, tmp_path):
    shutil.copytree(EXPORTS / "gbc", tmp_path / "out")
    write(tmp_path / "out" / "keep.c", '#include "keep.h"')
    before = files_in(tmp_path / "out")
    with pytest.raises(tw.MapError, match=r"keep\.c: the export would replace"):
        export("gbc")
    assert files_in(tmp_path / "out") == before


def test_line_ends_changed_by_git(export, tmp_path):
    for name, data in export("spectrum").items():
        if name.endswith((".h", ".c", ".inc", ".asm")):
            write(tmp_path / "out" / name, data.replace(b"\n", b"\r\n"))
    assert export("snes") == export("snes", "fresh")


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        *(("snes", kind) for kind in ("h", "c", "inc", "map", "palette", "console")),
        *(("spectrum", kind) for kind in ("asm", "tap", "scr", "hall.scr", "solid")),
        ("packed", "packed"),
    ],
)
@pytest.mark.parametrize("exported_before", [False, True])
def test_a_file_of_the_users_stops_the_export(target, kind, exported_before, export, tmp_path):
    (folder := tmp_path / "out").mkdir()
    if exported_before:
        export(target)
    write(folder / f"keep.{kind}", "mine")
    before = files_in(folder)
    with pytest.raises(tw.MapError, match=f"keep.{kind}: the export would replace"):
        export(target, text=KEEP.replace("170", "160"))
    assert files_in(folder) == before


def test_only_its_own_files_are_removed(export, tmp_path):
    others = export("snes", name="keep.night")
    mine = {f"keep.{kind}": b"mine" for kind in ("animations", "sky.map", "tap", "problems.png")}
    for name, data in mine.items():
        write(tmp_path / "out" / name, data)
    assert export("snes").items() >= (others | mine).items()


def test_another_export_s_map_and_a_copy_stay_though_they_have_the_same_bytes(export, tmp_path):
    export("snes", name="keep.night")
    write(tmp_path / "out" / "keep.old.map", export("snes")["keep.map"])
    before = files_in(tmp_path / "out")
    assert {"keep.night.map", "keep.night.blockmap"} < before.keys()
    assert export("snes") == before


def test_a_packed_file_and_a_machines_files_stand_together(export):
    names = export("snes").keys() | export("packed").keys()
    assert "keep.packed" in names
    assert export("gba").keys() == names


def test_a_screen_is_replaced_after_its_picture_changes(tmp_path):
    screens = []
    for shade in 0, 255:
        picture = tw.Image(np.full((8, 8, 3), shade, np.uint8))
        (path,) = consoles.export(picture, "spectrum").write(tmp_path)
        screens.append(path.read_bytes())
    assert screens[0] != screens[1]


def test_an_export_does_not_replace_the_export_that_it_read(export, tmp_path):
    export("snes")
    with pytest.raises(tw.MapError, match="is an input"):
        consoles.export(tmp_path / "out" / "keep.console", "gba").write(tmp_path / "out")
