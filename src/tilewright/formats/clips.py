"""Animations as text maps and rules files write them: `{ frames = [...], ms = 80 }`."""

from collections.abc import Callable
from typing import Any, TypeVar

from tilewright.formats.tables import TomlTable, choose_from, is_whole
from tilewright.model.animation import MAX_DURATION
from tilewright.model.values import Properties

_Frame = TypeVar("_Frame")
_USUAL_MS = 100


def clip_table(owner: TomlTable, key: str, named: TomlTable) -> TomlTable:
    """The animation that a key spells out, or names among the file's `[animations]`."""
    if not isinstance(name := owner.data[key], str):
        return owner.table(key)
    if name not in named:
        remedy = choose_from(name, named.data) if named.data else "Add it under [animations]."
        raise owner.error(f"there is no animation {name!r}", remedy, key)
    return named.table(name)


def read_clip(
    clip: TomlTable, frame_of: Callable[[Any, TomlTable], _Frame]
) -> tuple[tuple[_Frame, ...], tuple[int, ...]]:
    """The frames, and the milliseconds of each."""
    frames, ms = clip.data.get("frames"), clip.data.get("ms", _USUAL_MS)
    if not isinstance(frames, list) or not frames:
        raise clip.wrong("frames", "a list of at least one frame")
    clip.budget.spend("frames", len(frames), clip.place("frames"))
    durations = ms if isinstance(ms, list) else [ms] * len(frames)
    if len(durations) != len(frames) or not all(is_whole(n, 0, MAX_DURATION) for n in durations):
        raise clip.wrong("ms", f"whole milliseconds: one number, or a list of {len(frames)}")
    return tuple(frame_of(frame, clip) for frame in frames), tuple(durations)


def as_property(clip: TomlTable, frame_of: Callable[[Any, TomlTable], object]) -> Properties:
    """An entry of the map property `animations`."""
    return {"ms": _USUAL_MS} | clip.properties() | {"frames": list(read_clip(clip, frame_of)[0])}
