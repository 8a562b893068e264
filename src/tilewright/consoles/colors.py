"""Cells' pixels as a machine's colour codes. Whatever changes them goes in the report."""

import numpy as np

from tilewright.consoles.diagnostics import ExportDiagnostics
from tilewright.consoles.options import ExportOptions
from tilewright.consoles.palette_order import CLEAR
from tilewright.consoles.planes import Numbers
from tilewright.formats.console.encoding import DARKEST, Codes, color_codes, colors_of
from tilewright.formats.console.machines import Machine
from tilewright.model.images import Pixels
from tilewright.model.values import Color

_LUMA = np.array([299, 587, 114])  # ITU-R BT.601, in thousandths.


def reduce_colors(
    machine: Machine, pixels: Pixels, options: ExportOptions, diagnostics: ExportDiagnostics
) -> Codes:
    """The machine's colour codes for cells, `[cell, y, x]`. Clear pixels are `CLEAR`."""
    alpha, note = pixels[..., 3], diagnostics.report._note
    clear = alpha == 0
    diagnostics.refuse_cells(
        (~clear & (alpha < 255)).any(axis=(1, 2)),
        lambda _: f"it has half-transparent pixels, which the {machine.title} cannot show",
        "Make each pixel opaque or clear, or flatten the layer onto an opaque one.",
    )
    colors, color_of = _distinct(pixels[~clear])
    if machine.grey and options.shades:
        table = _shades_by_brightness(colors, pixels, diagnostics)
    else:
        table = color_codes(machine, colors)
        if machine.grey:
            _refuse_tints(pixels, diagnostics)
        if (left := len(set(table.tolist()))) < len(colors):
            depth = f"{machine.channel_bits} bits a channel"
            note(f"At {depth}, {len(colors):,} colours become {left:,}.")
    codes = np.full(alpha.shape, CLEAR, np.uint16)
    codes[~clear] = table[color_of]
    return codes


def name_of(machine: Machine, code: int) -> str:
    return str(Color(*colors_of(machine, code).tolist()))


def _distinct(pixels: Pixels) -> tuple[Pixels, Numbers]:
    """The distinct colours of `[n, RGBA]`, whatever their alpha, and each pixel's index there."""
    words, color_of = np.unique(pixels.view("<u4")[:, 0] | 0xFF00_0000, return_inverse=True)
    return words.astype("<u4").view(np.uint8).reshape(-1, 4), color_of


def _refuse_tints(pixels: Pixels, diagnostics: ExportDiagnostics) -> None:
    levels = pixels[..., :3] >> 6
    tinted = (levels != levels[..., :1]).any(axis=-1) & (pixels[..., 3] > 0)
    diagnostics.refuse_cells(
        tinted.any(axis=(1, 2)),
        lambda cell: (
            f"{Color(*pixels[cell][tinted[cell]][0].tolist())} is not grey, "
            "and the limit of the Game Boy is 4 shades of grey"
        ),
        "Repaint it in greys, use --shades for art of up to 4 colours, or export for gbc.",
    )


def _shades_by_brightness(colors: Pixels, pixels: Pixels, diagnostics: ExportDiagnostics) -> Codes:
    brightness = colors[:, :3] @ _LUMA
    if len(colors) > DARKEST + 1:
        words = pixels.view("<u4")[..., 0]
        values, counts = np.unique(words[pixels[..., 3] > 0], return_counts=True)
        rare = values[np.argsort(-counts, kind="stable")[DARKEST + 1 :]]
        diagnostics.refuse_cells(
            np.isin(words, rare).max(axis=(1, 2)),
            lambda _: f"the art has {len(colors):,} colours, and the limit is 4 shades",
            "Repaint the rarer colours, or export for gbc.",
        )
    shades: Codes = (DARKEST - brightness // 64_000).astype(np.uint16)
    if len(set(shades.tolist())) < len(colors) <= DARKEST + 1:  # Two would merge.
        shades[np.argsort(-brightness, kind="stable")] = np.linspace(0, DARKEST, len(colors))
    if 0 < len(colors) <= DARKEST + 1:
        pairs = sorted(zip(shades.tolist(), colors.tolist(), strict=True))
        changes = ", ".join(f"{Color(*color)} is {shade}" for shade, color in pairs)
        diagnostics.report._note(f"Shades by brightness: {changes}.")
    return shades
