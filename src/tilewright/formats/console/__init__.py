"""The bytes of the consoles with tiled backgrounds, and reading an export of them back."""
