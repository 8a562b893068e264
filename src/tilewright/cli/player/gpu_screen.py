"""The window of `play --gpu`: the map is drawn by OpenGL, under panels drawn by pygame."""

import pygame

from tilewright import Size
from tilewright.cli.player.window import Window, has_display
from tilewright.draw.gpu import GpuError, GpuRenderer

_CORE_3_3 = {
    pygame.GL_CONTEXT_MAJOR_VERSION: 3,
    pygame.GL_CONTEXT_MINOR_VERSION: 3,
    pygame.GL_CONTEXT_PROFILE_MASK: pygame.GL_CONTEXT_PROFILE_CORE,
    pygame.GL_CONTEXT_FORWARD_COMPATIBLE_FLAG: 1,  # macOS gives no core profile without it.
}


class GpuWindow(Window):
    """A window that OpenGL draws. `screen` is a clear overlay, which is uploaded once a frame."""

    _map_drawn = False

    def _open(self, size: Size) -> pygame.Surface:
        if not has_display():
            raise GpuError("there is no display for --gpu to draw on", "Play without --gpu.")
        try:
            for attribute, value in _CORE_3_3.items():
                pygame.display.gl_set_attribute(attribute, value)
            pygame.display.set_mode(size, pygame.OPENGL | pygame.DOUBLEBUF | pygame.RESIZABLE)
            self._gpu = GpuRenderer()
        except (pygame.error, GpuError) as error:
            reason = error.cause if isinstance(error, GpuError) else error
            cause = f"cannot open a window with OpenGL 3.3: {reason}"
            raise GpuError(cause, "Play without --gpu, or update the graphics driver.") from error
        return pygame.Surface(size, pygame.SRCALPHA, 32)

    def _draw_map(self) -> None:
        self.screen.fill((0, 0, 0, 0))
        self._gpu.draw(self.view)
        self._map_drawn = True

    def _picture(self) -> pygame.Surface:
        size = self.screen.get_size()
        rows = self._gpu.context.screen.read((0, 0, *size))
        picture = pygame.image.frombytes(rows, size, "RGB", True)
        picture.blit(self.screen)
        return picture

    def _flip(self) -> None:
        context = self._gpu.context
        if not self._map_drawn:  # After an error. A flip leaves anything in the back buffer.
            context.clear()
        self._gpu.blit(self.screen)
        pygame.display.flip()
        self._map_drawn = False
        if (size := pygame.display.get_window_size()) != self.screen.get_size():
            self.screen = pygame.Surface(size, pygame.SRCALPHA, 32)
            context.screen.viewport = context.screen.scissor = 0, 0, *size
