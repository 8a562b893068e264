"""Packed maps: one atlas, 16-bit cells and tables by tile, in one file. See docs/packed.md."""

MAGIC = b"TWPACKED"
SUFFIX = ".packed"
