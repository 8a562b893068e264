"""The keyboard and gamepads, as `Controls`."""

from collections.abc import Iterator
from contextlib import suppress

import pygame
from pygame._sdl2 import controller

from tilewright.motion.controls import Controls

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

_pads: list[controller.Controller] = []  # One is closed when nothing holds it.


def read_controls() -> Controls:
    """What is held now: arrows or WASD, Space or Z to jump, E, Enter or X to use, and any gamepad.

    As with `pygame.key.get_pressed`, the game must be reading its events.
    """
    keys = pygame.key.get_pressed()
    held = [Controls(*(any(keys[key] for key in group) for group in _KEYS))]
    _pads[:] = _connected_pads()
    held += map(_controls_of, _pads)
    return Controls(*map(max, zip(*held, strict=True)))


def _connected_pads() -> Iterator[controller.Controller]:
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


def _controls_of(pad: controller.Controller) -> Controls:
    """From the d-pad, or else the left stick."""
    x, y = (
        pad.get_button(more) - pad.get_button(less) or _past_dead_zone(pad.get_axis(axis))
        for axis, less, more in _AXES
    )
    jumping, using = pad.get_button(_JUMP_BUTTON), any(map(pad.get_button, _USE_BUTTONS))
    return Controls(max(-x, 0), max(x, 0), max(-y, 0), max(y, 0), bool(jumping), using)


def _past_dead_zone(tilt: int) -> float:
    share = min(abs(tilt) / _FULL_TILT, 1)
    return max(share - _DEAD_ZONE, 0) / (1 - _DEAD_ZONE) * (1 if tilt > 0 else -1)
