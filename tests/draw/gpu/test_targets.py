"""Sharing a context and a framebuffer with a game's own drawing."""

import subprocess
import sys

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.draw.gpu.pictures import ROUNDING, read
from tests.draw.maps import RED, noisy_map, pixels_of, shown

TEAL = 0, 128, 128


@pytest.fixture
def target(current):
    framebuffer = current.simple_framebuffer((100, 80))
    framebuffer.clear(*np.divide(TEAL, 255), 1)
    return framebuffer


@pytest.mark.parametrize("zoom", [1, 2])
def test_only_the_viewport_is_drawn_on(gpu, target, zoom):
    view = tw.View(noisy_map(), zoom)
    target.viewport = 10, 5, 64, 48
    gpu.draw(view, target=target)
    expected = np.full((80, 100, 3), TEAL)
    expected[27:75, 10:74] = shown(view)
    assert np.array_equal(read(target)[..., :3], expected)
    assert target.viewport == (10, 5, 64, 48)


@pytest.mark.parametrize(("zoom", "blend"), [(1, "normal"), (1, "add"), (2, "normal")])
def test_a_view_that_does_not_clear_goes_over_what_is_there(gpu, target, zoom, blend):
    view = tw.View(tilemap := noisy_map(2), zoom, clear=False)
    tilemap.layers["ground"].opacity, tilemap.layers["ground"].blend = 0.5, blend
    gpu.draw(view, target=target)
    (surface := pygame.Surface(target.size, 0, 32)).fill(TEAL)
    view.draw(surface)
    assert np.abs(read(target)[..., :3] - pixels_of(surface)).max() <= ROUNDING


@pytest.mark.parametrize("clear", [True, False])
def test_light_stays_in_the_viewport_and_off_what_shows_through(gpu, target, clear):
    scene = tw.Scene(noisy_map(2))
    scene.ambient, view = (60, 70, 110), tw.View(scene, clear=clear)
    scene.lights.append(tw.Light((25, 9), 20))
    target.viewport = 10, 5, 64, 48
    gpu.draw(view, target=target)
    (surface := pygame.Surface(target.size, 0, 32)).fill(TEAL)
    view.draw(surface.subsurface(10, 27, 64, 48))
    assert np.abs(read(target)[..., :3] - pixels_of(surface)).max() <= ROUNDING


def test_a_surface_is_blitted_with_its_alpha(gpu, target):
    (panel := pygame.Surface((20, 10), pygame.SRCALPHA)).fill((*RED, 100))
    gpu.blit(panel, (90, -3), target=target)
    gpu.blit(pygame.Surface((0, 0)), target=target)
    (surface := pygame.Surface(target.size, 0, 32)).fill(TEAL)
    surface.blit(panel, (90, -3))
    assert np.abs(read(target)[..., :3] - pixels_of(surface)).max() <= ROUNDING


@pytest.mark.parametrize("zoom", [1, 2])
def test_the_games_depth_buffer_flags_and_framebuffer_are_kept(gpu, current, target, zoom):
    depth = current.depth_texture((64, 48))
    scene = current.framebuffer([current.texture((64, 48), 4)], depth)
    scene.clear(depth=0.25)
    depths = depth.read()
    target.use()
    current.enable_only(current.DEPTH_TEST | current.CULL_FACE)
    gpu.draw(view := tw.View(noisy_map(), zoom), target=scene)
    assert np.array_equal(read(scene)[..., :3], shown(view))
    assert depth.read() == depths
    current.clear(1, 0, 0, 1)
    assert (read(target) == (*RED, 255)).all()
    gpu.draw(view)
    assert np.array_equal(read(target)[..., :3], shown(view, target.size))
    current.enable_only(current.NOTHING)


def test_the_games_scissor_is_obeyed(gpu, target):
    target.scissor = 0, 0, 30, 80
    gpu.draw(view := tw.View(noisy_map()), target=target)
    expected = shown(view, target.size)
    expected[:, 30:] = TEAL
    assert np.array_equal(read(target)[..., :3], expected)


def test_an_empty_viewport_is_left_alone(gpu, target):
    target.viewport = 0, 0, 0, 0
    gpu.draw(tw.View(noisy_map()), target=target)
    assert (read(target)[..., :3] == TEAL).all()


def last_error_of(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    return done.stderr.splitlines()[-1]


def test_without_moderngl_the_error_names_the_extra():
    code = "import sys; sys.modules['moderngl'] = None; import tilewright.draw.gpu"
    assert "pip install moderngl" in last_error_of(code)


def test_without_a_context_the_error_says_how_to_get_one():
    pytest.importorskip("moderngl")
    assert "pygame.OPENGL" in last_error_of("from tilewright.draw.gpu import *; GpuRenderer()")
