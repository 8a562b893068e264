"""Writes the bundled demo."""

from pathlib import Path

from . import cellar, harbour, people
from .kit import Kit
from .tiled import save_png

FOLDER = Path(__file__).parents[2] / "src" / "tilewright" / "demo"

kit = Kit(FOLDER)
harbour.build(kit)
cellar.build(kit)
save_png(people.figure("hero", "down"), FOLDER / "hero.png")
