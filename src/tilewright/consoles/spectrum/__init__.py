"""The `spectrum` target: screens, packed rooms, and a tape that walks them."""
