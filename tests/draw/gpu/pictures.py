"""The same frame from both back ends, premultiplied."""

import numpy as np

from tilewright.kernel.compose import RenderTarget, compose

ROUNDING = 2  # Levels. A GPU's blender need not round as the C compositor does.


def read(framebuffer):
    width, height = framebuffer.size
    rows = np.frombuffer(framebuffer.read(components=4), np.uint8)
    return rows.reshape(height, width, 4)[::-1].astype(int)


def on_gpu(gpu, frame, size):
    framebuffer = gpu.context.simple_framebuffer(size)
    gpu.compose(frame, framebuffer)
    picture = read(framebuffer)
    framebuffer.color_attachments[0].release()
    framebuffer.release()
    return picture


def on_cpu(frame, size):
    picture = np.empty((size[1], size[0], 4), np.uint8)
    compose(frame, RenderTarget(picture.view(np.uint32)[..., 0], red_first=True))
    return picture.astype(int)


def assert_same(gpu, frame, size, levels=ROUNDING, share=0):
    wrong = np.abs(on_gpu(gpu, frame, size) - on_cpu(frame, size)).max(axis=2) > levels
    assert wrong.mean() <= share, f"{wrong.sum()} pixels differ, from {np.argwhere(wrong)[0]}"


def assert_view_matches(gpu, view, size=(150, 100), sprites=(), time_ms=0, levels=ROUNDING):
    frame = view.frame(size, sprites, time_ms)
    assert_same(gpu, frame, size, levels)
    return frame
