"""Drawing with OpenGL 3.3, from the same passes as the C compositor."""

try:
    import moderngl  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "drawing on the GPU needs moderngl: pip install moderngl", name="moderngl"
    ) from error

from tilewright.draw.gpu.device import GpuError
from tilewright.draw.gpu.renderer import GpuRenderer

__all__ = ["GpuError", "GpuRenderer"]
