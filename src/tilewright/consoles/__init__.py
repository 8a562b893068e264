"""Export to old machines, and read their data back."""

from tilewright.consoles.options import ExportKeywords, ExportOptions
from tilewright.consoles.report import DoesNotFit, Export, Report, Usage
from tilewright.consoles.targets import TARGETS, budget, export, load_export
from tilewright.formats.console.compression import decompress
from tilewright.formats.console.decoding import decode, tileset_of

__all__ = [
    "TARGETS",
    "DoesNotFit",
    "Export",
    "ExportKeywords",
    "ExportOptions",
    "Report",
    "Usage",
    "budget",
    "decode",
    "decompress",
    "export",
    "load_export",
    "tileset_of",
]
