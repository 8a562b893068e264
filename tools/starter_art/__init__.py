"""Draws the starter. Run `python -m tools.starter_art` from the repository root."""
