"""Saving pictures and animations."""

import io
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path

import PIL.Image

from tilewright.errors import MapError, Place
from tilewright.formats.writing import write_file
from tilewright.model.images import Pixels

STILL_SUFFIXES = (".png",)
MOVING_SUFFIXES = (".gif", ".webp")
_MAX_SIDE = {".gif": 65535, ".webp": 16383}
_CLEAR = 255  # The palette entry that a GIF keeps for clear pixels.


def png_bytes(pixels: Pixels, scale: float = 1) -> bytes:
    _scaled(pixels, scale).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def save_picture(path: Path, pixels: Pixels, scale: float = 1) -> None:
    write_file(path, png_bytes(pixels, scale))


def save_animation(
    path: Path, frames: Iterable[Pixels], durations_ms: Sequence[int], scale: float = 1
) -> None:
    write_file(path, animation_bytes(path, frames, durations_ms, scale))


def animation_bytes(
    path: Path, frames: Iterable[Pixels], durations_ms: Sequence[int], scale: float = 1
) -> bytes:
    """A looping GIF or WebP, by the path's suffix."""
    suffix = path.suffix.lower()
    pictures = (_scaled(frame, scale) for frame in frames)
    first = next(pictures)
    if max(first.size) > _MAX_SIDE[suffix]:
        cause = f"a {suffix} picture is at most {_MAX_SIDE[suffix]} pixels on a side"
        raise MapError(Place(path), cause, "Draw a part with --rect, or write a .png.")
    options: dict[str, object] = {"lossless": True, "method": 0}
    if suffix == ".gif":
        first, *rest = map(_indexed, itertools.chain([first], pictures))
        # Without disposal, clear pixels would show the frame before.
        clear = any("transparency" in picture.info for picture in (first, *rest))
        options = {"disposal": 2, "transparency": _CLEAR} if clear else {"disposal": 1}
    else:
        rest = list(pictures)
    durations = list(durations_ms) if len(durations_ms) > 1 else durations_ms[0]
    more = {"save_all": True, "append_images": rest, "duration": durations, "loop": 0}
    first.save(stream := io.BytesIO(), suffix[1:], **more, **options)
    return stream.getvalue()


def _indexed(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Exact when the colours fit, as pixel art's often do."""
    rgb = picture.convert("RGB")
    method = (
        PIL.Image.Quantize.MEDIANCUT if rgb.getcolors(_CLEAR) else PIL.Image.Quantize.FASTOCTREE
    )
    indexed = rgb.quantize(_CLEAR, method)
    if picture.mode == "RGBA":
        clear = picture.getchannel("A").point(lambda alpha: 255 * (alpha < 128))
        if clear.getbbox():
            indexed.putpalette(bytes(indexed.getpalette() or ()).ljust(3 * 256, b"\0"))
            indexed.paste(_CLEAR, mask=clear)
            indexed.info["transparency"] = _CLEAR
    return indexed


def _scaled(pixels: Pixels, scale: float) -> PIL.Image.Image:
    picture = PIL.Image.fromarray(pixels)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    how = PIL.Image.Resampling.NEAREST if scale >= 1 else PIL.Image.Resampling.BOX
    return picture.resize(size, how)
