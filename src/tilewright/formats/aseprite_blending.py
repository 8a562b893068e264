"""Aseprite's layer blend modes, on RGBA with straight alpha.

The functions are those of the W3C's "Compositing and Blending", with three more. Aseprite rounds
at each step, so its results may differ by a level or two.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tilewright.model.images import Pixels

_Floats = NDArray[np.floating]

NORMAL = 0
_LUMINANCE = np.array([[0.3], [0.59], [0.11]], np.float32)
_TINY = np.float32(1e-6)
_BATCH = 2**16  # Pixels at a time, which bounds the memory for floats.


def _ratio(top: _Floats, bottom: _Floats) -> _Floats:
    return np.minimum(top / np.maximum(bottom, _TINY), 1)


def _hard_light(under: _Floats, over: _Floats) -> _Floats:
    return np.where(over < 0.5, 2 * under * over, 1 - 2 * (1 - under) * (1 - over))


def _soft_light(under: _Floats, over: _Floats) -> _Floats:
    lifted = np.where(under <= 0.25, ((16 * under - 12) * under + 4) * under, np.sqrt(under))
    change = np.where(over <= 0.5, under * (1 - under), lifted - under)
    softened: _Floats = under + (2 * over - 1) * change
    return softened


def _with_saturation(color: _Floats, of: _Floats) -> _Floats:
    shares = _ratio(color - color.min(1, keepdims=True), np.ptp(color, 1, keepdims=True))
    return np.asarray(shares * np.ptp(of, 1, keepdims=True))


def _with_luminance(color: _Floats, of: _Floats) -> _Floats:
    """What would leave the range is drawn towards grey."""
    wanted, tints = of @ _LUMINANCE, color - color @ _LUMINANCE
    low, high = tints.min(1, keepdims=True), tints.max(1, keepdims=True)
    return wanted + tints * np.minimum(_ratio(wanted, -low), _ratio(1 - wanted, high))


# By the mode's number in the file.
_MODES: tuple[Callable[[_Floats, _Floats], _Floats], ...] = (
    lambda under, over: over,
    np.multiply,
    lambda under, over: under + over - under * over,  # Screen.
    lambda under, over: _hard_light(over, under),  # Overlay.
    np.minimum,
    np.maximum,
    lambda under, over: _ratio(under, 1 - over),  # Colour dodge.
    lambda under, over: 1 - _ratio(1 - under, over),  # Colour burn.
    _hard_light,
    _soft_light,
    lambda under, over: np.abs(under - over),
    lambda under, over: under + over - 2 * under * over,  # Exclusion.
    lambda under, over: _with_luminance(_with_saturation(over, under), under),  # Hue.
    lambda under, over: _with_luminance(_with_saturation(under, over), under),  # Saturation.
    lambda under, over: _with_luminance(over, under),  # Colour.
    _with_luminance,
    lambda under, over: np.minimum(under + over, 1),
    lambda under, over: np.maximum(under - over, 0),
    _ratio,  # Divide.
)


def paint(canvas: Pixels, pixels: Pixels, mode: int, opacity: float) -> None:
    """Put pixels on a canvas of their size. A mode from a later Aseprite counts as normal."""
    mode = mode if mode < len(_MODES) else NORMAL
    rows = max(_BATCH // canvas.shape[1], 1)
    for top in range(0, len(canvas), rows):
        under, over = canvas[top : top + rows], pixels[top : top + rows]
        copied = (over[..., 3] == 255) & (mode == NORMAL and opacity == 1)
        np.copyto(under, over, where=copied[..., None])
        if (mixed := (over[..., 3] > 0) & ~copied).any():
            under[mixed] = _mixed(under[mixed], over[mixed], mode, opacity)


def _mixed(under_bytes: Pixels, over_bytes: Pixels, mode: int, opacity: float) -> Pixels:
    (under, under_alpha), (over, over_alpha) = (
        np.hsplit(each.astype(np.float32) / 255, [3]) for each in (under_bytes, over_bytes)
    )
    over_alpha *= opacity
    alpha = over_alpha + under_alpha * (1 - over_alpha)
    if mode != NORMAL:
        # Over a translucent pixel Aseprite blends more strongly than the W3C does.
        strength = under_alpha + (1 - under_alpha) * under_alpha * over_alpha
        over += (_MODES[mode](under, over) - over) * strength
    color = under + (over - under) * _ratio(over_alpha, alpha)
    mixed: Pixels = np.rint(np.hstack([color, alpha]).clip(0, 1) * 255).astype(np.uint8)
    return mixed
