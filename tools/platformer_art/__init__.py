"""Draws the platformer's level. Run `python -m tools.platformer_art` from the repository root."""
