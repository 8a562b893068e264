"""Draws the bundled demo. Run `python -m tools.demo_art` from the repository root."""
