"""The keyboard and gamepads, as `Controls`."""

import pygame

from tilewright.motion.controllers import Controls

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

_pads: dict[int, pygame.joystick.JoystickType] = {}  # One is closed when nothing holds it.


def read_controls() -> Controls:
    """What is held now: arrows or WASD, Space or Z to jump, E, Enter or X to use, and any gamepad.

    As with `pygame.key.get_pressed`, the game must be reading its events.
    """
    keys = pygame.key.get_pressed()
    held = [Controls(*(any(keys[key] for key in group) for group in _KEYS))]
    if not pygame.joystick.get_init():
        pygame.joystick.init()
        _pads.clear()
    if len(_pads) != pygame.joystick.get_count():
        pads = [pygame.Joystick(index) for index in range(pygame.joystick.get_count())]
        _pads.clear()
        _pads.update({pad.get_instance_id(): pad for pad in pads})
    held += map(controls_of, _pads.values())
    return Controls(*map(max, zip(*held, strict=True)))


def controls_of(pad: pygame.joystick.JoystickType) -> Controls:
    """From the first stick or the d-pad."""
    x, y = (pad.get_axis(axis) if axis < pad.get_numaxes() else 0 for axis in (0, 1))
    hat_x, hat_y = pad.get_hat(0) if pad.get_numhats() else (0, 0)
    x, y = hat_x or _past_dead_zone(x), -hat_y or _past_dead_zone(y)
    pressed = {button for button in range(pad.get_numbuttons()) if pad.get_button(button)}
    using = not pressed.isdisjoint(_USE_BUTTONS)
    return Controls(max(-x, 0), max(x, 0), max(-y, 0), max(y, 0), _JUMP_BUTTON in pressed, using)


def _past_dead_zone(tilt: float) -> float:
    return max(abs(tilt) - _DEAD_ZONE, 0) / (1 - _DEAD_ZONE) * (1 if tilt > 0 else -1)
