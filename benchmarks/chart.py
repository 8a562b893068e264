"""Frame times as bars, in an SVG that reads on a light page and on a dark one."""

from collections.abc import Mapping, Sequence
from html import escape

WIDTH, MARGIN, TITLE_WIDTH, LONGEST_BAR = 760, 20, 180, 270
BAR, GAP, GROUP_GAP, HEADING = 14, 3, 14, 70
OUR_COLOR, PEER_COLOR, PYGAME_COLOR = "#1a7f5a", "#7d8590", "#b6bcc4"


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style and " " + style}>{escape(words)}</text>'


def chart(groups: Sequence[tuple[str, Mapping[str, float]]], note: str) -> str:
    """Each group is a title and milliseconds by contender, ours first. All share one scale."""
    scale = LONGEST_BAR / max(ms for _, times in groups for ms in times.values())
    left, y = MARGIN + TITLE_WIDTH, HEADING
    parts = [
        _text(MARGIN, 32, "Milliseconds a frame at 1920x1080", 'font-size="17" font-weight="600"'),
        _text(MARGIN, 52, f"Shorter is better. {note}", 'fill="#59636e"'),
    ]
    for title, times in groups:
        parts.append(_text(MARGIN, y + BAR - 3, title, 'font-weight="600"'))
        ours = next(iter(times.values()))
        for place, (name, ms) in enumerate(times.items()):
            width, is_peer = ms * scale, place > 0
            color = PYGAME_COLOR if "pygame" in name else PEER_COLOR if is_peer else OUR_COLOR
            label = f"{ms:.2f} {name}" + (f", {ms / ours:.1f}x as long" if is_peer else "")
            style = "" if is_peer else f'fill="{OUR_COLOR}" font-weight="600"'
            parts += [
                f'<rect x="{left}" y="{y}" width="{width:.1f}" height="{BAR}" fill="{color}"/>',
                _text(left + width + 6, y + BAR - 3, label, style),
            ]
            y += BAR + GAP
        y += GROUP_GAP
    size = f'width="{WIDTH}" height="{y}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {y}" role="img"',
        '     font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">',
        "<title>Frame times of tilewright, pyscroll, pygame and arcade</title>",
        f'<rect {size} rx="8" fill="#fff"/>',
        *parts,
        "</svg>\n",
    ]
    return "\n".join(lines)
