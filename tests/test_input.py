"""Gamepads, as SDL's virtual devices, so that its own controller mapping is what is tested."""

import ctypes
from pathlib import Path

import pygame
import pytest

import tilewright as tw

GAMEPAD, WHEEL = 1, 2  # SDL_JoystickType.
A, B, X, UP, DOWN, LEFT, RIGHT = 0, 1, 2, 11, 12, 13, 14


@pytest.fixture
def plug(monkeypatch):
    """A function that unplugs everything, and plugs in devices: `(kind, axes, buttons held)`."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    pygame.display.init()
    pygame.joystick.init()
    maps = Path("/proc/self/maps")
    mapped = maps.read_text().split() if maps.exists() else []
    loaded = [each for each in mapped if "pygame" in each and "libSDL2-2" in each]  # Not PyBoy's.
    if not loaded or pygame.joystick.get_count():
        pytest.skip("needs pygame's own SDL library, on Linux, and no real gamepad")
    sdl = ctypes.CDLL(loaded[0])
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p

    def plug(*devices):
        while pygame.joystick.get_count():
            sdl.SDL_JoystickDetachVirtual(0)
        for kind, axes, buttons in devices:
            stick = ctypes.c_void_p(
                sdl.SDL_JoystickOpen(sdl.SDL_JoystickAttachVirtual(kind, 6, 15, 0))
            )
            for axis, tilt in enumerate(axes):
                sdl.SDL_JoystickSetVirtualAxis(stick, axis, round(32767 * tilt))
            for button in buttons:
                sdl.SDL_JoystickSetVirtualButton(stick, button, 1)
        pygame.event.get()

    yield plug
    plug()
    pygame.quit()


@pytest.mark.parametrize(
    ("axes", "buttons", "expected"),
    [
        ([0.2, -0.1], [], tw.Controls()),
        ([-0.625, 1], [A], tw.Controls(left=0.5, down=1, jump=True)),
        ([-1, 1], [RIGHT, UP, X], tw.Controls.held("right", "up", "use")),
        ([], [DOWN, LEFT, B], tw.Controls.held("down", "left", "use")),
        ([0, 0, 1, 1, -1, -1], [], tw.Controls()),
    ],
)
def test_a_stick_has_a_dead_zone_and_the_d_pad_overrides_it(plug, axes, buttons, expected):
    plug((GAMEPAD, axes, buttons))
    assert list(map(float, tw.read_controls())) == pytest.approx(
        list(map(float, expected)), abs=1e-3
    )


def test_a_pedal_at_rest_holds_no_direction(plug):
    plug((WHEEL, [-1, -1, -1], []))
    assert (pygame.joystick.get_count(), tw.read_controls()) == (1, tw.Controls())


def test_pads_may_come_go_and_be_swapped_between_frames(plug):
    for pads, keys in [
        ([(GAMEPAD, [1], [])], ["right"]),
        ([(GAMEPAD, [0, -1], [])], ["up"]),
        ([(WHEEL, [1], []), (GAMEPAD, [], [A]), (GAMEPAD, [-1], [])], ["jump", "left"]),
        ([], []),
    ]:
        plug(*pads)
        assert tw.read_controls() == tw.Controls.held(*keys)
