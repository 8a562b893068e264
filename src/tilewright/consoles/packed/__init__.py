"""The `packed` target. Its file is defined, and read, in `formats.packed`."""
