"""Threads change only the speed, and leave the rest of the program alone."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.kernel.frames import Maker, sheet_pass
from tilewright.kernel.compose import Frame, Paint, RenderTarget, compose
from tilewright.kernel.threads import MAX_THREADS, set_threads

PROGRAM = """
import os, sys
import numpy as np
from tilewright.kernel.compose import Frame, RenderTarget, compose

def threads():
    return len(os.listdir("/proc/self/task"))

def draw(side=1500):
    pixels = np.zeros((side, side), np.uint32)
    took_part = compose(Frame([], 0xFF123456), RenderTarget(pixels))
    assert (pixels == 0xFF123456).all()
    return took_part
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")


@pytest.fixture(autouse=True)
def _default_threads_afterwards():
    yield
    set_threads()


def composed(frame, size):
    pixels = np.zeros(size[::-1], np.uint32)
    return pixels, compose(frame, RenderTarget(pixels))


def large_frame(scale=1):
    """With baked, plain and added tiles, and sprites."""
    make = Maker(5)
    images = [make.image(16, 16) for _ in range(20)]
    paints = Paint(), Paint(opacity=120), Paint("add")
    passes = [sheet_pass(images, make.random.integers(0, 21, (70, 70)), each) for each in paints]
    passes[1].place(-5, -9)
    passes[1].mix_in(np.array([(n * 37 % 700, n * 7, 0, n // 2) for n in range(100)]))
    return Frame(passes, 0xFF000000, 0, 0.3, 0.6, scale, sprite_atlas=passes[0].atlas), (700, 700)


def run(code, threads):
    env = os.environ | {"TILEWRIGHT_THREADS": threads, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-W", "always", "-c", PROGRAM + code]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60, check=True)
    return done.stdout.split(), done.stderr


@pytest.mark.parametrize("count", [2, 3, MAX_THREADS])
@pytest.mark.parametrize("scale", [1, 0.4, 1.41])
def test_threads_share_a_frame_and_draw_the_same(count, scale):
    frame, size = large_frame(scale)
    set_threads(1)
    expected, took_part = composed(frame, size)
    assert took_part == 1
    set_threads(count)
    for _ in range(5000):  # On a busy machine, the others may be too late for many frames.
        pixels, took_part = composed(frame, size)
        assert np.array_equal(pixels, expected)
        assert took_part <= count
        if took_part > 1:
            return
    pytest.fail("no other thread ever took part")


def test_random_frames_with_more_threads_than_bands():
    for seed in range(60):
        frame, size = Maker(seed).frame()
        set_threads(1)
        expected, _ = composed(frame, size)
        set_threads(8)
        assert np.array_equal(composed(frame, size)[0], expected), seed


def test_a_programs_own_threads_may_all_draw_at_once():
    frame, size = large_frame()
    expected, _ = composed(frame, size)
    set_threads(3)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: (composed(frame, size)[0] == expected).all(), range(40)))


@pytest.mark.parametrize("count", [0, -1, MAX_THREADS + 1])
def test_a_count_out_of_range_is_refused(count):
    with pytest.raises(ValueError, match="from 1 to 16"):
        set_threads(count)


@on_linux
@pytest.mark.parametrize("count", ["1", "3"])
def test_the_environment_sets_the_count_and_threads_start_on_first_use(count):
    assert run("print(threads()); draw(); print(threads())", count) == (["1", count], "")


@on_linux
def test_a_small_frame_starts_no_thread():
    assert run("draw(16); print(threads())", "") == (["1"], "")


def test_a_wrong_count_in_the_environment_is_a_warning():
    assert "TILEWRIGHT_THREADS='many' is ignored" in run("draw()", "many")[1]


@on_linux
def test_parent_and_child_both_draw_after_a_fork():
    code = """
draw()
if child := os.fork():
    assert os.waitpid(child, 0)[1] == 0
draw()
print(threads(), flush=True)
"""
    assert run(code, "3")[0] == ["3", "3"]


@on_linux
def test_a_fork_in_the_middle_of_another_threads_frame():
    code = """
import threading
def keep_drawing():
    while True:
        draw()
threading.Thread(target=keep_drawing, daemon=True).start()
for _ in range(10):
    if not (child := os.fork()):
        draw(200)
        os._exit(threads())
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""
    assert run(code, "2")[0] == ["2"] * 10


def test_a_count_that_is_set_before_anything_is_drawn_holds():
    code = "import tilewright; tilewright.set_threads(1)\n" + PROGRAM
    code += "print(max(draw() for _ in range(300)))"
    env = os.environ | {"TILEWRIGHT_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", code], env=env).split() == [b"1"]
