"""The keyboard and gamepads, as `Controls`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

import pygame

from tilewright.motion.controls import Controls

_IN_BROWSER = sys.platform == "emscripten"  # pygame's `controller` is not built for it.
if not _IN_BROWSER:
    from pygame._sdl2 import controller

_KEYS = (
    (pygame.K_LEFT, pygame.K_a),
    (pygame.K_RIGHT, pygame.K_d),
    (pygame.K_UP, pygame.K_w),
    (pygame.K_DOWN, pygame.K_s),
    (pygame.K_SPACE, pygame.K_z),
    (pygame.K_e, pygame.K_RETURN, pygame.K_x),
)
_AXES = (
    (
        pygame.CONTROLLER_AXIS_LEFTX,
        pygame.CONTROLLER_BUTTON_DPAD_LEFT,
        pygame.CONTROLLER_BUTTON_DPAD_RIGHT,
    ),
    (
        pygame.CONTROLLER_AXIS_LEFTY,
        pygame.CONTROLLER_BUTTON_DPAD_UP,
        pygame.CONTROLLER_BUTTON_DPAD_DOWN,
    ),
)
_JUMP_BUTTON = pygame.CONTROLLER_BUTTON_A
_USE_BUTTONS = pygame.CONTROLLER_BUTTON_B, pygame.CONTROLLER_BUTTON_X
_FULL_TILT = 32767
_DEAD_ZONE = 0.25
# The same controls in a browser's "standard" layout: (axis, button for less, button for more).
_STANDARD_AXES, _STANDARD_JUMP, _STANDARD_USE = ((0, 14, 15), (1, 12, 13)), 0, (1, 2)

_pads: "list[controller.Controller]" = []  # One is closed when nothing holds it.


def read_controls() -> Controls:
    """What is held now: arrows or WASD, Space or Z to jump, E, Enter or X to use, and any gamepad.

    As with `pygame.key.get_pressed`, the game must be reading its events.
    """
    keys = pygame.key.get_pressed()
    held = [Controls(*(any(keys[key] for key in group) for group in _KEYS))]
    if _IN_BROWSER:
        held += _browser_pads()
    else:
        _pads[:] = _connected_pads()
        held += map(_controls_of, _pads)
    return Controls(*map(max, zip(*held, strict=True)))


def _connected_pads() -> "Iterator[controller.Controller]":
    """The devices that SDL can map to a gamepad, which pedals, wheels and throttles are not.

    They are asked for afresh, since pads come and go and pygame may have been restarted.
    """
    if not controller.get_init():
        controller.init()
        # pygame closes the pads at its first `quit` only; after another they would dangle.
        pygame.register_quit(controller.quit)
    for index in range(controller.get_count()):
        with suppress(pygame.error):  # Just unplugged, or not ours to open.
            if controller.is_controller(index):
                yield controller.Controller(index)


def _controls_of(pad: "controller.Controller") -> Controls:
    """From the d-pad, or else the left stick."""
    pushes = [
        pad.get_button(more) - pad.get_button(less)
        or _past_dead_zone(pad.get_axis(axis) / _FULL_TILT)
        for axis, less, more in _AXES
    ]
    return _controls(pushes, pad.get_button(_JUMP_BUTTON), any(map(pad.get_button, _USE_BUTTONS)))


def _browser_pads() -> Iterator[Controls]:
    """Those that the browser can map to a gamepad."""
    import js

    try:
        pads = js.navigator.getGamepads()
    except Exception:  # JavaScript's own, where a frame's host forbids gamepads.
        return
    for pad in pads:
        if pad and pad.mapping == "standard":
            down = [button.pressed for button in pad.buttons]
            pushes = [
                down[more] - down[less] or _past_dead_zone(pad.axes[axis])
                for axis, less, more in _STANDARD_AXES
            ]
            yield _controls(pushes, down[_STANDARD_JUMP], any(down[n] for n in _STANDARD_USE))


def _controls(pushes: Sequence[float], jumping: bool, using: bool) -> Controls:
    x, y = pushes
    return Controls(max(-x, 0), max(x, 0), max(-y, 0), max(y, 0), bool(jumping), using)


def _past_dead_zone(tilt: float) -> float:
    share = min(abs(tilt), 1)
    return max(share - _DEAD_ZONE, 0) / (1 - _DEAD_ZONE) * (1 if tilt > 0 else -1)
