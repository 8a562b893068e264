"""Saves: all that a game has changed, to and from a JSON file."""
