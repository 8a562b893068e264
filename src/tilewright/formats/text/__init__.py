"""Text maps: a table of glyphs, and rooms that read as pictures."""
