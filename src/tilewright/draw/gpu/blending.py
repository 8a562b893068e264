"""Which blend modes the GPU's own blender can do. paint.glsl does the others."""

from functools import lru_cache

import moderngl as gl

from tilewright.kernel.compose import Paint

Blender = tuple[tuple[int, int, int, int], int]  # Colour and alpha factors; the equation.

REPLACE: Blender = (gl.ONE, gl.ZERO, gl.ONE, gl.ZERO), gl.FUNC_ADD
OVER: Blender = (gl.ONE, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA), gl.FUNC_ADD
SHINE: Blender = (gl.DST_COLOR, gl.ZERO, gl.ZERO, gl.ONE), gl.FUNC_ADD
USUAL: Blender = (gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA) * 2, gl.FUNC_ADD  # As moderngl starts.
_BLENDERS: dict[str, Blender] = {
    "normal": OVER,
    "screen": ((gl.ONE, gl.ONE_MINUS_SRC_COLOR, gl.ONE, gl.ONE_MINUS_SRC_ALPHA), gl.FUNC_ADD),
    "multiply": ((gl.DST_COLOR, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE), gl.FUNC_ADD),
    "add": ((gl.ONE, gl.ONE, gl.ONE, gl.ONE), gl.FUNC_ADD),
    "subtract": ((gl.ONE, gl.ONE, gl.ZERO, gl.ONE), gl.FUNC_REVERSE_SUBTRACT),
}


@lru_cache(maxsize=256)
def as_floats(color: int) -> tuple[float, float, float, float]:
    """From 0xAARRGGBB to red, green, blue and alpha."""
    blue, green, red, alpha = (byte / 255 for byte in color.to_bytes(4, "little"))
    return red, green, blue, alpha


def blender_for(paint: Paint, faded: bool, on_opaque: bool) -> Blender | None:
    """`None` if the shader must read the canvas and blend by itself."""
    if paint.blend in ("add", "subtract") and faded:  # They clip before they fade.
        return None
    if paint.blend == "multiply" and not on_opaque:
        return None
    return _BLENDERS.get(paint.blend)


def set_blender(context: gl.Context, blender: Blender) -> None:
    # moderngl's stubs lack the documented form with four factors.
    context.blend_func, context.blend_equation = blender  # type: ignore[assignment]
