"""Rules files: words for maps that do not carry them."""
