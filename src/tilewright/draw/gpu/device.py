"""An OpenGL context, its limits, and the shader programs compiled for it."""

from collections.abc import Mapping
from enum import IntEnum
from importlib import resources
from typing import Any

import moderngl
import numpy as np

from tilewright.draw.gpu.blending import USUAL, set_blender
from tilewright.errors import NOWHERE, MapError
from tilewright.kernel.atlas import BARE
from tilewright.model.cells import ID_BITS

GL_VERSION = 330
MIN_SIDE = 16
_MAX_CANVAS_SIDE = 2**13  # Keeps the fixed-point products of scale.frag within 32 bits.
_MAX_PAGE_SIDE = 2**11
# Quads in one draw call: as many as 16-bit indices can number, less the one that restarts a strip.
_BATCH = 2**14 - 1
_CORNERS = 0, 1, 2, 2, 1, 3


class GpuError(MapError):
    """There is no usable OpenGL context, or a map does not fit in it."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(NOWHERE, cause, remedy)
        self.args = cause, remedy
        """The cause and the remedy."""


class Unit(IntEnum):
    """Texture units, named as the shaders' samplers are."""

    PIXELS = 0
    PICTURES = 1
    SHOWN = 2
    ITEMS = 3
    SPRITE_PIXELS = 4
    SPRITE_PICTURES = 5
    SPRITES = 6
    CANVAS = 7
    INDEX = 8
    COLORS = 9
    MASKS = 10


class Program:
    """Draws numbered quads. There are no vertex attributes: shaders look everything up."""

    def __init__(self, context: moderngl.Context, program: moderngl.Program, corners: Any) -> None:
        self._program = program
        self._array = context.vertex_array(program, [], corners, index_element_size=2)
        self._uniforms: dict[str, Any] = {name: program[name] for name in program}
        self._values: dict[str, object] = dict.fromkeys(self._uniforms)
        self._kept: Mapping[str, object] = {}
        self.set(**{unit.name.lower(): unit.value for unit in Unit})

    def set(self, **values: object) -> None:
        """Uniforms that this variant of the shaders does not use are ignored."""
        held = self._values
        for name, value in values.items():
            if name in held and held[name] != value:
                self._uniforms[name].value = held[name] = value

    def keep(self, settings: Mapping[str, object]) -> None:
        """Set uniforms that only this method sets. The same `settings` again cost nothing."""
        if settings is not self._kept:
            self.set(**settings)
            self._kept = settings

    def draw(self, first: int = 0, end: int = 1) -> None:
        for start in range(first, end, _BATCH):
            if self._values.get("first_quad", start) != start:
                self.set(first_quad=start)
            self._array.render(moderngl.TRIANGLES, len(_CORNERS) * min(end - start, _BATCH))

    def release(self) -> None:
        self._array.release()
        self._program.release()


class OwnState:
    """While it is entered, a target is in use with no flag enabled. Then the game's are back."""

    def __init__(self, context: moderngl.Context, target: moderngl.Framebuffer) -> None:
        self._context, self.target, self.in_use = context, target, context.fbo
        # moderngl's stubs get its `with` methods wrong.
        self._scope: Any = context.scope(target, enable_only=moderngl.NOTHING)

    def __enter__(self) -> None:
        self._scope.__enter__()

    def __exit__(self, *exception: object) -> None:
        self._scope.__exit__(None, None, None)
        self._context.fbo = self.in_use
        set_blender(self._context, USUAL)

    def release(self) -> None:
        self._scope.release()


class Device:
    """A context, with its limits and its compiled programs."""

    def __init__(self, context: moderngl.Context, max_side: int | None) -> None:
        if context.version_code < GL_VERSION:
            cause = f"this context has OpenGL {context.info['GL_VERSION']}, but 3.3 is needed"
            raise GpuError(cause, "Ask for a 3.3 core profile when opening the window.")
        if max_side is not None and max_side < MIN_SIDE:
            raise ValueError(f"max_texture_side must be at least {MIN_SIDE}, not {max_side}")
        self.context, info = context, context.info
        limits = info["GL_MAX_TEXTURE_SIZE"], *info["GL_MAX_VIEWPORT_DIMS"], _MAX_CANVAS_SIDE
        self.max_side: int = min(*limits, max_side or _MAX_CANVAS_SIDE)
        self.page_bits = min(self.max_side, _MAX_PAGE_SIDE).bit_length() - 1
        self.max_pages: int = info["GL_MAX_ARRAY_TEXTURE_LAYERS"]
        self.uploaded = 0
        corners = 4 * np.arange(_BATCH)[:, None] + _CORNERS
        self._corners = context.buffer(corners.astype(np.uint16))
        self._programs: dict[tuple[str, ...], Program] = {}
        self._state: OwnState | None = None

    def own_state(self, target: moderngl.Framebuffer) -> OwnState:
        """The last one again, if it is between the same two framebuffers."""
        state = self._state
        if state is None or state.target is not target or state.in_use is not self.context.fbo:
            self._release_state()
            state = self._state = OwnState(self.context, target)
        return state

    def program(self, vertex: str, fragment: str, *defines: str) -> Program:
        """A program, compiled when first asked for."""
        key = vertex, fragment, *defines
        if key not in self._programs:
            constants = f"PAGE_BITS {self.page_bits}", f"ID_BITS {ID_BITS}", f"BARE {BARE}"
            parts = f"{vertex.upper()}_VERT", f"{fragment.upper()}_FRAG"
            header = f"#version {GL_VERSION} core\n"
            header += "".join(f"#define {each}\n" for each in (*constants, *parts, *defines))
            try:
                compiled = self.context.program(
                    vertex_shader=header + _source("common.glsl", "quad.glsl", f"{vertex}.vert"),
                    fragment_shader=header
                    + _source("common.glsl", "paint.glsl", f"{fragment}.frag"),
                )
            except moderngl.Error as error:
                cause = f"the graphics driver refused a shader: {' '.join(str(error).split())}"
                raise GpuError(cause, "Update the driver, or draw on the CPU.") from error
            self._programs[key] = Program(self.context, compiled, self._corners)
        return self._programs[key]

    def release(self) -> None:
        while self._programs:
            self._programs.popitem()[1].release()
        self._corners.release()
        self._release_state()

    def _release_state(self) -> None:
        if self._state is not None:
            self._state.release()
        self._state = None


def _source(*names: str) -> str:
    folder = resources.files(__package__) / "shaders"
    return "".join((folder / name).read_text(encoding="utf-8") for name in names)
