"""Rules files: keywords for maps that do not carry them."""
