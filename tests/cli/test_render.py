import numpy as np
import pytest
from PIL import Image, ImageSequence

import tilewright as tw
from tests.places import DATA
from tilewright.cli import main
from tilewright.formats.image_writer import save_animation

REPORTS = DATA / "reports"
ANIMATED = REPORTS / "animation-over-empty-cell" / "map.tmx"
WORLD = REPORTS / "adjacent-rooms" / "map.world"


def render(source, output, *options):
    return main(["render", str(source), "-o", str(output), *options])


def frames_of(path):
    """Each frame's pixels, with clear ones black, and each duration."""
    with Image.open(path) as picture:
        frames = [frame.convert("RGBA") for frame in ImageSequence.Iterator(picture)]
    pixels = [np.asarray(frame) for frame in frames]
    return [each * (each[..., 3:] > 0) for each in pixels], [f.info.get("duration") for f in frames]


def test_rect_time_and_scale(tmp_path, capsys):
    output = tmp_path / "out.png"
    assert render(ANIMATED, output, "--rect", "-2,1,30,14", "--time", "150", "--scale", "3") == 0
    expected = tw.render(tw.load(ANIMATED), (-2, 1, 30, 14), 150).repeat(3, 0).repeat(3, 1)
    assert np.array_equal(frames_of(output)[0], [expected])
    assert "90x42" in capsys.readouterr().out


def test_a_world_whole_or_by_level(tmp_path):
    output = tmp_path / "out.png"
    for options, source in [
        ((), tw.load_world(WORLD)),
        (("--level", "east"), tw.load(WORLD, "east")),
    ]:
        assert render(WORLD, output, *options) == 0
        assert np.array_equal(frames_of(output)[0], [tw.render(source)])


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_one_loop_of_the_animations(tmp_path, suffix):
    output = tmp_path / f"out{suffix}"
    assert render(ANIMATED, output) == 0
    frames, durations = frames_of(output)
    expected = [tw.render(tw.load(ANIMATED), time_ms=ms) for ms in (0, 100)]
    # Pillow reads the canvas round a WebP's opaque frames as black, so alpha is left out.
    assert np.array_equal(np.array(frames)[..., :3], np.array(expected)[..., :3])
    assert durations == [100, 100]


def test_a_still_map_makes_a_gif_of_one_frame(tmp_path):
    output = tmp_path / "out.gif"
    assert render(WORLD, output) == 0
    assert np.array_equal(frames_of(output)[0], [tw.render(tw.load_world(WORLD))])


@pytest.mark.parametrize("holes", [(), (0, 1, 2), (1,), (2,)], ids=str)
def test_a_gif_keeps_close_colours_and_the_holes_of_any_frame(tmp_path, holes):
    frames = np.random.default_rng(0).integers(100, 106, (3, 20, 20, 4), np.uint8)
    frames[..., 3] = 255
    for index in holes:
        frames[index, index : index + 9, 5:] = 0
    save_animation(tmp_path / "out.gif", frames, [20, 30, 40])
    assert np.array_equal(frames_of(tmp_path / "out.gif")[0], frames)


@pytest.mark.parametrize(
    ("source", "name", "options", "status", "message"),
    [
        ("absent.tmx", "out.png", [], 1, "absent.tmx does not exist"),
        (WORLD, "out.png", ["--level", "attic"], 1, "'west', 'east'"),
        (ANIMATED, "no/out.png", [], 1, "cannot write"),
        (ANIMATED, "out.png", ["--rect", "0,0,20000000,1"], 1, "on a side"),
        (ANIMATED, "out.png", ["--rect", "0,0,9000,9000", "--scale", "9"], 1, "exceeds the limit"),
        (ANIMATED, "out.webp", ["--rect", "0,0,20000,1"], 1, "at most 16383"),
        (ANIMATED, "out.jpg", [], 2, ".png, .gif, .webp"),
        (ANIMATED, "out.png", ["--rect", "1,2,3"], 2, "X,Y,W,H"),
        (ANIMATED, "out.png", ["--scale", "nan"], 2, "--scale"),
    ],
)
def test_a_failure_is_one_message_and_no_file(
    tmp_path, capsys, source, name, options, status, message
):
    assert render(source, tmp_path / name, *options) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())


def test_a_failure_leaves_the_old_picture(tmp_path):
    (tmp_path / "map.tmx").write_bytes(ANIMATED.read_bytes())  # Without its image.
    (output := tmp_path / "out.gif").write_bytes(b"old")
    assert render(tmp_path / "map.tmx", output) == 1
    assert output.read_bytes() == b"old"
