"""The keyboard and gamepads, as `Controls`."""

from collections.abc import Iterator
from contextlib import suppress

import pygame

from tilewright.motion.controls import Controls

_KEYS = (
    (pygame.K_LEFT, pygame.K_a),
    (pygame.K_RIGHT, pygame.K_d),
    (pygame.K_UP, pygame.K_w),
    (pygame.K_DOWN, pygame.K_s),
    (pygame.K_SPACE, pygame.K_z),
    (pygame.K_e, pygame.K_RETURN, pygame.K_x),
)
_DEAD_ZONE = 0.25
_JUMP_BUTTON, _USE_BUTTONS = 0, (1, 2)
_UP, _DOWN, _LEFT, _RIGHT = range(11, 15)  # PlayStation and Switch d-pads are buttons, not a hat.

_pads: list[pygame.joystick.JoystickType] = []  # One is closed when nothing holds it.


def read_controls() -> Controls:
    """What is held now: arrows or WASD, Space or Z to jump, E, Enter or X to use, and any gamepad.

    As with `pygame.key.get_pressed`, the game must be reading its events.
    """
    keys = pygame.key.get_pressed()
    held = [Controls(*(any(keys[key] for key in group) for group in _KEYS))]
    _pads[:] = _connected_pads()
    held += map(controls_of, _pads)
    return Controls(*map(max, zip(*held, strict=True)))


def _connected_pads() -> Iterator[pygame.joystick.JoystickType]:
    """Asked for afresh, since pads come and go and pygame may have been restarted."""
    pygame.joystick.init()
    for index in range(pygame.joystick.get_count()):
        with suppress(pygame.error):  # Just unplugged, or not ours to open.
            yield pygame.Joystick(index)


def controls_of(pad: pygame.joystick.JoystickType) -> Controls:
    """From the first stick or the d-pad."""
    x, y = (pad.get_axis(axis) if axis < pad.get_numaxes() else 0 for axis in (0, 1))
    pressed = {button for button in range(pad.get_numbuttons()) if pad.get_button(button)}
    if pad.get_numhats():
        hat_x, hat_y = pad.get_hat(0)
    else:
        hat_x = (_RIGHT in pressed) - (_LEFT in pressed)
        hat_y = (_UP in pressed) - (_DOWN in pressed)
    x, y = hat_x or _past_dead_zone(x), -hat_y or _past_dead_zone(y)
    using = not pressed.isdisjoint(_USE_BUTTONS)
    return Controls(max(-x, 0), max(x, 0), max(-y, 0), max(y, 0), _JUMP_BUTTON in pressed, using)


def _past_dead_zone(tilt: float) -> float:
    return max(abs(tilt) - _DEAD_ZONE, 0) / (1 - _DEAD_ZONE) * (1 if tilt > 0 else -1)
