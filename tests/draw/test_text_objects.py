"""A view that draws text objects."""

from importlib import resources

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.draw.maps import BLUE, GREY, RED, block, filled, plain_map, sheet, shown

FONTS = {"Mine": resources.files("pygame") / pygame.font.get_default_font()}
SIZE = 160, 120


def signed(words="Hill", box=(20, 30, 100, 60), tilemap=None, **style):
    tilemap = tilemap or plain_map()
    text = tw.Text(words, **{"font": "Mine", "color": tw.Color(*RED)} | style)
    layer = tilemap.layers.add(tw.ObjectLayer("ground"))
    layer.add(sign := tw.MapObject("sign", *box, shape="text", text=text))
    return tw.View(tilemap, text=True, fonts=FONTS), sign


def ink(view):
    """The box round what is more red than the ground."""
    picture = shown(view, SIZE)
    rows, columns = np.nonzero(picture[..., 0] - picture[..., 1] > 60)
    return rows.size and tw.Rect.from_edges(
        columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    )


def test_text_is_drawn_only_if_asked_for():
    view, sign = signed()
    assert sign.rect.overlap(box := ink(view)) == box
    assert 10 <= box.h <= 13  # Capitals of a 16-pixel font.
    assert not ink(tw.View(view.source))
    assert (tw.render(view.source)[..., :3] == GREY).all()


@pytest.mark.parametrize("font", ["sans-serif", "Serif", "No such family"])
def test_any_family_gets_a_font(font):
    assert 9 <= ink(signed(font=font, bold=True, italic=True)[0]).h <= 14


def test_alignment():
    middle = ink(signed(halign="center", valign="center")[0])
    assert middle.center == pytest.approx((70, 60), abs=3)
    corner = ink(signed(halign="right", valign="bottom")[0])
    assert corner.bottomright == pytest.approx((119, 86), abs=3)


def test_wrapping_justifying_and_cutting_off():
    words = "an old inn by a mill on a hill"
    assert ink(signed(words)[0]).right in range(115, 121)
    assert ink(signed(words)[0]).h < 18 < 40 < ink(signed(words, wrap=True)[0]).h
    assert ink(signed("a b c" + " " + "d" * 9, wrap=True, halign="justify")[0]).right >= 118
    assert ink(signed("m" * 200, wrap=True, kerning=False)[0]).bottom in range(80, 91)


@pytest.mark.parametrize("words", ["", " ", "\n\n", "\0", "\u200b", "\t"])
@pytest.mark.parametrize("box", [(0, 0, 0, 0), (0, 0, 50, 50)])
def test_nothing_to_show(words, box):
    assert not ink(signed(words, box, wrap=True)[0])


def test_it_follows_its_object_and_its_layer():
    view, sign = signed()
    first = ink(view)
    sign.x += 7
    sign.layer.offset = 0, 5
    assert ink(view) == first.moved(7, 5)
    sign.rotation = 90
    assert ink(view).size == first.size[::-1]
    sign.rotation, sign.layer.fixed, view.topleft = 0, True, (16, 16)
    assert ink(view) == first.moved(7, 5)
    sign.layer.tint = (0, 255, 255)
    assert not ink(view)
    sign.layer.tint, sign.text = None, sign.text._replace(text="Hill top")
    assert ink(view).w > first.w
    sign.layer = None
    assert not ink(view)


def test_it_keeps_its_layers_place():
    view, sign = signed()
    roof = filled(view.source, "roof", sheet(block(BLUE))[0])
    assert not ink(view)
    view.source.layers.add(sign.layer)
    assert ink(view)
    roof.visible = sign.layer.visible = False
    assert not ink(view)


def test_in_a_world_and_a_scene():
    view, _ = signed()
    world = tw.World(
        [tw.Room("west", plain_map(size=(2, 12))), tw.Room("east", view.source, (32, 0))]
    )
    assert ink(tw.View(world, text=True, fonts=FONTS)) == ink(view).moved(32, 0)
    assert ink(tw.View(tw.Scene(view.source), text=True, fonts=FONTS)) == ink(view)


@pytest.mark.parametrize(
    "style", [{"size": 10**6}, {"size": 4000, "words": "x" * 99}, {"box": (0, 0, 1e5, 1e5)}]
)
def test_text_keeps_to_the_limits(style):
    with pytest.raises(tw.LimitError):
        ink(signed(**style)[0])
