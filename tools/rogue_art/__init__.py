"""The art of the roguelike example."""
