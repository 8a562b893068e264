"""Text maps: a palette of glyphs, and rooms that read as pictures."""
