from types import SimpleNamespace

import pygame
import pytest

import tilewright as tw


def pad(axes=(), hat=None, pressed=()):
    return SimpleNamespace(
        get_numaxes=lambda: len(axes),
        get_axis=axes.__getitem__,
        get_numhats=lambda: int(hat is not None),
        get_hat=lambda _: hat,
        get_numbuttons=lambda: 16,
        get_button=pressed.__contains__,
    )


@pytest.fixture
def plugged(monkeypatch):
    """The pads that pygame sees. `None` is one that cannot be opened."""
    pads = []

    def opened(index):
        if pads[index] is None:
            raise pygame.error("unplugged")
        return pads[index]

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(pygame.joystick, "get_count", pads.__len__)
    monkeypatch.setattr(pygame, "Joystick", opened)
    pygame.display.init()
    return pads


@pytest.mark.parametrize(
    ("held", "expected"),
    [
        (pad([0.2, -0.1]), tw.Controls()),
        (pad([-0.625, 1], pressed=[0]), tw.Controls(left=0.5, down=1, jump=True)),
        (pad([-1, 1], (1, 1), [2]), tw.Controls.held("right", "up", "use")),
        (pad(pressed=[11, 13]), tw.Controls.held("up", "left")),
        (pad(pressed=[12, 14, 1]), tw.Controls.held("down", "right", "use")),
        (pad(hat=(0, 0), pressed=[11]), tw.Controls()),
    ],
)
def test_a_stick_has_a_dead_zone_and_the_d_pad_overrides_it(plugged, held, expected):
    plugged.append(held)
    assert tw.read_controls() == expected


def test_pads_may_come_go_and_be_swapped_between_frames(plugged):
    for pads, keys in [
        ([pad([1, 0])], ["right"]),
        ([pad([0, -1])], ["up"]),
        ([None, pad(pressed=[0]), pad([-1])], ["jump", "left"]),
        ([], []),
    ]:
        plugged[:] = pads
        assert tw.read_controls() == tw.Controls.held(*keys)
