"""Draws the bundled demo map. Run `python -m tools.demo_art` from the repository root."""
